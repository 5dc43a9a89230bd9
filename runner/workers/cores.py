"""Shares the proxy's work among the cores. Agents are processes of their own in any case.

Workers are forked, so they inherit the seeded scenarios and plug-ins at no cost. Only on Linux: on macOS the
system's libraries do not survive a fork.
"""

import asyncio
import multiprocessing
import os
import pickle
import signal
import socket
import sys
from collections.abc import AsyncGenerator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from itertools import count
from typing import Any

from ...core.evidence.trial import Evidence
from ...proxy.net.gateway import Gateway
from ...scenarios.model import Scenario
from ..loading.prepared import Prepared
from ..settings import Settings
from ..trial.lifecycle import run_trial
from .pipeline import in_this_process
from .remote_trial import PackedEvidence, Workers, run_and_pack

TRIALS_PER_WORKER = 8
"""Below this, starting a worker costs more than it saves."""


@asynccontextmanager
async def on_all_cores(scenarios: Sequence[Prepared], jobs: int, trials: int) -> AsyncGenerator[Workers]:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    workers: list[_Worker] = []
    try:
        for _ in range(min(cores, jobs, trials // TRIALS_PER_WORKER) - 1):
            workers.append(_Worker(scenarios, workers))
        for worker in workers:
            await worker.connect()
        async with Gateway() as gateway:
            if workers:
                yield Workers(_Dispatcher(gateway, scenarios, workers).run_trial, jobs)
            else:
                async with in_this_process(gateway, jobs) as here:
                    yield here
    finally:
        await asyncio.gather(*(worker.close() for worker in workers))


class _Dispatcher:
    def __init__(self, gateway: Gateway, scenarios: Sequence[Prepared], workers: Sequence["_Worker"]) -> None:
        self._gateway = gateway
        self._scenarios = scenarios
        self._places = {prepared.blueprint: place for place, prepared in enumerate(scenarios)}
        self._workers = workers
        self._running_here = 0

    async def run_trial(self, prepared: Prepared, settings: Settings, number: int) -> Evidence:
        worker = min((each for each in self._workers if each.alive), key=_Worker.load, default=None)
        if worker is not None and worker.load() <= self._running_here:
            place = self._places[prepared.blueprint]
            variant = None if prepared is self._scenarios[place] else prepared.scenario
            # The trial of a worker that dies left no result, so running it here counts nothing twice.
            with suppress(ConnectionError):
                packed = await worker.run(place, variant, settings, number)
                return packed.unpack(prepared)
        self._running_here += 1
        try:
            return await run_trial(self._gateway, prepared, settings, number)
        finally:
            self._running_here -= 1


class _Worker:
    """Our end of a worker. Closing the connection, or dying, makes it end its trials and exit."""

    def __init__(self, scenarios: Sequence[Prepared], siblings: Sequence["_Worker"]) -> None:
        self.connection, far_end = socket.socketpair()
        self.alive = True
        inherited = [self.connection, *(each.connection for each in siblings)]
        self._process = multiprocessing.get_context("fork").Process(
            target=_work, args=(far_end, inherited, scenarios)
        )
        with far_end:
            self._process.start()
        self._requests = count()
        self._waiting: dict[int, asyncio.Future[PackedEvidence]] = {}
        self._writer: asyncio.StreamWriter | None = None
        self._listening: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        reader, self._writer = await asyncio.open_connection(sock=self.connection)
        self._listening = asyncio.create_task(self._listen(reader))

    def load(self) -> int:
        return len(self._waiting)

    async def run(
        self, place: int, variant: Scenario | None, settings: Settings, number: int
    ) -> PackedEvidence:
        """`variant` has the initial state of the scenario at `place`, but other faults or rules."""
        assert self._writer is not None
        request = next(self._requests)
        self._waiting[request] = asyncio.get_running_loop().create_future()
        try:
            _send(self._writer, (request, place, variant, settings, number))
            return await self._waiting[request]
        finally:
            del self._waiting[request]

    async def close(self) -> None:
        (self._writer or self.connection).close()
        await asyncio.to_thread(self._process.join)

    async def _listen(self, reader: asyncio.StreamReader) -> None:
        while (message := await _receive(reader)) is not None:
            request, packed = message
            if (waiting := self._waiting.get(request)) is not None and not waiting.done():
                waiting.set_result(packed)
        self.alive = False
        for waiting in self._waiting.values():
            if not waiting.done():
                waiting.set_exception(ConnectionError())


def _work(
    connection: socket.socket, inherited: Sequence[socket.socket], scenarios: Sequence[Prepared]
) -> None:
    for each in inherited:
        each.close()
    # Signals are the parent's business. A handler, since agents would inherit SIG_IGN.
    signal.set_wakeup_fd(-1)
    for name in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(name, lambda number, frame: None)
    asyncio.run(_serve(connection, scenarios))


async def _serve(connection: socket.socket, scenarios: Sequence[Prepared]) -> None:
    reader, writer = await asyncio.open_connection(sock=connection)
    running: set[asyncio.Task[None]] = set()

    async def run(
        request: int, place: int, variant: Scenario | None, settings: Settings, number: int
    ) -> None:
        prepared = scenarios[place] if variant is None else replace(scenarios[place], scenario=variant)
        try:
            _send(writer, (request, await run_and_pack(gateway, prepared, settings, number)))
        except Exception:
            writer.close()  # the parent then runs the trial itself, and reports what goes wrong

    async with Gateway() as gateway:
        while (message := await _receive(reader)) is not None:
            running.add(task := asyncio.create_task(run(*message)))
            task.add_done_callback(running.discard)
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)


def _send(writer: asyncio.StreamWriter, message: object) -> None:
    data = pickle.dumps(message)
    writer.write(len(data).to_bytes(8) + data)


async def _receive(reader: asyncio.StreamReader) -> Any:
    try:
        return pickle.loads(await reader.readexactly(int.from_bytes(await reader.readexactly(8))))
    except (asyncio.IncompleteReadError, ConnectionError):
        return None
