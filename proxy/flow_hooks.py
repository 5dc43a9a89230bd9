"""mitmproxy's public HTTP hooks for one connection: routes its requests, and answers them from the executor.

`run` and the loadable addon share them. Each adds a subclass that knows its kind of connection.
"""

import asyncio
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ..core.base.wire import Request, Response
from ..core.evidence.calls import Message
from ..core.protocols.http_messages import request_message, response_message, seen_by_status
from ..scenarios.faults.kind import Ending
from .executor import Delivery
from .http.public import http, tcp
from .http.translation import (
    MAX_BODY_BYTES,
    UnreadableBody,
    aim_request,
    plain_body,
    plain_headers,
    plain_response,
    wire_response,
)
from .interception import Interception
from .model_call import ModelCall
from .net import browsers
from .net.connection_info import ConnectionInfo
from .net.hosts import DISPENSABLE_REQUESTS
from .net.routing import Route, find_route, record_refusal, split_authority

_TEXT = {"content-type": "text/plain; charset=utf-8"}
_FORBIDDEN = Response(403, _TEXT, b"Forbidden\n")
_UNREACHABLE = (502, 503, 504)


@dataclass
class Progress:
    """How far one request has got."""

    request: http.Request
    gone: asyncio.Event = field(default_factory=asyncio.Event)
    size: int = 0
    received: bool = False
    forwarded: bool = False
    answering: bool = False
    cut_off: bool = False
    """The connection ends where the answer should."""
    call: int | None = None


class FlowHooks(ABC):
    """Its public methods are mitmproxy's hooks."""

    def __init__(
        self, interception: Interception, info: ConnectionInfo, own_address: tuple[str, int]
    ) -> None:
        self._interception = interception
        self._recorder = interception.executor.recorder
        self._info = info
        self._own_address = own_address
        self._first_flow: str | None = None
        self._passing: dict[str, int] = {}
        self._asking: dict[str, tuple[ModelCall, Request]] = {}
        self.cleared: dict[tuple[str, int], tuple[Route, str]] = {}
        """The only addresses that this connection may open, each with its route and scheme."""

    @abstractmethod
    def _scheme(self, flow: http.HTTPFlow) -> str: ...

    @abstractmethod
    def _progress(self, flow: http.HTTPFlow) -> Progress: ...

    @abstractmethod
    def _break_off(self, flow: http.HTTPFlow, how: Ending, *, after_a_few_bytes: bool) -> None:
        """End the connection without an answer. The few bytes are no valid start of one."""

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        self._first_flow = self._first_flow or flow.id
        route, request = self._read(flow)
        # Not if part of the body has been dropped for its size: `request` refuses that.
        unread = route.kind == "allowed" and not self._may_ask_model(request)
        if unread and self._progress(flow).size <= MAX_BODY_BYTES:
            flow.request.stream = True
            self._forward(flow, route, request)

    async def request(self, flow: http.HTTPFlow) -> None:
        if flow.request.stream:
            return
        route, request = self._read(flow)
        progress = self._progress(flow)
        if route.kind in ("blocked", "ignored"):
            record_refusal(self._recorder, route, _outline(request), response_message(_FORBIDDEN))
            self._send(flow, _FORBIDDEN)
        elif route.target is None and progress.size <= MAX_BODY_BYTES:
            await self._pass_on(flow, route, request)
        else:
            try:
                request = replace(request, body=plain_body(flow.request, progress.size))
            except UnreadableBody as error:
                self._refuse_body(flow, route, request, error)
            else:
                await self._judge(flow, route, request)

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        if flow.response is not None and flow.id in self._passing:
            flow.response.stream = flow.response.status_code != 101
        elif flow.response is not None and flow.id in self._asking:
            call, _ = self._asking[flow.id]
            flow.response.stream = False if call.holds_back else call.tee
        if flow.response is not None:
            flow.response.headers.set_all("alt-svc", [])  # HTTP/3 would go around us

    async def response(self, flow: http.HTTPFlow) -> None:
        if flow.response is not None and (call := self._passing.pop(flow.id, None)):
            status = flow.response.status_code
            down = status >= 400 if self._recorder.calls[call].route == "model" else status in _UNREACHABLE
            outage = f"it answered {status}" if down else None
            self._recorder.end(
                call, seen=seen_by_status(status), answer=Message(line=str(status)), outage=outage
            )
        elif flow.response is not None and (asking := self._asking.pop(flow.id, None)):
            model_call, request = asking
            if flow.response.stream:
                model_call.answered(plain_response(flow.response, bytes(model_call.streamed)), delivered=True)
            else:
                answer = plain_response(flow.response, flow.response.raw_content or b"")
                await self._deliver(flow, request, model_call.answered(answer))

    def error(self, flow: http.HTTPFlow) -> None:
        call = self._passing.pop(flow.id, None)
        if asking := self._asking.pop(flow.id, None):
            model_call, _ = asking
            if flow.response is not None and model_call.streamed:
                # Clients hang up as soon as a stream has told them enough.
                model_call.answered(plain_response(flow.response, bytes(model_call.streamed)), delivered=True)
                return
            call = model_call.id
        if call is not None:
            reason = str(flow.error)
            self._recorder.end(
                call, answer=Message(line="no answer", body=reason), outage=f"no answer: {reason}"
            )

    def tcp_message(self, flow: tcp.TCPFlow) -> None:
        del flow.messages[:-1]  # a WebSocket to a passed-through host; mitmproxy would keep all of it

    def _read(self, flow: http.HTTPFlow) -> tuple[Route, Request]:
        """The request's route, and the request without its body."""
        info, sent = self._info, flow.request
        headers = plain_headers(sent.headers)
        headers.pop("content-encoding", None)
        called = [sent.authority, *sent.headers.get_all("host")]
        names = [split_authority(name)[0] for name in called if name]
        scheme, port, public_origin = self._scheme(flow), info.port or sent.port, None
        if info.stands_in_for:
            local = next(filter(None, called), "{}:{}".format(*self._own_address))
            scheme, names, public_origin = info.stands_in_for, [], f"http://{local}"
        elif info.port is None:
            scheme, names = sent.scheme, [sent.host, *names]
        route = find_route(self._interception, port, *names, info.sni, info.host)
        if info.local:
            route = Route("allowed", "localhost", port)
        if info.port is None and route.passes and self._is_our_port(route):
            route = replace(route, kind="blocked")  # it would come back to us for ever
        target = sent.data.path.decode(errors="replace")
        method = sent.data.method.decode(errors="replace").upper()
        route = browsers.for_request(route, f"{method} {target}", headers)
        if route.kind == "blocked" and f"{method} {target}" in DISPENSABLE_REQUESTS:
            route = replace(route, kind="ignored")
        request = Request(method, route.host, target, headers, b"", scheme, port, public_origin)
        models = self._interception.models
        if route.kind == "model" and models is not None and models.is_telemetry(request.path):
            route = replace(route, kind="ignored")
        return route, request

    def _may_ask_model(self, request: Request) -> bool:
        models = self._interception.models
        return models is not None and models.reads(request.method, request.path)

    async def _pass_on(self, flow: http.HTTPFlow, route: Route, request: Request) -> None:
        """For a request that no mock serves, and that has been received whole."""
        models, progress = self._interception.models, self._progress(flow)
        if self._may_ask_model(request):
            with suppress(UnreadableBody):
                request = replace(request, body=plain_body(flow.request, progress.size))
        if models is not None and (exchange := models.prepare(request)):
            executor = self._interception.executor
            call = ModelCall(executor, exchange, _outline(request), self._host(route), progress.gone)
            progress.call = call.id
            if (delivery := await call.begin()) is None:
                self._asking[flow.id] = call, request
                # AWS's signature may cover this header, and names those that it covers.
                if "accept-encoding" not in request.headers.get("authorization", ""):
                    flow.request.headers["accept-encoding"] = "identity"
                self._aim(flow, route, request)
                return
            await self._deliver(flow, request, delivery)
        elif models is not None and models.offline and route.kind == "model":
            outline = _outline(request)
            refused = self._recorder.begin(outline, host=route.host, route="blocked")
            self._recorder.end(refused, seen="refused", answer=response_message(_FORBIDDEN))
            message = f"{outline.line} is not a call that is recorded, so it cannot be replayed."
            self._recorder.problem("replay_diverged", message, refused)
            self._send(flow, _FORBIDDEN)
        else:
            self._forward(flow, route, request)

    def _host(self, route: Route) -> str:
        return route.authority if self._info.local else route.host

    def _is_our_port(self, route: Route) -> bool:
        address, port = self._own_address
        return route.port == port and route.host in (address, "localhost")

    async def _judge(self, flow: http.HTTPFlow, route: Route, request: Request) -> None:
        assert route.target is not None
        exchange = await route.target.prepare(request)
        if exchange is None:
            self._forward(flow, route, request)
            return
        gone = self._progress(flow).gone
        delivery = await self._interception.executor.handle(
            exchange, request_message(request), route.host, gone
        )
        if flow.id == self._first_flow:
            self._recorder.amend(delivery.call, connected_at=self._recorder.clock.at(self._info.opened))
        await self._deliver(flow, request, delivery)

    async def _deliver(self, flow: http.HTTPFlow, request: Request, delivery: Delivery[Response]) -> None:
        # There is always a response, even on a dead connection, or mitmproxy would ask the real host for one.
        response, progress = self._send(flow, delivery.reply), self._progress(flow)
        progress.call = delivery.call
        if delivery.how == "send":
            return
        if delivery.how == "truncate" and (body := response.raw_content):
            response.raw_content = body[: len(body) // 2] or body
            if len(body) == 1:
                response.headers["content-length"] = "2"
            progress.cut_off = True
        else:
            # urllib3 blames the proxy for a silent end, and then repeats even a POST. After a few bytes it
            # raises what it does without a proxy.
            urllib3 = self._info.is_proxied_urllib3(request.headers.get("user-agent", ""))
            how = "close" if urllib3 else delivery.how
            self._break_off(flow, how, after_a_few_bytes=urllib3 or how == "truncate")

    def _send(self, flow: http.HTTPFlow, reply: Response) -> http.Response:
        flow.response = wire_response(reply, flow.request, self._recorder.clock.now())
        return flow.response

    def _refuse_body(
        self, flow: http.HTTPFlow, route: Route, request: Request, error: UnreadableBody
    ) -> None:
        reply = Response(error.status, _TEXT, f"{error}\n".encode())
        call = self._recorder.begin(_outline(request), host=route.host, route=route.kind)
        self._recorder.end(call, seen="refused", answer=response_message(reply))
        if error.status != 400:  # our limit, where the real service might have accepted the request
            self._recorder.problem("unsupported_route", f"{_outline(request).line}: {error}", call)
        self._send(flow, reply)

    def _forward(self, flow: http.HTTPFlow, route: Route, request: Request) -> None:
        kind = "model" if route.kind == "model" else "allowed"
        self._passing[flow.id] = self._recorder.begin(_outline(request), host=self._host(route), route=kind)
        self._aim(flow, route, request)

    def _aim(self, flow: http.HTTPFlow, route: Route, request: Request) -> None:
        progress = self._progress(flow)
        progress.forwarded = True
        self.cleared[route.host, route.port] = (route, request.scheme)
        aim_request(flow.request, route, request.scheme, rename=request.public_origin is not None)


def _outline(request: Request) -> Message:
    """All that is kept of a call that is not judged. Its query, headers and body may hold real secrets."""
    return Message(line=f"{request.method} {request.origin}{request.path}")
