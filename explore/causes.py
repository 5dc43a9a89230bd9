"""Why a trial failed, and the smaller cases that might fail for the same reason."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace

from ..core.evidence.calls import Call
from ..core.evidence.exploration import GAVE_UP
from ..core.evidence.findings import FINDINGS
from ..core.evidence.results import Finding
from .cases import Case, Tried, Variant
from .sites import main_action, provoked_calls

_NO_OFFENCE = frozenset(name for name, kind in FINDINGS.items() if kind.judgement in ("problem", "gap"))


@dataclass(frozen=True)
class Reason:
    check: str
    operation: str | None = None
    """The offending call's; None when only the end of the trial shows the failure."""


@dataclass(eq=False)
class Cause:
    number: int
    smallest: Tried
    also: list[Tried] = field(default_factory=list[Tried])
    reruns: int = 0
    reproduced: int = 0

    @property
    def flaky(self) -> bool:
        return not 0 < self.reproduced == self.reruns

    @property
    def file_name(self) -> str:
        reason, case = reason_of(self.smallest), self.smallest.fired
        operation = reason.operation or (case[-1].operation if case else "no fault")
        # Led by the scenario's name, so that the files of several explorations fit in one suite.
        explored = self.smallest.scenario.id.rpartition("-")[0][:32]
        words = f"{explored} {self.number:02} {reason.check} {operation.rpartition('.')[2]}"
        return "".join(each if each.isalnum() else "-" for each in words)[:80] + ".yaml"


def reason_of(failed: Tried) -> Reason:
    """The earliest offence, since the later ones tend to follow from it."""
    if not failed.result.findings:
        return Reason(GAVE_UP)
    first, call = _first_offence(failed)
    return Reason(first.check, main_action(call).operation if call else None)


def cause_key(failed: Tried, clean: Tried) -> Hashable:
    """Kinds are one cause unless the agent recovers from them in different ways, as it does on a restart."""
    fired = failed.fired
    # To the agent, a stale read-back is a write that lands late, which takes no second fault.
    steps = (*fired[:1], *(step for step in fired[1:] if not step.variant.plan.stale))
    faults = tuple((step.operation, step.variant.plan.kills_agent, step.variant.is_move) for step in steps)
    return reason_of(failed), faults, _recovery_path(failed, clean)


def _first_offence(failed: Tried) -> tuple[Finding, Call | None]:
    # A trial can fail although something in it could not be judged. That part is not the agent's offence.
    offences = [each for each in failed.result.findings if each.check not in _NO_OFFENCE]
    first = min(
        offences or failed.result.findings, key=lambda each: math.inf if each.seq is None else each.seq
    )
    offender = next((change.call for change in failed.evidence.changes if change.seq == first.seq), first.seq)
    return first, next((call for call in failed.evidence.calls if call.id == offender and call.actions), None)


def _recovery_path(failed: Tried, clean: Tried) -> str | None:
    """The last thing that the agent did about the fault before it went wrong; None if it did nothing.

    The whole path would split one bug by how often the agent looked, and by what led to a faulty hand-over.
    Asking a model counts only by itself, where it tells the model's repeat from that of an SDK.
    """
    offence = _first_offence(failed)[1] if failed.result.findings else None
    provoked = provoked_calls(failed, clean)
    first = min((call.id for call in failed.hits.values()), default=math.inf)
    # An offence that is the spoiled call itself, such as a doubt left open, lies in what followed.
    end = offence.id if offence and offence.id > first else math.inf
    between = [call for call in failed.evidence.calls if call.actions and first < call.id < end]
    path = [call for call in between if call.id in provoked and call.model is None]
    path = path or [call for call in between if call.model is not None and end < math.inf]
    return main_action(path[-1]).operation if path else None


def smaller_cases(tried: Tried, clean: Tried) -> Iterator[Case]:
    case = tried.case
    if tried.fired != case:
        yield tried.fired
    usual = {action.operation for call in clean.evidence.calls for action in call.actions}
    for index, step in enumerate(case):
        rest = (*case[:index], *case[index + 1 :])
        if rest and rest[0].operation in usual:  # or else no fault could fire
            yield rest
        if step.variant.timing == "outage":
            once = replace(step, variant=Variant("before", step.variant.kind))
            yield (*case[:index], once, *case[index + 1 :])
