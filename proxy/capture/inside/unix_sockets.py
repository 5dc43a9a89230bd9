"""Asks afterwrite before the agent uses a socket file, which a network namespace lets through."""

# ruff: noqa: PTH110, PTH116 (paths are bytes here)

import _thread
import os
import re
import socket
import stat
import struct
from contextlib import suppress

from .addresses import ALLOW, BINDS, BLIND, REACHES
from .netlink import bound_files
from .seccomp import Paused, Trap

_UNIX = struct.pack("H", socket.AF_UNIX)
_OF_ITSELF = re.compile(rb"^/(proc/(thread-)?self(?=/)|dev(?=/fd/))")


def watch_sockets(wanted: bool) -> socket.socket:
    """Returns afterwrite's end of the line. Each packet on it is a kind of question, and a path or reason."""
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    try:
        if not wanted:
            raise OSError("the watch is switched off")
        watcher = _Watcher(Trap(), ours)
    except OSError as error:
        with ours:
            ours.send(BLIND + str(error).encode())
    else:
        _thread.start_new_thread(watcher.run, ())  # `threading` would wait until it runs
    return theirs


class _Watcher:
    def __init__(self, trap: Trap, line: socket.socket) -> None:
        self._trap, self._line = trap, line
        self._answers: dict[tuple[bytes, int, int], bool] = {}

    def run(self) -> None:
        while True:
            paused = self._trap.wait()
            try:
                allowed = self._allows(paused)
            except Exception as error:  # without an answer the agent would hang, and be blamed for it
                allowed = self._ask(BLIND, str(error).encode(errors="replace"))
            self._trap.release(paused, allowed=allowed)

    def _allows(self, paused: Paused) -> bool:
        for address in self._trap.addresses(paused):
            # A name that begins with a zero is abstract, and stays inside the namespace.
            if address.startswith(_UNIX) and (name := address[2:].partition(b"\0")[0]):
                path = _seen_by(paused.thread, name)
                if paused.call == "bind":
                    if not os.path.exists(path):
                        self._ask(BINDS, os.path.realpath(path))
                elif not self._may_reach(path):
                    return False
        return True

    def _may_reach(self, path: bytes) -> bool:
        try:
            found = os.stat(path)
        except OSError:
            return True  # and fail, as it would without us
        if not (stat.S_ISSOCK(found.st_mode) and os.access(path, os.W_OK)):
            return True
        key = (real := os.path.realpath(path)), found.st_ino, found.st_ctime_ns
        if key not in self._answers:
            self._answers[key] = _is_served_here(found) or self._ask(REACHES, real)
        return self._answers[key]

    def _ask(self, kind: bytes, detail: bytes) -> bool:
        with suppress(OSError):
            self._line.send(kind + detail)
            return self._line.recv(1) == ALLOW
        return False


def _seen_by(thread: int, name: bytes) -> bytes:
    process = b"/proc/%d" % thread
    if not name.startswith(b"/"):
        return process + b"/cwd/" + name
    return _OF_ITSELF.sub(process, name) if _OF_ITSELF.match(name) else process + b"/root" + name


def _is_served_here(file: os.stat_result) -> bool:
    """Its path alone does not tell, since a server may rename its socket once it listens."""
    with suppress(OSError):
        return (file.st_dev, file.st_ino) in set(bound_files())
    return False
