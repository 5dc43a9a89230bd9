"""An agent that is a command: its start, crashes and restarts, its time limit, and what it leaves running."""

import asyncio
import os
import socket
from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractAsyncContextManager, contextmanager
from functools import cached_property
from pathlib import Path

from ....core.evidence.trial import AgentRun, Claim
from ....core.log import log
from ....core.redaction.places import secrets_in
from ....proxy.capture import (
    Capture,
    Hidden,
    Launch,
    SocketRules,
    Subject,
    Supervisor,
    SupervisorError,
    open_capture,
)
from ....proxy.net.gateway import Gateway
from ....scenarios.endpoints import KEY_VARIABLE
from ....scenarios.model import Scenario
from ...settings import TOKEN_VARIABLE
from ..balancer import Replica
from ..claims import ClaimReader
from ..environment import Environment
from ..hooks import hooks
from ..output import Transcript, text_input, text_output
from ..placeholders import fill
from .base import Driver, any_set

_OUR_SECRETS = (KEY_VARIABLE, TOKEN_VARIABLE)
_RESTARTS_FOR_ALWAYS = 3
_STEP = 0.25
_LAST_REPORT = 5.0
_START_UP = 10.0
"""Computing does not speed up with the clock. Under a time scale, up to this many real seconds before the
first call are not charged to the time limit."""


class CommandDriver(Driver):
    """A driver for another kind of process overrides `streams`, `attend` and `deadline`."""

    def __init__(self, gateway: Gateway, environment: Environment, worker: int | None = None) -> None:
        super().__init__(environment)
        self.worker = worker
        """Its number, if it is one of several copies."""
        self.placeholders = {"worker": str(worker)} if worker else {}
        self.variables = {"AFTERWRITE_WORKER": str(worker)} if worker else {}
        """Both add to the trial's, for this copy alone."""
        environment.recorder.workers[worker] = self
        environment.crash = self.crash
        if any(event.webhook for event in self.trial.scenario.events):
            self.offer_port()
        self.stdout, self.stderr = Transcript(), Transcript()
        self.crashed = False
        """A crash fault has killed the latest process."""
        self._gateway, self._recorder = gateway, environment.recorder
        self.capture: Capture | None = None
        """While a process is started."""
        self._ended = False
        self._began = 0.0
        self._timed_out = False

    @cached_property
    def subject(self) -> Subject:
        settings, placeholders = self.trial.settings, self.trial.placeholders | self.placeholders
        given = {name: fill(value, placeholders) for name, value in settings.env.items()}
        inherited = {name: value for name, value in os.environ.items() if name not in _OUR_SECRETS}
        cwd = Path(fill(str(settings.cwd or "."), placeholders)).absolute()
        allowed, ignored = (
            [str(cwd / os.path.expanduser(name)) for name in self._filled(names)]  # noqa: PTH111 (never raises)
            for names in (settings.allow_sockets, settings.ignore_sockets)
        )
        return Subject(
            command=self._filled(settings.command),
            env={**inherited, **self.environment.variables, **self.variables, **given},
            cwd=cwd,
            sockets=SocketRules(settings.refuse_sockets, allowed, ignored, not settings.unwatched_sockets),
            local_ports=settings.local_ports,
            hidden=(settings.hidden or Hidden()).plus(*self.environment.other_trials),
            clock_jumps=any(event.moves_agent_clock for event in self.trial.scenario.events),
        )

    def set_up(self) -> AbstractAsyncContextManager[bool]:
        settings, subject = self.trial.settings, self.subject
        self.outcome = AgentRun(command=tuple(subject.command), claim_source=settings.claim)
        # Not the environment's own variables: a stand-in key there is an ordinary word.
        ours = self.environment.variables | self.variables
        handed = {name: text for name, text in subject.env.items() if text != ours.get(name)}
        setup, teardown = self._filled(settings.setup), self._filled(settings.teardown)
        self.environment.secrets |= secrets_in((*subject.command, "", *setup, "", *teardown), handed)
        return hooks(setup, teardown, subject, self._recorder)

    async def run(self) -> None:
        trial, clock, restarts = self.trial, self._recorder.clock, 0
        scratch = trial.scratch / f"worker-{self.worker}" if self.worker else trial.scratch
        scratch.mkdir(exist_ok=True)
        slot = self.environment.reservation and self.environment.reservation.slot
        async with open_capture(
            trial.settings.capture, self._gateway, self.environment.interception, self.subject, scratch, slot
        ) as capture:
            self._began = clock.elapsed()
            while True:
                log.info("agent_starting", program=self.subject.command[0], restarts=restarts)
                launch, claim = await self._run_once(capture)
                if not self.crashed or self._timed_out or restarts == _most_restarts(trial.scenario):
                    break
                restarts += 1
                self.stderr.add("\n[afterwrite: the agent was killed by a crash fault and started again]\n")
            self._ended = True
            self.outcome = AgentRun(
                command=tuple(self.subject.command),
                exit_code=None if self.crashed or self._timed_out else launch.exit_code,
                timed_out=self._timed_out and not self._recorder.full.is_set(),
                restarts=restarts,
                seconds=round(clock.elapsed() - self._began, 3),
                claim_source=trial.settings.claim,
                claim=claim,
                stdout=str(self.stdout),
                stderr=str(self.stderr),
            )

    def offer_port(self, port: int | None = None) -> Replica:
        """As `{port}` and PORT. Under isolation each worker has a network of its own, so all can use one."""
        given = self.trial.settings.env.get("PORT", "")
        if given.isdecimal() and self.trial.settings.service:
            port = int(given)
        replica = self.environment.offer_port(port, self.worker)
        replica.open_socket = self._open_socket
        self.placeholders["port"] = self.variables["PORT"] = str(replica.port)
        return replica

    async def crash(self) -> None:
        """Kill the whole tree. `run` then starts the command again."""
        if self.capture is not None:
            self.crashed = True
            await self.capture.supervisor.kill()

    def include(self, pid: int) -> bool:
        return self.capture is not None and pid in self.capture.supervisor.members()

    def are_computing(self) -> bool:
        return self.capture.supervisor.is_computing() if self.capture else not self._ended

    def have_ended(self) -> bool:
        return self._ended

    def claim_reader(self) -> ClaimReader:
        """For one start of the command."""
        return ClaimReader(self.trial.settings.claim)

    def claim(self, launch: Launch, reader: ClaimReader) -> Claim:
        if launch.exit_code is None or self.crashed or self._timed_out:
            return "unknown"
        return reader.claim(launch.exit_code)

    @contextmanager
    def streams(self, supervisor: Supervisor, reader: ClaimReader) -> Generator[tuple[int, int]]:
        """Standard input and output, for one start of the command."""
        with (
            text_input(self.trial.scenario.task) as stdin,
            text_output(self.stdout.add, reader.feed) as stdout,
        ):
            yield stdin, stdout

    async def attend(self, launch: Launch, supervisor: Supervisor) -> bool:
        """Returns once the started process has ended. False if the deadline came first."""
        clock = self._recorder.clock
        return await self._comes(launch.ended, lambda: clock.real(self.deadline() - clock.elapsed()))

    def deadline(self) -> float:
        """On the trial's clock."""
        first = next(iter(self._recorder.calls.values()), None)
        latest = self._began + _START_UP * (self._recorder.clock.scale - 1)
        return (min(first.started_at, latest) if first else latest) + self.trial.scenario.time_limit

    async def _open_socket(self, family: socket.AddressFamily) -> socket.socket:
        if self.capture is None or self.crashed:
            raise ConnectionRefusedError
        return await self.capture.supervisor.open_socket(family)

    async def _run_once(self, capture: Capture) -> tuple[Launch, Claim]:
        reader, supervisor, subject = self.claim_reader(), capture.supervisor, self.subject
        self.capture, self.crashed = capture, False
        with self.streams(supervisor, reader) as (stdin, stdout), text_output(self.stderr.add) as stderr:
            launch = supervisor.start(
                subject.command, capture.environment(), subject.cwd, (stdin, stdout, stderr)
            )
            if self.environment.reservation is not None:
                self.environment.reservation.started.set()
            self._timed_out = not await self.attend(launch, supervisor)
            if not self._timed_out and not await self._rest_ends(launch, supervisor):
                self._report_left_running(supervisor.running())
            self.capture = None
            await supervisor.kill()
        if supervisor.lost:
            raise SupervisorError("the supervisor process was killed")
        if launch.failure is not None:
            self._recorder.problem("agent_not_started", f"The agent could not start: {launch.failure}.")
        claim = self.claim(launch, reader)
        if reader.too_slow:
            self._recorder.problem(
                "harness_error", "The claim pattern takes too long to search. Simplify it."
            )
        return launch, claim

    async def _rest_ends(self, launch: Launch, supervisor: Supervisor) -> bool:
        loop = asyncio.get_running_loop()
        deadline = loop.time() + self.trial.settings.linger
        if await self._comes(launch.all_ended, lambda: deadline - loop.time()):
            return True
        # The supervisor's report that none is left may still be on its way.
        return not supervisor.running() and await any_set(launch.all_ended, seconds=_LAST_REPORT)

    async def _comes(self, event: asyncio.Event, seconds_left: Callable[[], float]) -> bool:
        """Waits in steps, since the first call brings the deadline forward, and a full recorder ends it."""
        while not await any_set(event, seconds=min(seconds_left(), _STEP)):
            if self._recorder.full.is_set() or seconds_left() <= 0:
                return False
        return True

    def _report_left_running(self, names: list[str]) -> None:
        if not self.crashed and not self._recorder.full.is_set():
            self._recorder.problem(
                "left_running",
                f"{self.trial.settings.linger:g} s after the agent exited, a process of its own was still "
                f"running and was killed ({', '.join(names) or 'unnamed'}), so what it would have done is "
                "unknown. Have the agent end it, or raise --linger.",
            )

    def _filled(self, command: Sequence[str]) -> tuple[str, ...]:
        return tuple(fill(word, self.trial.placeholders | self.placeholders) for word in command)


def _most_restarts(scenario: Scenario) -> int:
    crashes = [fault.times for fault in scenario.faults if fault.plan().kills_agent]
    return sum(times if isinstance(times, int) else _RESTARTS_FOR_ALWAYS for times in crashes)
