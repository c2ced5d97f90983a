# A scripted agent that makes the usual mistakes. Its tools really run.
name: hasty
type: react
model:
  provider: scripted
  script: hasty.script.yaml
max_steps: 5
