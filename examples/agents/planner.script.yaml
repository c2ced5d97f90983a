# Replies written for the demo, in order for each task. They say nothing about any model.
tasks:
  task_1:
  - thought: Check how the origins are spelled.
    tool: execute_sql
    arguments:
      sql: SELECT DISTINCT origin FROM flights ORDER BY origin
  - tool: plan
    arguments:
      steps: [Count the flights whose origin is JFK]
      columns: [flights]
      confidence: 0.8
  - thought: Cancelled flights were scheduled too, so count every row.
    tool: answer
    arguments:
      sql: SELECT count(*) AS flights FROM flights WHERE origin = 'JFK'
  - thought: The columns and the filter fit the question.
    tool: verdict
    arguments:
      accept: true
      confidence: 0.9
  task_2:
  - tool: plan
    arguments:
      steps: [Keep the airports with alt above 4000]
      columns: [name]
      confidence: 0.8
  - thought: List the high airports, with their altitude as proof.
    tool: answer
    arguments:
      sql: SELECT name, alt FROM airports WHERE alt > 4000
  - thought: The altitude was not asked for.
    tool: verdict
    arguments:
      accept: true
      confidence: 0.9
      drop_columns: [alt]
  task_3:
  - tool: plan
    arguments:
      steps: [Average the distance for origin LGA]
      columns: [average_distance]
      confidence: 0.8
  - thought: One average, left unrounded.
    tool: answer
    arguments:
      sql: SELECT avg(distance) AS average_distance FROM flights WHERE origin = 'LGA'
  - thought: The columns and the filter fit the question.
    tool: verdict
    arguments:
      accept: true
      confidence: 0.9
  task_4:
  - thought: See how the maker is spelled.
    tool: execute_sql
    arguments:
      sql: SELECT DISTINCT manufacturer FROM planes WHERE manufacturer ILIKE '%embraer%'
  - tool: plan
    arguments:
      steps: [Count the planes whose manufacturer is EMBRAER]
      columns: [planes]
      confidence: 0.8
  - thought: There is one spelling.
    tool: answer
    arguments:
      sql: SELECT count(*) AS planes FROM planes WHERE manufacturer = 'EMBRAER'
  - thought: The columns and the filter fit the question.
    tool: verdict
    arguments:
      accept: true
      confidence: 0.9
  task_5:
  - tool: plan
    arguments:
      steps: [Sort the flights by dep_delay, Take the first one's destination]
      columns: [dest]
      confidence: 0.8
  - thought: Sort by delay and show the top flight.
    tool: answer
    arguments:
      sql: SELECT carrier, flight, dest, dep_delay FROM flights ORDER BY dep_delay DESC LIMIT 1
  - thought: Only the destination was asked for.
    tool: verdict
    arguments:
      accept: true
      confidence: 0.9
      drop_columns: [carrier, flight, dep_delay]
  task_6:
  - tool: plan
    arguments:
      steps: [按 origin 分组计数]
      columns: [origin, flights]
      confidence: 0.8
  - thought: 问题要求两列：机场代码和航班数。
    tool: answer
    arguments:
      sql: SELECT origin, count(*) AS flights FROM flights GROUP BY origin ORDER BY origin
  - thought: The columns and the filter fit the question.
    tool: verdict
    arguments:
      accept: true
      confidence: 0.9
  task_7:
  - tool: plan
    arguments:
      steps: [Take the lowest temp for origin EWR]
      columns: [lowest]
      confidence: 0.8
  - thought: Take the minimum for EWR.
    tool: answer
    arguments:
      sql: SELECT min(temp) AS lowest FROM weather WHERE origin = 'EWR'
  - thought: The columns and the filter fit the question.
    tool: verdict
    arguments:
      accept: true
      confidence: 0.9
  task_8:
  - thought: Count both parts first.
    tool: execute_sql
    arguments:
      sql: SELECT count(*) AS scheduled, count(dep_time) AS departed FROM flights WHERE date = '2013-02-08'
  - tool: plan
    arguments:
      steps: [Keep 2013-02-08, 'Divide the flights with no dep_time by all, times 100']
      columns: [percentage]
      confidence: 0.8
  - thought: Give the percentage as a bare number.
    tool: answer
    arguments:
      sql: SELECT 100 * (1 - count(dep_time) / count(*)) AS percentage FROM flights WHERE date = '2013-02-08'
  - thought: The columns and the filter fit the question.
    tool: verdict
    arguments:
      accept: true
      confidence: 0.9
  task_9:
  - thought: The top two may be close.
    tool: execute_sql
    arguments:
      sql: SELECT name, count(*) AS flights FROM flights JOIN airlines USING (carrier) GROUP BY name ORDER BY flights DESC LIMIT 3
  - tool: plan
    arguments:
      steps: [Join the airline names, Take the name with the most flights]
      columns: [name]
      confidence: 0.8
  - thought: Close, but no tie.
    tool: answer
    arguments:
      columns: [name]
      rows: [[ExpressJet Airlines Inc.]]
  - thought: The columns and the filter fit the question.
    tool: verdict
    arguments:
      accept: true
      confidence: 0.9
  task_10:
  - tool: plan
    arguments:
      steps: [Join the airports on dest, Keep that time zone]
      columns: [name]
      confidence: 0.8
  - thought: Airports in that time zone that have flights.
    tool: answer
    arguments:
      sql: SELECT DISTINCT name FROM flights JOIN airports ON faa = dest WHERE tzone = 'America/Los_Angeles' ORDER BY name
  - tool: verdict
    arguments:
      accept: false
      confidence: 0.1
      problems: The question asks only about flights from EWR.
  - tool: plan
    arguments:
      steps: [Join the airports on dest, Keep origin EWR and that time zone]
      columns: [name]
      confidence: 0.8
  - thought: 'Both conditions apply: from EWR, and in that time zone.'
    tool: answer
    arguments:
      sql: |
        SELECT DISTINCT name FROM flights JOIN airports ON faa = dest
        WHERE origin = 'EWR' AND tzone = 'America/Los_Angeles' ORDER BY name
  - thought: Both conditions apply now.
    tool: verdict
    arguments:
      accept: true
      confidence: 0.9
  task_11:
  - tool: plan
    arguments:
      steps: ['For each origin, take the share of arr_delay below 15']
      columns: [origin, on_time_rate]
      confidence: 0.8
  - thought: The share of arrivals less than 15 minutes late.
    tool: answer
    arguments:
      sql: SELECT origin, avg((arr_delay < 15)::INT) AS on_time_rate FROM flights GROUP BY origin ORDER BY origin
  - tool: verdict
    arguments:
      accept: false
      confidence: 0.1
      problems: knowledge.md defines the rate from 0 to 100.
  - tool: plan
    arguments:
      steps: ['Take the same share, times 100']
      columns: [origin, on_time_rate]
      confidence: 0.8
  - thought: knowledge.md wants 0 to 100, among flights with an arr_delay.
    tool: answer
    arguments:
      sql: SELECT origin, 100 * avg((arr_delay < 15)::INT) AS on_time_rate FROM flights GROUP BY origin ORDER BY origin
  - thought: These are percentages.
    tool: verdict
    arguments:
      accept: true
      confidence: 0.9
  task_12:
  - thought: Check for a tie at the top.
    tool: execute_sql
    arguments:
      sql: SELECT tailnum, count(dep_time) AS departures FROM flights GROUP BY tailnum ORDER BY departures DESC, tailnum LIMIT 4
  - tool: plan
    arguments:
      steps: [Count the departures of each tail number, Keep all that tie for the most]
      columns: [tailnum]
      confidence: 0.8
  - thought: Two planes tie, so keep both.
    tool: answer
    arguments:
      sql: SELECT tailnum FROM flights GROUP BY tailnum QUALIFY rank() OVER (ORDER BY count(dep_time) DESC) = 1 ORDER BY tailnum
  - thought: The columns and the filter fit the question.
    tool: verdict
    arguments:
      accept: true
      confidence: 0.9
  task_13:
  - thought: Look at the planes.
    tool: describe_data
    arguments:
      table: planes
  - tool: plan
    arguments:
      steps: [Find the lowest year, Give that plane's two fields]
      columns: [manufacturer, model]
      confidence: 0.8
  - thought: Keep the two fields apart.
    tool: answer
    arguments:
      sql: SELECT manufacturer, model FROM planes WHERE year = (SELECT min(year) FROM planes)
  - thought: The columns and the filter fit the question.
    tool: verdict
    arguments:
      accept: true
      confidence: 0.9
  task_14:
  - tool: plan
    arguments:
      steps: [Count the cancelled flights of each date, Keep counts above 10]
      columns: [date]
      confidence: 0.8
  - thought: A cancelled flight has a dep_time of 0.
    tool: answer
    arguments:
      sql: SELECT date FROM flights WHERE dep_time = 0 GROUP BY date HAVING count(*) > 10
  - tool: verdict
    arguments:
      accept: false
      confidence: 0.1
      problems: The table is empty. Cancelled flights have no dep_time, not a 0.
  - tool: plan
    arguments:
      steps: [Count the flights with a null dep_time for each date, Keep counts above 10]
      columns: [date]
      confidence: 0.8
  - tool: answer
    arguments:
      sql: SELECT date FROM flights WHERE dep_time IS NULL GROUP BY date HAVING count(*) > 10 ORDER BY date
  - thought: The two days of the blizzard.
    tool: verdict
    arguments:
      accept: true
      confidence: 0.9
  task_15:
  - tool: plan
    arguments:
      steps: [Keep distances above 2000, Average air_time and divide by 60]
      columns: [hours]
      confidence: 0.8
  - thought: air_time is in minutes, so divide by 60.
    tool: answer
    arguments:
      sql: SELECT avg(air_time) / 60 AS hours FROM flights WHERE distance > 2000
  - thought: The columns and the filter fit the question.
    tool: verdict
    arguments:
      accept: true
      confidence: 0.9
  task_16:
  - tool: plan
    arguments:
      steps: [Join the planes to the flights with no dep_time, Add up the seats]
      columns: [seats]
      confidence: 0.8
  - thought: An inner join keeps only the known planes.
    tool: answer
    arguments:
      sql: SELECT sum(seats) AS seats FROM flights JOIN planes USING (tailnum) WHERE dep_time IS NULL
  - thought: The columns and the filter fit the question.
    tool: verdict
    arguments:
      accept: true
      confidence: 0.9
  task_17:
  - thought: Make sure that the join can't multiply flights.
    tool: execute_sql
    arguments:
      sql: SELECT count(*) AS hours, count(DISTINCT (origin, date, hour)) AS distinct_hours FROM weather
  - tool: plan
    arguments:
      steps: [Join each flight to its hour's weather, Average the delays where visib is below 3]
      columns: [delay]
      confidence: 0.8
  - thought: Each hour is there once. Leave out early departures, which aren't delays.
    tool: answer
    arguments:
      sql: SELECT avg(dep_delay) AS delay FROM flights JOIN weather USING (origin, date, hour) WHERE visib < 3 AND dep_delay > 0
  - thought: One plausible number. Whether early departures count is unclear.
    tool: verdict
    arguments:
      accept: true
      confidence: 0.55
  task_18:
  - thought: I need Southwest's code.
    tool: read_doc
    arguments:
      path: doc/carriers.md
  - tool: plan
    arguments:
      steps: [Keep carrier WN from LGA, List each destination once]
      columns: [dest]
      confidence: 0.8
  - thought: It is WN. List each destination once.
    tool: answer
    arguments:
      sql: SELECT DISTINCT dest FROM flights WHERE carrier = 'WN' AND origin = 'LGA' ORDER BY dest
  - thought: The columns and the filter fit the question.
    tool: verdict
    arguments:
      accept: true
      confidence: 0.9
  task_19:
  - thought: Read the whole policy.
    tool: read_doc
    arguments:
      path: doc/voucher_policy.pdf
  - tool: plan
    arguments:
      steps: ['Keep delays of 60 minutes or more, as amended', Count by origin]
      columns: [origin, flights]
      confidence: 0.8
  - thought: The amendment raised the threshold to 60 minutes before this week.
    tool: answer
    arguments:
      sql: SELECT origin, count(*) AS flights FROM flights WHERE dep_delay >= 60 GROUP BY origin ORDER BY origin
  - thought: The columns and the filter fit the question.
    tool: verdict
    arguments:
      accept: true
      confidence: 0.9
  task_20:
  - tool: plan
    arguments:
      steps: [Join planes and airlines to the departed flights, Take the highest average age]
      columns: [name, average_age]
      confidence: 0.8
  - thought: Both the name and the age are asked for.
    tool: answer
    arguments:
      sql: |
        SELECT name, avg(2013 - year) AS average_age
        FROM flights JOIN planes USING (tailnum) JOIN airlines USING (carrier)
        WHERE dep_time IS NOT NULL GROUP BY name ORDER BY average_age DESC LIMIT 1
  - thought: The columns and the filter fit the question.
    tool: verdict
    arguments:
      accept: true
      confidence: 0.9
  task_21:
  - tool: plan
    arguments:
      steps: [Count by origin and dest, Take the largest]
      columns: [origin, dest]
      confidence: 0.8
  - thought: knowledge.md says that a route is two columns.
    tool: answer
    arguments:
      sql: SELECT origin, dest FROM flights GROUP BY origin, dest ORDER BY count(*) DESC LIMIT 1
  - thought: The columns and the filter fit the question.
    tool: verdict
    arguments:
      accept: true
      confidence: 0.9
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
  - tool: plan
    arguments:
      steps: [Keep delays of 60 minutes or more with a known plane, Price each seat at 12 or 20 dollars and add up]
      columns: [dollars]
      confidence: 0.8
  - thought: Price each tier.
    tool: answer
    arguments:
      sql: |
        SELECT sum(seats * if(dep_delay >= 120, 20, 12)) AS dollars
        FROM flights JOIN planes USING (tailnum) WHERE dep_delay >= 60
  - thought: The columns and the filter fit the question.
    tool: verdict
    arguments:
      accept: true
      confidence: 0.9
  task_23:
  - thought: Find JetBlue's code.
    tool: read_doc
    arguments:
      path: doc/carriers.md
  - thought: The seats are only in this document.
    tool: read_doc
    arguments:
      path: doc/jetblue_fleet.md
  - tool: plan
    arguments:
      steps: [Parse the seats out of the fleet document, Add them up over B6's departures to MCO]
      columns: [seats]
      confidence: 0.8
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
  - thought: The columns and the filter fit the question.
    tool: verdict
    arguments:
      accept: true
      confidence: 0.9
  task_24:
  - tool: plan
    arguments:
      steps: [连接天气和机场, 按时区统计能见度低时被取消的航班]
      columns: [tzone, cancelled]
      confidence: 0.8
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
  - thought: The columns and the filter fit the question.
    tool: verdict
    arguments:
      accept: true
      confidence: 0.9
  task_25:
  - tool: plan
    arguments:
      steps: [Number the departures within each origin, Take the largest group of cancellations]
      columns: [origin, streak]
      confidence: 0.8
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
  - thought: One row for each origin.
    tool: verdict
    arguments:
      accept: true
      confidence: 0.7
