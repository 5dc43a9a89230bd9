"""How far the event loop is behind. An agent that waits for it meets timeouts that no fault planned."""

import asyncio
from weakref import WeakKeyDictionary

_TICK = 0.05
_MEMORY = 0.5
"""Seconds for which a delay is remembered, since the hang-ups that it caused are read only after it."""


class _Watch:
    def __init__(self) -> None:
        self._spell = 0.0
        """Seconds lost since a tick was last on time."""
        self._recent = 0.0
        self._forget_at = 0.0
        self._due = self._schedule()

    def seconds(self, now: float) -> float:
        remembered = self._recent if now < self._forget_at else 0.0
        return max(remembered, self._spell + now - self._due)

    def _tick(self) -> None:
        now = asyncio.get_running_loop().time()
        late = now - self._due
        if late < _TICK:
            self._spell = 0.0
        else:
            self._spell += late
            if now >= self._forget_at or self._spell >= self._recent:
                self._recent, self._forget_at = self._spell, now + _MEMORY
        self._due = self._schedule()

    def _schedule(self) -> float:
        return asyncio.get_running_loop().call_later(_TICK, self._tick).when()


_watches: WeakKeyDictionary[asyncio.AbstractEventLoop, _Watch] = WeakKeyDictionary()


def watch_lag() -> None:
    """From now on, for as long as the running loop lives."""
    if (loop := asyncio.get_running_loop()) not in _watches:
        _watches[loop] = _Watch()


def lag() -> float:
    """The seconds lost in a delay that is going on or has just ended."""
    loop = asyncio.get_running_loop()
    return _watches[loop].seconds(loop.time()) if loop in _watches else 0.0
