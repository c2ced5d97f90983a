"""The tools that agent.yaml adds. They are the user's own, so they run outside the sandbox."""
