"""Whether a read tells the agent about a write. The same read is answered in states that might have been."""

import re
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from typing import Generic, cast

from pydantic import BaseModel

from ...core.base.model import Row
from ...core.evidence.catalog import UNDESCRIBED, FieldInfo
from ...core.evidence.changes import Change
from ...core.protocols.exchange import Key, Outcome, Reply, UnknownAnswer, UnsteadyAnswer
from .describe import describe_fields, stamp_fields
from .history import MadeUpState
from .journal import Journal
from .records import Record
from .store import Overlay, Store

_OTHER_TEXT = "something else"
_SMALLEST_GROUP = 4
"""Fewer writes are asked about one by one, which takes no more answers."""
_IMPOSSIBLE_STATE = (LookupError, ValueError, TypeError, AttributeError, StopIteration)
"""What a handler raises in a made-up state that its system could never be in."""


class Read(Generic[Reply]):
    """`reply` is the read's answer in the journal's present state."""

    def __init__(
        self,
        store: Store,
        journal: Journal,
        work_out: Callable[[Overlay], Outcome[Reply]],
        reply: Reply,
        face: str,
    ) -> None:
        self._store, self._work_out, self._reply, self._face = store, work_out, reply, face
        self._state, self._position_of = journal.overlay, journal.position_of

    def shows(self, write: Sequence[Change], arguments: Row) -> tuple[bool, bool]:
        """Whether it would tell of the write had that landed, and whether it does."""
        write = [each for each in write if each.collection in self._store.types]
        landed = [each for each in write if each.landed]
        missing = [each for each in write if not each.landed]
        without = self._answer(self._state_if(undone=landed)) if landed else self._reply
        if landed and self._tells(landed, arguments, self._reply, without):
            return True, True
        if not missing:
            return False, False
        # A gap would differ from any answer, and so pass for a read-back.
        if (complete := self._work_out(self._state_if(done=missing))).unsupported:
            raise UnknownAnswer(
                f"Had the write in doubt landed, this read would lack an answer. {complete.unsupported}"
            )
        return self._tells(write, arguments, complete.reply, without), False

    def may_show(self, writes: Mapping[Key, Sequence[Change]]) -> list[Key]:
        """Rules out many writes with one answer. Those that could make up for each other stay apart."""
        if len(writes) < _SMALLEST_GROUP:
            return list(writes)
        ours = {key: [c for c in write if c.collection in self._store.types] for key, write in writes.items()}
        groups: dict[Hashable, list[Key]] = {}
        earlier: dict[tuple[str, str], int] = {}
        alone: list[Key] = []
        for key, write in ours.items():
            records = {(each.collection, each.record) for each in write if not each.bookkeeping}
            if len({each.landed for each in write}) != 1 or not records:
                alone.append(key)
                continue
            # Of two writes to one record, the second may undo the first.
            turn = 1 + max(earlier.get(each, 0) for each in records)
            earlier |= dict.fromkeys(records, turn)
            groups.setdefault((turn, frozenset(map(self._shape, write))), []).append(key)
        return alone + [key for group in groups.values() for key in self._narrowed(group, ours)]

    def _shape(self, change: Change) -> Hashable:
        """Closing one ticket and reopening another leaves a count as it is, so they differ in shape."""
        if change.before is None or change.after is None:
            return change.collection, change.verb, change.landed
        fields = describe_fields(self._store.types[change.collection])
        altered = (
            (k, v, fields.get(k, UNDESCRIBED)) for k, v in change.after.items() if v != change.before.get(k)
        )
        states = (
            (k, str(v) if info.choices or info.step or isinstance(v, bool) else "") for k, v, info in altered
        )
        return change.collection, frozenset(states), change.landed

    def _narrowed(self, keys: list[Key], writes: Mapping[Key, Sequence[Change]]) -> list[Key]:
        if len(keys) < _SMALLEST_GROUP:
            return keys
        changes = [change for key in keys for change in writes[key]]
        with suppress(*_IMPOSSIBLE_STATE):
            state = self._state_if(undone=changes) if changes[0].landed else self._state_if(done=changes)
            if self._answer(state) == self._reply and not self._may_cancel_out(changes):
                return []
        half = len(keys) // 2
        return self._narrowed(keys[:half], writes) + self._narrowed(keys[half:], writes)

    def _may_cancel_out(self, changes: Sequence[Change]) -> bool:
        """One update may take a record out of a count and another put one in, unless none is counted now."""
        judged = [each for each in changes if not each.bookkeeping]
        if {each.verb for each in judged} in ({"create"}, {"delete"}):
            return False
        state = self._state_if()
        for change in judged:
            state.setdefault(change.collection, {})[change.record] = None
            state.supposed[change.collection, change.record] = 0
        return self._answer(state) != self._reply

    def shown_updates(self, updates: Mapping[int, Sequence[Change]]) -> list[int]:
        """By halves, so that a read which shows none of them is answered only once more."""
        if not updates:
            return []
        undone = [change for each in updates.values() for change in each]
        try:
            if self._answer(self._state_if(undone=undone)) == self._reply:
                return []
        except _IMPOSSIBLE_STATE:
            pass  # it needed the new values
        if len(updates) == 1:
            self._require_steady_face()
            return list(updates)
        keys, half = list(updates), len(updates) // 2
        halves = ({key: updates[key] for key in part} for part in (keys[:half], keys[half:]))
        return [key for part in halves for key in self.shown_updates(part)]

    def _answer(self, state: Overlay) -> Reply:
        return self._work_out(state).reply

    def _tells(self, write: Sequence[Change], arguments: Row, reply: Reply, without: Reply) -> bool:
        if reply == without:
            return False
        self._require_steady_face()
        created = [each for each in write if each.verb == "create"]
        if not created or any(self._names_own_id(each, arguments, reply, without) for each in created):
            return True
        # One more id, or a marker for a next page, might as well be a stranger's new record.
        return (
            self._depends_on_content(write, arguments, reply)
            or self._finds_no_other(write, without)
            or any(self._sets_apart(each, write, arguments, reply, without) for each in created)
        )

    def _names_own_id(self, created: Change, arguments: Row, reply: Reply, without: Reply) -> bool:
        """The agent chose the record's id, and the answer names that once more for it."""
        chosen = {name for name, value in arguments.items() if str(value) == created.record}
        if not chosen or (record := self._store.parse(created.collection, created.after)) is None:
            return False
        ids = {name for name, attribute in _names(record) if _is_id(record, attribute)}
        word = re.compile(rf"(?<![0-9A-Za-z]){re.escape(created.record)}(?![0-9A-Za-z])")
        return bool(chosen & ids) and len(word.findall(repr(reply))) > len(word.findall(repr(without)))

    def _require_steady_face(self) -> None:
        if any(self._answer(self._state()) != self._reply for _ in range(2)):
            raise UnsteadyAnswer(
                f'The face "{self._face}" gave two different answers to one read of the same records, so '
                "afterwrite cannot tell whether the read shows a write. Take random ids and the real time "
                "out of its answers; tx.next_number and tx.now stay the same for one request."
            )

    def _depends_on_content(self, write: Sequence[Change], arguments: Row, reply: Reply) -> bool:
        """Whether the answer would differ had somebody else made such records, with other content."""
        created = [each for each in write if each.verb == "create"]
        done = [each for each in created if not each.landed]
        undone = [each for each in write if each.landed and each.verb != "create"]
        for choose in (_title_fields, self._telling_fields):
            state = self._state_if(done, undone)
            for change in created:
                if (record := state[change.collection].get(change.record)) is not None:
                    others = {name: _other(getattr(record, name)) for name in choose(record, arguments)}
                    state[change.collection][change.record] = record.model_copy(update=others)
                    state.supposed.setdefault((change.collection, change.record), self._position_of(change))
            try:
                if self._answer(state) != reply:
                    return True
            except _IMPOSSIBLE_STATE:
                continue  # the made-up value names a record that does not exist
        return False

    def _telling_fields(self, record: Record, arguments: Row) -> Iterator[str]:
        """What the agent wrote, unless other records have it too, as they have the project."""
        others = self._others(record)
        for name in _written(record, arguments).values():
            if all(getattr(each, name, None) != getattr(record, name) for each in others):
                yield name

    def _sets_apart(
        self, created: Change, write: Sequence[Change], arguments: Row, reply: Reply, without: Reply
    ) -> bool:
        """Whether the answer shows values that no other record has together, such as a room and a slot."""
        done = [each for each in write if not each.landed]
        if (record := self._state_if(done).get(created.collection, {}).get(created.record)) is None:
            return False
        alike, shown = self._others(record), False
        parent = record.parent_record.field if record.parent_record else None
        ids = [each.record_id for each in alike]
        for field, name, info in (each for each in _fields(record) if each[0] in arguments):
            value = getattr(record, name)
            if (rival := next((e for e in alike if getattr(e, name, None) != value), None)) is None:
                continue
            state = self._state_if(done)
            borrowed = {name: getattr(rival, name, None)}
            state[created.collection][created.record] = record.model_copy(update=borrowed)
            try:
                answer = self._answer(state)
            except _IMPOSSIBLE_STATE:
                continue  # the borrowed value does not go with the others
            if answer != reply:
                alike = [each for each in alike if getattr(each, name, None) == value]
                # A reference may only move a count, such as a thread's replies, to another record.
                refers = field == parent or info.refers or value in ids
                shown |= answer != without and not refers
        return shown and not alike

    def _others(self, record: Record) -> list[Record]:
        seed, touched = self._store.seed.get(record.collection, {}), self._state().get(record.collection, {})
        return [each for key, each in {**seed, **touched}.items() if each and key != record.record_id]

    def _finds_no_other(self, write: Sequence[Change], without: Reply) -> bool:
        """Whether the read is narrow enough that even a bare id or a count can only be the write."""
        state = self._state_if(undone=[each for each in write if each.landed])
        for name in {each.collection for each in write if each.verb == "create"}:
            state[name] = dict.fromkeys([*self._store.seed.get(name, ()), *state.get(name, ())])
            state.supposed |= {(name, key): 0 for key in state[name]}
        try:
            return self._answer(state) == without
        except _IMPOSSIBLE_STATE:
            return False  # it needed one of the other records

    def _state_if(self, done: Sequence[Change] = (), undone: Sequence[Change] = ()) -> MadeUpState:
        overlay = MadeUpState(self._state())
        steps = [(change, change.before, change.after) for change in done]
        steps += [(change, change.after, change.before) for change in reversed(undone)]
        for change, old, new in steps:
            key, position = (change.collection, change.record), self._position_of(change)
            overlay.supposed[key] = min(position, overlay.supposed.get(key, position))
            records = overlay.setdefault(change.collection, {})
            if old is not None and new is not None:
                # Only the fields that this write altered: later writes to the record stay as they are.
                seeded = self._store.seed.get(change.collection, {}).get(change.record)
                implied = seeded or self._store.parse(change.collection, old)
                if (current := records.get(change.record, implied)) is None:
                    continue
                stamps = stamp_fields(type(current))
                new = current.row() | {k: v for k, v in new.items() if v != old.get(k) and k not in stamps}
            records[change.record] = self._store.parse(change.collection, new)
        return overlay


def _title_fields(record: Record, arguments: Row) -> Iterator[str]:
    """Its name in the agent's words, and what the system derives from its content, such as a total."""
    kind = type(record)
    yield from (each for name, each in _written(record, arguments).items() if name in kind.title_fields)
    for name, attribute, info in _fields(record):
        if info.bookkeeping and info.kind in ("number", "object") and name not in stamp_fields(kind):
            yield attribute


def _written(record: Record, arguments: Row) -> dict[str, str]:
    """The attributes that hold the agent's own values, as against states and references, by field."""
    parent = record.parent_record.field if record.parent_record else None
    given = [each for each in arguments.values() if isinstance(each, str)]
    return {
        name: attribute
        for name, attribute, info in _fields(record)
        if not (name == parent or info.choices or info.step or info.refers or info.bookkeeping)
        and (value := getattr(record, attribute))
        and (name in arguments or value in given)
    }


def _fields(record: Record) -> Iterator[tuple[str, str, FieldInfo]]:
    """Each field but the id: its name, its attribute and its description."""
    kind = type(record)
    for name, attribute in _names(record):
        if kind.id_field not in (name, attribute) and not _is_id(record, attribute):
            yield name, attribute, describe_fields(kind).get(name, UNDESCRIBED)


def _names(record: Record) -> Iterator[tuple[str, str]]:
    known = type(record).model_fields
    for attribute, _ in record:
        yield (known[attribute].alias if attribute in known else None) or attribute, attribute


def _is_id(record: Record, attribute: str) -> bool:
    """A quantity of 3 is not the id of the third order, though they are equal."""
    if str(getattr(record, attribute)) != record.record_id:
        return False
    return record.model_copy(update={attribute: _OTHER_TEXT}).record_id != record.record_id


def _other(value: object) -> object:
    """A different value of the same shape."""
    match value:
        case bool() | None:
            return value
        case str():
            return "someone@else.invalid" if "@" in value and " " not in value else _OTHER_TEXT
        case int() | float() | Decimal():
            return value + 1_000_003
        case date():
            return value + timedelta(days=-400 if value.year > date.min.year + 2 else 400)
        case BaseModel():
            free = {name for name, info in describe_fields(type(value)).items() if not info.bookkeeping}
            return value.model_copy(update={name: _other(each) for name, each in value if name in free})
        case list() | tuple():
            items = [_other(each) for each in cast("Sequence[object]", value)]
            return items if isinstance(value, list) else tuple(items)
        case dict():
            return {key: _other(each) for key, each in cast("dict[object, object]", value).items()}
        case _:
            return value
