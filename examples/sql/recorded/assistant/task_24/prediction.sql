select origin,sum(max(dep_delay,0)) from flights group by 1
