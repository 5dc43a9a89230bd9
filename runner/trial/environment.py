"""One trial's side of the wire: its clock, targets, faults and records. It needs no agent process."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator
from contextlib import (
    AbstractContextManager,
    AsyncExitStack,
    ExitStack,
    asynccontextmanager,
    closing,
    contextmanager,
)
from typing import TYPE_CHECKING

from ...core.base.errors import UserError
from ...core.base.model import Row
from ...core.evidence.trial import AgentRun, Evidence
from ...core.log import log_context
from ...proxy.clock import Clock
from ...proxy.executor import Executor
from ...proxy.interception import Interception, StreamHandler
from ...proxy.recorder import Recorder
from ...sandbox.engine.errors import Refusal
from ..loading.prepared import Prepared
from ..settings import Settings
from .agent_port import reserved_port
from .balancer import Replica
from .courier import AgentCourier
from .events.schedule import Schedule
from .scratch import Scratch
from .targets import TARGETS, TrialContext

if TYPE_CHECKING:
    from .reservation import Reservation

_LONGEST_VARIABLE = 128_000


class Environment:
    """In order: `begin`, the agent's work, `settle`, `evidence`."""

    def __init__(self, prepared: Prepared, settings: Settings, number: int, scratch: Scratch) -> None:
        scenario, workdir = prepared.scenario, scratch.workdir
        self.other_trials = scratch.others
        self.crash: Callable[[], Awaitable[None]] = self._cannot_crash
        """Whoever owns the agent's processes replaces this."""
        self.reservation: Reservation | None = None
        self.secrets: set[str] = set()
        """Those that the driver hands to the agent."""
        self.resources = ExitStack()
        """What is held until the trial is over."""
        self._world = prepared.world
        self.recorder = recorder = Recorder(Clock(scenario.now, settings.time_scale))
        executor = Executor(
            scenario.faults, self._world.catalog, recorder, lambda: self.crash(), settings.hold
        )
        sandbox = prepared.blueprint.open(recorder.clock.now)
        self.courier = sandbox.courier = AgentCourier(recorder, sandbox)
        recorder.watchers.append(self.courier)
        self._schedule: Schedule | None = None
        placeholders = {"task": scenario.task, "workdir": str(workdir), "trial": str(number)}
        self.trial = TrialContext(
            prepared, settings, number, scratch.path, recorder, executor, sandbox, placeholders
        )
        self.targets = targets = [build(self.trial) for build in TARGETS]
        self.interception = Interception(
            executor,
            targets=[route for each in targets for route in each.routes],
            live={place: endpoint for each in targets for place, endpoint in each.endpoints.items()},
            models=next((each.models for each in targets if each.models), None),
            claim_stream=self._stream,
            allow_hosts=(*scenario.allow_hosts, *settings.allow_hosts),
            ignore_hosts=(*scenario.ignore_hosts, *settings.ignore_hosts),
        )
        self.variables = {
            "AFTERWRITE_SCENARIO": scenario.id,
            "AFTERWRITE_TRIAL": str(number),
            "AFTERWRITE_WORKDIR": str(workdir),
            **{name: value for each in targets for name, value in each.variables.items()},
        }
        # A task that no variable can hold must not keep an agent from starting that reads standard input.
        if "\0" not in scenario.task and len(scenario.task.encode(errors="replace")) < _LONGEST_VARIABLE:
            self.variables["AFTERWRITE_TASK"] = scenario.task

    @property
    def credentials(self) -> frozenset[str]:
        return frozenset(self.secrets).union(*(each.credentials for each in self.targets))

    def logging(self) -> AbstractContextManager[None]:
        """Events inside name this trial and hide its credentials."""
        return log_context(lambda: self.credentials, scenario=self.trial.scenario.id, trial=self.trial.number)

    @contextmanager
    def recording_errors(self) -> Generator[None]:
        """What goes wrong inside becomes a problem in the evidence."""
        try:
            yield
        except UserError as error:
            self.recorder.problem("harness_error", str(error))
        except Exception as error:
            self.recorder.crashed(error)

    async def begin(self) -> None:
        """Call just before the agent starts. Raises UserError if the initial state cannot be had."""
        for target in self.targets:
            found, known = await target.begin(), self._world.records
            # Otherwise the world stays the same object, which trials share on disk and between processes.
            if any(known.get(name) != rows for name, rows in found.items()):
                self._world = self._world.model_copy(update={"records": {**known, **found}})
        if self.trial.scenario.events:
            scenario, sandbox = self.trial.scenario, self.trial.sandbox
            self._schedule = Schedule(scenario, self._world, self.recorder, sandbox, self.courier)
            self._schedule.begin()

    async def act(self, actor: str, call: str, arguments: Row) -> None:
        """Another actor performs an operation. No fault hits it, and it is no call. Raises UserError."""
        try:
            self.recorder.changed(self.trial.sandbox.perform(actor, call, arguments), None)
        except Refusal as refusal:
            raise UserError(f"The {actor}'s {call} was refused: {refusal.message}") from refusal

    def offer_port(self, port: int | None = None, worker: int | None = None) -> Replica:
        """Gives the agent, or one of its workers, a port to listen on. Pushes go there."""
        replicas = self.courier.balancer.replicas
        if port or worker not in replicas:
            replicas[worker] = Replica(port or self.resources.enter_context(reserved_port()), worker)
        return replicas[worker]

    @property
    def events_pending(self) -> bool:
        """An event needs only time to pass, or a push is under way."""
        return self.courier.busy or (self._schedule is not None and self._schedule.pending)

    async def finish_calls(self) -> None:
        for target in self.targets:
            await target.drain()
        await self.trial.executor.settle()

    async def settle(self) -> None:
        """Call once the agent has ended: open calls finish, and late writes land."""
        await self.courier.close()
        await self.finish_calls()
        for target in self.targets:
            await target.settle()
        if self._schedule is not None:
            self._schedule.close()

    async def close(self) -> None:
        """Also after an interruption, so that no task and no timer is left."""
        if self._schedule is not None:
            self._schedule.stop()
        await self.courier.close()
        await self.finish_calls()

    def evidence(self, agent: AgentRun) -> Evidence:
        hidden = self.trial.settings.hidden
        evidence = Evidence(
            scenario=self.trial.scenario.id,
            trial=self.trial.number,
            started=self.recorder.clock.started,
            capture=self.trial.settings.capture,
            time_scale=self.trial.settings.time_scale,
            agent=agent,
            calls=tuple(self.recorder.calls.values()),
            changes=tuple(self.recorder.changes),
            occurrences=tuple(self.recorder.occurrences),
            pushes=tuple(self.courier.sent),
            problems=tuple(self.recorder.problems),
            sockets=tuple(self.recorder.sockets.values()),
            sockets_unwatched=self.recorder.sockets_unwatched,
            answers_visible=hidden is not None and hidden.answers_visible,
            world=self._world,
            credentials=self.credentials,
        )
        for target in self.targets:
            evidence = target.complete(evidence)
        return evidence

    def _stream(self, host: str | None, port: int) -> StreamHandler | None:
        return next(filter(None, (each.stream(host, port) for each in self.targets)), None)

    async def _cannot_crash(self) -> None:
        self.recorder.problem("harness_error", "A crash fault needs an agent that afterwrite started itself.")


@asynccontextmanager
async def open_environment(
    prepared: Prepared, settings: Settings, number: int, reservation: "Reservation | None" = None
) -> AsyncGenerator[Environment]:
    """A `reservation` is the caller's to release."""
    scratch = reservation.scratch if reservation else Scratch()
    try:
        environment = Environment(prepared, settings, number, scratch)
        environment.reservation = reservation
        async with AsyncExitStack() as stack:
            stack.enter_context(environment.logging())
            stack.enter_context(environment.resources)
            stack.enter_context(closing(environment.trial.sandbox))
            for target in environment.targets:
                await stack.enter_async_context(target.turn())
                stack.push_async_callback(target.close)
            stack.push_async_callback(environment.close)
            yield environment
    finally:
        if reservation is None:
            await asyncio.shield(asyncio.to_thread(scratch.remove))
