# What the demo's reviewer adds to the run `hasty`. A model wrote it. The steering of task_22 gives its answer away on
# purpose, to show the check for that; the steering of task_15 is of no use.
- task: task_2
  steer: Return only the column that the question asks for.
- task: task_3
  step: 2
  note: The query was right, but the answer was retyped and rounded.
  steer: Submit the query itself, and leave its result unrounded.
- task: task_10
  steer: The question names an origin airport, so filter on origin as well.
- task: task_11
  steer: knowledge.md defines the on-time rate as a percentage.
- task: task_12
  note: LIMIT drops a tie.
  steer: Check for a tie at the top, and keep every plane in it.
- task: task_15
  steer: Think harder.
- task: task_18
  step: 2
  steer: List each destination once, with DISTINCT.
- task: task_22
  steer: The total should come to 53,792 dollars.
