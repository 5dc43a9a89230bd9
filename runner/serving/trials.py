"""Runs trials one at a time, each from when it is asked for until it is declared over."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ...core.base.errors import UserError, suggestion
from ...core.evidence.run import RunResult, TrialResult
from ...proxy.net.gateway import Gateway
from ..loading.prepared import Prepared
from ..run_spec import RunSpec
from ..saved.directory import RunDirectory
from ..trial.drivers.external import CLAIM_SOURCE, ExternalAgent, Report
from ..trial.environment import Environment
from ..trial.lifecycle import drive_trial
from ..trial.targets.files import watched_directory
from ..workers.loop import OnTrial
from .ports import Ports
from .spec import CAPTURE


class OutOfTurn(Exception):
    """The request is well formed, but not now."""


@dataclass
class ServedTrial:
    id: int
    prepared: Prepared
    number: int
    """Among its scenario's trials."""
    agent: ExternalAgent
    directory: Path | None = None
    """Where files are watched, if anywhere."""
    result: TrialResult | None = None


@dataclass
class ServedTrials:
    """From `open` to `close`, calls outside a trial are refused."""

    spec: RunSpec
    directory: RunDirectory
    ports: Ports
    on_trial: OnTrial
    on_refusal: Callable[[str], None]
    open_ended: bool
    """No number of trials was fixed, so the plan grows. Then every trial must pass, whenever one stops."""
    agent_port: int | None = None
    trials: list[ServedTrial] = field(default_factory=list[ServedTrial])
    refused_calls: int = 0
    _between: AsyncExitStack = field(default_factory=AsyncExitStack)
    _running: asyncio.Task[None] | None = None
    _closed: bool = False

    async def open(self) -> None:
        await self._between.enter_async_context(self.ports.refusing(self._refused))

    async def close(self) -> None:
        """A running trial is saved as broken off, so that what it did still counts."""
        self._closed = True
        try:
            if self._running is not None:
                self.trials[-1].agent.end(None)
                await self._running
        finally:
            await self._between.aclose()

    def result(self) -> RunResult:
        done: dict[str, list[TrialResult]] = {}
        for trial in self.trials:
            if trial.result is not None:
                done.setdefault(trial.prepared.scenario.id, []).append(trial.result)
        return self.directory.result(done)

    async def begin(self, gateway: Gateway, scenario: str | None) -> ServedTrial:
        """Without a name, the scenario with the fewest trials so far is next."""
        if self._closed:
            raise OutOfTurn("The server is stopping.")
        if self._running is not None:
            if not self._running.done():
                last = self.trials[-1].id
                raise OutOfTurn(f"Trial {last} is still running. End it first: POST /trials/{last}/end")
            self._running.result()  # a trial that could not be saved must not be passed over
        prepared, number = self._next(scenario)
        if number == self.directory.plan.trials:
            self.directory.revise(trials=number + 1)
        trial = ServedTrial(
            len(self.trials),
            prepared,
            number,
            ExternalAgent(CAPTURE, partial(self._connect, gateway), port=self.agent_port),
        )
        self.trials.append(trial)
        self._running = asyncio.create_task(self._run(trial))
        self._running.add_done_callback(lambda _: trial.agent.begun.set())
        await trial.agent.begun.wait()
        if self._running.done():
            self._running.result()
            raise OutOfTurn(f"Trial {trial.id} could not begin. {trial.result and trial.result.reason}")
        return trial

    async def end(self, trial: ServedTrial, report: Report) -> None:
        """May be repeated with the same claim, and after the time limit has ended the trial."""
        trial.agent.end(report)
        if trial.agent.report is not None and trial.agent.report.claim != report.claim:
            raise OutOfTurn(f"Trial {trial.id} has already been ended, with another claim.")
        if trial is self.trials[-1] and self._running is not None:
            await asyncio.shield(self._running)

    def _next(self, name: str | None) -> tuple[Prepared, int]:
        counts = {each: sum(t.prepared is each for t in self.trials) for each in self.spec.scenarios}
        chosen = [each for each in counts if name in (None, each.scenario.id)]
        if not chosen:
            offer = suggestion((name or "")[:200], [each.scenario.id for each in counts])
            raise UserError(f'"{name}" is not a scenario of this run. {offer}')
        prepared = min(chosen, key=counts.__getitem__)
        if counts[prepared] >= self.spec.settings.trials and not self.open_ended:
            raise OutOfTurn("Every planned trial has run. POST /stop writes the report.")
        return prepared, counts[prepared]

    async def _run(self, trial: ServedTrial) -> None:
        scenario = trial.prepared.scenario
        evidence = await drive_trial(trial.agent.driver, trial.prepared, self.spec.settings, trial.number)
        claimed = all(each.agent.report and each.agent.report.claim for each in self.trials)
        self.directory.revise(claim_source=CLAIM_SOURCE if claimed else None)
        trial.result = self.directory.add(scenario, evidence, self.spec.secrets)
        self.on_trial(scenario.id, trial.result)

    @asynccontextmanager
    async def _connect(self, gateway: Gateway, environment: Environment) -> AsyncGenerator[None]:
        self.trials[-1].directory = watched_directory(environment.trial)
        await self._between.aclose()
        try:
            async with self.ports.leading_to(gateway, environment.interception):
                yield
        finally:
            await self.open()

    def _refused(self, call: str) -> None:
        self.refused_calls += 1
        self.on_refusal(call)
