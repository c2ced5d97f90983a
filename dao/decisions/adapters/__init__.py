"""The back ends that answer a question. Each makes one request for each call, and never retries."""
