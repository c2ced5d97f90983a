# The planner agent with scripted replies. Its tools really run. Try it with --guided.
# A script can't follow an instruction, so approve, cancel, or revise with --plan.
name: planner
type: planner
model:
  provider: scripted
  script: planner.script.yaml
max_steps: 16
max_replans: 1
