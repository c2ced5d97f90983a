select carrier from flights f group by carrier having avg(dep_time is null)>(select avg(o.dep_time is null) from flights o where o.carrier<>f.carrier)
