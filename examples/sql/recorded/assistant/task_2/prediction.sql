select count(*) from flights where dep_time is not null and sched_dep_time%100+dep_delay>=60
