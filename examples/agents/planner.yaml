# The planner agent with scripted replies. Its tools really run. Try it with --guided.
name: planner
type: planner
model:
  provider: scripted
  script: planner.script.yaml
max_steps: 16
max_replans: 1
