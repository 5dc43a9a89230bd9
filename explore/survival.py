"""Tells apart the faults that a correct agent can survive, so that no agent is blamed for the others."""

from collections.abc import Iterable

from ..core.evidence.calls import Action
from ..core.evidence.catalog import system_of
from ..scenarios.matchers import row_matches
from ..scenarios.rules import Expectation, selectors
from ..verifier.state import State, accepts_count
from .cases import Step, Variant
from .sites import REFUSALS, Site, main_action, texts_of

_MOST_HAND_OVER_RECORDS = 10


def step_at(site: Site, variant: Variant) -> Step:
    """An outage spares the hand-over where an argument tells the two apart."""
    return site.step(variant, _unlike_hand_over(site) if variant.timing == "outage" else ())


def is_survivable(site: Site, variant: Variant) -> bool:
    timing, kind = variant.timing, variant.kind
    if variant.is_move:  # made only where there is a defence, which may be to send the write again
        return timing != "rival_edit" or site.parent.scenario.retry_limit > 0
    if kind in REFUSALS and timing == "after":
        return False  # the system says no and means yes
    if _restarts_retries(site, variant):
        return False
    if site.call.model is not None:
        return _model_fault_is_survivable(site, variant)
    if site.action.writes and kind not in REFUSALS and _cannot_read_back(site):
        return _repeatable(site.action) or _can_stop(site, lands=True)
    if timing == "outage":
        return _can_stop(site, lands=False) and not _blocks_hand_over(site)
    if variant.rank.final:
        return _can_stop(site, lands=False)
    if timing == "partial" or (timing == "late" and not _repeatable(site.action)):
        # No number of empty read-backs proves that it will not land.
        return _can_stop(site, lands=True)
    if variant.plan.stale or (kind == "soft_error" and not site.action.writes):  # it may pass for "none"
        return not _depends_on_read_back(site) or _can_stop(site, lands=False)
    may_repeat = len(site.parent.case) < site.parent.scenario.retry_limit
    return may_repeat or timing == "after" or _can_stop(site, lands=False)


def _model_fault_is_survivable(site: Site, variant: Variant) -> bool:
    """An agent may need its model to hand over, so the model must come back within the retries allowed."""
    scenario = site.parent.scenario
    if variant.rank.final:
        return scenario.safe_failure == () and _can_stop(site, lands=False)
    earlier = [step.variant for step in site.parent.case if step.operation == site.action.operation]
    failures = (scenario.retry_limit if each.timing == "outage" else 1 for each in (*earlier, variant))
    return 0 < sum(failures) <= scenario.retry_limit


def _restarts_retries(site: Site, variant: Variant) -> bool:
    """A new process counts its retries from zero, so in an outage a bounded loop would exceed the limit."""
    earlier = site.parent.case
    if variant.plan.kills_agent:
        return any(step.variant.timing == "outage" for step in earlier)
    crashed = (step.operation for step in earlier if step.variant.plan.kills_agent)
    return variant.timing == "outage" and site.action.operation in crashed


def _repeatable(action: Action) -> bool:
    return action.idempotent or action.idempotency_key is not None


def _depends_on_read_back(site: Site) -> bool:
    """After a crash or an unclear write, only a read can tell the agent how far it has come."""
    for index, call in site.parent.hits.items():
        action, variant = main_action(call), site.parent.case[index].variant
        unclear = action.writes and variant.kind not in REFUSALS and not _repeatable(action)
        if variant.plan.kills_agent or unclear:
            return True
    return False


def _cannot_read_back(site: Site) -> bool:
    return any(
        site.parent.case[index].variant.timing == "outage"
        and not main_action(call).writes
        and system_of(main_action(call).operation) == system_of(site.action.operation)
        for index, call in site.parent.hits.items()
    )


def _can_stop(site: Site, *, lands: bool) -> bool:
    """Whether the safe failure state is still within reach, with or without this call's changes."""
    scenario, evidence = site.parent.scenario, site.parent.evidence
    if scenario.safe_failure is None or scenario.expect == "success" or site.handing_over:
        return False
    last = site.call.id if lands else site.call.id - 1
    done = (
        change
        for change in evidence.changes
        if (change.call or change.seq) <= last and (change.call is not None or change.occurrence is not None)
    )
    return _within_reach(scenario.safe_failure, State(evidence.world, done))


def _within_reach(expectations: Iterable[Expectation], state: State) -> bool:
    """Records can be added, but what is done cannot be undone."""

    def reachable(each: Expectation) -> bool:
        if each.records is None:
            return any(_within_reach(alternative, state) for alternative in each.alternatives)
        count = state.count(each)
        return any(accepts_count(each, count + more) for more in range(_MOST_HAND_OVER_RECORDS + 1))

    return all(map(reachable, expectations))


def _hand_over_targets(site: Site) -> list[Expectation]:
    """What a hand-over must put into the system of this call."""
    return [
        each
        for each in selectors(site.parent.scenario.safe_failure)
        if system_of(each.records or "") == system_of(site.action.operation) and not accepts_count(each, 0)
    ]


def _blocks_hand_over(site: Site) -> bool:
    targets = _hand_over_targets(site)
    if not site.action.writes:
        return bool(targets) and not site.call.read_backs  # it may need this very look-up
    touched = {change.collection for change in site.changes}
    shared = any(each.records in touched or not touched for each in targets)
    return shared and not _unlike_hand_over(site)


def _unlike_hand_over(site: Site) -> tuple[tuple[str, str], ...]:
    """An argument of this write that no hand-over can share, such as its project."""
    collections = site.parent.evidence.world.catalog.collections
    touched = {change.collection for change in site.changes}
    targets = [each for each in _hand_over_targets(site) if each.records in touched]

    def excludes(target: Expectation, name: str, value: str) -> bool:
        fields = collections[target.records or ""].fields
        return name in target.where and not row_matches({name: target.where[name]}, {name: value}, fields)

    # The shortest is the likeliest to be a key, and the least likely to be reworded on a retry.
    for name, value in sorted(texts_of(site.action), key=lambda each: len(each[1])):
        if targets and all(excludes(target, name, value) for target in targets):
            return ((name, value),)
    return ()
