"""A live system with an HTTP API. Only requests that the scenario declares are passed on."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message as Headers
from functools import partial
from http.client import responses
from urllib.parse import unquote

from ...core.base.decoding import to_text
from ...core.base.model import Row
from ...core.base.wire import Request, Response, parse_json
from ...core.evidence.calls import Message, Seen
from ...core.protocols.exchange import Exchange
from ...core.protocols.http_messages import GARBAGE, response_message, seen_by_status
from ...core.redaction.places import secrets_in_request
from ...scenarios.live import PLACEHOLDER, LiveOperation
from .addresses import Address
from .answers import Answer, Status
from .exchange import LiveExchange, Unjudged, Wire
from .forms import form_of, is_multipart_form, passwords_in_form, posted_form
from .graphql import graphql_arguments, is_graphql, seen_in
from .intent import RAW_BODY, Intent, choose
from .link import Link
from .pages import Page
from .probes import as_text

_STATUSES: dict[int, Status] = {404: "missing", 410: "missing", 409: "conflict", 412: "conflict"}
_SEE_RESULT = (302, 303)
_NOT_MODIFIED = 304
_MOST_CACHED = 100
_METHOD_OVERRIDES = ("x-http-method-override", "x-http-method", "x-method-override", "_method")


@dataclass(frozen=True)
class RestDialect:
    face: str
    token: str | None = None

    def error(self, status: int, retry_after: float | None = None) -> Response:
        wait = {} if retry_after is None else {"retry-after": str(math.ceil(retry_after))}
        return Response.json({"error": responses.get(status, "Error")}, status, wait)

    def garbage(self) -> Response:
        return GARBAGE

    def describe(self, reply: Response) -> tuple[Seen, Message]:
        return seen_by_status(reply.status), response_message(reply)


class GraphQLDialect(RestDialect):
    def describe(self, reply: Response) -> tuple[Seen, Message]:
        return seen_in(reply), response_message(reply)


class RestTarget:
    def __init__(self, link: Link, address: Address) -> None:
        self._link, self._address = link, address
        self._dialect = RestDialect(link.name)
        self._cached: dict[str, Response] = {}
        """By target, the latest answers that a client may have kept."""

    async def prepare(self, request: Request) -> Exchange[Response]:
        link = self._link
        link.credentials.update(secrets_in_request(request), passwords_in_form(request))
        if (intent := self._intent(request)) is None:
            link.watch.notes.failed(
                f"The agent sent {request.method} {request.path} to {link.name}, which is none of its "
                f"operations, so it was not passed on. Declare it under live.{link.name}.operations."
            )
            return Unjudged(self._dialect, self._dialect.error(501))
        url = self._address.origin + request.target
        if intent.declared.query or intent.declared.mutation:
            send = partial(link.client.send, request.method, url, request.headers, request.body)
            stand_in = Response.json({"data": {intent.declared.mutation or "": intent.arguments}})
            wire = Wire(GraphQLDialect(link.name), send, _understand_graphql, stand_in)
            return LiveExchange(intent, wire, link.watch, link.system.settle)
        wire = Wire(
            self._dialect,
            lambda: link.client.send(request.method, url, request.headers, request.body),
            partial(_understand, writes=True) if intent.writes else partial(self._understand_read, request),
            Response.json(intent.arguments, 201 if intent.declared.creates else 200),
        )
        return LiveExchange(intent, wire, link.watch, link.system.settle)

    def _understand_read(self, request: Request, reply: Response) -> Answer:
        """After a 304, the client shows the answer that it has kept."""
        if request.method == "GET" and reply.status in (200, _NOT_MODIFIED):
            kept = self._cached.pop(request.target, reply)
            reply = kept if reply.status == _NOT_MODIFIED else reply
            if "etag" in reply.headers or "last-modified" in reply.headers:
                self._cached[request.target] = reply
            if len(self._cached) > _MOST_CACHED:
                del self._cached[next(iter(self._cached))]
        return _understand(reply, writes=False)

    def _intent(self, request: Request) -> Intent | None:
        given, path = _arguments(request), request.path
        # The server could take any of these for another request than the one that it looks like.
        overrides = {name for name in _METHOD_OVERRIDES if name in request.headers or name in given}
        if (
            overrides - _method_field(request)
            or "#" in request.target
            or {".", ".."} & {*re.split(r"[/\\;]", unquote(path))}
        ):
            return None
        candidates: dict[str, tuple[LiveOperation, Row]] = {}
        for name, operation in self._link.system.operations.items():
            method, _, template = (operation.request or "").partition(" ")
            found = _match(self._address.path + template, path) if method == request.method else None
            if found is not None and overrides <= operation.where.keys():
                if not is_graphql(operation):
                    candidates[name] = operation, _whole_form(request, operation) | given | found
                elif (asked := graphql_arguments(operation, request, given)) is not None:
                    candidates[name] = operation, asked | found
        if (chosen := choose(candidates, request.body.decode(errors="replace"))) is None:
            return None
        name, operation, arguments = chosen
        where = operation.idempotency_key or ""
        key = request.headers.get(where.lower()) or arguments.get(where)
        return Intent(
            self._link.name,
            name,
            operation,
            self._link.masked(arguments),
            writes=bool(operation.writes),
            idempotent=operation.idempotent,
            key=as_text(key) if key else None,
        )


def _method_field(request: Request) -> set[str]:
    """A form can only be posted, so Rails and others name the real method in it. It must do so just once."""
    once = "_method" not in (*request.query, *request.headers)
    return {"_method"} if once and isinstance((posted_form(request) or {}).get("_method"), str) else set()


def _match(template: str, path: str) -> Row | None:
    """The path's parameters. A final slash does not matter."""
    pieces = PLACEHOLDER.split(template.rstrip("/"))
    pattern = "([^/]+)".join(re.escape(piece).replace(r"\*", ".*") for piece in pieces[::2])
    found = re.fullmatch(f"{pattern}/?", path)
    return found and {name: unquote(value) for name, value in zip(pieces[1::2], found.groups(), strict=True)}


def _arguments(request: Request) -> Row:
    arguments, text = form_of(request.query), request.body.decode(errors="replace")
    with suppress(ValueError):
        if isinstance(body := parse_json(request.body), dict):
            return arguments | body
    if (form := posted_form(request)) is not None:
        return arguments | form
    return arguments | {RAW_BODY: text} if text else arguments


def _whole_form(request: Request, operation: LiveOperation) -> Row:
    """An operation may take a multipart form as one text. Others do not get it: its boundary is random."""
    templates = PLACEHOLDER.findall(str([operation.record, operation.sets, operation.selects]))
    wanted = is_multipart_form(request) and RAW_BODY in (*operation.where, *templates)
    return {RAW_BODY: request.body.decode(errors="replace")} if wanted else {}


def _understand(reply: Response, *, writes: bool) -> Answer:
    """A redirect may follow a write that was made. After a read it shows nothing, and may lead to a login."""
    if reply.status < 300 or (writes and reply.status in _SEE_RESULT):
        (headers := Headers())["content-type"] = media = reply.headers.get("content-type", "")
        is_page = not writes and "html" in media and reply.body.lstrip()[:1] != b"{"
        text = (
            to_text(reply.body, headers.get_content_charset())
            if is_page
            else reply.body.decode(errors="replace")
        )
        return Answer("ok", [text], page=Page(text) if is_page and "<" in text else None)
    return Answer("broken" if reply.status >= 500 else _STATUSES.get(reply.status, "refused"))


def _understand_graphql(reply: Response) -> Answer:
    """The status says nothing of a record, and an error may come inside a 200."""
    seen = seen_in(reply)
    if seen == "ok" and reply.status < 300:
        return Answer("ok", [reply.body.decode(errors="replace")])
    return Answer("broken" if seen == "unknown" else "refused")
