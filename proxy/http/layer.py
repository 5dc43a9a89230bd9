"""mitmproxy's HTTP layer, extended by what its addon hooks can neither see nor do."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

from mitmproxy import http
from mitmproxy.proxy import commands, events
from mitmproxy.proxy.context import Context
from mitmproxy.proxy.layer import CommandGenerator, Layer
from mitmproxy.proxy.layers import http as protocol
from mitmproxy.proxy.layers.http._base import HttpEvent
from mitmproxy.proxy.layers.http._events import (
    RequestData,
    RequestEndOfMessage,
    RequestHeaders,
    RequestProtocolError,
    ResponseEndOfMessage,
    ResponseHeaders,
    ResponseProtocolError,
)

from ...core.base.bulk import Gathered
from ..flow_hooks import Progress
from .client_connection import PATIENCE
from .translation import MAX_BODY_BYTES

_SETTINGS_ACKNOWLEDGED = b"\x00\x00\x00\x04\x01\x00\x00\x00\x00"
_BAD_REQUEST = b"HTTP/1.1 400 Bad Request\r\nconnection: close\r\ncontent-length: 0\r\n\r\n"


def _unchecked(_: object) -> None:
    """As under `python -O`. mitmproxy's check of its own annotations took a tenth of the time of a call."""


cast(Any, http.MessageData).__post_init__ = _unchecked


class WatchedHttp(protocol.HttpLayer):
    def __init__(
        self,
        context: Context,
        mode: protocol.HTTPMode,
        hang_up: Callable[[], None],
        run_at_once: Callable[[commands.StartHook], bool],
    ) -> None:
        """`run_at_once` is false for a hook that may have to wait."""
        super().__init__(context, mode)
        self._hang_up, self._run_at_once = hang_up, run_at_once
        self._greeted = asyncio.Event()
        self._open: dict[int, Progress] = {}

    def progress(self, flow: http.HTTPFlow) -> Progress:
        return next(each for each in self._open.values() if each.request is flow.request)

    async def quiet(self) -> None:
        """Wait until an HTTP/2 client has finished its greeting, which may trail its first request.

        Hanging up on a client that is still writing would make its error a matter of chance.
        """
        if self.context.client.alpn == b"h2":
            with suppress(TimeoutError):
                await asyncio.wait_for(self._greeted.wait(), PATIENCE)

    def abandon(self) -> None:
        """The connection is ending, so nobody waits for any answer on it."""
        self._greeted.set()
        for progress in self._open.values():
            progress.gone.set()

    def _handle_event(self, event: events.Event) -> CommandGenerator[None]:
        """mitmproxy would spend a task and a turn of the event loop on each of a call's four hooks."""
        due = [event]
        for each in due:
            hooks: list[commands.StartHook] = []
            for command in super()._handle_event(each):
                if isinstance(command, commands.StartHook):
                    hooks.append(command)
                else:
                    yield command
            # Only now, since a hook must see all that has arrived. None overtakes an earlier one.
            while hooks and self._run_at_once(hooks[0]):
                due.append(events.HookCompleted(hooks.pop(0)))
            yield from hooks

    def event_to_child(self, child: Layer, event: events.Event) -> CommandGenerator[None]:
        if isinstance(event, HttpEvent):
            if isinstance(child, protocol.HttpStream):
                if isinstance(event, RequestHeaders):
                    cast(Any, child).request_body_buf = Gathered()
                passed = [event] if self._admit(event) else []
            elif child is self.connections[self.context.client]:
                passed = self._answer(event)
            else:
                passed = [event]
            for each in passed:
                yield from super().event_to_child(child, each)
            return
        if isinstance(event, events.DataReceived) and _SETTINGS_ACKNOWLEDGED in event.data:
            self._greeted.set()
        for command in super().event_to_child(child, event):
            if isinstance(command, commands.SendData) and _is_own_error_page(command.data):
                command.data = _BAD_REQUEST
            yield command

    def get_connection(
        self, event: protocol.GetHttpConnection, *, reuse: bool = True
    ) -> CommandGenerator[None]:
        event.tls = False  # the connection that mitmproxy is given speaks TLS already
        return super().get_connection(event, reuse=reuse)

    def _admit(self, event: HttpEvent) -> bool:
        """Follow a request on its way in. False hides the event from mitmproxy."""
        if isinstance(event, RequestHeaders):
            self._open[event.stream_id] = Progress(event.request)
        elif (progress := self._open.get(event.stream_id)) is None:
            pass
        elif isinstance(event, RequestData) and not progress.forwarded:
            progress.size += len(event.data)
            return progress.size <= MAX_BODY_BYTES
        elif isinstance(event, RequestEndOfMessage):
            progress.received = True
        elif isinstance(event, RequestProtocolError):
            progress.gone.set()
            # A server acts on a whole request even if its sender has left. mitmproxy would drop it.
            return progress.forwarded or not progress.received
        return True

    def _answer(self, event: HttpEvent) -> list[HttpEvent]:
        """What goes out to the client in place of this event."""
        if (progress := self._open.get(event.stream_id)) is None:
            return [event]
        if isinstance(event, ResponseHeaders):
            progress.answering = event.response.status_code >= 200
        elif isinstance(event, ResponseEndOfMessage):
            del self._open[event.stream_id]
            if progress.cut_off:
                self._hang_up()
                return []
        elif isinstance(event, ResponseProtocolError) and not (progress.answering or progress.gone.is_set()):
            # mitmproxy would send a page with its name on it.
            plain = http.Response.make(502 if progress.forwarded else 400)
            if not progress.request.is_http2:
                plain.headers["connection"] = "close"
            return [ResponseHeaders(event.stream_id, plain, end_stream=True), event]
        return [event]


def _is_own_error_page(data: bytes) -> bool:
    return data.startswith(b"HTTP/1.1 400 Bad Request\r\nServer: mitmproxy")
