"""User actions that join the layers below."""
