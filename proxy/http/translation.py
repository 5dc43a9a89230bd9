"""Between mitmproxy's HTTP messages and our plain ones."""

import time
import zlib
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import format_datetime

from mitmproxy import http
from mitmproxy.net.encoding import decode
from mitmproxy.net.http.status_codes import RESPONSES
from mitmproxy.net.http.url import hostport

from ...core.base.wire import Response
from ..net.routing import Route

MAX_BODY_BYTES = 64 * 2**20

_WITHOUT_BODY = (204, 304)
_FRAMING = ("content-length", "transfer-encoding", "connection", "keep-alive")


class UnreadableBody(Exception):
    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


def plain_headers(headers: http.Headers) -> dict[str, str]:
    found: dict[str, str] = {}
    for raw_name, raw_value in headers.fields:
        name, value = raw_name.decode("latin-1").lower(), raw_value.decode(errors="replace")
        separator = "; " if name == "cookie" else ", "
        found[name] = found[name] + separator + value if name in found else value
    return found


def plain_body(request: http.Request, size: int) -> bytes:
    """The body without its content encoding. `size` is how much of it the client sent."""
    body = request.raw_content or b""
    encoding = plain_headers(request.headers).get("content-encoding", "identity").strip().lower()
    if body and size <= MAX_BODY_BYTES and encoding not in ("identity", ""):
        if encoding not in ("gzip", "x-gzip", "deflate"):
            raise UnreadableBody(415, f'The content encoding "{encoding}" is not supported; gzip is.')
        body = inflate(body)
    if max(size, len(body)) > MAX_BODY_BYTES:
        raise UnreadableBody(413, f"The request body is larger than the limit of {MAX_BODY_BYTES >> 20} MiB.")
    return body


def plain_response(response: http.Response, body: bytes) -> Response:
    """A real host's answer. A body that cannot be decoded stays as it is."""
    headers = plain_headers(response.headers)
    with suppress(ValueError, TypeError):
        if isinstance(plain := decode(body, headers.get("content-encoding", "identity")), bytes):
            body = plain
            headers.pop("content-encoding", None)
    return Response(response.status_code, headers, body)


def wire_response(reply: Response, request: http.Request, now: datetime) -> http.Response:
    headers = {"date": format_datetime(now.astimezone(UTC), usegmt=True)}
    headers |= {name.lower(): value for name, value in reply.headers.items() if name.lower() not in _FRAMING}
    if reply.status not in _WITHOUT_BODY:
        headers["content-length"] = str(len(reply.body))
    # A mock may echo the agent's text in a header, where a line break would start a header of its own.
    cookies = headers.pop("set-cookie", "").splitlines()  # the one header that cannot be joined with commas
    pairs = [*headers.items(), *(("set-cookie", cookie) for cookie in cookies)]
    fields = [(name.encode(), b" ".join(value.encode().splitlines())) for name, value in pairs]
    body = b"" if request.method == "HEAD" or reply.status in _WITHOUT_BODY else reply.body
    reason, sent = RESPONSES.get(reply.status, "").encode(), time.time()
    return http.Response(b"HTTP/1.1", reply.status, reason, http.Headers(fields), body, None, sent, sent)


def aim_request(request: http.Request, route: Route, scheme: str, *, rename: bool) -> None:
    """Address a request to its real host. `rename` is for one that was sent to a local base URL."""
    request.data.host, request.data.port, request.scheme = route.host, route.port, scheme
    headers = request.headers
    for name in ("proxy-authorization", "proxy-connection"):
        headers.set_all(name, [])
    if headers.get_all("upgrade") == ["h2c"]:  # later requests would pass unread
        for name in ("upgrade", "connection", "http2-settings"):
            headers.set_all(name, [])
    if not request.is_http2:
        request.authority = ""
    if rename:
        request.host_header = hostport(scheme, route.host, route.port)


def inflate(packed: bytes) -> bytes:
    """Stops just past the limit, so that a small body cannot fill the memory."""
    body = bytearray()
    while packed and len(body) <= MAX_BODY_BYTES:
        member = zlib.decompressobj(zlib.MAX_WBITS | 32)
        try:
            body += member.decompress(packed, MAX_BODY_BYTES + 1 - len(body))
        except zlib.error as error:
            raise UnreadableBody(400, "The request body is not in its stated content encoding.") from error
        if not member.eof and len(body) <= MAX_BODY_BYTES:
            raise UnreadableBody(400, "The compressed request body is incomplete.")
        packed = member.unused_data
    return bytes(body)
