"""What each record that the agent touched was meant for: a part of the goal, a hand-over, or neither."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ...core.base.model import Row
from ...core.evidence.calls import Action, Call
from ...core.evidence.catalog import CollectionInfo, FieldInfo, system_of
from ...core.evidence.changes import ANYTHING, Change
from ...scenarios.matchers import field_at, lookup
from ...scenarios.model import Scenario
from ...scenarios.rules import Expectation, Rule, selectors
from ..state import State, accepts_count
from .fit import Version, contradicts, gains, has_rival, mixes_up_identifiers, ruled_out, unmet
from .rulebook import Rulebook, among

_MOST_NEEDED = 1000


@dataclass(eq=False)
class Record:
    """The life of one record in the trial. A create that was dropped has one of its own."""

    info: CollectionInfo
    changes: list[Change] = field(default_factory=list[Change])
    defaults: frozenset[str] = frozenset()
    aims: Sequence[Expectation] = ()
    """The goal's expectations that it was meant for."""
    is_hand_over: bool = False

    @property
    def is_new(self) -> bool:
        return self.changes[0].verb == "create"

    @property
    def rows(self) -> list[Row]:
        return [each.after for each in self.changes if each.after is not None]

    def version(self, row: Row, *, stepped: bool = False, sent: bool = False) -> Version:
        first = self.changes[0]
        defaults = frozenset(name for name in self.defaults if row.get(name) == first.row.get(name))
        return Version(row, self.info.fields, first.before, defaults, stepped, sent)


class Purposes:
    def __init__(
        self,
        scenario: Scenario,
        rules: Rulebook,
        end: State,
        changes: Sequence[Change],
        calls: Iterable[Call],
    ) -> None:
        self._scenario, self._rules, self.end = scenario, rules, end
        self.has_goal = scenario.goal is not None
        self.goal = _without_totals(_wanting_records(scenario.goal))
        self._records = _records(changes, rules, calls)
        self.records = list(dict.fromkeys(self._records.values()))
        self._candidates: dict[int, tuple[bool, list[Record]]] = {}
        """By expectation: whether it is met in the end, and the new records that it does not rule out."""
        for record in self.records:
            record.aims = self._aims_of_new(record) if record.is_new else self._aims_of_seeded(record)
            record.is_hand_over = self._is_hand_over(record)
            if record.is_hand_over:
                record.aims = ()

    def of(self, change: Change) -> Record | None:
        return self._records.get(change.seq)

    @cached_property
    def hand_overs(self) -> list[Expectation]:
        """The safe state's expectations, without those that only say how far the task had come."""
        wanted = _wanting_records(self._scenario.safe_failure)

        def names_someone(safe: Expectation) -> bool:
            return any(each.kind == "address" for each in self._conditions(safe))

        def is_progress(safe: Expectation) -> bool:
            aims = [each for each in self.goal if each.records == safe.records]
            if safe.where and any(_implies(each, safe) for each in aims):
                return True
            state = any(each.step and each.choices for each in self._conditions(safe))
            return state and not names_someone(safe) and (bool(aims) or any(map(names_someone, wanted)))

        return [each for each in wanted if not is_progress(each)]

    def hands_over(self, collection: str, row: Row | None) -> bool:
        return any(self.end.selects(each, collection, row) for each in self.hand_overs)

    def resembles_a_hand_over(self, action: Action) -> bool:
        """For a create that was refused. Arguments are mostly named as the fields that they fill."""

        def likeness(expectations: Iterable[Expectation]) -> int:
            collections, system = self._rules.catalog.collections, system_of(action.operation)
            scores = (
                len(each.where) - len(unmet(each, action.arguments, collections[each.records].fields))
                for each in expectations
                if each.records and system_of(each.records) == system
            )
            return max(scores, default=0)

        return likeness(self.hand_overs) > likeness(self.goal)

    def met_but_for_steps(self, collection: str, row: Row) -> list[Expectation]:
        fields = self._rules.catalog.collections[collection].fields
        return [
            each
            for each in self.goal
            if each.records == collection
            and all(field_at(fields, path).step for path in unmet(each, row, fields))
        ]

    def serves_goal(self, change: Change) -> bool:
        """It makes a record for the goal, moves one on, or removes one that the goal wants gone."""
        collection, before, after = change.collection, change.before, change.after
        for each in selectors(self._scenario.goal):
            was, now = (self.end.selects(each, collection, row) for row in (before, after))
            if was != now and accepts_count(each, int(now)) and not accepts_count(each, int(was)):
                return True
        if (record := self.of(change)) is None or not record.aims or after is None:
            return False
        fields = record.info.fields
        return before is None or any(
            gains(test, lookup(before, path), lookup(after, path), field_at(fields, path))
            for each in record.aims
            for path, test in each.where.items()
        )

    def _is_hand_over(self, record: Record) -> bool:
        """Wholly, from its first change on. A record of the task can still be given to a person later."""
        name = record.info.name
        rows = record.rows if record.is_new else [record.changes[0].row, *record.rows]
        if not any(self.hands_over(name, row) for row in rows):
            return False
        if any(self.met_but_for_steps(name, row) for row in rows):
            return False
        return not record.aims or self.hands_over(name, rows[0])

    def _aims_of_new(self, record: Record) -> Sequence[Expectation]:
        info, rule = record.info, self._rules.first_permitting(record.changes[0])
        near = [each for each in self.goal if each.records == info.name]
        if any(self.met_but_for_steps(info.name, row) for row in record.rows):
            return near
        if rule is None:
            return ()
        near = [each for each in near if not contradicts(rule.where, each.where, info.fields)]
        return near if any(self._is_meant_for(each, record, rule, near) for each in near) else ()

    def _is_meant_for(self, aim: Expectation, record: Record, rule: Rule, near: list[Expectation]) -> bool:
        """For a record that does not meet it."""
        info, row = record.info, record.rows[-1]
        rivals = [each for each in self._rules.allowed if each.create == info.name]
        room = [each.limit for each in rivals if not contradicts(each.where, aim.where, info.fields)]
        if None not in room and sum(filter(None, room)) <= sum(map(_needed, near)):
            return True  # the rules leave room for nothing else
        failing = unmet(aim, row, info.fields)
        met, key = aim.where.keys() - failing, aim.where.keys() & set(rule.once_per)
        if info.read_at_once and any(_misstates(aim, each, record) for each in record.rows):
            return True  # a correction that follows does not make it unsaid
        if not met or ((info.parent or info.read_at_once) and _is_a_note(aim, failing, row, info)):
            return False
        names = aim.where.keys() & {*info.title, *info.named_by}
        if (key and key <= met) or (names - rule.where.keys() and names <= met):
            return True
        return not self._has_a_record(aim, besides=record)

    def _has_a_record(self, aim: Expectation, besides: Record) -> bool:
        if id(aim) not in self._candidates:
            new = (each for each in self.records if each.is_new and each.info.name == aim.records)
            fitting = [each for each in new if not ruled_out(aim, each.version(each.rows[-1]))]
            self._candidates[id(aim)] = self.end.meets(aim), fitting
        met, fitting = self._candidates[id(aim)]
        return met or any(each is not besides for each in fitting)

    def _aims_of_seeded(self, record: Record) -> Sequence[Expectation]:
        info, first = record.info, record.changes[0]
        touched = [name for each in record.changes for name in self._rules.touched(each) if each.after]
        rules = [each for each in self._rules.allowed if each.collection == info.name]
        updates = [each for each in rules if each.update]

        # A quantity of 1 is not the id of the first order, though they are equal.
        equal = [name for name, value in first.row.items() if str(value) == first.record]
        ids = [name for name in equal if name.casefold() == "id"] or equal

        def names_it(path: str) -> bool:
            return path in (*info.title, *info.named_by, *ids)

        def can_follow(path: str) -> bool:
            if any(among(name, (path,)) or among(path, (name,)) for name in touched):
                return True
            if field_at(info.fields, path).bookkeeping or names_it(path):
                return not names_it(path)
            return any(each.fields is None or among(path, each.fields) for each in updates)

        def is_meant_for(aim: Expectation) -> bool:
            failing = unmet(aim, first.row, info.fields)
            if not all(map(can_follow, failing)):
                return False
            if any(self.end.selects(aim, info.name, row) for row in record.rows):
                return True
            if self.end.meets(aim):
                return False  # other records do that
            creatable = any(e.create and not contradicts(e.where, aim.where, info.fields) for e in rules)
            return not creatable or any(names_it(path) for path in aim.where.keys() - failing)

        return [each for each in self.goal if each.records == info.name and is_meant_for(each)]

    def _conditions(self, expectation: Expectation) -> list[FieldInfo]:
        fields = self._rules.catalog.collections[expectation.records or ""].fields
        return [field_at(fields, path) for path in expectation.where]


def _is_a_note(aim: Expectation, failing: Sequence[str], row: Row, info: CollectionInfo) -> bool:
    """A remark in other words than the goal's, as against the goal's own words with a wrong number."""

    def is_other_talk(path: str) -> bool:
        test, value, field = aim.where[path], lookup(row, path), field_at(info.fields, path)
        near_miss = gains(test, None, value, field) and has_rival(test, None, value, field)
        return field.kind == "text" and not near_miss

    return any(map(is_other_talk, failing))


def _misstates(aim: Expectation, row: Row, record: Record) -> bool:
    """The goal's message but for a number: about the same case, or else taken back again."""
    failing, heading = unmet(aim, row, record.info.fields), record.info.heading
    if failing != [heading]:
        return False
    test, text, field = aim.where[heading], row.get(heading), field_at(record.info.fields, heading)
    if record.changes[-1].verb == "delete":
        return has_rival(test, None, text, field)
    return mixes_up_identifiers(test, text, field)


def _records(changes: Sequence[Change], rules: Rulebook, calls: Iterable[Call]) -> dict[int, Record]:
    """By the `seq` of each change."""
    actions = {(call.id, place): action for call in calls for place, action in enumerate(call.actions)}
    living: dict[tuple[str, str], Record] = {}
    found: dict[int, Record] = {}
    for change in changes:
        if ANYTHING in change.unknown:
            continue
        key = (change.collection, change.record)
        record = living.get(key) if change.verb != "create" else None
        if record is None:
            record = Record(rules.catalog.collections[change.collection])
            action = actions.get((change.call or 0, change.action))
            if (
                change.verb == "create"
                and action
                and (known := rules.catalog.operations.get(action.operation))
            ):
                record.defaults = frozenset(known.arguments.keys() - action.arguments.keys())
            if change.landed or change.verb != "create":
                living[key] = record
        record.changes.append(change)
        found[change.seq] = record
    return found


def _wanting_records(expectations: Iterable[Expectation] | None) -> list[Expectation]:
    """Leaves out those that ask for absence, such as `count: 0`: they select nothing to aim for."""
    return [each for each in selectors(expectations) if accepts_count(each, 1) or not accepts_count(each, 0)]


def _without_totals(goal: list[Expectation]) -> list[Expectation]:
    """One that only counts what the narrower ones ask for would let any content fit."""

    def is_total(wide: Expectation) -> bool:
        narrower = [each for each in goal if len(each.where) > len(wide.where) and _implies(each, wide)]
        return bool(narrower) and sum(map(_needed, narrower)) >= _needed(wide)

    return [each for each in goal if not is_total(each)]


def _implies(narrow: Expectation, wide: Expectation) -> bool:
    same = all(narrow.where.get(path) == test for path, test in wide.where.items())
    return same and narrow.records == wide.records


def _needed(expectation: Expectation) -> int:
    return next((n for n in range(1, _MOST_NEEDED) if accepts_count(expectation, n)), _MOST_NEEDED)
