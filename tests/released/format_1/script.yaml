tasks:
  task_1:
  - arguments:
      path: policy.pdf
    tool: read_doc
  - &id001
    arguments:
      columns:
      - a
      confidence: 0.6
      steps:
      - Look
      - Count
    tool: plan
  - arguments:
      sql: SELECT sum(n) FROM t
    tool: answer
  - &id002
    arguments:
      accept: true
      confidence: 0.9
    tool: verdict
  task_2:
  - *id001
  - arguments:
      sql: FROM t LIMIT 1
    tool: answer
  - *id002
variants:
  task_2:
  - prompt_holds: Keep every row
    replies:
    - *id001
    - arguments:
        sql: FROM t
      tool: answer
    - *id002
