with m as (select dest,count(distinct carrier) n from flights group by 1) select dest from m where n=(select max(n) from m)
