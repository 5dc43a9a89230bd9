"""Trials one after another in this process, with what no agent has to wait for moved beside the agents.

While an agent starts up, the proxy is idle. That time goes into clearing away the trial before, and into
preparing the namespace of the next. Agents never overlap, and a trial is saved before the next one begins.
"""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import partial

from ...core.evidence.trial import Evidence
from ...proxy.capture import Hidden
from ...proxy.net.gateway import Gateway
from ...sandbox.systems.files.system import files
from ..loading.prepared import Prepared
from ..settings import Settings
from ..trial.lifecycle import run_trial
from ..trial.reservation import Reservation
from .remote_trial import Workers

LONGEST_CHORE = 0.02
"""Seconds. Preparing holds up the proxy, so it is done between two trials if it last took longer."""


@asynccontextmanager
async def in_this_process(gateway: Gateway, jobs: int) -> AsyncGenerator[Workers]:
    if jobs > 1:
        yield Workers(partial(run_trial, gateway), jobs)
        return
    pipeline = _Pipeline(gateway)
    try:
        yield Workers(pipeline.run_trial, 1)
    finally:
        await pipeline.clear()


class _Pipeline:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway, self._begun = gateway, False
        self._spare: Reservation | None = None
        self._used: list[Reservation] = []
        self._releases: set[asyncio.Task[None]] = set()

    async def run_trial(self, prepared: Prepared, settings: Settings, number: int) -> Evidence:
        first, self._begun = not self._begun, True
        # The first agent may still install what a namespace has to cover, such as a browser.
        if first or _takes_strict_turns(prepared, settings):
            await self.clear()
            return await run_trial(self._gateway, prepared, settings, number)
        await self._released()  # so that they cannot pile up
        self._spare = self._spare or Reservation(self._gateway)
        # Not beside the agent, since claiming a directory removes whatever a killed run left in its place.
        reservation, self._spare = self._spare, Reservation(self._gateway)
        chores = asyncio.create_task(self._work_beside(reservation, settings))
        try:
            return await run_trial(self._gateway, prepared, settings, number, reservation)
        finally:
            chores.cancel()
            self._used.append(reservation)
            # What an agent has left may fill the disk, or take long to remove.
            if not reservation.scratch.remove_empty_workdir():
                self._release_used()
                await self._released()

    async def clear(self) -> None:
        if self._spare is not None:
            self._used.append(self._spare)
            self._spare = None
        self._release_used()
        await self._released()

    async def _work_beside(self, current: Reservation, settings: Settings) -> None:
        await current.started.wait()
        if self._spare is not None and self._spare.slot.namespace is None:
            with suppress(OSError):  # the trial that needs it reports that
                self._prepare(self._spare, current, settings)
        self._release_used()

    def _prepare(self, spare: Reservation, current: Reservation, settings: Settings) -> None:
        namespace = current.slot.namespace
        if namespace is None or namespace.seconds > LONGEST_CHORE:
            return
        layout = namespace.layout
        # As with `--cwd {workdir}`, where no two trials are alike.
        paths = (layout.program, str(layout.cwd), *layout.places.values())
        if any(str(current.scratch.path) in each for each in paths):
            return
        spare.slot.prepare(replace(layout, hidden=(settings.hidden or Hidden()).plus(*spare.scratch.others)))

    def _release_used(self) -> None:
        while self._used:
            self._releases.add(task := asyncio.create_task(self._used.pop().release()))
            task.add_done_callback(self._releases.discard)

    async def _released(self) -> None:
        if self._releases:
            await asyncio.wait(self._releases)


def _takes_strict_turns(prepared: Prepared, settings: Settings) -> bool:
    """Something outside the trial could notice what we do beside it, or a short delay of ours could count."""
    scenario = prepared.scenario
    watched = scenario.state.get(files.name, {}).get("settings", {})
    return (
        settings.capture != "isolated"
        or bool(settings.setup or settings.teardown or scenario.live or scenario.events)
        or (isinstance(watched, dict) and "directory" in watched)
        or settings.workers > 1
        or settings.time_scale != 1
    )
