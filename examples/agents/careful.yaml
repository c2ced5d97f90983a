# A scripted agent that looks before it answers, and still misses a few. Its tools really run.
name: careful
type: react
model:
  provider: scripted
  script: careful.script.yaml
max_steps: 8
