select 100.0*avg(arr_delay<15) from flights where dep_delay>=15
