select carrier from (select distinct carrier,tailnum from flights) join planes using(tailnum) group by 1 order by avg(2013-year) desc limit 1
