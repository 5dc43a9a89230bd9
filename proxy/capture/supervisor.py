"""Our end of the supervisor process, which owns an agent's process tree."""

import asyncio
import json
import secrets
import socket
import sys
import tempfile
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from ..fork_server import ForkServer
from .inside import tree
from .inside.main import KILL, SOCKETS, START

_MOST_SOCKETS = 253
_KILL_PATIENCE = 30.0
_LISTENING = "00010000"
_COMPUTING = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


class SupervisorError(Exception):
    """The supervisor could not do its job. That is never the agent's result."""


@dataclass(frozen=True)
class Isolation:
    covers: Mapping[str, str]
    """Paths, and the files that stand in for them inside the mount namespace."""
    local_ports: Sequence[int] = ()
    hiding: tuple[Sequence[str], Sequence[str], str] | None = None
    """The arguments of `inside.hiding.hide`."""
    watching: bool = True
    """Unix sockets."""


@dataclass
class Launch:
    """What has become of one command."""

    pid: int | None = None
    exit_code: int | None = None
    failure: str | None = None
    """Why it could not start."""
    ended: asyncio.Event = field(default_factory=asyncio.Event)
    all_ended: asyncio.Event = field(default_factory=asyncio.Event)
    """Set once nothing that it started is left either."""


class Supervisor:
    def __init__(self, isolation: Isolation | None = None, fork_server: ForkServer | None = None) -> None:
        """Without a `fork_server` to share, it starts one of its own."""
        self.lost = False
        """The supervisor died before its time."""
        self.launches: list[Launch] = []
        self._mark = secrets.token_hex(8)
        self._launch: Launch | None = None
        self._channel, theirs = socket.socketpair()
        self._pid = 0
        self._own_fork_server = ForkServer()
        with theirs:
            (fork_server or self._own_fork_server).fork(theirs)
            self._channel.sendall(json.dumps([self._mark, isolation and vars(isolation)]).encode() + b"\n")

    def greet(self) -> list[socket.socket]:
        """Blocks until the supervisor is ready. Returns its namespace's sockets."""
        try:
            first, descriptors, _, _ = socket.recv_fds(self._channel, 1, _MOST_SOCKETS)
        except ConnectionError:
            raise SupervisorError("the supervisor process did not start") from None
        if first != b"\0":
            reason = (first + self._channel.recv(4096)).decode(errors="replace")
            raise SupervisorError(reason or "the supervisor process did not start")
        self._pid = int.from_bytes(self._channel.recv(4))
        sockets = [socket.socket(fileno=descriptor) for descriptor in descriptors]
        for each in (self._channel, *sockets):
            each.setblocking(False)
            each.set_inheritable(False)
        return sockets

    @property
    def root(self) -> Path:
        """The file system as its agent sees it. Only on Linux, and after the greeting."""
        return Path(f"/proc/{self._pid}/root")

    def start(
        self, arguments: Sequence[str], env: Mapping[str, str], cwd: Path, streams: Sequence[int]
    ) -> Launch:
        """`streams` are the descriptors of standard input, output and error."""
        if self.lost:
            raise SupervisorError("the supervisor process was killed")
        self._launch = Launch()
        self.launches.append(self._launch)
        with tempfile.TemporaryFile() as file:
            file.write(json.dumps({"arguments": arguments, "env": dict(env), "cwd": str(cwd)}).encode())
            file.seek(0)
            socket.send_fds(self._channel, [START], [file.fileno(), *streams])
        return self._launch

    async def kill(self) -> None:
        """Returns once the whole tree is dead."""
        if (launch := self._launch) is not None and not launch.all_ended.is_set():
            with suppress(OSError):
                self._channel.send(KILL)
            try:
                await asyncio.wait_for(launch.all_ended.wait(), _KILL_PATIENCE)
            except TimeoutError:
                raise SupervisorError(f"could not kill {', '.join(self.running())}") from None

    async def open_socket(self, family: socket.AddressFamily) -> socket.socket:
        """An unconnected one in the agent's network, to reach a server of its own. Raises OSError."""
        loop, ready = asyncio.get_running_loop(), asyncio.Event()
        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                request = next(key for key, each in SOCKETS.items() if each == family)
                socket.send_fds(self._channel, [request], [theirs.fileno()])
            loop.add_reader(ours, ready.set)
            try:
                await ready.wait()
            finally:
                loop.remove_reader(ours)
            if not (descriptors := socket.recv_fds(ours, 1, 1)[1]):
                raise OSError("the supervisor gave no socket")
        made = socket.socket(fileno=descriptors[0])
        made.setblocking(False)
        made.set_inheritable(False)
        return made

    def reaches_outside(self) -> bool:
        """Whether an isolated agent has a Unix socket open to a server outside, as `docker run` has."""
        try:
            table = Path(f"/proc/{self._pid}/net/unix").read_text(errors="replace")
        except OSError:
            return True
        # A server's end of a connection is listed in the client's namespace, under the server's path.
        named = [row for line in table.splitlines()[1:] if len(row := line.split(maxsplit=7)) == 8]
        own = {row[7] for row in named if row[3] == _LISTENING}
        return any(row[7] not in own for row in named)

    def members(self) -> set[int]:
        """The ids of the tree's processes. On Linux the supervisor adopts those that lose their parent."""
        with suppress(psutil.Error):
            if sys.platform == "linux" and not self.lost:
                return {child.pid for child in psutil.Process(self._pid).children(recursive=True)}
        return tree.marked(self._mark, self._launch.pid if self._launch else None)

    def is_computing(self) -> bool:
        """Whether a thread in the tree is running, or waiting for a core or the disk."""
        if self._launch is not None and self._launch.pid is None and not self._launch.ended.is_set():
            return True
        for pid in self.members():
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                threads = [each.id for each in process.threads()] if sys.platform == "linux" else [pid]
                if any(psutil.Process(each).status() in _COMPUTING for each in threads):
                    return True
        return False

    def running(self) -> list[str]:
        """The program names in the tree."""
        pids = tree.marked(self._mark, self._launch.pid if self._launch else None) | self.members()
        names: set[str] = set()
        for pid in pids:
            with suppress(psutil.Error):
                names.add(psutil.Process(pid).name())
        return sorted(names)

    def close(self) -> None:
        """Blocks until the supervisor has killed the tree and gone."""
        with self._channel, suppress(OSError):
            self._channel.setblocking(True)
            with suppress(OSError):
                self._channel.shutdown(socket.SHUT_WR)
            while self._channel.recv(65536):
                pass
        self._own_fork_server.close()

    @asynccontextmanager
    async def attended(self) -> AsyncGenerator[list[socket.socket]]:
        """Follows the supervisor's reports, and closes it at the end. Gives its namespace's sockets."""
        loop, ready = asyncio.get_running_loop(), asyncio.Event()
        try:
            loop.add_reader(self._channel, ready.set)
            await ready.wait()
            sockets = self.greet()
            loop.add_reader(self._channel, self._read, bytearray())
            yield sockets
        finally:
            loop.remove_reader(self._channel)
            with suppress(OSError):
                self._channel.shutdown(socket.SHUT_WR)  # at once, even if all threads are busy
            await asyncio.shield(loop.run_in_executor(None, self.close))

    def _read(self, pending: bytearray) -> None:
        try:
            data = self._channel.recv(65536)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not data:
            self._take_over()
        *lines, pending[:] = (pending + data).split(b"\n")
        for line in lines:
            if self._launch is not None:
                _note(self._launch, *json.loads(line))

    def _take_over(self) -> None:
        asyncio.get_running_loop().remove_reader(self._channel)
        self.lost = True
        if (launch := self._launch) is not None and not launch.all_ended.is_set():
            tree.kill(lambda: tree.marked(self._mark, launch.pid))
            launch.ended.set()
            launch.all_ended.set()


def _note(launch: Launch, event: str, detail: str | int | None) -> None:
    match event, detail:
        case "started", int():
            launch.pid = detail
        case "exited", int():
            launch.exit_code = detail
            launch.ended.set()
        case "failed", str():
            launch.failure = detail
            launch.ended.set()
        case _:
            if launch.ended.is_set():  # else the report is about the command before this one
                launch.all_ended.set()
