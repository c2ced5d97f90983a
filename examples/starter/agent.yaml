# yaml-language-server: $schema=agent.schema.json
name: my-agent
type: react            # or planner; or command, with `command: [python, my_agent.py]`
model:
  name: ${MODEL_NAME}
  endpoint: ${MODEL_API_URL}
  api_key: ${MODEL_API_KEY:-EMPTY}
instructions:
  inline: Check for ties before you answer.
max_steps: 16

# These are run when you give no --dataset. A case can have `files`, such as [{path: sales.xlsx, sheet: Q1}].
test_cases:
  - name: days
    input: How many days did February 2024 have?
    ground_truth: 29
