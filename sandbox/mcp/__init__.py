"""The Model Context Protocol: every operation of a scenario's systems, as a tool."""

from .target import MCP_URL, McpTarget

__all__ = ["MCP_URL", "McpTarget"]
