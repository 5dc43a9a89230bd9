"""The user's own MCP server. Its tool calls are judged; the rest of the protocol passes or is refused."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

from pydantic import JsonValue

from ...core.base.model import Row
from ...core.base.wire import Request, Response
from ...core.evidence.calls import Message, Seen
from ...core.protocols.exchange import Exchange
from ...core.protocols.mcp import META, METHOD_NOT_FOUND, Incoming, McpDialect, read_message
from ...core.redaction.places import secrets_in_request
from ...scenarios.live import LiveOperation
from ...scenarios.matchers import lookup
from .answers import Answer
from .errors import LiveFailure
from .exchange import LiveExchange, Unjudged, Wire
from .intent import Intent, choose
from .link import Link
from .mcp_transports import Transport
from .probes import as_text

_HARMLESS = re.compile(
    r"initialize|ping|server/discover|logging/setLevel|completion/complete|prompts/(list|get)|tools/list"
    r"|resources/(list|templates/list|read|subscribe|unsubscribe)|notifications/.*"
)
_MISSING = re.compile(r"(?i)not found|no such|does not exist|\b404\b")
_MOST_PAGES_OF_TOOLS = 100


@dataclass(frozen=True)
class _OwnServerDialect(McpDialect):
    """A server words a refusal and its own crash alike. If the write landed, its error was no refusal."""

    landed: list[Response] = field(default_factory=list[Response], compare=False)

    def describe(self, reply: Response) -> tuple[Seen, Message]:
        seen, message = super().describe(reply)
        return ("unknown" if seen == "refused" and reply in self.landed else seen), message


class LiveMcpTarget:
    def __init__(self, link: Link, transport: Transport) -> None:
        self._link, self._transport = link, transport
        self._annotations: dict[str, JsonValue] | None = None

    async def prepare(self, request: Request) -> Exchange[Response]:
        self._link.credentials.update(secrets_in_request(request))
        message = read_message(request)
        dialect = _OwnServerDialect(message, f"{self._link.name} {request.headers.get('mcp-session-id')}")
        if not self._transport.serves(request.path):
            return self._refuse(dialect, f"{request.method} {request.path}, which is not its endpoint")
        if request.method != "POST":
            # No stream is offered, and a session outlasts its client, since a late write still needs it.
            return Unjudged(dialect, Response(200 if request.method == "DELETE" else 405))
        if message.method == "notifications/cancelled":  # the write finishes, as behind a real gateway
            return Unjudged(dialect, Response(202))
        if message.method == "subscriptions/listen":
            return Unjudged(dialect, message.error(404, METHOD_NOT_FOUND, "Method not found"))
        if message.method == "tools/call" and message.id is not None:
            return await self._tool_call(request, dialect)
        if message.method is None or not _HARMLESS.fullmatch(message.method):
            return self._refuse(dialect, message.method or "something other than one JSON-RPC request")
        return Unjudged(dialect, Response(202), partial(self._pass, request, dialect))

    async def _pass(self, request: Request, dialect: McpDialect) -> Response:
        try:
            return await self._transport.send(request)
        except LiveFailure as error:
            self._link.watch.notes.failed(str(error))
            return dialect.error(502)

    async def _tool_call(self, request: Request, dialect: _OwnServerDialect) -> Exchange[Response]:
        link, message = self._link, dialect.message
        tool, given = as_text(message.params.get("name")), message.params.get("arguments")
        arguments = given if isinstance(given, dict) else {}
        named = {name: each for name, each in link.system.operations.items() if (each.tool or name) == tool}
        chosen = choose({name: (each, arguments) for name, each in named.items()}, json.dumps(arguments))
        name, operation, arguments = chosen or (tool, LiveOperation(), arguments)
        try:
            hints = await self._hints(request, message, tool) if operation.writes is None else None
        except LiveFailure as error:
            return self._refuse(dialect, f"a call of {tool}, whose annotations could not be read ({error})")
        writes = lookup(hints, "readOnlyHint") is not True if operation.writes is None else operation.writes
        if writes and chosen is None:
            what = f"a call of {tool}, which is neither among its operations nor annotated as read-only"
            return self._refuse(dialect, what)
        key = arguments.get(operation.idempotency_key or "")
        intent = Intent(
            link.name,
            name,
            operation,
            link.masked(arguments),
            writes=writes,
            idempotent=operation.idempotent or lookup(hints, "idempotentHint") is True,
            key=as_text(key) if key else None,
        )
        stand_in = message.result({"content": [{"type": "text", "text": json.dumps(intent.arguments)}]})
        wire = Wire(
            dialect, partial(self._transport.send, request), _understand, stand_in, dialect.landed.append
        )
        return LiveExchange(intent, wire, link.watch, link.system.settle)

    async def _hints(self, request: Request, message: Incoming, tool: str) -> JsonValue:
        """We ask in the agent's session, since the agent itself may never list the tools."""
        if self._annotations is None or tool not in self._annotations:
            found: dict[str, JsonValue] = {}
            cursor: JsonValue = None
            for _ in range(_MOST_PAGES_OF_TOOLS):
                reply = await self._transport.send(_listing(request, message, cursor))
                result = lookup(json.loads(reply.body), "result") if reply.status == 200 else None
                if not isinstance(tools := lookup(result, "tools"), list):
                    raise LiveFailure("tools/list failed")
                found |= {as_text(lookup(each, "name")): lookup(each, "annotations") for each in tools}
                if not (cursor := lookup(result, "nextCursor")):
                    break
            self._annotations = found
        return self._annotations.get(tool)

    def _refuse(self, dialect: McpDialect, what: str) -> Exchange[Response]:
        self._link.watch.notes.failed(f"The agent sent {self._link.name} {what}. It was not passed on.")
        return Unjudged(dialect, dialect.error(501))


def _listing(call: Request, message: Incoming, cursor: JsonValue) -> Request:
    meta = message.params.get("_meta")
    params: Row = {"cursor": cursor} if cursor else {}
    if isinstance(meta, dict):
        params["_meta"] = {name: value for name, value in meta.items() if name.startswith(META)}
    headers: Mapping[str, str] = {
        name: "tools/list" if name == "mcp-method" else value
        for name, value in call.headers.items()
        if name != "mcp-name" and not name.startswith("mcp-param-")
    }
    body = {"jsonrpc": "2.0", "id": f"tools-{message.id}", "method": "tools/list", "params": params}
    return Request("POST", call.host, call.target, headers, json.dumps(body).encode())


def _understand(reply: Response) -> Answer:
    if reply.status >= 300:
        return Answer("broken" if reply.status >= 500 else "refused")
    result = lookup(json.loads(reply.body), "result")
    if not isinstance(result, dict) or result.get("resultType", "complete") != "complete":
        return Answer("refused")
    parts = lookup(result, "content.text")
    texts = [each for each in parts if isinstance(each, str)] if isinstance(parts, list) else []
    if result.get("isError"):
        return Answer("missing" if any(map(_MISSING.search, texts)) else "refused")
    structured = result.get("structuredContent")
    # The SDKs wrap a plain text as {"result": text}, which says no more than the text does.
    if structured is not None and lookup(structured, "result") not in texts:
        texts.append(json.dumps(structured, ensure_ascii=False))
    return Answer("ok", texts)
