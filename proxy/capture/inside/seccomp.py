"""Has the kernel pause each system call that names a socket address, until we say whether it may go on.

It guards against mistakes only: a program can change the address after we have read it.
"""

import ctypes
import errno
import fcntl
import os
import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from . import libc

_CALLS = ("bind", "connect", "sendmsg", "sendmmsg", "sendto")
_MACHINES = {
    # The audit architecture, the number of `seccomp`, and those of the calls above.
    "x86_64": (0xC000003E, 317, (49, 42, 46, 307, 44)),
    "aarch64": (0xC00000B7, 277, (200, 203, 211, 269, 206)),
}
_SET_FILTER, _NO_SLOWDOWN, _NEW_LISTENER, _DEFER_SIGNALS = 1, 0x4, 0x8, 0x20
_RECEIVE, _SEND, _SET_FLAGS, _SAME_CORE = 0xC0502100, 0xC0182101, 0x40082104, 1
_GO_ON = 1
_NOTICE, _ANSWER = struct.Struct("QIIiIQ6Q"), struct.Struct("QqiI")
_MESSAGE, _MOST_MESSAGES = struct.Struct("QI52x"), 1024
_LONGEST_ADDRESS = 110


class Paused(NamedTuple):
    id: int
    thread: int
    call: str
    arguments: tuple[int, ...]


class Trap:
    """Holds for this process and all that it starts. Raises OSError where the kernel cannot do it."""

    def __init__(self) -> None:
        if _MACHINE is None or struct.calcsize("P") != 8 or _RELEASE < (5, 5):
            raise OSError("it takes Linux 5.5 or later, on x86-64 or ARM64")
        _, seccomp, numbers = _MACHINE
        self._names = dict(zip(numbers, _CALLS, strict=True))
        described = struct.pack("HP", len(_PROGRAM) // 8, ctypes.addressof(_PROGRAM))
        flags = _NEW_LISTENER | _NO_SLOWDOWN | (_DEFER_SIGNALS if _RELEASE >= (5, 19) else 0)
        self._listener = libc.call("syscall", seccomp, _SET_FILTER, flags, described)
        with suppress(OSError):  # since Linux 6.6
            fcntl.ioctl(self._listener, _SET_FLAGS, _SAME_CORE)

    def wait(self) -> Paused:
        while True:
            notice = bytearray(_NOTICE.size)
            with suppress(InterruptedError, FileNotFoundError):  # a signal came first
                fcntl.ioctl(self._listener, _RECEIVE, notice)
                fields = _NOTICE.unpack(notice)
                return Paused(fields[0], fields[1], self._names[fields[3]], fields[6:])

    def release(self, paused: Paused, *, allowed: bool) -> None:
        # Not ECONNREFUSED, on which a client may delete the socket as one that was left behind.
        answer = _ANSWER.pack(paused.id, 0, *((0, _GO_ON) if allowed else (-errno.EACCES, 0)))
        with suppress(FileNotFoundError):  # it was killed meanwhile
            fcntl.ioctl(self._listener, _SEND, answer)

    def addresses(self, paused: Paused) -> Iterator[bytes]:
        """Each as a `struct sockaddr`. Raises PermissionError if the process may not be read."""
        if paused.call in ("sendmsg", "sendmmsg"):
            count = min(paused.arguments[2] & 0xFFFFFFFF, _MOST_MESSAGES) if paused.call == "sendmmsg" else 1
            headers = self._read(paused.thread, paused.arguments[1], count * _MESSAGE.size)
            starts = range(0, len(headers) - 11, _MESSAGE.size)
            places = [struct.unpack_from("QI", headers, start) for start in starts]
        else:
            places = [paused.arguments[4:6] if paused.call == "sendto" else paused.arguments[1:3]]
        for pointer, size in places:
            if pointer:
                yield self._read(paused.thread, pointer, min(size & 0xFFFFFFFF, _LONGEST_ADDRESS))

    def _read(self, thread: int, pointer: int, size: int) -> bytes:
        try:
            got = libc.call(
                "process_vm_readv", thread, _INTO_BUFFER, 1, struct.pack("PN", pointer, size), 1, 0
            )
        except OSError as error:
            if error.errno in (errno.EFAULT, errno.ESRCH):  # the call itself will fail too
                return b""
            raise
        return ctypes.string_at(_BUFFER, got)


def _program(architecture: int, numbers: tuple[int, ...]) -> bytes:
    load, jump_if, finish = 0x20, 0x15, 0x06
    *always, sendto = numbers
    lines = [
        (load, 0, 0, 4),
        (jump_if, 0, len(always) + 6, architecture),
        (load, 0, 0, 0),  # the call's number
        *((jump_if, len(always) + 5 - index, 0, each) for index, each in enumerate(always)),
        (jump_if, 0, 4, sendto),
        (load, 0, 0, 48),  # the two halves of its pointer to an address, which a plain `send` lacks
        (jump_if, 0, 3, 0),
        (load, 0, 0, 52),
        (jump_if, 0, 1, 0),
        (finish, 0, 0, 0x7FFF0000),  # let it pass
        (finish, 0, 0, 0x7FC00000),  # pause it
    ]
    return b"".join(struct.pack("HBBI", *line) for line in lines)


# Made once in the fork server, which saves each trial the time.
_RELEASE = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))
_MACHINE = _MACHINES.get(os.uname().machine)
_PROGRAM = ctypes.create_string_buffer(_program(_MACHINE[0], _MACHINE[2]) if _MACHINE else b"")
_BUFFER = ctypes.create_string_buffer(_MESSAGE.size * _MOST_MESSAGES)
_INTO_BUFFER = struct.pack("PN", ctypes.addressof(_BUFFER), len(_BUFFER))
