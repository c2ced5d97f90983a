"""Chat messages, as OpenAI, Anthropic, LangChain, pydantic-ai and OpenTelemetry write them."""
