select carrier from flights where date='2013-02-09' group by 1 having count(dep_time)=0
