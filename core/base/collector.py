"""Keeps Python's garbage collector from searching what will last anyway."""

import gc
from collections.abc import Generator
from contextlib import contextmanager

_MANY = 200_000


@contextmanager
def without_collecting() -> Generator[None]:
    """A large seed or description is millions of objects, which it would search again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if gc.get_count()[0] > _MANY and not gc.get_freeze_count():
            gc.freeze()  # These two move them to the oldest generation, past a search in each younger one.
            gc.unfreeze()
        if was_on:
            gc.enable()
