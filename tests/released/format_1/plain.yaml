name: plain
type: planner
model: {provider: scripted, script: script.yaml}
