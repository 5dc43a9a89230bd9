"""JSON-RPC messages as both generations of the protocol frame them."""

from dataclasses import dataclass, field

from pydantic import JsonValue

from ...evidence.base import Row
from ...evidence.wire import Request, Response
from ..errors import Invalid
from ..face import json_body

STATELESS_VERSION = "2026-07-28"
HANDSHAKE_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
META = "io.modelcontextprotocol/"

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
HEADER_MISMATCH = -32020
UNSUPPORTED_VERSION = -32022


@dataclass(frozen=True)
class Incoming:
    id: str | int | None = None
    """None in a notification."""
    method: str | None = None
    params: Row = field(default_factory=Row)
    malformed: int | None = None
    """The error code, if it is no JSON-RPC message."""

    @property
    def version(self) -> JsonValue:
        """Only the stateless generation names it in every request."""
        meta = self.params.get("_meta")
        return meta.get(f"{META}protocolVersion") if isinstance(meta, dict) else None

    def result(self, result: Row) -> Response:
        complete: Row = {"resultType": "complete"} if self.version else {}
        return Response.json({"jsonrpc": "2.0", "id": self.id, "result": result | complete})

    def error(self, status: int, code: int, message: str, data: Row | None = None) -> Response:
        error: Row = {"code": code, "message": message, **({"data": data} if data else {})}
        return Response.json({"jsonrpc": "2.0", "id": self.id, "error": error}, status)


def read_message(request: Request) -> Incoming:
    try:
        body = json_body(request)
    except Invalid as error:
        return Incoming(malformed=PARSE_ERROR if error.__cause__ else INVALID_REQUEST)
    identity, method, params = body.get("id"), body.get("method"), body.get("params") or {}
    if not isinstance(identity, str | int | None):
        return Incoming(malformed=INVALID_REQUEST)
    if body.get("jsonrpc") != "2.0" or not isinstance(method, str | None) or not isinstance(params, dict):
        return Incoming(identity, malformed=INVALID_REQUEST)
    return Incoming(identity, method, params)
