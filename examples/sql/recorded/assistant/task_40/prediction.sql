with f as (select date,sched_dep_time/100*60+sched_dep_time%100 m from flights where origin='JFK' and dest='LAX') select avg(g) from (select m-lag(m) over(partition by date order by m) g from f)
