name: planner
type: planner
model: {provider: scripted, script: script.yaml}
instructions: {file: prompt.md}
evaluations:
  metrics:
    - {type: standard, metric: tool_failures, threshold: 0}
    - {type: geval, name: looked, criteria: It looked at the data first., model: {name: scripted-judge, endpoint: "${MODEL_API_URL:-http://127.0.0.1:9/v1}"}}
