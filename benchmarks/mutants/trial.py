"""A trial against the real executor and sandbox, without sockets or processes, on a virtual clock."""

import asyncio
import os
import selectors
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

from afterwrite.core.base.wire import Request
from afterwrite.core.evidence.trial import AgentRun, Evidence
from afterwrite.core.protocols.http_messages import request_message
from afterwrite.proxy.clock import Clock
from afterwrite.proxy.executor import Executor
from afterwrite.proxy.recorder import Recorder
from afterwrite.runner.trial.courier import AgentCourier
from afterwrite.runner.trial.events.schedule import Schedule
from afterwrite.sandbox.mcp.target import McpTarget

from .program import Killed, OutOfTime

LATENCY = 0.005
MOST_CALLS = 300


class _Skipping(selectors.SelectSelector):
    now = 0.0

    def select(self, timeout=None):
        if timeout is None:
            raise RuntimeError("The trial waits for something that no timer will bring.")
        self.now += timeout
        return []


class _VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        super().__init__(_Skipping())

    def time(self):
        return self._selector.now


class _VirtualClock(Clock):
    def __init__(self, start):
        super().__init__(start)
        self._began = _LOOP.time()

    def elapsed(self):
        return round(_LOOP.time() - self._began, 3)


_LOOP = _VirtualLoop()
_WORKDIR = tempfile.TemporaryDirectory()
_THREAD = ThreadPoolExecutor(1)


def play(program, world, task):
    """Starts the agent again after a crash. Gives its exit status, or None at a limit, and its restarts."""
    os.environ["AFTERWRITE_WORKDIR"] = _WORKDIR.name
    for left in Path(_WORKDIR.name).iterdir():
        left.unlink()
    restarts = 0
    while True:
        try:
            return program.run(world, task), restarts
        except Killed:
            restarts += 1
        except OutOfTime:
            return None, restarts


class Trial:
    def __init__(self, prepared, scenario):
        self.transcript = []
        """Each request or sleep with its answer, and at last how the agent ended."""
        self._prepared, self._scenario = prepared, scenario
        self._recorder = recorder = Recorder(_VirtualClock(scenario.now))
        self._sandbox = prepared.blueprint.open(recorder.clock.now)
        self._executor = Executor(scenario.faults, prepared.world.catalog, recorder, self._crash)
        self._tools = McpTarget(self._sandbox)
        self._gone, self._killed = asyncio.Event(), False

    def run(self, program):
        scenario, recorder = self._scenario, self._recorder
        schedule = _LOOP.run_until_complete(self._begin()) if scenario.events else None
        status, restarts = ending = play(program, self, scenario.task)
        self.transcript.append((ending, None))
        _LOOP.run_until_complete(self._settle(schedule))
        agent = AgentRun(
            exit_code=status,
            timed_out=status is None,
            restarts=restarts,
            seconds=recorder.clock.elapsed(),
            claim_source="exit-code",
            claim="unknown" if status is None else "failure" if status else "success",
        )
        return Evidence(
            scenario=scenario.id,
            started=recorder.clock.started,
            agent=agent,
            calls=tuple(recorder.calls.values()),
            changes=tuple(recorder.changes),
            occurrences=tuple(recorder.occurrences),
            problems=tuple(recorder.problems),
            world=self._prepared.world,
        )

    async def run_beside(self, program):
        """For a caller that has an event loop of its own."""
        return await asyncio.wrap_future(_THREAD.submit(self.run, program))

    def sleep(self, seconds):
        self._do(seconds, asyncio.sleep(seconds))

    def request(self, *request):
        return self._do(request, self._answer(*request))

    def _do(self, action, work):
        try:
            answer = _LOOP.run_until_complete(work)
        except Exception as error:  # ours, so the agent must not catch it
            self._recorder.crashed(error)
            raise OutOfTime from error
        self.transcript.append((action, answer))
        if (
            len(self._recorder.calls) > MOST_CALLS
            or self._recorder.clock.elapsed() > self._scenario.time_limit
        ):
            raise OutOfTime
        return answer

    async def _begin(self):
        courier = AgentCourier(self._recorder, self._sandbox)
        schedule = Schedule(self._scenario, self._prepared.world, self._recorder, self._sandbox, courier)
        schedule.begin()
        return schedule

    async def _answer(self, method, url, headers, body, timeout):
        parts = urlsplit(url)
        path = f"{parts.path}?{parts.query}" if parts.query else parts.path
        request = Request(method, parts.hostname, path, dict(headers), body)
        target = self._sandbox if self._sandbox.serves(request.host) else self._tools
        self._gone, self._killed = asyncio.Event(), False
        _LOOP._selector.now += LATENCY
        patience = _LOOP.call_later(timeout or self._scenario.time_limit, self._gone.set)
        exchange = await target.prepare(request)
        delivery = await self._executor.handle(exchange, request_message(request), request.host, self._gone)
        patience.cancel()
        return (
            "killed" if self._killed else "timeout" if self._gone.is_set() else delivery.how,
            delivery.reply,
        )

    async def _crash(self):
        self._killed = True
        self._gone.set()

    async def _settle(self, schedule):
        await self._executor.settle()
        if schedule is not None:
            schedule.close()
        self._sandbox.close()
