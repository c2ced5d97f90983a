with d as (select date,sum(dep_time is null) n from flights group by 1), e as (select date,n-lag(n) over(order by date) change from d) select * from e where change is not null order by date
