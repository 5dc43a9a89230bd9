"""Where the agent's connections come in. One gateway serves any number of trials."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from ssl import SSLContext
from typing import Any, Self
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary, WeakSet

from ...core.base.home import home_directory
from ..fork_server import ForkServer
from ..http.handler import mitmproxy_options
from ..interception import Interception
from ..lag import watch_lag
from ..recorder import Recorder
from .authority import Authority
from .certificate_refusals import CertificateRefusals
from .connection_info import ConnectionInfo
from .dispatch import Dispatcher
from .pace import Pace

GRACE = 0.5
"""Seconds that connections get to end by themselves, and again once they have been cut."""
_TURNS_TO_ACCEPT = 6
"""Turns of the event loop in which asyncio takes up a connection that is waiting in the backlog."""

_Serve = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Coroutine[Any, Any, None]]


class Listener:
    """One port, and the connections that came in on it."""

    def __init__(self, sock: socket.socket, serve: _Serve) -> None:
        self.port: int = sock.getsockname()[1]
        self._socket = sock
        self._serve = serve
        self._server: asyncio.Server | None = None
        self._connections: dict[asyncio.Task[None], asyncio.StreamWriter] = {}

    async def start(self) -> None:
        self._server = await asyncio.start_server(self._connected, sock=self._socket, backlog=1024)

    async def close(self) -> None:
        """Close it before the executor settles: a request that the agent sent as it ended still counts."""
        for _ in range(_TURNS_TO_ACCEPT):
            await asyncio.sleep(0)
        if self._server is not None:
            self._server.close()
        await self._wait()
        for writer in self._connections.values():
            writer.transport.abort()
        await self._wait()
        for task in self._connections:
            task.cancel()
        await self._wait()

    def _connected(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._serve(reader, writer))
        self._connections[task] = writer
        task.add_done_callback(self._connections.pop)

    async def _wait(self) -> None:
        if self._connections:
            await asyncio.wait(self._connections, timeout=GRACE)


class Gateway:
    def __init__(self) -> None:
        self._authority = Authority(home_directory())
        self.ca_certificate: Path = self._authority.certificate
        """Our authority alone."""
        self.ca_bundle: Path = self._authority.bundle
        """Our authority, and the roots that this machine trusts."""
        self.fork_server = ForkServer()
        """Where the supervisors of its trials come from."""
        self.pace = Pace()
        self._options = mitmproxy_options()
        self._refusals: WeakKeyDictionary[Recorder, CertificateRefusals] = WeakKeyDictionary()
        self._listeners: WeakSet[Listener] = WeakSet()

    async def __aenter__(self) -> Self:
        watch_lag()
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(*(listener.close() for listener in self._listeners))
        self.fork_server.close()

    def server_context(self, host: str) -> SSLContext:
        """A server's side of TLS, with our certificate for this host."""
        return self._authority.server_context(host)

    async def listen(
        self, interception: Interception, *, sock: socket.socket | None = None, origin: str | None = None
    ) -> Listener:
        """An HTTP proxy on `sock`, or on a new loopback port.

        With an `origin`, such as https://x.atlassian.net, it is a plain base URL that stands in for it.
        """

        def begin(dispatcher: Dispatcher) -> Awaitable[None]:
            return dispatcher.as_proxy() if origin is None else dispatcher.as_server(_standing_in_for(origin))

        listener = Listener(
            sock or socket.create_server(("127.0.0.1", 0)),
            lambda reader, writer: self._receive(interception, reader, writer, begin),
        )
        await listener.start()
        self._listeners.add(listener)
        return listener

    async def accept(
        self,
        interception: Interception,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        *,
        host: str | None,
        port: int,
    ) -> None:
        """Serve a captured connection to its end. Without a `host`, SNI or the Host header names it."""
        await self._receive(
            interception, reader, writer, lambda each: each.as_host(ConnectionInfo(host, port))
        )

    async def accept_local(
        self,
        interception: Interception,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        *,
        port: int,
        heard: bytes,
    ) -> None:
        """Serve plain HTTP for a named local port. `heard` has been read from it already."""
        info = ConnectionInfo("localhost", port, local=True)
        await self._receive(interception, reader, writer, lambda each: each.as_server(info, heard))

    async def _receive(
        self,
        interception: Interception,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        begin: Callable[[Dispatcher], Awaitable[None]],
    ) -> None:
        recorder = interception.executor.recorder
        refusals = self._refusals.setdefault(recorder, CertificateRefusals())
        try:
            # asyncio leaves it off on sockets that it did not make, and a split answer then waits 40 ms.
            with suppress(OSError):
                writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            await begin(Dispatcher(interception, reader, writer, self._authority, self._options, refusals))
        except ConnectionError:
            pass  # the client has left
        except Exception as error:
            recorder.crashed(error)
        finally:
            writer.close()


def _standing_in_for(origin: str) -> ConnectionInfo:
    parts = urlsplit(origin)
    port = parts.port or (443 if parts.scheme == "https" else 80)
    return ConnectionInfo(parts.hostname, port, stands_in_for=parts.scheme)
