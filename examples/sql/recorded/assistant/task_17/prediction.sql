select count(*) from flights where dep_time is not null and arr_delay is null
