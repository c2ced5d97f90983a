select dest from flights group by 1 having count(distinct carrier)=1 and count(distinct origin)>=2
