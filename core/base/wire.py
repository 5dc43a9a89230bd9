"""HTTP messages as plain values, so that the proxy and its targets need not know each other."""

import base64
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import parse_qs

from pydantic import JsonValue

from .bulk import PIECE, json_pieces, load_json

_STRICT = json.JSONEncoder(ensure_ascii=False, allow_nan=False)


@dataclass(frozen=True)
class Request:
    method: str
    host: str
    """Lower case, without the port."""
    target: str
    """Path and query as sent, still percent-encoded."""
    headers: Mapping[str, str] = field(default_factory=dict[str, str])
    """Names in lower case."""
    body: bytes = b""
    """Without any content encoding."""
    scheme: str = "https"
    port: int = 443
    public_origin: str | None = None
    """Where the client believes it is calling, when that is a local base URL standing in for `host`."""

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]

    @cached_property
    def query(self) -> dict[str, list[str]]:
        return parse_qs(self.target.partition("?")[2], keep_blank_values=True)

    def param(self, name: str) -> str | None:
        values = self.query.get(name)
        return values[-1] if values else None

    @property
    def origin(self) -> str:
        """The start of any link that an answer gives to the client."""
        if self.public_origin:
            return self.public_origin
        usual = self.port == (443 if self.scheme == "https" else 80)
        return f"{self.scheme}://{self.host}" + ("" if usual else f":{self.port}")


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str] = field(default_factory=dict[str, str])
    body: bytes = b""

    @classmethod
    def json(
        cls, value: JsonValue | Mapping[str, object], status: int = 200, headers: Mapping[str, str] = {}
    ) -> "Response":
        content_type = {"content-type": "application/json; charset=UTF-8"}
        return cls(status, {**content_type, **headers}, json.dumps(value).encode())

    def with_headers(self, headers: Mapping[str, str]) -> "Response":
        return Response(self.status, {**self.headers, **headers}, self.body)


def parse_json(text: bytes | str) -> JsonValue:
    """Raises ValueError, also for what could not be saved again: lone surrogates, NaN, endless nesting."""
    try:
        value = load_json(text)
        for _ in json_pieces(value, _savable) if len(text) > PIECE else [_savable(value)]:
            pass
    except RecursionError as error:
        raise ValueError("It is nested too deeply") from error
    return value


def _savable(value: JsonValue) -> bytes:
    return _STRICT.encode(value).encode()


def from_base64(text: str) -> bytes | None:
    """Either alphabet, with or without padding."""
    digits = "".join(text.split()).rstrip("=")
    try:
        return base64.b64decode(digits + "=" * (-len(digits) % 4), altchars=b"-_", validate=True)
    except ValueError:
        return None
