"""The records at some point of a trial: the initial state with the changes that landed."""

from collections.abc import Iterable

from ..evidence.base import Row
from ..evidence.changes import Change
from ..evidence.trial import World
from ..scenarios.matchers import matches, row_matches
from ..scenarios.rules import Expectation


class State:
    def __init__(self, world: World, changes: Iterable[Change] = ()) -> None:
        self._world = world
        self._touched: dict[str, dict[str, Row | None]] = {}
        for change in changes:
            self.apply(change)

    def apply(self, change: Change) -> None:
        if change.landed:
            self._touched.setdefault(change.collection, {})[change.record] = change.after

    def get(self, collection: str, record: str) -> Row | None:
        seeded = self._world.records.get(collection, {}).get(record)
        return self._touched.get(collection, {}).get(record, seeded)

    def holds(self, expectations: Iterable[Expectation] | None) -> bool:
        """An absent list never holds; an empty one always does."""
        return expectations is not None and all(self.meets(each) for each in expectations)

    def meets(self, expectation: Expectation) -> bool:
        if expectation.records is None:
            return any(self.holds(alternative) for alternative in expectation.alternatives)
        return accepts_count(expectation, self.count(expectation))

    def count(self, expectation: Expectation) -> int:
        return len(self.selected(expectation))

    def selected(self, expectation: Expectation) -> list[Row]:
        collection = expectation.records or ""
        rows = self._world.records.get(collection, {}) | self._touched.get(collection, {})
        return [
            row for row in rows.values() if row is not None and self.selects(expectation, collection, row)
        ]

    def selects(self, expectation: Expectation, collection: str, row: Row | None) -> bool:
        if row is None or expectation.records != collection:
            return False
        return row_matches(expectation.where, row, self._world.catalog.collections[collection].fields)


def accepts_count(expectation: Expectation, count: int) -> bool:
    return count >= 1 if expectation.count is None else matches(expectation.count, count)
