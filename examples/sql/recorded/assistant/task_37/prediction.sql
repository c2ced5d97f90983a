select count(*) from flights left join airports on faa=dest where tzone is not 'America/New_York'
