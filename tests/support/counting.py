"""Measures work without a clock."""

import tracemalloc
from contextlib import contextmanager


def counted(monkeypatch, owner, name):
    """A list that grows by one with each call of the function."""
    calls, original = [], getattr(owner, name)

    def counting(*arguments, **keywords):
        calls.append(None)
        return original(*arguments, **keywords)

    monkeypatch.setattr(owner, name, counting)
    return calls


@contextmanager
def allocating_at_most(limit):
    tracemalloc.start()
    try:
        yield
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak <= limit, f"{peak:,} bytes were held at once, and at most {limit:,.0f} may be"
