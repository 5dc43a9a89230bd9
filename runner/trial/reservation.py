"""A trial's directory and namespace, when its caller makes them earlier and removes them later."""

import asyncio

from ...proxy.capture import NamespaceSlot
from ...proxy.net.gateway import Gateway
from .scratch import Scratch


class Reservation:
    """It serves one trial at most."""

    def __init__(self, gateway: Gateway) -> None:
        self.scratch = Scratch()
        self.slot = NamespaceSlot(gateway, self.scratch.path)
        self.started = asyncio.Event()
        """The trial has started its agent."""

    async def release(self) -> None:
        try:
            await self.slot.close()
        finally:
            await asyncio.shield(asyncio.to_thread(self.scratch.remove))
