select count(*) from (select tailnum from flights where dep_time is not null and tailnum is not null group by 1 having count(distinct origin)>1)
