# Your own program as the agent. It runs once for each task, in this folder.
name: row-counter
type: command
command: [python3, own_agent.py]
task_timeout_seconds: 60
