"""Finds and kills everything that an agent started, including what left its session."""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

MARK = "AFTERWRITE_TREE"
"""An environment variable that all processes of one agent inherit."""


def adopt_orphans() -> bool:
    """Become the parent of every descendant that loses its own. Only Linux can."""
    if sys.platform != "linux":
        return False
    from . import libc

    set_child_subreaper = 36
    libc.call("prctl", set_child_subreaper, 1, 0, 0, 0)
    return True


def descendants() -> set[int]:
    children: dict[int, list[int]] = {}
    for entry in Path("/proc").iterdir():
        if entry.name.isdigit():
            with suppress(OSError, IndexError):
                parent = (entry / "stat").read_bytes().rpartition(b")")[2].split()[1]
                children.setdefault(int(parent), []).append(int(entry.name))
    found = [os.getpid()]
    for pid in found:
        found += children.pop(pid, [])
    return set(found[1:])


def marked(mark: str, session: int | None) -> set[int]:
    """Where nobody adopts orphans: processes in the agent's session or with its mark, and theirs."""
    import psutil

    found: set[int] = set()
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            ours = os.getsid(pid) == session or process.environ().get(MARK) == mark
            if ours and process.status() != psutil.STATUS_ZOMBIE:
                found |= {pid, *(child.pid for child in process.children(recursive=True))}
    return found


def kill(find: Callable[[], set[int]]) -> None:
    """Freeze all of them first, so that none can fork away or react to the death of another."""
    frozen: set[int] = set()
    while fresh := find() - frozen:
        _signal(fresh, signal.SIGSTOP)
        frozen |= fresh
    _signal(frozen, signal.SIGKILL)


def _signal(pids: set[int], number: int) -> None:
    for pid in pids:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, number)
