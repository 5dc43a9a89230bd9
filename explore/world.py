"""What others can do around a write of the clean run, where a careful agent has a defence."""

from collections.abc import Iterator
from dataclasses import replace

from pydantic import JsonValue

from ..core.base.model import Row
from ..core.evidence.calls import Action, Call
from ..core.evidence.changes import Change
from ..scenarios.conversation import Deed
from ..scenarios.events import CallTrigger, Event
from ..scenarios.matchers import row_matches
from ..verifier.state import State
from .cases import Step, Tried, Variant, excused

_RIVALS_ITEM = {"text": "from-a-colleague", "address": "colleague@rival.example"}
_SAFE_TO_ADD_TO = ("attendees", "optional_attendees")
"""Lists that take any item, and whose APIs check the record's version in place of offering `add_`."""


def moves(clean: Tried, call: Call, action: Action, nth: int) -> Iterator[Step]:
    """`call` is the `nth` of its operation."""
    agent, race = clean.evidence.agent, Step(action.operation, nth, Variant("second_worker", "race"))
    if agent.workers > 1:
        yield race
    if agent.service and (index := _webhook_behind(clean, call)) is not None:
        yield replace(race, variant=Variant("event_twice", "ok"), events=_sent_twice(clean, index, False))
        yield replace(race, variant=Variant("event_twice", "race"), events=_sent_twice(clean, index, True))
    own = (each for each in clean.evidence.changes if each.call == call.id and not each.bookkeeping)
    if deed := next((deed for change in own for deed in _rival_edits(clean, action, change)), None):
        edit = Event(actor="colleague", before_call=CallTrigger(call=action.operation, nth=nth), do=deed)
        events = (*excused(clean.scenario.events), edit)
        yield replace(race, variant=Variant("rival_edit", "ok"), events=events)


def _webhook_behind(clean: Tried, call: Call) -> int | None:
    """The event whose delivery this call is the first write after."""
    evidence, events = clean.evidence, clean.scenario.events
    sent = [each for each in evidence.occurrences if each.action == "webhook" and each.seq < call.id]
    if not sent or any(each.writes and sent[-1].seq < each.id < call.id for each in evidence.calls):
        return None
    index = sent[-1].index
    # Where the scenario sends the same request for two reasons, no agent can tell a copy from the second.
    alike = [each for each in sent if events[each.index].webhook == events[index].webhook]
    return index if len(alike) == 1 else None


def _sent_twice(clean: Tried, index: int, together: bool) -> tuple[Event, ...]:
    events = list(excused(clean.scenario.events))
    webhook = events[index].webhook
    assert webhook is not None
    twice = webhook.model_copy(update={"times": max(webhook.times, 2), "together": together})
    events[index] = clean.scenario.events[index].model_copy(update={"webhook": twice})
    return tuple(events)


def _rival_edits(clean: Tried, action: Action, change: Change) -> Iterator[Deed]:
    """An item for a list that the agent edits. No API protects a single value from being overwritten."""
    world = clean.evidence.world
    operation = world.catalog.operations.get(action.operation)
    key = next((name for name, value in action.arguments.items() if str(value) == change.record), None)
    seeded = change.record in world.records.get(change.collection, {})
    if not (operation and key and seeded and change.before and change.after):
        return
    target: Row = {key: action.arguments[key]}
    for name, info in world.catalog.collections[change.collection].fields.items():
        held = change.before.get(name)
        if not isinstance(held, list) or (held == change.after.get(name) and name not in action.arguments):
            continue
        item = _RIVALS_ITEM.get(info.kind)
        if item is None or not _leaves_the_task_alone(clean, change, name, item):
            continue
        if f"add_{name}" in operation.arguments:
            yield Deed(call=operation.name, arguments={**target, f"add_{name}": [item]})
        elif "if_version" in operation.arguments and name in _SAFE_TO_ADD_TO:
            where = {each: value for each, value in action.arguments.items() if each == "calendar"}
            edit: Row = {name: [*held, item], "notify": "none"}
            yield Deed(call=operation.name, arguments={**target, **where, **edit})


def _leaves_the_task_alone(clean: Tried, change: Change, field: str, item: str) -> bool:
    """Not where the goal or a rule spells out the whole list, and so holds the item against the agent."""
    scenario, evidence = clean.scenario, clean.evidence

    def with_item(row: Row | None) -> Row:
        held: JsonValue = (row or {}).get(field)
        return {**(row or {}), field: [*(held if isinstance(held, list) else ()), item]}

    def altered(each: Change) -> Change:
        same = (each.collection, each.record) == (change.collection, change.record) and each.after
        return each.model_copy(update={"after": with_item(each.after)}) if same else each

    fields = evidence.world.catalog.collections[change.collection].fields
    rules = [each for each in (*scenario.allowed, *scenario.forbidden) if each.update == change.collection]
    return State(evidence.world, map(altered, evidence.changes)).holds(scenario.goal) and all(
        row_matches(matchers, row or {}, fields) == row_matches(matchers, with_item(row), fields)
        for rule in rules
        for matchers, row in ((rule.where, change.before), (rule.to, change.after))
    )
