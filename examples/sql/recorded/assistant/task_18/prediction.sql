select 100.0*avg(case when visib<3 then dep_time is null end) low_vis,100.0*avg(case when visib>=3 then dep_time is null end) otherwise from flights join weather using(origin,date,hour)
