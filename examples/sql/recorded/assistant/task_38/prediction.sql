select count(*) from flights f join weather w on w.origin=f.origin and w.date=f.date and w.hour=f.dep_time/100 where precip>0
