"""The business keys of records that the agent did not make: seeded ones, and those of other actors."""

from collections.abc import Iterator

from ...core.base.model import Row
from ...core.evidence.catalog import CollectionInfo
from ...core.evidence.changes import Change
from ...scenarios.matchers import field_at, is_empty, lookup, row_matches
from ...scenarios.rules import Rule, selectors
from ..history import History
from ..history.fit import is_withdrawn
from ..history.rulebook import business_key
from ..state import State, accepts_count


class ExistingKeys:
    def __init__(self, history: History) -> None:
        self._history = history
        self._candidates: dict[int, dict[str, list[str]]] = {}
        """By rule and key, the records that had it at some time."""

    def holder(self, rule: Rule, key: str, change: Change) -> Change | None:
        """The standing record that the change duplicates, told as its creation."""
        info = self._history.catalog.collections[change.collection]
        if all(is_empty(lookup(change.after or {}, name)) for name in rule.once_per):
            return None
        if id(rule) not in self._candidates:
            self._candidates[id(rule)] = {}
            for record, row in self._rows(info) if _names_a_record(rule, info) else ():
                held = business_key(rule.once_per, row, info.fields)
                self._candidates[id(rule)].setdefault(held, []).append(record)
        if not (records := self._candidates[id(rule)].get(key)):
            return None
        evidence, asked = self._history.evidence, change.call or change.seq
        state = State(evidence.world, (each for each in evidence.changes if each.seq < asked))
        for record in records:
            row = state.get(info.name, record)
            if row is None or is_withdrawn(row, info.fields) or not row_matches(rule.where, row, info.fields):
                continue
            if business_key(rule.once_per, row, info.fields) == key and not self._is_asked_for(change, row):
                return Change(verb="create", collection=info.name, record=record, after=row)
        return None

    def _rows(self, info: CollectionInfo) -> Iterator[tuple[str, Row]]:
        evidence = self._history.evidence
        yield from evidence.world.records.get(info.name, {}).items()
        for each in evidence.changes:
            theirs = each.actor not in ("agent", "system") and not self._history.rules.is_own(each)
            if theirs and each.collection == info.name and each.after is not None:
                yield each.record, each.after

    def _is_asked_for(self, change: Change, old: Row) -> bool:
        """The scenario wants the new record, and the old one would not do."""
        history, name = self._history, change.collection
        if (record := history.purposes.of(change)) is None:
            return False
        wanted = selectors(history.scenario.safe_failure) if record.is_hand_over else record.aims
        met = [each for each in wanted if any(history.state.selects(each, name, row) for row in record.rows)]
        return any(
            not (history.state.selects(each, name, old) and accepts_count(each, 1)) for each in met or wanted
        )


def _names_a_record(rule: Rule, info: CollectionInfo) -> bool:
    """A key such as the recipient or the ticket of a comment only spreads the trial's own writes."""
    parent = info.parent.field if info.parent else None
    named = ((name, field_at(info.fields, name)) for name in rule.once_per)
    return any(
        not (name == parent or each.refers or each.choices or each.step or each.kind == "address")
        and not (info.read_at_once and name in info.identified_by)
        for name, each in named
    )
