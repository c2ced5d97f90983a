select name,count(f.carrier) from airlines a left join flights f on f.carrier=a.carrier and origin='LGA' and dep_time is null group by a.carrier,name
