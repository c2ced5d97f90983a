select avg(case when strftime('%w',date) not in ('0','6') then dep_delay end) weekday,avg(case when strftime('%w',date) in ('0','6') then dep_delay end) weekend from flights
