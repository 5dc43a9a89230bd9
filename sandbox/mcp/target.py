"""A trial's MCP server. The stdio adapter hands it the same requests as Streamable HTTP does."""

from ...core.base.wire import Request, Response
from ...core.protocols.exchange import Exchange
from ...core.protocols.mcp import INTERNAL_ERROR, McpDialect, read_message
from ...core.redaction.places import secrets_in_request
from ..engine.sandbox import Sandbox
from .server import answer
from .tools import tools_of

MCP_HOST = "mcp.sandbox.test"
MCP_URL = f"https://{MCP_HOST}/mcp"


class McpTarget:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._tools = tools_of(sandbox.blueprint.systems)

    def serves(self, host: str) -> bool:
        return host.lower().rstrip(".") == MCP_HOST

    async def prepare(self, request: Request) -> Exchange[Response]:
        self._sandbox.credentials |= secrets_in_request(request)
        message = read_message(request)
        return self._sandbox.exchange(
            McpDialect(message, request.headers.get("mcp-session-id")),
            lambda tx: answer(tx, request, message, self._tools),
            lambda gap: message.error(501, INTERNAL_ERROR, f"afterwrite: {gap}"),
        )
