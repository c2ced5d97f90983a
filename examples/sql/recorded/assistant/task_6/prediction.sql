select coalesce(tzone,'unknown') tz,count(*) from flights left join airports on faa=dest group by 1
