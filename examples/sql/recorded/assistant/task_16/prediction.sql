with r as (select origin,dest,60.0*sum(distance)/sum(air_time) speed from flights where air_time is not null group by 1,2) select * from r where speed=(select max(speed) from r)
