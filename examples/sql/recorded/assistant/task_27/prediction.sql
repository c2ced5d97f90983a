select count(*) from (select dep_time,lag(dep_time) over(partition by tailnum order by date,sched_dep_time) p from flights where tailnum is not null) where dep_time is null and p is not null
