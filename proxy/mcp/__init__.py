"""MCP over stdio: a relay that the agent starts, and the trial's end of it."""
