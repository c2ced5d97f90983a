select avg(2013-year) from planes where tailnum in (select tailnum from flights join airlines using(carrier) where name='JetBlue Airways' and dep_time is not null)
