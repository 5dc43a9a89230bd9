"""Keeps two commands from writing one run's directory. The kernel drops the lock when its process dies."""

import fcntl
import os
import socket
from contextlib import suppress
from pathlib import Path
from weakref import WeakSet, finalize

from ...core.base.errors import UserError

LOCK_FILE = ".lock"


class Lock:
    """Held until `release`, or until nothing refers to it. Raises UserError if another holds it."""

    def __init__(self, directory: Path) -> None:
        file = directory.absolute() / LOCK_FILE
        try:
            while (descriptor := _acquire(file)) is None:
                pass
        except BlockingIOError:
            raise UserError(
                f"{directory}: is in use by {_holder(file)}. Wait for it, or choose another directory."
            ) from None
        except OSError as error:
            raise UserError(f"{directory}: cannot be written: {error.strerror}.") from error
        self._directory, self._file, self._descriptor = directory, file, descriptor
        self.release = finalize(self, _release, file, descriptor)
        _held.add(self)
        with suppress(OSError):
            os.ftruncate(descriptor, 0)
            os.write(descriptor, f"process {os.getpid()} on {socket.gethostname()}".encode())

    def require_held(self) -> None:
        """A lock goes with its directory, and another run may since have begun under the same name."""
        if self.release.alive and not _is_at(self._file, self._descriptor):
            raise UserError(
                f"{self._directory}: was moved or deleted while in use, or its {LOCK_FILE} was. "
                "Nothing more is written there."
            )

    def leave_to_parent(self) -> None:
        if self.release.detach():
            os.close(self._descriptor)


def _acquire(file: Path) -> int | None:
    """None if the last holder removed the file just as we opened it."""
    descriptor = os.open(file, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        raise
    if _is_at(file, descriptor):
        return descriptor
    os.close(descriptor)
    return None


def _is_at(file: Path, descriptor: int) -> bool:
    with suppress(OSError):
        return os.path.samestat(file.stat(), os.fstat(descriptor))
    return False


def _release(file: Path, descriptor: int) -> None:
    if _is_at(file, descriptor):
        with suppress(OSError):
            file.unlink()
    os.close(descriptor)


def _holder(file: Path) -> str:
    with suppress(OSError):
        if named := file.read_text("utf-8", "replace")[:100]:
            return f"another afterwrite ({named})"
    return "another afterwrite"


def _after_fork() -> None:
    # A forked worker would otherwise hold the lock for a while after its parent was killed.
    for each in _held:
        each.leave_to_parent()


_held: WeakSet[Lock] = WeakSet()
os.register_at_fork(after_in_child=_after_fork)
