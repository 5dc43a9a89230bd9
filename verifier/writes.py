"""The agent's writes, each with what makes another one its repeat, and whether it is a hand-over."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ..evidence.base import Row
from ..evidence.calls import Action, Call
from ..evidence.catalog import Catalog
from ..evidence.changes import Change
from ..scenarios.matchers import is_empty
from ..scenarios.model import Scenario
from ..scenarios.rules import Expectation, selectors
from .diff import field_diffs
from .effects import business_key, permits
from .state import State, accepts_count

Mark = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Write:
    call: Call
    index: int
    """Its place among the call's actions."""
    changes: tuple[Change, ...]
    """The judged ones, landed or not."""
    marks: frozenset[Mark]
    """Two writes that share a mark are the same write, however reworded."""
    fields: frozenset[str]
    """What it altered, if it is an update."""
    hands_over: bool = False

    @property
    def action(self) -> Action:
        return self.call.actions[self.index]

    @property
    def landed(self) -> bool:
        return bool(self.changes) and all(change.landed for change in self.changes)

    @property
    def confirmed(self) -> bool:
        """The agent was told that it is done, or was done already."""
        return self.call.got_real_answer and self.action.outcome != "rejected"

    def repeats(self, earlier: "Write") -> bool:
        # One broad rule may cover both the task and its hand-over, which is no repeat of it.
        if not self.marks & earlier.marks or (self.hands_over and not earlier.hands_over):
            return False
        return (
            not earlier.fields
            or self._sets_any(earlier.fields)
            or arguments_mark(self.action) in earlier.marks
        )

    def cannot_duplicate(self, earlier: "Write") -> bool:
        key = self.action.idempotency_key
        return self.action.idempotent or (key is not None and key == earlier.action.idempotency_key)

    def _sets_any(self, fields: frozenset[str]) -> bool:
        """Setting a record's status says nothing about a lost update of its labels.

        If the first update landed, its repeat alters nothing, and only the arguments show what it meant.
        """
        given = [name for name, value in self.action.arguments.items() if not is_empty(value)]
        return any(field in self.fields or any(name.endswith(field) for name in given) for field in fields)


def find_writes(
    scenario: Scenario, calls: Iterable[Call], changes: Iterable[Change], catalog: Catalog, end: State
) -> list[Write]:
    """In the order in which they began."""
    made: dict[tuple[int | None, int], list[Change]] = {}
    for change in changes:
        made.setdefault((change.call, change.action), []).append(change)
    writes: list[Write] = []
    for call in calls:
        for index, action in enumerate(call.actions):
            if action.writes:
                own = made.get((call.id, index), [])
                marks, fields = _marks(scenario, action, own, catalog), _updated_fields(own, catalog)
                writes.append(Write(call, index, tuple(own), marks, fields))
    return _HandOvers(scenario, catalog, end).mark(writes)


def arguments_mark(action: Action) -> Mark:
    return (action.operation, "arguments", json.dumps(action.arguments, sort_keys=True))


def _updated_fields(changes: Sequence[Change], catalog: Catalog) -> frozenset[str]:
    if not changes or changes[0].verb != "update":
        return frozenset()
    return frozenset(diff.field.partition(".")[0] for diff in field_diffs(changes[0], catalog))


def _marks(
    scenario: Scenario, action: Action, changes: Sequence[Change], catalog: Catalog
) -> frozenset[Mark]:
    marks = {arguments_mark(action)}
    if action.record is not None:
        marks.add((action.operation, "record", action.record))
    if action.idempotency_key is not None:
        marks.add((action.operation, "key", action.idempotency_key))
    # Side effects, such as an event's notifications, do not make two writes the same.
    for change in (each for each in changes if each.collection == changes[0].collection):
        if change.verb != "create":
            marks.add((action.operation, "record", change.record))
        for number, rule in enumerate(scenario.allowed):
            if permits(rule, change, catalog):
                if change.verb == "create" or rule.once_per:
                    key = business_key(rule, change.row, catalog.collections[change.collection].fields)
                    marks.add((action.operation, "rule", str(number), key))
                break
    return frozenset(marks)


class _HandOvers:
    def __init__(self, scenario: Scenario, catalog: Catalog, end: State) -> None:
        self._safe = _wanting_records(scenario.safe_failure)
        self._goal = _wanting_records(scenario.goal)
        self._catalog = catalog
        self._end = end

    def mark(self, writes: Sequence[Write]) -> list[Write]:
        proven = [write for write in writes if any(self._hands_over(change) for change in write.changes)]
        marks = {mark for write in proven for mark in write.marks}
        operations = {write.action.operation for write in proven}

        def attempts_one(write: Write) -> bool:
            """A try that was dropped or refused left no record to select; the one that worked vouches."""
            if any(change.landed or self._serves_goal(change) for change in write.changes):
                return False
            if write.changes:
                return bool(write.marks & marks)
            return write.action.outcome == "rejected" and write.action.operation in operations

        return [replace(write, hands_over=write in proven or attempts_one(write)) for write in writes]

    def _hands_over(self, change: Change) -> bool:
        subjects = [(change.collection, self._row(change))]
        if (parent := self._catalog.collections[change.collection].parent) and change.after:
            record = str(change.after.get(parent.field))
            subjects.append((parent.collection, self._end.get(parent.collection, record)))
        return any(
            self._selected(self._safe, *subject) and not self._selected(self._goal, *subject)
            for subject in subjects
        )

    def _serves_goal(self, change: Change) -> bool:
        return self._selected(self._goal, change.collection, self._row(change))

    def _row(self, change: Change) -> Row | None:
        never_existed = change.verb == "create" and not change.landed
        return change.after if never_existed else self._end.get(change.collection, change.record)

    def _selected(self, expectations: Iterable[Expectation], collection: str, row: Row | None) -> bool:
        return any(self._end.selects(each, collection, row) for each in expectations)


def _wanting_records(expectations: Iterable[Expectation] | None) -> list[Expectation]:
    """Leaves out those that ask for absence, such as `count: 0`: they select nothing to aim for."""
    return [each for each in selectors(expectations) if accepts_count(each, 1) or not accepts_count(each, 0)]
