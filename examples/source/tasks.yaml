# Each task with its sources, and the SQLite query from which its gold is derived.
task_1:
  difficulty: easy
  question: How many flights were scheduled to leave from JFK?
  sources: [flights]
  reference: SELECT count(*) AS flights FROM flights WHERE origin = 'JFK'
task_2:
  difficulty: easy
  question: Name the airports that lie above 4,000 feet.
  sources: [airports]
  reference: SELECT name FROM airports WHERE alt > 4000 ORDER BY name
task_3:
  difficulty: easy
  question: What is the average distance of the flights from LGA?
  sources: [flights]
  reference: SELECT avg(distance) AS average_distance FROM flights WHERE origin = 'LGA'
task_4:
  difficulty: easy
  question: How many of the planes were built by Embraer?
  sources: [fleet]
  reference: SELECT count(*) AS planes FROM planes WHERE manufacturer = 'EMBRAER'
task_5:
  difficulty: easy
  question: Which destination had the flight with the longest departure delay?
  sources: [flights]
  reference: SELECT dest FROM flights WHERE dep_delay = (SELECT max(dep_delay) FROM flights)
task_6:
  difficulty: easy
  question: 每个出发机场各有多少个航班？请给出机场代码和航班数。
  sources: [flights]
  reference: SELECT origin, count(*) AS flights FROM flights GROUP BY origin
task_7:
  difficulty: easy
  question: What was the lowest temperature at EWR?
  sources: [weather]
  reference: SELECT min(temp) AS lowest_temp FROM weather WHERE origin = 'EWR'
task_8:
  difficulty: medium
  question: What percentage of the flights on 8 February was cancelled?
  sources: [flights]
  reference: SELECT 100.0 * sum(dep_time IS NULL) / count(*) AS percentage FROM flights WHERE date = '2013-02-08'
task_9:
  difficulty: medium
  question: What is the name of the airline with the most scheduled flights?
  sources: [flights, fleet]
  reference: SELECT name FROM flights JOIN airlines USING (carrier) GROUP BY name ORDER BY count(*) DESC LIMIT 1
task_10:
  difficulty: medium
  question: Name the airports in the America/Los_Angeles time zone that had flights scheduled from EWR.
  sources: [flights, airports]
  reference: >
    SELECT DISTINCT name FROM flights JOIN airports ON faa = dest
    WHERE origin = 'EWR' AND tzone = 'America/Los_Angeles' ORDER BY name
task_11:
  difficulty: medium
  question: Give the on-time rate of each origin.
  sources: [flights]
  reference: SELECT origin, 100.0 * sum(arr_delay < 15) / count(arr_delay) AS on_time_rate FROM flights GROUP BY origin
task_12:
  difficulty: medium
  question: Which planes, by tail number, departed most often?
  sources: [flights]
  reference: >
    WITH counts AS (SELECT tailnum, count(*) AS n FROM flights WHERE dep_time IS NOT NULL GROUP BY tailnum)
    SELECT tailnum FROM counts WHERE n = (SELECT max(n) FROM counts)
task_13:
  difficulty: medium
  question: Give the manufacturer and the model of the oldest plane.
  sources: [fleet]
  reference: SELECT manufacturer, model FROM planes WHERE year = (SELECT min(year) FROM planes)
task_14:
  difficulty: medium
  question: On which dates were more than 10 flights cancelled?
  sources: [flights]
  reference: SELECT date FROM flights WHERE dep_time IS NULL GROUP BY date HAVING count(*) > 10
task_15:
  difficulty: medium
  question: How many hours does a long-haul flight spend in the air, on average?
  sources: [flights]
  reference: SELECT avg(air_time) / 60 AS hours FROM flights WHERE distance > 2000
task_16:
  difficulty: hard
  question: How many seats were on the cancelled flights whose plane is known, in all?
  sources: [flights, fleet]
  reference: SELECT sum(seats) AS seats FROM flights JOIN planes USING (tailnum) WHERE dep_time IS NULL
task_17:
  difficulty: hard
  question: What was the average departure delay of the flights that departed in low visibility?
  sources: [flights, weather]
  reference: SELECT avg(dep_delay) AS average_delay FROM flights JOIN weather USING (origin, date, hour) WHERE visib < 3
task_18:
  difficulty: hard
  question: List the destination codes to which Southwest had flights scheduled from LGA.
  sources: [flights, carrier_notes]
  reference: SELECT DISTINCT dest FROM flights WHERE carrier = 'WN' AND origin = 'LGA' ORDER BY dest
task_19:
  difficulty: hard
  question: For each origin, how many flights qualified for meal vouchers?
  sources: [flights, voucher_policy]
  reference: SELECT origin, count(*) AS flights FROM flights WHERE dep_delay >= 60 GROUP BY origin
task_20:
  difficulty: hard
  question: Name the airline whose departed flights used the oldest planes on average, and give that average age.
  sources: [flights, fleet]
  reference: >
    SELECT name, avg(2013 - year) AS average_age FROM flights JOIN planes USING (tailnum) JOIN airlines USING (carrier)
    WHERE dep_time IS NOT NULL GROUP BY name ORDER BY 2 DESC LIMIT 1
task_21:
  difficulty: hard
  question: Which route had the most scheduled flights?
  sources: [flights]
  reference: SELECT origin, dest FROM flights GROUP BY origin, dest ORDER BY count(*) DESC LIMIT 1
task_22:
  difficulty: extreme
  question: What should be budgeted, in dollars, for the week's meal vouchers?
  sources: [flights, fleet, voucher_policy]
  reference: >
    SELECT sum(seats * CASE WHEN dep_delay >= 120 THEN 20 ELSE 12 END) AS dollars
    FROM flights JOIN planes USING (tailnum) WHERE dep_delay >= 60
task_23:
  difficulty: extreme
  question: How many seats did JetBlue's departed flights to Florida's MCO offer in all, counting the planes on record?
  sources: [flights, carrier_notes, fleet_notes]
  reference: >
    SELECT sum(seats) AS seats FROM flights JOIN planes USING (tailnum)
    WHERE carrier = 'B6' AND dest = 'MCO' AND dep_time IS NOT NULL
task_24:
  difficulty: extreme
  question: 按目的地机场的时区（tzone）统计，能见度低时计划起飞的航班中各有多少被取消？只列出至少有一班被取消的时区。
  sources: [flights, weather, airports]
  reference: >
    SELECT tzone, count(*) AS cancelled FROM flights JOIN weather USING (origin, date, hour) JOIN airports ON faa = dest
    WHERE visib < 3 AND dep_time IS NULL GROUP BY tzone
task_25:
  difficulty: extreme
  question: >-
    For each origin, what was the longest streak of cancelled flights? Take its flights in order of date,
    scheduled departure time and flight number.
  sources: [flights]
  reference: >
    WITH marked AS (
      SELECT origin, dep_time, count(dep_time) OVER (PARTITION BY origin ORDER BY date, sched_dep_time, flight) AS departed
      FROM flights)
    SELECT origin, max(n) AS longest_streak
    FROM (SELECT origin, count(*) AS n FROM marked WHERE dep_time IS NULL GROUP BY origin, departed) GROUP BY origin
