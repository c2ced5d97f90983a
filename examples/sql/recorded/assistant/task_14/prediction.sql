select count(*) from flights join planes using(tailnum) where manufacturer like 'AIRBUS%' and dep_time is not null
