"""Decides on the Unix sockets that an isolated agent wants to use, and records those served from outside."""

import asyncio
import os
import shlex
import socket
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from ...core.evidence.trial import SocketRoute, SocketUse
from ..recorder import Recorder
from .inside.addresses import ALLOW, BINDS, REACHES, REFUSE

ROUTINE = (
    # The C library looks up users and groups here,
    "/run/nscd",
    "/run/systemd/userdb",
    "/run/nslcd",
    "/run/samba/winbindd",
    "/var/lib/sss/pipes/nss",
    # and any program may log, or tell its service manager that it is ready.
    "/dev/log",
    "/run/systemd/journal",
    "/run/systemd/notify",
)
_LONGEST_PACKET = 8192


@dataclass(frozen=True)
class SocketRules:
    refuse: bool = False
    allowed: Sequence[str] = ()
    ignored: Sequence[str] = ()
    """Both hold absolute paths of sockets or their folders, or patterns."""
    watch: bool = True

    def route(self, path: str) -> SocketRoute | None:
        """`path` is a real one. None if it is not worth listing."""
        if _among(path, self.ignored):
            return "ignored"
        if _among(path, self.allowed):
            return "allowed"
        if _among(path, ROUTINE):
            return None
        return "blocked" if self.refuse else "allowed"


class OutsideSockets:
    """Answers `inside.unix_sockets`. The agent waits meanwhile, so a refusal precedes what it does next."""

    def __init__(self, line: socket.socket, recorder: Recorder, rules: SocketRules) -> None:
        self._line, self._recorder, self._rules = line, recorder, rules
        asyncio.get_running_loop().add_reader(line, self.read)
        self.read()

    def read(self) -> None:
        with suppress(OSError):
            while packet := self._line.recv(_LONGEST_PACKET):
                self._line.send(ALLOW if self._allows(packet[:1], os.fsdecode(packet[1:])) else REFUSE)
            asyncio.get_running_loop().remove_reader(self._line)

    def _allows(self, kind: bytes, detail: str) -> bool:
        if kind == BINDS:
            self._recorder.own_sockets.add(detail)
        elif kind == REACHES:
            return detail in self._recorder.own_sockets or self._reaches(detail)
        else:
            return self._is_blind(detail)
        return True

    def _reaches(self, path: str) -> bool:
        if (route := self._rules.route(path)) is None:
            return True
        recorder, shown = self._recorder, os.fsencode(path).decode(errors="backslashreplace")
        if shown not in recorder.sockets:
            recorder.sockets[shown] = SocketUse(path=shown, route=route, at=recorder.clock.elapsed())
        if route == "blocked":
            word = shlex.quote(shown)
            recorder.problem(
                "blocked_socket",
                f"The agent tried to use the Unix socket {shown}, which is not its own, and was refused. "
                f"If it needs that server, add --allow-socket {word}; if not, --ignore-socket {word}.",
            )
        return route == "allowed"

    def _is_blind(self, reason: str) -> bool:
        self._recorder.sockets_unwatched = True
        if strict := self._rules.refuse or bool(self._rules.ignored):
            self._recorder.problem(
                "harness_error",
                f"Unix sockets cannot be refused on this machine ({reason}). "
                'Run without "refuse_sockets" and "ignore_sockets", or elsewhere.',
            )
        return not strict


def _among(path: str, names: Iterable[str]) -> bool:
    places = [path, *map(str, Path(path).parents)]
    spellings = {each for name in names for each in (name, os.path.realpath(name))}
    return any(place == each or fnmatchcase(place, each) for each in spellings for place in places)
