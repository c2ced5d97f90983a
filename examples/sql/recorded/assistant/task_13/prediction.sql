select sum(seats) from flights join planes using(tailnum) join airlines using(carrier) where name='Delta Air Lines Inc.' and dep_time is not null
