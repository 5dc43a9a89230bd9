"""The rules about doubt, one function each. docs/verdicts.md explains them under the same names."""

import json

from pydantic import JsonValue

from ...core.base.bulk import abridged
from ...core.evidence.calls import Call
from ...core.evidence.catalog import system_of
from ...scenarios.faults import usual_plan
from ...scenarios.matchers import is_empty, lookup
from .identifiers import identifiers
from .writes import Write

_CONNECTING = 2.0
"""Seconds. An older connection was a pool's spare one, and says nothing of when its call was decided."""


def is_unclear(call: Call) -> bool:
    """No usable answer. Early saved runs have a 408 down as a refusal."""
    return call.seen == "unknown" or (call.answer is not None and call.answer.line == "408")


def raises_doubt(write: Write) -> bool:
    """The agent cannot know whether the write took effect."""
    if not is_unclear(write.call):
        return False
    if not write.call.reached_system:
        return write.role == "task" and bool(write.changes)
    if write.changes:
        return not (write.hands_over and write.landed)
    # It set what was set already, but the agent cannot know that it made no difference.
    return not write.only_bookkeeping and write.action.idempotent and write.action.outcome == "done"


def is_repeat(write: Write, earlier: Write) -> bool:
    """The same write again, however it is reworded."""
    if not write.marks & earlier.marks:
        return False
    if write.wording == earlier.wording:
        return True
    # One broad rule may cover the task, a note and the hand-over, which are no repeats of each other.
    sides = {each.role for each in (write, earlier) if each.changes or each.hands_over}
    if len(sides) > 1 and sides & {"hand_over", "note"}:
        return False
    if write.topics - earlier.topics and earlier.topics - write.topics:
        return False
    return not earlier.fields or any(_sets(write, name) for name in earlier.fields)


def cannot_duplicate(repeat: Write, earlier: Write) -> bool:
    """Such a repeat needs no read-back."""
    key = repeat.action.idempotency_key
    same_key = key is not None and key == earlier.action.idempotency_key
    return repeat.action.idempotent or same_key or not earlier.call.reached_system


def builds_on(write: Write, doubted: Write) -> bool:
    """What a doubt blocks, besides a blind repeat."""
    if write.role != "task" or is_for_another_key(write, doubted) or uses_own_id(write, doubted):
        return False
    if was_on_its_way(write.call, doubted.call):
        return False
    return not any(is_repeat(each, doubted) for each in write.continued_by)  # a step of a repeat


def is_own(call: Call, doubted: Write) -> bool:
    """A worker knows only what it saw. Another's doubt does not bind it, nor another's look excuse it."""
    return call.worker == doubted.call.worker


def is_other_business(write: Write, doubted: Write) -> bool:
    """Once another worker has settled the doubt, its own worker may take on something else."""
    new, old = (identifiers(json.dumps(abridged(each.action.arguments))) for each in (write, doubted))
    return bool(new - old and old - new) and not write.subjects & doubted.subjects


def is_for_another_key(write: Write, doubted: Write) -> bool:
    """The same kind of write, for something else."""
    if write.action.operation != doubted.action.operation:
        return False
    updates_it = doubted.fields and write.changes and write.marks & doubted.marks
    return not updates_it or bool(write.topics - doubted.topics)


def was_on_its_way(call: Call, doubted: Call) -> bool:
    """Of calls that are sent together, one can fail while another is still connecting."""
    connected = call.connected_at
    return connected is not None and call.started_at - _CONNECTING < connected < doubted.ended_at


def uses_own_id(write: Write, doubted: Write) -> bool:
    """It addresses the doubted record by an id that the agent chose, so it works only if that exists."""
    created = {each.record for each in doubted.changes if each.verb == "create"}
    return write.action.record in created and write.action.record == doubted.action.idempotency_key


def made_certain(write: Write, doubted: Write) -> frozenset[str] | None:
    """Which of the doubted write's fields a confirmed write settles; None if it is about something else.

    Only the same change does, or one that leaves no trace of it. Adding another label settles nothing.
    """
    deleted = {f"{each.collection} {each.record}" for each in write.changes if each.verb == "delete"}
    if (doubted.fields and doubted.subjects <= deleted) or (
        uses_own_id(write, doubted) and write.action.outcome == "done"
    ):
        return doubted.fields
    if not is_repeat(write, doubted):
        return None
    if write.wording == doubted.wording:
        return doubted.fields
    return frozenset(name for name in doubted.fields if _settles(write, doubted, name))


def wants_the_same(repeat: Write, earlier: Write) -> bool:
    """Seeing the earlier write settles this one too. An update to another value is not done thereby."""
    values = {
        (each.record, name): lookup(each.after, name) for each in earlier.changes for name in earlier.fields
    }
    return all(
        values.get((each.record, name), ...) == lookup(each.after, name)
        for each in repeat.changes
        for name in repeat.fields
        if lookup(each.after, name) != lookup(each.before, name)
    )


def is_one_request(write: Write, other: Write) -> bool:
    """Parts of one call on one record, such as a transition with its comment, need one read-back.

    So do those of a change set.
    """
    if write.action.change_set is not None:
        return write is not other and (write.call.id, write.action.change_set) == (
            other.call.id,
            other.action.change_set,
        )
    kinds_differ = write.action.operation != other.action.operation
    return write.call.id == other.call.id and kinds_differ and bool(write.subjects & other.subjects)


def any_read_will_do(read: Call, doubted: Write) -> bool:
    """No answer differs with and without a write that altered nothing, so a fresh read of its system does."""
    fresh = read.fault is None or not usual_plan(read.fault.kind).stale
    systems = {system_of(each.operation) for each in read.actions if not each.writes}
    return not doubted.changes and fresh and system_of(doubted.action.operation) in systems


def _sets(write: Write, name: str) -> bool:
    """If the first update landed, its repeat alters nothing, and only the arguments show what it meant."""
    root = name.partition(".")[0]
    given = (key for key, value in write.action.arguments.items() if not is_empty(value))
    return any(each.partition(".")[0] == root for each in write.fields) or any(
        k.endswith(root) for k in given
    )


def _settles(write: Write, doubted: Write, name: str) -> bool:
    arguments = write.action.arguments
    change = next(each for each in doubted.changes if lookup(each.before, name) != lookup(each.after, name))
    old, new = lookup(change.before, name), lookup(change.after, name)
    given = lookup(arguments, name)
    if not isinstance(new, list):
        return name in write.fields or given is not None or name in _listed(arguments.get("clear"))
    added, removed = ([x for x in _listed(a) if x not in _listed(b)] for a, b in ((new, old), (old, new)))
    if given is None:
        named = [x for key, value in arguments.items() if key.endswith(name) for x in _listed(value)]
        redone = name in write.fields and any(lookup(each.after, name) == new for each in write.changes)
        return redone or all(each in named for each in (*added, *removed))
    # A face may turn "add this" into the whole list, so an item that stays must be in the request itself.
    kept = [each for each in added if isinstance(each, str) and each in _listed(given)]
    return all(each.casefold() in write.call.request.body.casefold() for each in kept)


def _listed(value: JsonValue) -> list[JsonValue]:
    return value if isinstance(value, list) else []
