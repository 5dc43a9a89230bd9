"""Runs mitmproxy on one connection, with our addon and without mitmproxy's global state."""

import asyncio
import inspect
import ssl
import sys
import time
from typing import Any, cast

from mitmproxy import flow
from mitmproxy.connection import Connection, ConnectionState
from mitmproxy.options import Options
from mitmproxy.proxy import commands, events
from mitmproxy.proxy.layers.http import HTTPMode
from mitmproxy.proxy.mode_specs import ProxyMode
from mitmproxy.proxy.server import ConnectionIO, LiveConnectionHandler

from ..interception import Interception
from ..net.connection_info import ConnectionInfo
from .adapter import OwnConnection
from .client_connection import ClientConnection
from .layer import WatchedHttp
from .upstream import open_http

# What mitmproxy's layers read. Its own addon declares them too, but importing that takes most of a second.
_OPTIONS: dict[str, str | int | bool | None] = {
    "body_size_limit": None,
    "connection_strategy": "lazy",
    "http2_ping_keepalive": 58,
    "keep_host_header": True,
    "normalize_outbound_headers": True,
    "store_streamed_bodies": False,
    "stream_large_bodies": None,
    "validate_inbound_headers": True,
}


def mitmproxy_options() -> Options:
    options = Options()
    for name, value in _OPTIONS.items():
        cast(Any, options).add_option(name, str | None if value is None else type(value), value, "")
    options.websocket = False
    # They never change, and mitmproxy would copy one each time that it reads it.
    vars(options).update({name: getattr(options, name) for name in _OPTIONS})
    return options


class HttpHandler(LiveConnectionHandler):
    """Where mitmproxy would log an exception and carry on, this records it and ends the connection."""

    def __init__(
        self,
        interception: Interception,
        info: ConnectionInfo,
        connection: ClientConnection,
        options: Options,
        http2: bool,
    ) -> None:
        super().__init__(cast(Any, connection), cast(Any, connection), options, ProxyMode.parse("regular"))
        self.timeout_watchdog.timeout = 10**7  # the trial's time limit ends idle connections
        self._recorder = interception.executor.recorder
        self._hooks: set[asyncio.Task[None]] = set()
        context = self.layer.context
        context.client.alpn = b"h2" if http2 else None
        if info.port is not None:
            context.server.address = (info.host or "", info.port)
        mode = HTTPMode.regular if info.port is None else HTTPMode.transparent
        self.layer = self._http = WatchedHttp(context, mode, lambda: self._addon.hang_up(), self._run_at_once)
        self._addon = OwnConnection(interception, info, connection, self._http)

    async def serve(self) -> None:
        """Returns once the client has left and every request that it completed has been dealt with."""
        try:
            await self.handle_client()
            self._http.abandon()
            await asyncio.sleep(0)
            while self._hooks:
                await asyncio.wait(self._hooks)
                await asyncio.sleep(0)  # the end of one hook may have scheduled the next
        finally:
            self._http.abandon()
            ends: list[Any] = list(self.transports.values())
            for task in filter(None, [*self._hooks, *(end.handler for end in ends)]):
                task.cancel()

    async def hook_task(self, hook: commands.StartHook) -> None:
        if task := asyncio.current_task():
            self._hooks.add(task)
            task.add_done_callback(self._hooks.discard)
        await super().hook_task(hook)

    async def handle_hook(self, hook: commands.StartHook) -> None:
        if (method := getattr(self._addon, hook.name, None)) is None:
            return
        (subject,) = hook.args()
        try:
            if inspect.isawaitable(result := method(subject)):
                await result
        except Exception as error:
            self._fail(error, subject)

    def _run_at_once(self, hook: commands.StartHook) -> bool:
        (subject,) = hook.args()
        if hook.name == "response":
            return not self._addon.awaits_real_answer(subject)
        if hook.name not in ("requestheaders", "responseheaders"):
            return False
        try:
            getattr(self._addon, hook.name)(subject)
        except Exception as error:
            self._fail(error, subject)
        return True

    async def open_connection(self, command: commands.OpenConnection) -> None:
        server = command.connection
        try:
            route, scheme = self._addon.cleared[server.address or ("", 0)]
            protocols = ("h2", "http/1.1") if self.client.alpn == b"h2" else ("http/1.1",)
            reader, writer = await open_http(route, scheme, protocols)
        except Exception as error:
            self._explain(error, server.address)
            await self.server_event(events.OpenConnectionCompleted(command, str(error) or "timed out"))
            return
        if tls := writer.get_extra_info("ssl_object"):
            server.alpn = (tls.selected_alpn_protocol() or "").encode()
        server.state, server.timestamp_start = ConnectionState.OPEN, time.time()
        self.transports[server] = ConnectionIO(asyncio.current_task(), reader, writer)
        try:
            await self.server_event(events.OpenConnectionCompleted(command, None))
            await self.handle_connection(server)
        finally:
            writer.close()

    def close_connection(self, connection: Connection, half_close: bool = False) -> None:
        # asyncio's TLS cannot close one direction alone.
        super().close_connection(connection, half_close and connection.alpn is None)

    def log(self, message: str, level: int = 0, exc_info: Any = None) -> None:
        if exc_info:
            error = sys.exception() if exc_info is True else exc_info[1]
            self._fail(error or RuntimeError(message))

    def _explain(self, error: Exception, address: tuple[str, int] | None) -> None:
        if isinstance(error, ssl.SSLCertVerificationError) and address:
            message = (
                f"Calls to {address[0]} were not passed on, because its certificate could not be verified "
                f"({error.verify_message}). If a private authority signed it, name that authority's file in "
                "SSL_CERT_FILE."
            )
            self._recorder.problem("blocked_host", message)
        elif not isinstance(error, OSError):
            self._fail(error)

    def _fail(self, error: BaseException, subject: object = None) -> None:
        self._recorder.crashed(error)
        self._addon.hang_up()
        if isinstance(subject, flow.Flow):
            subject.error = flow.Error(flow.Error.KILLED_MESSAGE)
