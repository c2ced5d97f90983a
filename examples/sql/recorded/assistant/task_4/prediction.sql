select name from flights join airlines using(carrier) group by name having count(*)>=20 order by avg(arr_delay<15) desc limit 1
