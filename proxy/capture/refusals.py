"""Notices an isolated agent knocking at a server on this machine's localhost, which it cannot reach."""

import asyncio
import socket
from contextlib import suppress
from pathlib import Path

from ...core.base.hosts import host_matches
from ...core.evidence.trial import Problem
from ..interception import Interception

_SYN = 0x02
_LISTENING = "0A"


class Refusals:
    """`watcher` receives the headers of the namespace's answers to connection attempts on loopback."""

    def __init__(self, watcher: socket.socket, interception: Interception) -> None:
        self._watcher = watcher
        self._recorder = interception.executor.recorder
        self._ignored = interception.ignore_hosts
        self._accepted: set[int] = set()
        self._refused: dict[int, list[Problem]] = {}
        asyncio.get_running_loop().add_reader(watcher, self.read)

    def read(self) -> None:
        with suppress(OSError):
            while packet := self._watcher.recv(64):
                port = int.from_bytes(packet[20:22])
                if packet[33] & _SYN:
                    self._accepted.add(port)
                    # The agent was only waiting for a server of its own to come up.
                    for problem in self._refused.pop(port, ()):
                        self._recorder.problems.remove(problem)
                elif port not in self._accepted and port not in self._refused:
                    self._refused[port] = self._report(port)

    def _report(self, port: int) -> list[Problem]:
        """At once, so that the problem comes before whatever the agent does about it."""
        ignored = any(host_matches(host, self._ignored) for host in ("localhost", f"localhost:{port}"))
        if ignored or port not in _listening_ports():  # it would be refused without us too
            return []
        message = (
            f"The agent tried to reach localhost:{port}, a server outside its isolation. "
            f"If it needs that server, add --local-port {port}; if not, --ignore-host localhost:{port}. "
            'In a suite, these are "local_ports" and "ignore_hosts".'
        )
        self._recorder.problem("blocked_host", message)
        return [problem for problem in self._recorder.problems if problem.message == message]


def _listening_ports() -> set[int]:
    ports: set[int] = set()
    for table in ("tcp", "tcp6"):
        with suppress(OSError):
            rows = [line.split() for line in Path("/proc/net", table).read_text().splitlines()[1:]]
            ports |= {int(row[1].rpartition(":")[2], 16) for row in rows if row[3] == _LISTENING}
    return ports
