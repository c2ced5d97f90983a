select 100.0*avg(arr_delay is null or arr_delay>=15) from flights
