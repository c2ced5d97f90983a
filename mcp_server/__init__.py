"""The MCP server: a thin layer over the functions that the command line calls."""
