"""The dao command: parse, call one function, print."""
