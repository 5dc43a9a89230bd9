"""Spaces out the starts of trials. Hundreds at once would starve the proxy, and meet unplanned timeouts."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager

CROWD = 4
START_SECONDS = 0.08
"""About the processor time that it takes to bring a small agent to its first call."""


class Pace:
    """For the trials of one process, and so of one core."""

    def __init__(self) -> None:
        self._running = 0
        self._starting = asyncio.Lock()

    @asynccontextmanager
    async def turn(self) -> AsyncGenerator[None]:
        async with self._starting:
            if self._running >= CROWD:
                await asyncio.sleep(START_SECONDS)
        self._running += 1
        try:
            yield
        finally:
            self._running -= 1
