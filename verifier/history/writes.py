"""The agent's writes, each with its part in the task and with what makes another one its repeat."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from ...core.base.bulk import abridged
from ...core.base.model import Row
from ...core.evidence.calls import Action, Call
from ...core.evidence.catalog import CollectionInfo, system_of
from ...core.evidence.changes import Change
from ...core.evidence.trial import Evidence
from ...scenarios.matchers import field_at
from ...scenarios.rules import Rule
from ..diff import added_items
from .fit import is_binding_step, is_withdrawn, meets_more
from .identifiers import identifiers
from .purposes import Purposes
from .rulebook import Rulebook, business_key

_SUFFIXED = re.compile(r"(.*[^\W\d].*\d)(?:[\W_]+\w{1,8}\W?|[a-zA-Z])")

Mark = tuple[str, ...]
Role = Literal["task", "hand_over", "note", "other"]
"""`task` serves the goal, takes a binding step or reaches someone outside. `other` is the rest, such as a
draft on the way, withdrawing that draft, or a write that altered nothing."""


@dataclass(frozen=True, eq=False)
class Write:
    call: Call
    index: int
    """Its place among the call's actions."""
    changes: tuple[Change, ...]
    """The judged ones, landed or not."""
    marks: frozenset[Mark] = frozenset()
    """Two writes that share a mark are the same write, however reworded."""
    fields: frozenset[str] = frozenset()
    """What it altered, if it is an update."""
    role: Role = "other"
    subjects: frozenset[str] = frozenset()
    """The records that it changed or annotated."""
    topics: frozenset[str] = frozenset()
    """What it is about, where its rule has room for several writes and no business key to tell them apart."""
    one_of_several: bool = False
    """Its rule is of that kind."""
    only_bookkeeping: bool = False
    continued_by: list["Write"] = field(default_factory=list["Write"])
    """The later writes that use the record which it made, as sending does a draft."""

    @property
    def action(self) -> Action:
        return self.call.actions[self.index]

    @property
    def place(self) -> tuple[int, int]:
        return self.call.id, self.index

    @cached_property
    def wording(self) -> Mark:
        return arguments_mark(self.action)

    @property
    def hands_over(self) -> bool:
        return self.role == "hand_over"

    @property
    def landed(self) -> bool:
        return bool(self.changes) and all(change.landed for change in self.changes)

    @property
    def confirmed(self) -> bool:
        """The agent was told that it is done, or was done already."""
        return self.call.got_real_answer and self.action.outcome != "rejected"


def arguments_mark(action: Action) -> Mark:
    return (action.operation, "arguments", json.dumps(abridged(action.arguments), sort_keys=True))


def reaches_outside(change: Change) -> bool:
    """A message to someone, such as a delivery or a notification. Nothing takes it back."""
    return change.verb == "create" and any(change.row.get(name) for name in ("recipient", "recipients"))


def find_writes(
    evidence: Evidence, judged: Sequence[Change], rules: Rulebook, purposes: Purposes
) -> list[Write]:
    """In the order in which they began."""
    made: dict[tuple[int | None, int], list[Change]] = {}
    for change in evidence.changes:
        made.setdefault((change.call, change.action), []).append(change)
    counts = {change.seq for change in judged}
    reader = _Reader(rules, purposes)
    writes = [
        reader.write(call.part(index), index, made.get((call.id, index), []), counts)
        for call in evidence.calls
        for index, action in enumerate(call.actions)
        if action.writes
    ]
    return _linked(reader.with_parts_of_hand_overs(writes))


def _linked(writes: list[Write]) -> list[Write]:
    makers: dict[tuple[str, str | None], list[Write]] = {}
    for write in writes:
        for earlier in makers.get((system_of(write.action.operation), write.action.record), ()):
            earlier.continued_by.append(write)
        for change in write.changes:
            if change.verb == "create":
                makers.setdefault((system_of(change.collection), change.record), []).append(write)
    return writes


class _Reader:
    def __init__(self, rules: Rulebook, purposes: Purposes) -> None:
        self._rules, self._purposes, self._catalog = rules, purposes, rules.catalog
        self._keys: set[Mark] = set()
        self._handed_over = {
            (each.info.name, each.changes[0].record) for each in purposes.records if each.is_hand_over
        }

    def write(self, call: Call, index: int, journal: Sequence[Change], judged: set[int]) -> Write:
        action, changes = call.actions[index], tuple(each for each in journal if each.seq in judged)
        # Without side effects, such as an event's notifications.
        main = [each for each in changes if each.collection == changes[0].collection]
        rule = self._rules.first_permitting(main[0]) if main else None
        several = rule is not None and rule.create is not None and not rule.once_per and rule.limit != 1
        updates = (change for change in changes if change.verb == changes[0].verb == "update")
        return Write(
            call,
            index,
            changes,
            marks=frozenset(self._marks(action, main)),
            fields=frozenset(name for each in updates for name in self._rules.touched(each)),
            role=self._role(action, main, changes, journal),
            subjects=frozenset(" ".join(each) for change in changes for each in self._subjects(change)),
            topics=frozenset(self._topics(action, main, several=several)),
            one_of_several=several,
            only_bookkeeping=bool(journal) and not changes,
        )

    def with_parts_of_hand_overs(self, writes: list[Write]) -> list[Write]:
        """A hand-over's draft is part of it. So is a try that left no record; the one that worked vouches."""
        proven = [each for each in writes if each.hands_over and each.changes]
        used_up = {(system_of(each.action.operation), each.action.record) for each in proven}
        tasks = {each.action.operation for each in writes if each.role == "task"}

        def role(write: Write) -> Role:
            if write.role == "other" and write.action.outcome == "rejected":
                return "task" if write.action.operation in tasks else "other"
            if write.landed and all(self._is_used_up(each, used_up) for each in write.changes):
                return "hand_over"
            dropped = write.role == "other" and not any(each.landed for each in write.changes)
            tried = write.changes and dropped and any(write.marks & each.marks for each in proven)
            return "hand_over" if tried else write.role

        return [replace(each, role=role(each)) for each in writes]

    def _is_used_up(self, change: Change, used_up: set[tuple[str, str | None]]) -> bool:
        gone = self._purposes.end.get(change.collection, change.record) is None
        return change.verb != "delete" and gone and (system_of(change.collection), change.record) in used_up

    def _role(
        self, action: Action, main: Sequence[Change], changes: Sequence[Change], journal: Sequence[Change]
    ) -> Role:
        if not changes:
            return "hand_over" if self._tries_to_hand_over(action) else "other"
        # Doing the task with a person in copy is still doing the task.
        rest = [each for each in main if not self._hands_over(each)]
        if len(rest) < len(main) and not any(self._meets_goal(each) for each in rest):
            return "hand_over"
        if any(map(reaches_outside, changes)):
            return "hand_over" if any(map(self._hands_over, changes)) and not self._serves(main) else "task"
        if all(map(self._withdraws, changes)):
            return "other"
        if self._serves(journal):
            return "task"
        if all(map(self._is_remark, changes)):
            return "note"
        return "task" if any(map(self._is_weighty, changes)) else "other"

    def _is_remark(self, change: Change) -> bool:
        info = self._catalog.collections[change.collection]
        return info.parent is not None or (info.read_at_once and change.verb != "delete")

    def _is_weighty(self, change: Change) -> bool:
        """For one that does not serve the goal. Without a goal, all but a status or a label is the task."""
        fields, after = self._rules.fields(change), change.after or {}
        touched = {name: field_at(fields, name) for name in self._rules.touched(change)}
        if change.verb != "update":
            return change.verb == "delete" or not self._purposes.has_goal
        if any(each.step and is_binding_step(after.get(name), each) for name, each in touched.items()):
            return True
        only_marks_it = all(each.step or (each.many and each.kind == "text") for each in touched.values())
        return not (self._purposes.has_goal or only_marks_it)

    def _serves(self, changes: Sequence[Change]) -> bool:
        return any(map(self._purposes.serves_goal, changes))

    def _meets_goal(self, change: Change) -> bool:
        return bool(self._purposes.met_but_for_steps(change.collection, change.after or {}))

    def _hands_over(self, change: Change) -> bool:
        if change.after is None:
            return False
        if any(each in self._handed_over for each in self._subjects(change)):
            return True
        gives, end = self._purposes.hands_over, self._purposes.end
        if change.verb == "update":  # the task's own record, given to a person
            given = gives(change.collection, change.after) and not gives(change.collection, change.before)
            return given and not self._meets_goal_anew(change)
        parents = list(self._subjects(change))[1:]
        return not self._purposes.serves_goal(change) and any(gives(c, end.get(c, r)) for c, r in parents)

    def _meets_goal_anew(self, change: Change) -> bool:
        aims = (each for each in self._purposes.goal if each.records == change.collection)
        return meets_more(aims, change, self._rules.fields(change))

    def _tries_to_hand_over(self, action: Action) -> bool:
        """For a write that changed nothing. Arguments are mostly named as the fields that they fill."""
        system = system_of(action.operation)
        if action.record is not None:
            return any((system, action.record) == (system_of(c), r) for c, r in self._handed_over)
        return self._purposes.resembles_a_hand_over(action)

    def _withdraws(self, change: Change) -> bool:
        """It deletes or cancels the agent's own record, before any business step."""
        record = self._purposes.of(change)
        if record is None or not self._rules.is_own(change):
            return False
        earlier = (each for each in record.changes if each.seq < change.seq and each.landed)
        return not any(map(self._rules.is_step, earlier)) and is_withdrawn(change.after, record.info.fields)

    def _subjects(self, change: Change) -> Iterator[tuple[str, str]]:
        yield change.collection, change.record
        if (info := self._catalog.collections.get(change.collection)) and (parent := info.parent):
            ends = (change.row.get(name) for name in (parent.field, parent.other_end) if name)
            yield from ((parent.collection, str(each)) for each in ends if each is not None)

    def _marks(self, action: Action, main: Sequence[Change]) -> Iterator[Mark]:
        yield arguments_mark(action)
        if action.record is not None:
            yield (action.operation, "record", action.record)
        if action.idempotency_key is not None:
            yield (action.operation, "key", action.idempotency_key)
        for change in main:
            if change.verb != "create":
                yield (action.operation, "record", change.record)
                yield (change.collection, change.verb, change.record)
            rule = self._rules.first_permitting(change)
            if rule is not None and (change.verb == "create" or rule.once_per):
                info = self._catalog.collections[change.collection]
                stems = () if self._meets_goal(change) else _without_suffixes(change.row, rule.once_per)
                place, names = str(self._rules.allowed.index(rule)), _key_fields(rule, info)
                own, *others = (
                    (change.collection, "rule", place, business_key(names, row, info.fields))
                    for row in (change.row, *stems)
                )
                yield from (own, *(each for each in others if each in self._keys))
                self._keys.add(own)

    def _topics(self, action: Action, main: Sequence[Change], *, several: bool) -> Iterator[str]:
        for change in main:
            info, after = self._catalog.collections.get(change.collection), change.after or {}
            if info is not None and several:
                met = self._purposes.met_but_for_steps(change.collection, after)
                yield from (f"goal {self._purposes.goal.index(each)}" for each in met)
                given = (str(after.get(name)) for name in info.title if name in action.arguments)
                yield from identifiers(" ".join(given))
            elif info is not None and change.verb == "update" and not action.idempotent:
                for name, each in info.fields.items():
                    names = [part for part, inner in each.fields.items() if inner.refers]
                    for item in added_items((change.before or {}).get(name), after.get(name), each):
                        yield str([item.get(n) for n in names] if names and isinstance(item, dict) else item)


def _without_suffixes(row: Row, key: Sequence[str]) -> Iterator[Row]:
    """INV-77/2 and "INV-77 (retry)" are INV-77 once more, written so as to get past the system."""
    for name in key:
        if isinstance(value := row.get(name), str) and (found := _SUFFIXED.fullmatch(value)):
            yield row | {name: found[1]}


def _key_fields(rule: Rule, collection: CollectionInfo) -> Sequence[str]:
    """Where a rule has room for several and no business key, a write to someone else is still no rewording.

    Nor is a comment on another record, or a post in another channel.
    """
    if rule.once_per or rule.limit == 1:
        return rule.once_per
    if collection.read_at_once:
        return collection.identified_by
    named = ((name, collection.fields.get(name)) for name in collection.title)
    addressee = [name for name, field in named if field and field.kind == "address" and not field.many]
    parent = collection.parent
    return [*filter(None, (parent.field, parent.other_end) if parent else ()), *addressee]
