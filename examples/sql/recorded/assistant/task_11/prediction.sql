select origin,dest from (select origin,dest,dense_rank() over(partition by origin order by count(*) desc) r from flights group by 1,2) where r=2
