tasks:
  task_1:
    - {tool: answer, arguments: {sql: "SELECT name FROM items WHERE price >= 10"}}
