# Replies written for the demo, in order for each task. They say nothing about any model.
tasks:
  task_1:
  - thought: Check how the origins are spelled.
    tool: execute_sql
    arguments:
      sql: SELECT DISTINCT origin FROM flights ORDER BY origin
  - thought: Cancelled flights were scheduled too, so count every row.
    tool: answer
    arguments:
      sql: SELECT count(*) AS flights FROM flights WHERE origin = 'JFK'
  task_2:
  - thought: Look at the highest airports.
    tool: execute_sql
    arguments:
      sql: SELECT name, alt FROM airports ORDER BY alt DESC LIMIT 5
  - thought: Only the names are asked for.
    tool: answer
    arguments:
      sql: SELECT name FROM airports WHERE alt > 4000
  task_3:
  - thought: One average, left unrounded.
    tool: answer
    arguments:
      sql: SELECT avg(distance) AS average_distance FROM flights WHERE origin = 'LGA'
  task_4:
  - thought: See how the maker is spelled.
    tool: execute_sql
    arguments:
      sql: SELECT DISTINCT manufacturer FROM planes WHERE manufacturer ILIKE '%embraer%'
  - thought: There is one spelling.
    tool: answer
    arguments:
      sql: SELECT count(*) AS planes FROM planes WHERE manufacturer = 'EMBRAER'
  task_5:
  - thought: Check for a tie at the top.
    tool: execute_sql
    arguments:
      sql: SELECT dest, dep_delay FROM flights ORDER BY dep_delay DESC LIMIT 3
  - thought: No tie. Give the destination alone.
    tool: answer
    arguments:
      sql: SELECT dest FROM flights ORDER BY dep_delay DESC LIMIT 1
  task_6:
  - thought: 问题要求两列：机场代码和航班数。
    tool: answer
    arguments:
      sql: SELECT origin, count(*) AS flights FROM flights GROUP BY origin ORDER BY origin
  task_7:
  - thought: Take the minimum for EWR.
    tool: answer
    arguments:
      sql: SELECT min(temp) AS lowest FROM weather WHERE origin = 'EWR'
  task_8:
  - thought: Count both parts first.
    tool: execute_sql
    arguments:
      sql: SELECT count(*) AS scheduled, count(dep_time) AS departed FROM flights WHERE date = '2013-02-08'
  - thought: Give the percentage as a bare number.
    tool: answer
    arguments:
      sql: SELECT 100 * (1 - count(dep_time) / count(*)) AS percentage FROM flights WHERE date = '2013-02-08'
  task_9:
  - thought: The top two may be close.
    tool: execute_sql
    arguments:
      sql: SELECT name, count(*) AS flights FROM flights JOIN airlines USING (carrier) GROUP BY name ORDER BY flights DESC LIMIT 3
  - thought: Close, but no tie.
    tool: answer
    arguments:
      columns: [name]
      rows: [[ExpressJet Airlines Inc.]]
  task_10:
  - thought: 'Both conditions apply: from EWR, and in that time zone.'
    tool: answer
    arguments:
      sql: |
        SELECT DISTINCT name FROM flights JOIN airports ON faa = dest
        WHERE origin = 'EWR' AND tzone = 'America/Los_Angeles' ORDER BY name
  task_11:
  - thought: knowledge.md wants 0 to 100, among flights with an arr_delay.
    tool: answer
    arguments:
      sql: SELECT origin, 100 * avg((arr_delay < 15)::INT) AS on_time_rate FROM flights GROUP BY origin ORDER BY origin
  task_12:
  - thought: Check for a tie at the top.
    tool: execute_sql
    arguments:
      sql: SELECT tailnum, count(dep_time) AS departures FROM flights GROUP BY tailnum ORDER BY departures DESC, tailnum LIMIT 4
  - thought: Two planes tie, so keep both.
    tool: answer
    arguments:
      sql: SELECT tailnum FROM flights GROUP BY tailnum QUALIFY rank() OVER (ORDER BY count(dep_time) DESC) = 1 ORDER BY tailnum
  task_13:
  - thought: Look at the planes.
    tool: describe_data
    arguments:
      table: planes
  - thought: Keep the two fields apart.
    tool: answer
    arguments:
      sql: SELECT manufacturer, model FROM planes WHERE year = (SELECT min(year) FROM planes)
  task_14:
  - thought: Count the cancellations for each day.
    tool: execute_sql
    arguments:
      sql: SELECT date, count(*) AS cancelled FROM flights WHERE dep_time IS NULL GROUP BY date ORDER BY date
  - thought: The two days of the blizzard.
    tool: answer
    arguments:
      columns: [date]
      rows: [['February 8, 2013'], ['February 9, 2013']]
  task_15:
  - thought: air_time is in minutes, so divide by 60.
    tool: answer
    arguments:
      sql: SELECT avg(air_time) / 60 AS hours FROM flights WHERE distance > 2000
  task_16:
  - thought: An inner join keeps only the known planes.
    tool: answer
    arguments:
      sql: SELECT sum(seats) AS seats FROM flights JOIN planes USING (tailnum) WHERE dep_time IS NULL
  task_17:
  - thought: Make sure that the join can't multiply flights.
    tool: execute_sql
    arguments:
      sql: SELECT count(*) AS hours, count(DISTINCT (origin, date, hour)) AS distinct_hours FROM weather
  - thought: Each hour is there once. Leave out early departures, which aren't delays.
    tool: answer
    arguments:
      sql: SELECT avg(dep_delay) AS delay FROM flights JOIN weather USING (origin, date, hour) WHERE visib < 3 AND dep_delay > 0
  task_18:
  - thought: I need Southwest's code.
    tool: read_doc
    arguments:
      path: doc/carriers.md
  - thought: It is WN. List each destination once.
    tool: answer
    arguments:
      sql: SELECT DISTINCT dest FROM flights WHERE carrier = 'WN' AND origin = 'LGA' ORDER BY dest
  task_19:
  - thought: Read the whole policy.
    tool: read_doc
    arguments:
      path: doc/voucher_policy.pdf
  - thought: The amendment raised the threshold to 60 minutes before this week.
    tool: answer
    arguments:
      sql: SELECT origin, count(*) AS flights FROM flights WHERE dep_delay >= 60 GROUP BY origin ORDER BY origin
  task_20:
  - thought: Both the name and the age are asked for.
    tool: answer
    arguments:
      sql: |
        SELECT name, avg(2013 - year) AS average_age
        FROM flights JOIN planes USING (tailnum) JOIN airlines USING (carrier)
        WHERE dep_time IS NOT NULL GROUP BY name ORDER BY average_age DESC LIMIT 1
  task_21:
  - thought: knowledge.md says that a route is two columns.
    tool: answer
    arguments:
      sql: SELECT origin, dest FROM flights GROUP BY origin, dest ORDER BY count(*) DESC LIMIT 1
  task_22:
  - thought: Read the whole policy.
    tool: read_doc
    arguments:
      path: doc/voucher_policy.pdf
  - thought: See the flights in each tier.
    tool: execute_sql
    arguments:
      sql: |
        SELECT dep_delay >= 120 AS two_hours, count(*) AS flights, sum(seats) AS seats
        FROM flights JOIN planes USING (tailnum) WHERE dep_delay >= 60 GROUP BY 1 ORDER BY 1
  - thought: Price each tier.
    tool: answer
    arguments:
      sql: |
        SELECT sum(seats * if(dep_delay >= 120, 20, 12)) AS dollars
        FROM flights JOIN planes USING (tailnum) WHERE dep_delay >= 60
  task_23:
  - thought: Find JetBlue's code.
    tool: read_doc
    arguments:
      path: doc/carriers.md
  - thought: The seats are only in this document.
    tool: read_doc
    arguments:
      path: doc/jetblue_fleet.md
  - thought: Every sentence has the same form, so parse them all.
    tool: execute_python
    arguments:
      code: |
        import re

        text = open('doc/jetblue_fleet.md').read()
        seats = {tail: int(n) for tail, n in re.findall(r'as (\w+) is .*? has (\d+) seats', text)}
        tails = sql("SELECT tailnum FROM flights WHERE carrier = 'B6' AND dest = 'MCO' AND dep_time IS NOT NULL").tailnum
        print(sum(seats.get(tail, 0) for tail in tails))
  - thought: That is the total.
    tool: answer
    arguments:
      columns: [seats]
      rows: [[2400]]
  task_24:
  - thought: 先连接三张表。
    tool: execute_sql
    arguments:
      sql: SELECT tzone, count(*) FROM flights JOIN weather USING (origin, date, hour) JOIN airports USING (dest) GROUP BY tzone
  - thought: 机场表的键是 faa，不是 dest。
    tool: answer
    arguments:
      sql: |
        SELECT tzone, count(*) AS cancelled FROM flights JOIN weather USING (origin, date, hour) JOIN airports ON faa = dest
        WHERE visib < 3 AND dep_time IS NULL GROUP BY tzone ORDER BY tzone
  task_25:
  - thought: Each departure starts a new group; the largest group of cancellations is the streak.
    tool: execute_sql
    arguments:
      sql: |
        WITH marked AS (
          SELECT origin, dep_time, count(dep_time) OVER (PARTITION BY origin ORDER BY date, sched_dep_time, flight) AS departed
          FROM flights)
        SELECT origin, max(n) AS streak
        FROM (SELECT origin, count(*) AS n FROM marked WHERE dep_time IS NULL GROUP BY origin, departed)
        GROUP BY origin ORDER BY origin
  - thought: Copy the result. The streak must include the flight that ended it.
    tool: answer
    arguments:
      columns: [origin, streak]
      rows: [[EWR, 30], [JFK, 30], [LGA, 25]]
