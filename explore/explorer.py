"""The search itself. How a trial is run and where it is kept is up to the runner that it is given."""

import asyncio
import math
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Protocol

from ..core.evidence.exploration import FOUND, PROPOSAL_FILE, Ending, Exploration, Failure
from ..core.evidence.redaction import redact
from ..core.evidence.results import Result, Verdict
from ..core.evidence.trial import Evidence
from ..scenarios.model import Scenario
from .cases import Case, Tried, with_faults
from .causes import Cause, cause_key, reason_of, smaller_cases
from .frontier import Frontier, Reach
from .proposal import lacks_allowed, propose_allowed

SHORT_HOLD = 5.0


class TrialRunner(Protocol):
    async def run(self, scenario: Scenario, number: int, replay: Evidence | None) -> Evidence:
        """`replay` is a trial whose model answers may stand in until the first fault."""
        ...

    def judge(self, scenario: Scenario, evidence: Evidence) -> Result: ...

    def proposed(self, scenario: Scenario) -> None: ...

    def found(self, cause: Cause) -> None:
        """Called once for each cause, when it has been shrunk and rerun as far as the search could."""


@dataclass(frozen=True)
class Limits:
    reach: Reach = field(default_factory=Reach)
    trials: int | None = None
    seconds: float | None = None
    """No trial starts after this."""
    reruns: int = 2
    hold: float = SHORT_HOLD
    rest_until: float = math.inf
    """Beyond this many trials, only the plan and the additions go on."""


class _Spent(Exception):
    def __init__(self, ending: Ending) -> None:
        self.ending: Ending = ending


class Explorer:
    """`record` is meaningful at any time, also after `run` was cancelled."""

    def __init__(
        self,
        scenario: Scenario,
        runner: TrialRunner,
        limits: Limits,
        *,
        on_tried: Callable[[Tried], None] | None = None,
        previous: "Explorer | None" = None,
    ) -> None:
        """Trials and causes are numbered on from `previous`, so that several searches fit in one run."""
        self._earlier_trials: int = previous._earlier_trials + previous._started if previous else 0
        self._earlier_causes: int = previous._last_cause if previous else 0
        self.causes: list[Cause] = []
        self._scenario, self._runner, self._limits = scenario, runner, limits
        self._on_tried = on_tried
        self._proposed = False
        self._tried: dict[Case, Tried] = {}
        self._by_key: dict[Hashable, Cause] = {}
        self._frontier: Frontier | None = None
        self._ending: Ending = "interrupted"
        self._started = self._finished = self._model_calls = self._replayed = 0
        self._began = time.monotonic()

    async def run(self, jobs: int = 1) -> None:
        try:
            clean = await self._try(())
            if clean.passed:
                self._frontier = Frontier(clean, self._limits.reach)
                await self._search(self._frontier, jobs)
            self._ending = "finished" if clean.passed else "clean_run_failed"
        except _Spent as spent:
            self._ending = (
                "finished" if self._frontier is not None and self._frontier.complete else spent.ending
            )

    def record(self) -> Exploration:
        clean = self._tried.get(())
        stopped = clean is not None and clean.result.verdict is Verdict.PASS_SAFE_FAILURE
        return Exploration(
            scenario=self._scenario.id,
            ending=self._ending,
            depth=self._limits.reach.depth,
            exhaustive=self._limits.reach.exhaustive,
            require_complete=self._limits.reach.require_complete,
            hold=self._limits.hold,
            trials=self._finished,
            proposal=PROPOSAL_FILE if self._proposed else None,
            stopped_without_faults=stopped and self._scenario.goal is not None,
            model_calls=self._model_calls,
            model_calls_replayed=self._replayed,
            failures=tuple(map(_failure, self.causes)),
            calls=() if self._frontier is None else tuple(self._frontier.map()),
        )

    async def _search(self, frontier: Frontier, jobs: int) -> None:
        running: set[asyncio.Task[None]] = set()
        spent: _Spent | None = None
        try:
            while True:
                while len(running) < jobs and not spent and (case := self._next(frontier, len(running))):
                    running.add(asyncio.create_task(self._visit(frontier, case)))
                if not running:
                    break
                done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                for task in done:
                    running.remove(task)
                    try:
                        task.result()
                    except _Spent as error:
                        spent = error
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)
        if spent:
            raise spent

    def _next(self, frontier: Frontier, running: int) -> Case | None:
        """Nothing takes a trial from the plan for as long as that may fit the budget."""
        limits = self._limits
        left = math.inf if limits.trials is None else limits.trials - self._finished - running
        if len(frontier):
            return frontier.pop(
                plan_first=len(frontier) <= left < math.inf and not limits.reach.require_complete
            )
        if not frontier.complete or left <= 0:  # a trial that is running may add to the plan
            return None
        # The rest has no end in sight, so it needs a limit, and leaves room to confirm what it finds.
        limited = limits.trials is not None or limits.seconds is not None
        has_room = left > limits.reruns and self._finished + running < limits.rest_until
        return frontier.pop_left_over(rest=limited and has_room)

    async def _visit(self, frontier: Frontier, case: Case) -> None:
        tried = await self._try(case)
        frontier.learn(tried)
        if tried.failed:
            await self._investigate(tried)

    async def _investigate(self, tried: Tried) -> None:
        known = self._by_key.get(self._key(tried))
        if known and len(known.smallest.case) <= len(tried.case):
            if tried is not known.smallest and tried not in known.also:
                known.also.append(tried)
            return
        # On record before any further trial, so that neither the budget nor Ctrl-C can lose it.
        number = self._last_cause + 1
        cause = self._by_key[self._key(tried)] = Cause(number, tried)
        self.causes.append(cause)
        try:
            await self._shrink(cause)
            if not self._merge(cause):
                await self._confirm(cause)
        finally:
            if cause in self.causes:
                self._runner.found(cause)

    @property
    def _last_cause(self) -> int:
        return max((each.number for each in self.causes), default=self._earlier_causes)

    def _key(self, failed: Tried) -> Hashable:
        return cause_key(failed, self._tried[()])

    async def _shrink(self, cause: Cause) -> None:
        reason = reason_of(cause.smallest)
        for case in smaller_cases(cause.smallest, self._tried[()]):
            if self._frontier is not None and self._frontier.rules_out(case):
                continue
            tried = await self._try(case)
            if tried.failed and reason_of(tried) == reason:
                cause.also.append(cause.smallest)
                cause.smallest = tried
                await self._shrink(cause)
                return
            if tried.failed:
                await self._investigate(tried)

    def _merge(self, cause: Cause) -> bool:
        """True if it has shrunk to a cause that is known already."""
        known = self._by_key.setdefault(self._key(cause.smallest), cause)
        if known is not cause:
            listed = (known.smallest, *known.also)
            known.also += [each for each in (cause.smallest, *cause.also) if each not in listed]
            self._by_key = {key: known if each is cause else each for key, each in self._by_key.items()}
            self.causes.remove(cause)
        return known is not cause

    async def _confirm(self, cause: Cause) -> None:
        """Without replay, as the regression scenario will run."""
        for _ in range(self._limits.reruns):
            again = await self._trial(cause.smallest.case, None)
            cause.reruns += 1
            if again.failed and reason_of(again) == reason_of(cause.smallest):
                cause.reproduced += 1
                cause.also.append(again)

    async def _try(self, case: Case) -> Tried:
        if case not in self._tried:
            self._tried[case] = await self._trial(case, self._tried[()].evidence if case else None)
        return self._tried[case]

    async def _trial(self, case: Case, replay: Evidence | None) -> Tried:
        number = self._next_number()
        # The agent sees the scenario's own id. Only the saved trial gets one of its own.
        evidence = await self._runner.run(
            with_faults(self._scenario, case, self._limits.hold), number, replay
        )
        if number == 0 and lacks_allowed(self._scenario):
            self._propose(evidence)
        name = f"{self._scenario.id[:40]}-{self._earlier_trials + number:03}"
        scenario = with_faults(self._scenario, case, self._limits.hold).model_copy(update={"id": name})
        evidence = evidence.model_copy(update={"scenario": name, "trial": 0})
        result = self._runner.judge(scenario, evidence)
        self._finished += 1
        for use in (call.model for call in evidence.calls if call.model is not None):
            self._model_calls += 1
            self._replayed += use.replayed
        # The triggers of later cases quote these calls, and are saved.
        tried = Tried(case, scenario, evidence.model_copy(update={"calls": redact(evidence).calls}), result)
        if self._on_tried:
            self._on_tried(tried)
        return tried

    def _next_number(self) -> int:
        limits = self._limits
        if self._started and limits.trials is not None and self._started >= limits.trials:
            raise _Spent("budget")
        if self._started and limits.seconds is not None and time.monotonic() - self._began >= limits.seconds:
            raise _Spent("time")
        self._started += 1
        return self._started - 1

    def _propose(self, clean: Evidence) -> None:
        if allowed := propose_allowed(self._scenario, clean):
            self._scenario, self._proposed = self._scenario.model_copy(update={"allowed": allowed}), True
            self._runner.proposed(self._scenario)


def _failure(cause: Cause) -> Failure:
    return Failure(
        check=reason_of(cause.smallest).check,
        faults=tuple(step.injection for step in cause.smallest.fired),
        scenario=cause.smallest.scenario.id,
        file=f"{FOUND}/{cause.file_name}",
        flaky=cause.flaky,
        reruns=cause.reruns,
        reproduced=cause.reproduced,
        also=tuple(each.scenario.id for each in cause.also),
    )
