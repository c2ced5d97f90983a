"""agent.yaml: its models, its loader and its frozen snapshot."""
