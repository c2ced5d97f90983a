# The react agent on any OpenAI-compatible endpoint.
name: baseline
type: react
model:
  provider: openai
  name: ${MODEL_NAME}
  endpoint: ${MODEL_API_URL}
  api_key: ${MODEL_API_KEY:-EMPTY}
  max_tokens: 4096
  tool_calls: native # text, for a server with no tool calling
max_steps: 16
task_timeout_seconds: 600
