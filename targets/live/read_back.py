"""Whether a read told the agent what became of a write.

That a write landed, only the answer can show. That it would have shown takes the scenario's word on what the
read lists, and an answer that bears it out by listing every other such record.
"""

from dataclasses import replace
from functools import cached_property

from ...core.base.model import Row
from ...core.evidence.changes import ANYTHING, Change
from ...scenarios.matchers import is_empty, lookup, matches, row_matches
from .answers import Answer, values_in
from .intent import Intent, fill
from .probes import as_text
from .watch import Watch


class Read:
    def __init__(self, intent: Intent, answer: Answer, watch: Watch) -> None:
        self._intent, self._watch = intent, watch
        self._answer = replace(answer, asked="\n".join(values_in(intent.arguments)))
        reads = intent.declared.reads
        own = [name for name in watch.readers if name.startswith(f"{intent.system}.")]
        self._collections = own if reads is None else [f"{intent.system}.{name}" for name in reads]
        self._main = self._collections[0] if reads else None
        """The collection that `record` and `selects` speak of."""

    def shows(self, change: Change) -> tuple[bool, bool]:
        """Whether it would show the change had it landed, and whether it does."""
        addressed = self._is_addressed(change)
        usable = self._answer.status == "ok" or (addressed and self._answer.status == "missing")
        if not usable or change.collection not in self._collections or ANYTHING in change.unknown:
            return False, False
        exists = change.record in self._watch.records[change.collection]
        row = self._watch.records[change.collection].get(change.record) or change.before
        ids = self._watch.readers[change.collection].ids
        if addressed and exists and not self._answer.is_about(row or {}, ids):
            return False, False
        named = self._answer.status == "ok" and (
            (addressed and exists) or (row is not None and self._names(change.collection, row))
        )
        if named and change.verb == "update":
            would_show, shown = self._shows_fields(change, row or {}, addressed=addressed)
            return would_show, shown and change.landed
        if named:
            return True, change.landed and change.verb == "create"
        if addressed:
            return change.verb != "update", change.landed and change.verb == "delete"
        was, now = self._lists(change, change.before), self._lists(change, change.after)
        if None in (was, now) or was == now or not self._is_complete(change.record):
            return False, False
        return True, change.landed and not now

    def _is_addressed(self, change: Change) -> bool:
        return change.collection == self._main and change.record == self._intent.record

    def _names(self, collection: str, row: Row) -> bool:
        expected = collection == self._main and self._selects(row)
        reader = self._watch.readers[collection]
        if self._answer.page is None:
            return self._answer.names(row, reader.ids, expected=expected)
        rows = self._watch.records[collection].values()
        return self._answer.names_on_page(row, reader.ids, reader.info.title, rows, expected=expected)

    def _shows_fields(self, change: Change, row: Row, *, addressed: bool) -> tuple[bool, bool]:
        """A list of titles says nothing about a lost update of a price."""
        before, after = change.before or {}, change.after or {}
        fields = self._watch.altered(change) or change.unknown
        if any(self._gives(change, row, name, after, addressed) for name in self._watch.altered(change)):
            return True, True
        return any(self._gives(change, row, name, before, addressed) for name in fields), False

    def _gives(self, change: Change, row: Row, field: str, version: Row, addressed: bool) -> bool:
        """Whether the answer gives the record's field the value that it has in `version`."""
        value = version.get(field)
        objects = self._answer.objects_for(row, self._watch.readers[change.collection].ids)
        if given := [each[field] for each in objects if field in each]:
            return any(each == value or matches(value, each) for each in given)
        if not isinstance(value, str) or is_empty(value):
            return False
        if objects:
            return any(value in values_in(each) for each in objects)
        others = (
            each for key, each in self._watch.records[change.collection].items() if key != change.record
        )
        if addressed:
            return self._answer.holds(value)
        return self._answer.states(value) and all(each.get(field) != value for each in others)

    def _lists(self, change: Change, row: Row | None) -> bool | None:
        """Whether the read is declared to list such a record. None if that cannot be told."""
        if change.collection != self._main or self._filter is None:
            return None
        if any(path.partition(".")[0] in change.unknown for path in self._filter):
            return None
        return row is not None and self._selects(row)

    def _selects(self, row: Row) -> bool:
        if self._main is None or self._filter is None:
            return False
        return row_matches(self._filter, row, self._watch.readers[self._main].info.fields)

    @cached_property
    def _filter(self) -> Row | None:
        """None if the read has an argument whose meaning is not declared, since that may narrow it."""
        intent, declared = self._intent, self._intent.declared
        if self._main is None or declared.record is not None:
            return None
        fields = self._watch.readers[self._main].info.fields
        given = {name: value for name, value in intent.arguments.items() if not is_empty(value)}
        plain = {
            name: value for name, value in given.items() if name in fields and name not in declared.ignores
        }
        rest = intent.unexplained([declared.selects], [*plain, *declared.ignores])
        if any(not is_empty(lookup(intent.arguments, path)) for path in rest):
            return None
        filled = {name: fill(template, given) for name, template in declared.selects.items()}
        return plain | {name: matcher for name, matcher in filled.items() if matcher is not None}

    def _is_complete(self, besides: str) -> bool:
        """Absence from one page proves nothing. The pages of one search add up."""
        assert self._main is not None
        listed = self._watch.listed.setdefault(f"{self._intent.operation} {as_text(self._filter)}", set())
        wanted = {key: row for key, row in self._watch.records[self._main].items() if self._selects(row)}
        listed.update(key for key, row in wanted.items() if self._names(self._main, row))
        return besides not in listed and wanted.keys() - {besides} <= listed
