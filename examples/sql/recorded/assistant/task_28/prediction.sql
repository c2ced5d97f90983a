select date,max(temp)-min(temp) r from weather where origin='EWR' group by 1 order by r desc limit 1
