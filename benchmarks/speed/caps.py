"""Runs a row in a process of its own, and ends it and all that it started once it passes a cap."""

import ctypes
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

MEGABYTE = 10**6
SPARE_MEGABYTES = 500
"""Of the machine's memory and of its disk."""
_POLL_SECONDS = 0.5
_PR_SET_CHILD_SUBREAPER = 36


@dataclass(frozen=True)
class Caps:
    seconds: float
    processes: int = 100
    megabytes: int = 2_000


def adopt_orphans():
    """So that a process which outlives its parent is still counted, and ended."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def run_capped(command, caps, scratch):
    """Why the command did not end well, if so."""
    adopt_orphans()
    deadline = time.monotonic() + caps.seconds
    process = subprocess.Popen(command)
    try:
        while True:
            with suppress(subprocess.TimeoutExpired):
                return f"it ended with status {process.returncode}" if process.wait(_POLL_SECONDS) else None
            if time.monotonic() > deadline:
                return f"it passed its cap of {caps.seconds:g} s"
            if excess := _excess(caps, scratch):
                return excess
    finally:
        _end_descendants()
        process.wait()


def _excess(caps, scratch):
    family = psutil.Process().children(recursive=True)
    if len(family) > caps.processes:
        return f"it passed its cap of {caps.processes} processes"
    most = caps.megabytes * MEGABYTE
    # The resident sizes are quick to read, but count a shared page once for each process.
    if _memory(family, "memory_info", "rss") > most and _memory(family, "memory_full_info", "pss") > most:
        return f"it passed its cap of {caps.megabytes:,} MB"
    if min(psutil.virtual_memory().available, shutil.disk_usage(scratch).free) < SPARE_MEGABYTES * MEGABYTE:
        return f"the machine had less than {SPARE_MEGABYTES} MB of memory or disk left"
    return None


def _memory(family, reading, field):
    total = 0
    for each in family:
        with suppress(psutil.Error):
            sizes = getattr(each, reading)()
            total += getattr(sizes, field, sizes.rss)
    return total


def _end_descendants():
    for _ in range(10):  # one may have started another just before it died
        if not (family := psutil.Process().children(recursive=True)):
            return
        for each in family:
            with suppress(psutil.Error):
                each.kill()
        psutil.wait_procs(family, timeout=1)
