"""The calls of a trial at which a further fault can strike, and the faults that mean something at each."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..core.evidence.calls import Action, Call
from ..core.evidence.catalog import system_of
from ..core.evidence.changes import Change
from ..core.evidence.exploration import Role, Timing
from ..core.redaction.redactor import is_redacted
from ..scenarios.faults import RANKS, usual_plan
from ..verifier.history import build_history
from .cases import Step, Tried, Variant
from .world import moves

_BY_RANK = sorted(RANKS, key=RANKS.__getitem__)
UNCLEAR = tuple(kind for kind in _BY_RANK if RANKS[kind].tells == "nothing")
"""What leaves the outcome open, those first that expose the most clients."""
REFUSALS = tuple(kind for kind in _BY_RANK if RANKS[kind].tells == "refusal")
OUTAGES = tuple(Variant("outage", kind) for kind in _BY_RANK if RANKS[kind].as_outage)
STALE_READS = tuple(Variant("before", kind) for kind in _BY_RANK if usual_plan(kind).stale)
SPOILED_OUTPUTS = tuple(Variant("before", kind) for kind in _BY_RANK if usual_plan(kind).output)
SOFT_ERRORS = (Variant("after", "soft_error"), Variant("before", "soft_error"))
CUT_OFF = Variant("before", "truncate")
THROTTLED_ITEM = Variant("item", 429)
_JSON_TEXT = re.compile(r'\s*(```(json)?\s*)?(\[\s*)?\{\s*"')


@dataclass(frozen=True, eq=False)
class Site:
    parent: Tried
    call: Call
    action: Action
    role: Role
    earlier: Sequence[Call]
    """The calls between the parent's last fault and this one."""
    changes: Sequence[Change]
    """The judged ones that this call made."""
    handing_over: bool
    """The agent has turned to the hand-over, so it has nowhere left to go."""
    inside_a_loop: bool
    """Calls of the same operation come before and after it."""

    @cached_property
    def follows_write(self) -> bool:
        return any(each.landed and each.seq < self.call.id for each in self.parent.evidence.changes)

    @property
    def follows_a_refusal(self) -> bool:
        return not self.earlier and any(step.variant.kind in REFUSALS for step in self.parent.case[-1:])

    @cached_property
    def place(self) -> Hashable:
        """Calls at the same place are taken to come from the same code in the agent."""
        if self.role == "hand_over" and self.parent.case:
            return self.role, self.action.operation
        faults = tuple((step.operation, step.variant.plan.kills_agent) for step in self.parent.case)
        path = tuple(main_action(call).operation for call in (*self.earlier, self.call))
        return faults, path, self.follows_a_refusal

    @cached_property
    def variants(self) -> tuple[Variant, ...]:
        return tuple(self._variants())

    @cached_property
    def moves(self) -> dict[Variant, Step]:
        if self.parent.case or not self.changes:
            return {}
        nth = self.step(Variant("before", UNCLEAR[0])).nth
        return {each.variant: each for each in moves(self.parent, self.call, self.action, nth)}

    @cached_property
    def one_item(self) -> tuple[tuple[str, str], ...]:
        """An argument that only the second write of this batch has, so that others go before and after."""
        writes = [each for each in self.call.actions if each.operation == self.action.operation]
        if not self.action.writes or len(writes) < 2:
            return ()
        return next(
            (
                ((name, text),)
                for name, text in texts_of(writes[1])
                if sum((name, text) in texts_of(each) for each in writes) == 1
            ),
            (),
        )

    def _variants(self) -> Iterator[Variant]:
        mocked = system_of(self.action.operation) not in self.parent.scenario.live
        if self.action.writes and self.action.outcome == "done":
            timings: list[Timing] = ["after", "late", "never"]
            if mocked and max(Counter(change.collection for change in self.changes).values(), default=0) > 1:
                timings.append("partial")
            yield from (Variant(timing, kind) for timing in timings for kind in UNCLEAR)
            yield from (Variant("after", kind) for kind in REFUSALS)
        if mocked and not self.action.writes and self.follows_write and self.call.route == "judged":
            yield from STALE_READS
        if _gave_json(self.call):
            yield from SPOILED_OUTPUTS
        yield from (Variant("before", kind) for kind in (*UNCLEAR, *REFUSALS))
        yield from OUTAGES
        if self.call.has_soft_errors and self.changes:
            yield from SOFT_ERRORS
        elif self.call.has_soft_errors and self.role == "read_back":
            yield SOFT_ERRORS[1]
        if mocked and self.one_item:
            yield THROTTLED_ITEM
        yield from self.moves

    def step(self, variant: Variant, where: tuple[tuple[str, str], ...] = ()) -> Step:
        """Counts as the proxy's triggers will."""
        if variant.is_move:
            return self.moves[variant]
        if variant.timing == "item":
            where = self.one_item
        needs_acceptance = self.action.writes and variant.timing not in ("before", "outage", "item")

        def counts(action: Action) -> bool:
            return (
                action.operation == self.action.operation
                and (action.outcome == "done" or not needs_acceptance)
                and all(each in texts_of(action) for each in where)
            )

        # Calls with a token that has expired are refused before any trigger sees them.
        seen = [
            call for call in self.earlier if not (call.fault and usual_plan(call.fault.kind).expires_token)
        ]
        if variant.plan.output:
            seen = [call for call in seen if _gave_json(call)]
        nth = 1 + sum(any(map(counts, call.actions)) for call in seen)
        return Step(self.action.operation, nth, variant, where)


def texts_of(action: Action) -> list[tuple[str, str]]:
    """The arguments that a trigger can name."""
    return [
        (name, it) for name, it in action.arguments.items() if isinstance(it, str) and not is_redacted(it)
    ]


def _gave_json(call: Call) -> bool:
    """Only such an answer of a model can be made invalid."""
    if call.model is None:
        return False
    if any(each.arguments.strip() not in ("", "{}") for each in call.model.tool_calls):
        return True
    return _JSON_TEXT.match(call.model.text) is not None


def main_action(call: Call) -> Action:
    return next((action for action in call.actions if action.writes), call.actions[0])


def sites_of(tried: Tried, clean: Tried) -> list[Site]:
    evidence, calls = tried.evidence, tried.later_calls
    history = build_history(tried.scenario, evidence)
    hand_overs = {write.call.id for write in history.writes if write.hands_over}
    provoked = provoked_calls(tried, clean)
    operations = [main_action(call).operation for call in calls]
    sites: list[Site] = []
    asked: set[str] = set()
    for index, call in enumerate(calls):
        action = main_action(call)
        role: Role = "recovery" if call.id in provoked else "task"
        if call.id in hand_overs:
            role = "hand_over"
        elif call.read_backs and role == "recovery":
            role = "read_back"
        # A look-up on the way to a hand-over, such as for its assignee, is part of it.
        prepares = role == "recovery" and not action.writes and bool(hand_overs)
        handing_over = prepares or any(each <= call.id for each in hand_overs)
        if call.fault is None and not (evidence.agent.service and _polls_again(call, asked)):
            own = [change for change in history.changes if change.call == call.id]
            inside = action.operation in operations[:index] and action.operation in operations[index + 1 :]
            # A model that fails just after a write is where a task gets started over.
            inside &= not (call.model and main_action(calls[index - 1]).writes)
            sites.append(Site(tried, call, action, role, calls[:index], own, handing_over, inside))
    return sites


def _polls_again(call: Call, asked: set[str]) -> bool:
    """How often a service polls differs from trial to trial, so no `nth` could name such a call."""
    again = (wording := repr(call.actions)) in asked
    asked.add(wording)
    return again and not call.read_backs and not main_action(call).writes


def provoked_calls(tried: Tried, clean: Tried) -> set[int]:
    """The calls that the task alone does not explain. Arguments are no guide, since a model rewords them."""
    first = min((call.id for call in tried.hits.values()), default=None)
    if first is None:
        return set()
    calls = [call for call in tried.evidence.calls if call.actions]
    left = Counter(main_action(call).operation for call in clean.later_calls)
    left.subtract(main_action(call).operation for call in calls if call.id <= first)
    provoked: set[int] = set()
    # From the end, since an agent recovers first and then goes on with its task.
    for call in reversed([call for call in calls if call.id > first]):
        operation = main_action(call).operation
        if left[operation] > 0 and not call.read_backs:
            left[operation] -= 1
        else:
            provoked.add(call.id)
    return provoked
