with f as (select * from flights where origin='JFK' and date='2013-02-08') select carrier,flight from f where dep_time=(select max(dep_time) from f)
