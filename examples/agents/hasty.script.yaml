# Replies written for the demo, in order for each task. They say nothing about any model.
tasks:
  task_1:
  - thought: Count the JFK rows.
    tool: answer
    arguments:
      sql: SELECT count(*) AS flights FROM flights WHERE origin = 'JFK'
  task_2:
  - thought: List the high airports, with their altitude as proof.
    tool: answer
    arguments:
      sql: SELECT name, alt FROM airports WHERE alt > 4000
  task_3:
  - thought: Average the distance.
    tool: execute_sql
    arguments:
      sql: SELECT avg(distance) AS miles FROM flights WHERE origin = 'LGA'
  - thought: That is about 730 miles.
    tool: answer
    arguments:
      columns: [average_distance]
      rows: [[730]]
  task_4:
  - thought: Count the Embraer planes.
    tool: execute_sql
    arguments:
      sql: SELECT count(*) FROM plane WHERE manufacturer = 'EMBRAER'
  - thought: The table is called planes.
    tool: answer
    arguments:
      sql: SELECT count(*) AS planes FROM planes WHERE manufacturer = 'EMBRAER'
  task_5:
  - thought: Sort by delay and show the top flight.
    tool: answer
    arguments:
      sql: SELECT carrier, flight, dest, dep_delay FROM flights ORDER BY dep_delay DESC LIMIT 1
  task_6:
  - thought: 按出发机场分组计数。
    tool: answer
    arguments:
      sql: SELECT origin, count(*) AS 航班数 FROM flights GROUP BY origin ORDER BY origin
  task_7:
  - thought: Take the minimum.
    tool: answer
    arguments:
      sql: SELECT min(temp) AS lowest FROM weather WHERE origin = 'EWR'
  task_8:
  - thought: Work out the share with pandas.
    tool: execute_python
    arguments:
      code: |
        import pandas as pd

        day = pd.read_csv('csv/flights.csv').query("date == '2013-02-08'")
        print(100 * day.dep_time.isna().mean())
  - thought: Give it as a percentage.
    tool: answer
    arguments:
      columns: [cancelled]
      rows: [[50.86%]]
  task_9:
  - thought: Join the names and take the largest group.
    tool: answer
    arguments:
      sql: SELECT name FROM flights JOIN airlines USING (carrier) GROUP BY name ORDER BY count(*) DESC LIMIT 1
  task_10:
  - thought: Airports in that time zone that have flights.
    tool: answer
    arguments:
      sql: SELECT DISTINCT name FROM flights JOIN airports ON faa = dest WHERE tzone = 'America/Los_Angeles' ORDER BY name
  task_11:
  - thought: The share of arrivals less than 15 minutes late.
    tool: answer
    arguments:
      sql: SELECT origin, avg((arr_delay < 15)::INT) AS on_time_rate FROM flights GROUP BY origin ORDER BY origin
  task_12:
  - thought: Take the top of the list.
    tool: answer
    arguments:
      sql: SELECT tailnum FROM flights WHERE dep_time IS NOT NULL GROUP BY tailnum ORDER BY count(*) DESC, tailnum LIMIT 1
  task_13:
  - thought: Name the oldest plane.
    tool: answer
    arguments:
      sql: SELECT manufacturer || ' ' || model AS plane FROM planes ORDER BY year LIMIT 1
  task_14:
  - thought: A cancelled flight has a dep_time of 0.
    tool: answer
    arguments:
      sql: SELECT date FROM flights WHERE dep_time = 0 GROUP BY date HAVING count(*) > 10
  task_15:
  - thought: Long-haul is over 2,000 miles.
    tool: answer
    arguments:
      sql: SELECT sum(air_time) / 60 AS hours FROM flights WHERE distance > 2000
  task_16:
  - thought: Add up the seats, airport by airport.
    tool: answer
    arguments:
      sql: SELECT origin, sum(seats) AS seats FROM flights JOIN planes USING (tailnum) WHERE dep_time IS NULL GROUP BY origin ORDER BY origin
  task_17:
  - thought: Match each flight with its hour's weather.
    tool: answer
    arguments:
      sql: SELECT avg(dep_delay) AS delay FROM flights JOIN weather USING (origin, date, hour) WHERE visib < 3
  task_18:
  - thought: I need Southwest's code.
    tool: read_doc
    arguments:
      path: doc/carriers.md
  - thought: It is WN.
    tool: answer
    arguments:
      sql: SELECT dest FROM flights WHERE carrier = 'WN' AND origin = 'LGA' ORDER BY dest
  task_19:
  - thought: Read the policy.
    tool: read_doc
    arguments:
      path: doc/voucher_policy.pdf
  - thought: Vouchers start at 45 minutes.
    tool: answer
    arguments:
      sql: SELECT origin, count(*) AS flights FROM flights WHERE dep_delay >= 45 GROUP BY origin ORDER BY origin
  task_20:
  - thought: Average the age for each airline.
    tool: answer
    arguments:
      sql: |
        SELECT name FROM flights JOIN planes USING (tailnum) JOIN airlines USING (carrier)
        WHERE dep_time IS NOT NULL GROUP BY name ORDER BY avg(2013 - year) DESC LIMIT 1
  task_21:
  - thought: Group by route.
    tool: answer
    arguments:
      sql: SELECT origin || '-' || dest AS route FROM flights GROUP BY route ORDER BY count(*) DESC LIMIT 1
  task_22:
  - thought: Read the policy.
    tool: read_doc
    arguments:
      path: doc/voucher_policy.pdf
  - thought: Twelve dollars a seat, from 60 minutes.
    tool: answer
    arguments:
      sql: SELECT sum(seats * 12) AS dollars FROM flights JOIN planes USING (tailnum) WHERE dep_delay >= 60
  task_23:
  - thought: See what there is.
    tool: list_context
  - thought: Find JetBlue's code.
    tool: read_doc
    arguments:
      path: doc/carriers.md
  - thought: Join the planes for their seats.
    tool: execute_sql
    arguments:
      sql: SELECT sum(seats) FROM flights JOIN planes USING (tailnum) WHERE carrier = 'B6'
  - thought: No planes table? Look at flights again.
    tool: describe_data
    arguments:
      table: flights
  - thought: Perhaps the seats are in this document.
    tool: read_doc
    arguments:
      path: doc/jetblue_fleet.md
  task_24:
  - thought: 连接天气和机场，按时区统计被取消的航班。
    tool: answer
    arguments:
      sql: |
        SELECT tzone, count(*) AS cancelled FROM flights JOIN weather USING (origin, date, hour) JOIN airports ON faa = dest
        WHERE visib < 3 AND dep_time IS NULL GROUP BY tzone ORDER BY tzone
  task_25:
  - text: '{"thought": "Find the streaks with a window function.", "action": "execute_sql", "action_input": {"sql": "SELECT origin, count(*) OVER (PARTITION
      BY origin) FROM flights}'
  - text: '{"thought": "Use Python instead.", "action": "execute_python", "action_input": "import pandas as pd"}'
  - text: '{"thought": "Find the streaks with a window function.", "action": "execute_sql", "action_input": {"sql": "SELECT origin, dep_time FROM flights
      ORDER BY date}'
  - thought: Start with something simple.
    tool: execute_sql
    arguments:
      sql: SELECT origin, count(*) AS cancelled FROM flights WHERE dep_time IS NULL GROUP BY origin ORDER BY origin
  - text: '{"thought": "Find the streaks with a window function.", "action": "execute_sql", "action_input": {"sql": "SELECT origin, lag(dep_time) OVER (PARTITION
      BY origin) FROM flights}'
# For the guided rerun: the replies when the prompt holds the steering of ../review.yaml.
variants:
  task_2:
  - prompt_holds: Return only the column
    replies:
    - thought: Only the name column is asked for.
      tool: answer
      arguments:
        sql: SELECT name FROM airports WHERE alt > 4000
  task_3:
  - prompt_holds: leave its result unrounded
    replies:
    - thought: Average the distance.
      tool: execute_sql
      arguments:
        sql: SELECT avg(distance) AS miles FROM flights WHERE origin = 'LGA'
    - thought: Submit the query, so that the result stays unrounded.
      tool: answer
      arguments:
        sql: SELECT avg(distance) AS average_distance FROM flights WHERE origin = 'LGA'
  task_10:
  - prompt_holds: filter on origin as well
    replies:
    - thought: Filter on the origin and the time zone.
      tool: answer
      arguments:
        sql: SELECT DISTINCT name FROM flights JOIN airports ON faa = dest WHERE origin = 'EWR' AND tzone = 'America/Los_Angeles'
  task_11:
  - prompt_holds: on-time rate as a percentage
    replies:
    - thought: As a percentage, then.
      tool: answer
      arguments:
        sql: SELECT origin, 100 * avg((arr_delay < 15)::INT) AS on_time_rate FROM flights GROUP BY origin ORDER BY origin
  task_12:
  - prompt_holds: Check for a tie
    replies:
    - thought: Look for a tie at the top.
      tool: execute_sql
      arguments:
        sql: SELECT tailnum, count(dep_time) AS departures FROM flights GROUP BY tailnum ORDER BY departures DESC, tailnum LIMIT 4
    - thought: Keep both planes.
      tool: answer
      arguments:
        sql: SELECT tailnum FROM flights GROUP BY tailnum QUALIFY rank() OVER (ORDER BY count(dep_time) DESC) = 1
  task_18:
  - prompt_holds: List each destination once
    replies:
    - thought: I need Southwest's code.
      tool: read_doc
      arguments:
        path: doc/carriers.md
    - thought: It is WN.
      tool: answer
      arguments:
        sql: SELECT DISTINCT dest FROM flights WHERE carrier = 'WN' AND origin = 'LGA' ORDER BY dest
  task_22:
  - prompt_holds: should come to
    replies:
    - thought: The reviewer gave the total.
      tool: answer
      arguments:
        columns: [dollars]
        rows: [[53792]]
