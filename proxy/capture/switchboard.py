"""Accepts a trial's captured connections and puts each one through to where it belongs."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress

from ...evidence.calls import Message
from ..gateway import Gateway
from ..interception import Interception

Handler = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]

_DRAIN_PATIENCE = 10.0


class Switchboard:
    def __init__(self, gateway: Gateway, interception: Interception) -> None:
        self._gateway = gateway
        self._interception = interception
        self._recorder = interception.executor.recorder
        self._listeners: dict[socket.socket, Handler] = {}
        self._connections: set[asyncio.Task[None]] = set()
        self._relays: set[asyncio.StreamWriter] = set()

    def serve(self, listener: socket.socket, handler: Handler) -> None:
        listener.setblocking(False)
        self._listeners[listener] = handler
        asyncio.get_running_loop().add_reader(listener, self._accept, listener)

    async def to_gateway(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, host: str | None, port: int
    ) -> None:
        await self._gateway.accept(self._interception, reader, writer, host=host, port=port)

    async def to_local_port(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, port: int
    ) -> None:
        """Bytes pass unread, whatever the protocol, unless the scenario puts a mock on localhost."""
        if any(target.serves("localhost") for target in self._interception.targets):
            await self.to_gateway(reader, writer, "localhost", port)
            return
        request = Message(line=f"TCP localhost:{port}")
        call = self._recorder.begin(request, host=f"localhost:{port}", route="allowed")
        try:
            answers, server = await asyncio.open_connection("localhost", port)
        except OSError:
            self._recorder.end(call, seen="refused")
            self._recorder.problem("blocked_host", f"Nothing answers on the local port {port}.", call)
            return
        self._recorder.end(call, seen="ok")
        self._relays.add(server)
        try:
            await asyncio.gather(_copy(reader, server), _copy(answers, writer))
        finally:
            self._relays.discard(server)
            server.close()

    async def drain(self) -> None:
        """Call once the agent is gone: what it sent with its last breath still has to arrive."""
        for listener in list(self._listeners):
            self._accept(listener)
        for server in self._relays:
            server.close()
        if self._connections:
            await asyncio.wait(self._connections, timeout=_DRAIN_PATIENCE)

    async def close(self) -> None:
        for listener in self._listeners:
            asyncio.get_running_loop().remove_reader(listener)
            listener.close()
        for connection in self._connections:
            connection.cancel()
        if self._connections:
            await asyncio.wait(self._connections)

    def _accept(self, listener: socket.socket) -> None:
        while True:
            try:
                client, _ = listener.accept()
            except ConnectionError:
                continue
            except BlockingIOError:
                return
            except OSError as error:  # out of descriptors: the agent meets a fault that nobody planned
                asyncio.get_running_loop().remove_reader(listener)
                self._recorder.crashed(error)
                return
            connection = asyncio.create_task(self._attend(client, self._listeners[listener]))
            self._connections.add(connection)
            connection.add_done_callback(self._connections.discard)

    async def _attend(self, client: socket.socket, handler: Handler) -> None:
        try:
            with suppress(OSError):  # macOS refuses once the client has left
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            reader, writer = await _as_server(client)
            try:
                await handler(reader, writer)
            finally:
                writer.close()
        except ConnectionError:
            pass
        except Exception as error:
            self._recorder.crashed(error)


async def _as_server(client: socket.socket) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    """Not `open_connection`, after which `start_tls` would take the client's part in the handshake."""
    reader = asyncio.StreamReader()
    writers: list[asyncio.StreamWriter] = []
    protocol = asyncio.StreamReaderProtocol(reader, lambda _, writer: writers.append(writer))
    await asyncio.get_running_loop().connect_accepted_socket(lambda: protocol, client)
    return reader, writers.pop()


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()
        writer.write_eof()
        return
    writer.close()
