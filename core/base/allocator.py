"""Gives a large attachment's memory back once it is free. A run without one is left as it is."""

import gc
import sys
import threading
from contextlib import suppress
from functools import cache

_LARGE = 4 * 2**20
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3
_uncollected = threading.Event()


def expect_bulk(size: int) -> None:
    if size > _LARGE:
        _uncollected.set()
        _map_large_blocks()


def free_bulk() -> None:
    """A finished request lies in a reference cycle, and the collector counts objects, not bytes."""
    if _uncollected.is_set():
        _uncollected.clear()
        gc.collect()


@cache
def _map_large_blocks() -> None:
    """After freeing one, glibc would keep the next ones in its heap, and copy them as they grow."""
    if sys.platform == "linux":
        with suppress(ImportError, OSError, AttributeError):  # another C library
            import ctypes

            set_option = ctypes.CDLL(None).mallopt
            set_option(_MMAP_THRESHOLD, 2**20)
            set_option(_TRIM_THRESHOLD, 2**21)
