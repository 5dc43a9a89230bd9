"""`afterwrite mcp`."""

import os
from contextlib import suppress

import typer

from ..evidence.errors import UserError


def mcp() -> None:
    """Serve the running trial's systems as MCP tools over stdio. The agent under test starts this."""
    from ..proxy.mcp.relay import SOCKET_VARIABLE, relay

    if path := os.environ.get(SOCKET_VARIABLE) or _from_ancestors(SOCKET_VARIABLE):
        raise typer.Exit(relay(path))
    raise UserError(
        '"afterwrite mcp" found no running trial. Name it as a server in your agent\'s MCP configuration, '
        "then start the agent with: afterwrite run SCENARIO -- COMMAND\n"
        f"If you did, pass {SOCKET_VARIABLE} on to this server, or give the agent {{mcp_config}}."
    )


def _from_ancestors(variable: str) -> str | None:
    """MCP clients start their servers with a scrubbed environment, but the agent still has ours."""
    import psutil

    for ancestor in psutil.Process().parents():
        with suppress(psutil.Error):
            if value := ancestor.environ().get(variable):
                return value
    return None
