select dest from flights group by 1 having count(distinct date)=(select count(distinct date) from flights)
