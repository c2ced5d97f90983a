"""What a configured tool may be called."""

import re

BUILT_IN = ("list_context", "describe_data", "read_doc", "execute_sql", "execute_python", "answer", "plan", "verdict")
CALLABLE_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
"""What OpenAI's API takes."""
