"""The data tools of the built-in agents, and the sandbox that runs them."""
