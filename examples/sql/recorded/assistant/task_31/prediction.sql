with m as (select tailnum,count(*) n from flights where tailnum is not null group by 1) select tailnum from m where n=(select max(n) from m)
