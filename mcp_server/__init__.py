"""The package that is reserved for the MCP server. It offers nothing in this version."""
