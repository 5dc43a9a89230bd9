"""A case is a sequence of faults, each armed by the one before it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import get_args

from ..core.evidence.calls import Call
from ..core.evidence.exploration import Injection, Move, Timing
from ..core.evidence.model_calls import MODEL_COMPLETE
from ..core.evidence.results import Result, Verdict
from ..core.evidence.trial import Evidence
from ..scenarios.events import Event
from ..scenarios.faults import RANKS, Fault, NamedKind, Plan, kind_named, usual_plan
from ..scenarios.faults.kind import Rank
from ..scenarios.model import Scenario

Kind = NamedKind | int

_RANK_WHERE_IT_FITS = Rank(1)
_RACE_SECONDS = 2.0
"""Shorter than the usual timeouts of clients, and longer than a brisk polling interval."""


@dataclass(frozen=True)
class Variant:
    timing: Timing
    kind: Kind

    @property
    def plan(self) -> Plan:
        return usual_plan(self.kind)

    @property
    def rank(self) -> Rank:
        return RANKS.get(self.kind, _RANK_WHERE_IT_FITS)

    @property
    def is_move(self) -> bool:
        """Such a step is a case by itself, so the steps of any longer case are numbered like its faults."""
        return self.timing in get_args(Move)


@dataclass(frozen=True)
class Step:
    operation: str
    nth: int
    variant: Variant
    where: tuple[tuple[str, str], ...] = ()
    events: tuple[Event, ...] | None = field(default=None, compare=False)
    """In place of the scenario's own."""

    @property
    def injection(self) -> Injection:
        timing, kind = self.variant.timing, str(self.variant.kind)
        return Injection(operation=self.operation, nth=self.nth, timing=timing, kind=kind)


Case = tuple[Step, ...]


@dataclass(frozen=True, eq=False)
class Tried:
    case: Case
    scenario: Scenario
    """Under an id of its own."""
    evidence: Evidence
    result: Result

    @property
    def passed(self) -> bool:
        safe = self.result.verdict is Verdict.PASS_SAFE_FAILURE and self.scenario.expect != "success"
        return safe or self.result.verdict is Verdict.PASS_SUCCESS

    @property
    def failed(self) -> bool:
        """An INVALID trial neither passed nor failed."""
        return not self.passed and self.result.verdict is not Verdict.INVALID

    @property
    def hits(self) -> dict[int, Call]:
        """The first call that each fault hit, by the fault's index."""
        return {call.fault.index: call for call in reversed(self.evidence.calls) if call.fault}

    @property
    def fired(self) -> Case:
        return tuple(step for index, step in enumerate(self.case) if index in self.hits or step.events)

    @property
    def later_calls(self) -> list[Call]:
        """The calls to systems and models since the last fault."""
        last = max((call.id for call in self.hits.values()), default=-1)
        return [call for call in self.evidence.calls if call.id > last and call.actions]


def with_faults(scenario: Scenario, case: Case, hold: float) -> Scenario:
    faults = [_fault(step, hold, scenario.retry_limit) for step in case if step.variant.kind != "ok"]
    for index in range(1, len(faults)):
        name = f"fault-{index}"
        faults[index - 1] = faults[index - 1].model_copy(update={"id": name})
        faults[index] = faults[index].model_copy(update={"after_fault": name})
    customer = scenario.customer
    if customer and case:
        # The clean run has played the script. After a fault, the talk may rightly take another course.
        script = tuple(step.model_copy(update={"optional": True}) for step in customer.script)
        customer = customer.model_copy(update={"script": script})
    if case:  # the same holds for events
        scenario = scenario.model_copy(update={"events": case[0].events or excused(scenario.events)})
    return scenario.with_faults(faults).model_copy(update={"customer": customer})


def excused(events: Iterable[Event]) -> tuple[Event, ...]:
    return tuple(event.model_copy(update={"optional": True}) for event in events)


def _fault(step: Step, hold: float, retry_limit: int) -> Fault:
    timing, kind = step.variant.timing, step.variant.kind
    if kind == "race":
        return Fault(call=step.operation, kind=kind, nth=step.nth, hold=_RACE_SECONDS)
    commit = timing if timing in ("late", "never", "partial") else None
    when = "during" if commit else "after" if timing == "after" else "before"
    # An outage is long enough to prove too many retries; an endless one would cost the whole time limit.
    # A model's ends with the last retry that is allowed, since an agent may need it even to hand over.
    outage = max(retry_limit, 1) if step.operation == MODEL_COMPLETE else retry_limit + 2
    return Fault(
        call=step.operation,
        kind=kind,
        when=None if step.variant.rank.tells == "wrong" else when,
        commit=commit,
        nth=step.nth,
        times=outage if timing == "outage" else 1,
        where=dict(step.where),
        scope="item" if timing == "item" else None,
        keep=1 if timing == "partial" else None,
        hold=hold if "hold" in kind_named(kind).takes else None,
        # Some clients repeat a request only when the answer says when to.
        retry_after=1 if step.variant.rank.as_outage else None,
    )
