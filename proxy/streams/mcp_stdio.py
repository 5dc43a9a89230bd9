"""The trial's end of MCP over stdio. Each line becomes the request that HTTP would have carried."""

import asyncio
import json
import shutil
import sys
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

from ...core.base.model import Row
from ...core.base.wire import Request, Response
from ...core.evidence.calls import Message
from ...core.protocols.exchange import Destination
from ...core.protocols.http_messages import shorten
from ..executor import Delivery, Executor
from ..workers import current_worker, worker_at
from . import mcp_relay

_LONGEST_LINE = 64 * 2**20
_LONGEST_SOCKET_PATH = 100
_LAST_ANSWERS = 0.2
"""Seconds for which a client that has closed its input still gets answers."""
_DRAIN = 2.0


class StdioServer:
    """Listens on a socket in the file system, which is reachable from inside a network namespace too."""

    def __init__(
        self, executor: Executor, target: Destination, url: str, scratch: Path, name: str = ""
    ) -> None:
        """`name` is for a server of the user's. It joins ours in the one configuration file."""
        self.config = scratch / "mcp.json"
        self.socket = scratch / f"mcp{name}.sock"
        self._name = name or "afterwrite"
        self._executor, self._target, self._url = executor, target, urlsplit(url)
        self._spare: str | None = None
        if len(bytes(self.socket)) > _LONGEST_SOCKET_PATH:
            self._spare = tempfile.mkdtemp(prefix="afterwrite-", dir="/tmp")
            self.socket = Path(self._spare, "mcp.sock")
        self._server: asyncio.Server | None = None
        self._connections: dict[asyncio.Task[None], asyncio.StreamWriter] = {}
        self._sessions = count(1)

    async def start(self) -> None:
        entry = {"command": sys.executable, "args": ["-I", "-S", mcp_relay.__file__, str(self.socket)]}
        others: Row = json.loads(self.config.read_text())["mcpServers"] if self.config.exists() else {}
        self.config.write_text(json.dumps({"mcpServers": {**others, self._name: entry}}, indent=2))
        self._executor.recorder.own_sockets.add(str(self.socket.resolve()))
        self._server = await asyncio.start_unix_server(self._accept, self.socket, limit=_LONGEST_LINE)

    async def close(self) -> None:
        """Returns once all that the agent sent has reached the executor."""
        if self._server is not None:
            self._server.close()
        if self._connections:
            await asyncio.wait(list(self._connections), timeout=_DRAIN)
        for task, writer in list(self._connections.items()):
            writer.transport.abort()
            await task
        if self._spare:
            shutil.rmtree(self._spare, ignore_errors=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._serve(reader, _Connection(writer, f"stdio-{next(self._sessions)}")))
        self._connections[task] = writer
        task.add_done_callback(self._connections.pop)

    async def _serve(self, reader: asyncio.StreamReader, connection: "_Connection") -> None:
        calls = connection.calls
        current_worker.set(worker_at(connection.socket, self._executor.recorder.workers))
        with suppress(OSError):
            while line := await self._read(reader):
                if line.strip() and not connection.dying:
                    gone = asyncio.Event()
                    task = asyncio.create_task(self._call(line.strip(), connection, gone))
                    calls[task] = gone
                    task.add_done_callback(calls.pop)
        if calls:
            await asyncio.wait(list(calls), timeout=_LAST_ANSWERS)
        connection.end()
        await asyncio.gather(*calls)

    async def _read(self, reader: asyncio.StreamReader) -> bytes:
        try:
            return await reader.readline()
        except ValueError:  # It may have been a write, so it must not vanish without a trace.
            message = f"An MCP message is larger than the limit of {_LONGEST_LINE >> 20} MiB."
            self._executor.recorder.problem("over_limit", message)
            return b""

    async def _call(self, line: bytes, connection: "_Connection", gone: asyncio.Event) -> None:
        host = self._url.netloc
        request = Request("POST", host, self._url.path, {"mcp-session-id": connection.session}, line)
        connection.note_cancellation(line)
        try:
            if (exchange := await self._target.prepare(request)) is not None:
                message = Message(line="MCP over stdio", body=shorten(line))
                delivery = await self._executor.handle(exchange, message, host, gone)
                if delivery.needs_headers:
                    self._executor.cannot_give(delivery.call, "MCP over stdio has no headers")
                seen = self._executor.recorder.calls[delivery.call].seen
                await connection.deliver(delivery, recorded_as_seen=seen != "unknown")
        except Exception as error:
            self._executor.recorder.crashed(error)
            connection.end()


class _Connection:
    """To its client, one server process."""

    def __init__(self, writer: asyncio.StreamWriter, session: str) -> None:
        self.session = session
        self.socket = writer.get_extra_info("socket")
        self.calls: dict[asyncio.Task[None], asyncio.Event] = {}
        self.dying = False
        self._writer = writer
        self._cancelled: list[object] = []

    def note_cancellation(self, line: bytes) -> None:
        with suppress(ValueError, RecursionError, LookupError, TypeError):
            if (message := json.loads(line))["method"] == "notifications/cancelled":
                self._cancelled.append(message["params"]["requestId"])

    async def deliver(self, delivery: Delivery[Response], recorded_as_seen: bool) -> None:
        body = delivery.reply.body
        if self._writer.is_closing() or not body or (self.dying and not recorded_as_seen):
            return
        if delivery.how == "send":
            if not self._cancelled or json.loads(body)["id"] not in self._cancelled:
                self._writer.write(body + b"\n")
            return
        # Calls that have been answered already get their answers out first, as the evidence says.
        self._abandon_calls()
        await asyncio.gather(*(task for task in self.calls if task is not asyncio.current_task()))
        last_words = {
            "close": b"",
            "reset": mcp_relay.DIE,
            "truncate": body[: len(body) // 2] + mcp_relay.DIE,
        }
        self._writer.write(last_words[delivery.how])
        self.end()

    def end(self) -> None:
        """The process ends, and takes the answers to its other calls with it."""
        self._writer.close()
        self._abandon_calls()

    def _abandon_calls(self) -> None:
        self.dying = True
        for gone in self.calls.values():
            gone.set()
