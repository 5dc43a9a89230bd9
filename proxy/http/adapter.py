"""The hooks on a connection that we own, where a fault can end it exactly as a server would."""

from mitmproxy import http

from ...core.base.wire import Request, Response
from ...scenarios.faults.kind import Ending
from ..executor import Delivery
from ..flow_hooks import FlowHooks, Progress
from ..interception import Interception
from ..net.connection_info import ConnectionInfo
from ..net.routing import Route
from .client_connection import ClientConnection
from .layer import WatchedHttp
from .upstream import address_to_outer_proxy

# Less than a status line or a frame header. Clients take headers that merely stop for a whole answer.
_START_OF_HTTP1, _START_OF_HTTP2 = b"HTTP/1.", b"\x00\x00"


class OwnConnection(FlowHooks):
    def __init__(
        self,
        interception: Interception,
        info: ConnectionInfo,
        connection: ClientConnection,
        layer: WatchedHttp,
    ) -> None:
        super().__init__(interception, info, connection.get_extra_info("sockname")[:2])
        self._connection, self._layer = connection, layer
        self._last_read: tuple[str, object, tuple[Route, Request]] | None = None

    def http_connect(self, flow: http.HTTPFlow) -> None:
        message = "The agent sent CONNECT on a connection that it had already used for plain HTTP."
        self._recorder.problem("unsupported_route", message)
        flow.kill()

    def awaits_real_answer(self, flow: http.HTTPFlow) -> bool:
        """Otherwise the `response` hook has nothing to do."""
        return flow.id in self._passing or flow.id in self._asking

    def hang_up(self, *, reset: bool = False) -> None:
        self._layer.abandon()
        if reset:
            self._connection.reset()
        else:
            self._connection.close()

    def _read(self, flow: http.HTTPFlow) -> tuple[Route, Request]:
        """Two hooks ask. No other addon comes between them, and mitmproxy alters only the headers."""
        last, fields = self._last_read, flow.request.headers.fields
        if last is None or last[0] != flow.id or last[1] is not fields:
            last = self._last_read = flow.id, fields, super()._read(flow)
        return last[2]

    def _scheme(self, flow: http.HTTPFlow) -> str:
        return self._connection.scheme

    def _progress(self, flow: http.HTTPFlow) -> Progress:
        return self._layer.progress(flow)

    def _break_off(self, flow: http.HTTPFlow, how: Ending, *, after_a_few_bytes: bool) -> None:
        if after_a_few_bytes:
            self._connection.write(_START_OF_HTTP2 if flow.request.is_http2 else _START_OF_HTTP1)
        self.hang_up(reset=how == "reset")

    async def _deliver(self, flow: http.HTTPFlow, request: Request, delivery: Delivery[Response]) -> None:
        if delivery.how != "send":
            await self._layer.quiet()
        await super()._deliver(flow, request, delivery)

    def _aim(self, flow: http.HTTPFlow, route: Route, request: Request) -> None:
        super()._aim(flow, route, request)
        address_to_outer_proxy(flow.request, route)
