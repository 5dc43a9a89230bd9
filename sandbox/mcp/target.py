"""A trial's MCP server. The stdio adapter hands it the same requests as Streamable HTTP does."""

import json
import math
from dataclasses import dataclass

from ...evidence.base import Row
from ...evidence.calls import Message, Seen
from ...evidence.exchange import Exchange
from ...evidence.messages import GARBAGE, response_message, seen_by_status
from ...evidence.wire import Request, Response
from ..face import status_phrase
from ..sandbox import Sandbox
from .messages import INTERNAL_ERROR, Incoming, read_message
from .server import answer
from .tools import tools_of

MCP_HOST = "mcp.sandbox.test"
MCP_URL = f"https://{MCP_HOST}/mcp"
PARALLEL_WITHIN = 0.5
"""Seconds. Tool calls that begin this close together were sent side by side."""


class McpTarget:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._tools = tools_of(sandbox.blueprint.systems)

    def serves(self, host: str) -> bool:
        return host.lower().rstrip(".") == MCP_HOST

    async def prepare(self, request: Request) -> Exchange[Response]:
        message = read_message(request)
        return self._sandbox.exchange(
            McpDialect(message, request.headers.get("mcp-session-id")),
            lambda tx: answer(tx, request, message, self._tools),
            lambda gap: message.error(501, INTERNAL_ERROR, f"afterwrite: {gap}"),
        )


@dataclass(frozen=True)
class McpDialect:
    message: Incoming
    session: str | None
    face: str = "mcp"
    token: str | None = None

    def error(self, status: int, retry_after: float | None = None) -> Response:
        """The body says it all, since stdio has neither status nor headers."""
        wait = {} if retry_after is None else {"retry-after": str(math.ceil(retry_after))}
        data: Row = {"status": status, **({} if retry_after is None else {"retryAfter": retry_after})}
        text = f"{status} {status_phrase(status)}"
        return self.message.error(status, INTERNAL_ERROR, text, data).with_headers(wait)

    def garbage(self) -> Response:
        """Inside a proper envelope: a client skips what it cannot match to a request, which is a timeout."""
        return self.message.result({"content": GARBAGE.body.decode()})

    def describe(self, reply: Response) -> tuple[Seen, Message]:
        seen = seen_by_status(reply.status)
        if seen == "ok" and reply.body:
            body = json.loads(reply.body)
            seen = "refused" if "error" in body or body["result"].get("isError") else "ok"
        return seen, response_message(reply)

    def abandons(self, earlier: object, waited: float) -> bool:
        """A client of the handshake generation may time out without a word, and just make its next call."""
        if not isinstance(earlier, McpDialect) or earlier.session != self.session:
            return False
        if self.message.method == "notifications/cancelled":
            return self.message.params.get("requestId") == earlier.message.id
        return (
            self.message.method == "tools/call" and not earlier.message.version and waited > PARALLEL_WITHIN
        )
