"""manyeyes inside the user's own agent: a skill, and an MCP server."""
