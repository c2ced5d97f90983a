"""The tools, in their groups. Each imports what it uses when it is called, so that the server starts quickly."""
