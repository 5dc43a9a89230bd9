"""One described collection: its record type, and the rules that every write to it obeys."""

import json
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import count
from uuid import NAMESPACE_URL, uuid5

import regex
from pydantic import JsonValue

from ....core.base.model import Row
from ....core.evidence.catalog import Parent
from ....core.protocols.rest_mocks import MockField
from ...engine.errors import AlreadyExists, Invalid, NotFound, Refusal, Unsupported
from ...engine.names import shape_of
from ...engine.records import Record
from ...engine.transaction import Transaction
from .made_up import text_like
from .models import Closed, Fields, build_model

_TITLES = ("reference", "number", "title", "name", "subject", "summary", "email")
_ANNOTATIONS = ("comment", "note")


class Conflict(Refusal):
    """Unlike AlreadyExists, it does not say that the request's own effect is there."""

    status = 409


class _Described(Closed, Record):
    model_config = Closed.model_config


@dataclass(frozen=True, eq=False)
class Table:
    system: str
    name: str
    noun: str
    path: str
    fields: Fields
    id: str
    scope: tuple[str, ...]
    """The fields that its path's placeholders stand for."""
    unique: tuple[tuple[str, ...], ...]
    parent: "Table | None"
    single: bool = False
    seed: tuple[Row, ...] = ()
    incomplete: bool = False
    """It stands for a part of a vendor's API, so a field that it lacks is a gap and no mistake."""
    known_by: tuple[str, ...] = ()
    always_shown: tuple[str, ...] = ()

    @property
    def takes_names(self) -> bool:
        return bool(self.known_by) or (self.parent is not None and self.parent.takes_names)

    @property
    def collection(self) -> str:
        return f"{self.system}.{self.name}"

    @cached_property
    def shape(self) -> str:
        return shape_of(self.path)

    @property
    def title_fields(self) -> tuple[str, ...]:
        known = (*(name for key in self.unique for name in key), *_TITLES)
        return tuple(name for name in known if name in self.fields)[:1]

    @property
    def annotated(self) -> Parent | None:
        if self.parent and not self.parent.scope and self.noun.endswith(_ANNOTATIONS):
            return Parent(field=self.scope[0], collection=self.parent.collection)
        return None

    @cached_property
    def record(self) -> type[Record]:
        address = self.address
        attributes = {name: f"field{number}" for number, name in enumerate(self.fields)}

        class Base(_Described):
            collection = self.collection
            noun = self.noun.replace("_", " ")
            title_fields = self.title_fields
            parent_record = self.annotated

            @property
            def record_id(self) -> str:
                return _joined([getattr(self, attributes[name]) for name in address])

        return build_model(self.noun, Base, self.fields, demanding=False)

    @property
    def address(self) -> tuple[str, ...]:
        return self.scope if self.single else (*self.scope, self.id)

    def key(self, row: Row) -> str:
        return _joined([row.get(name) for name in self.address])

    def business_key(self, row: Row) -> str | None:
        """What keeps a second record like this one out, if anything does."""
        keys = (self._values(names, row) for names in ((self.id,), *self.unique))
        return next(filter(None, keys), None)

    def find(self, tx: Transaction, at: Row) -> Row | None:
        self.require_parent(tx, at)
        record = tx.get(self.record, self.key(at))
        return None if record is None else record.row()

    def is_new(self, tx: Transaction, row: Row) -> bool:
        """It was made in this trial, so the real system may have filled in what its maker left out."""
        return tx.as_of(0).get(self.record, self.key(row)) is None

    def require(self, tx: Transaction, at: Row) -> Row:
        if (row := self.find(tx, at)) is None:
            raise NotFound(
                f"No {self.record.noun} {self.key(at) if self.single else at.get(self.id)} exists."
            )
        return row

    def require_parent(self, tx: Transaction, at: Row) -> None:
        if self.parent is not None:
            values = [at.get(name) for name in self.scope]
            self.parent.require(tx, dict(zip(self.parent.address, values, strict=False)))

    def within(self, tx: Transaction, at: Row) -> Iterator[Row]:
        rows = (record.row() for record in tx.all(self.record))
        return (row for row in rows if all(row[name] == at.get(name) for name in self.scope))

    def complete(self, tx: Transaction, given: Row, reserved: Container[str] = ()) -> Record:
        """A new record, with what the system fills in."""
        if missing := [name for name in self.scope if given.get(name) is None]:
            raise Invalid(f'Each {self.record.noun} needs "{missing[0]}".', field=missing[0])
        self.require_parent(tx, given)
        row = {name: self.moment(name, tx.now) for name, each in self.fields.items() if each.stamp}
        row |= self._with_twins(given, {})
        for name, each in self.fields.items():
            if each.serial and name != self.id and row.get(name) is None:
                row[name] = self._new_id(tx, name)
        if row.get(self.id) is None and not self.single:
            keys = (row | {self.id: self._new_id(tx, self.id)} for _ in count())
            row = next(
                each
                for each in keys
                if not tx.has_seen(self.record, self.key(each)) and self.key(each) not in reserved
            )
        return self.record.model_validate(row)

    def insert(self, tx: Transaction, given: Row) -> Row:
        record = self.complete(tx, given)
        self._refuse_clash(tx, record.row(), AlreadyExists)
        return tx.insert(record).row()

    def update(self, tx: Transaction, old: Row, values: Row) -> Row:
        new = self.record.model_validate(old | self._with_twins(values, old)).row()
        if new == old:
            return old
        self._refuse_clash(tx, new, Conflict)
        stamps = [name for name, each in self.fields.items() if each.stamp == "updated"]
        new |= {name: self.moment(name, tx.now) for name in stamps}
        return tx.update(self.record.model_validate(new)).row()

    def require_known_effect(self, old: Row, values: Row) -> None:
        """A value that no answer shows may be an order, such as to add 5, which a repeat does again."""
        unsure = [name for name, value in values.items() if value and self.leaves_open(name, "effect")]
        if unsure and all(name in unsure or old[name] == value for name, value in values.items()):
            raise Unsupported(
                f'The {self.system} mock does not know what an update does with "{unsure[0]}". If it sets a '
                'value, give that field "same_as" or "write_only". If a repeat does it again, give the '
                'operation "idempotent: false".'
            )

    def leaves_open(self, name: str, *what: str) -> bool:
        field = self.fields[name]
        return field.unsure in what and not (field.same_as or field.write_only)

    def may_be_key(self, name: str) -> bool:
        return name in self.fields and self.leaves_open(name, "key") and (name,) not in self.unique

    def unique_values(self, row: Row) -> Mapping[str, tuple[str, ...]]:
        return {values: names for names in self.unique if (values := self._values(names, row))}

    def moment(self, name: str, now: datetime) -> JsonValue:
        kind = self.fields[name].type
        if kind in ("integer", "number"):
            return int(now.timestamp())
        return now.date().isoformat() if kind == "date" else now.isoformat(timespec="seconds")

    def shown(self, row: Row) -> Row:
        return {name: value for name, value in row.items() if value is not None or self.fields[name].nullable}

    def _with_twins(self, values: Row, old: Row) -> Row:
        """A value that requests and answers name differently is held under both names."""
        values = dict(values)
        for name, field in self.fields.items():
            if field.same_as is None:
                continue
            twin, _, part = field.same_as.partition(".")
            if name in values and (old or values[name] is not None):
                held = values.get(twin, old.get(twin))
                others = held if isinstance(held, dict) else {}
                values[twin] = others | {part: values[name]} if part else values[name]
            elif twin in values and not part and field.type == self.fields[twin].type:
                values[name] = values[twin]
        return values

    def _refuse_clash(self, tx: Transaction, row: Row, refusal: type[Refusal]) -> None:
        own = self.unique_values(row)
        for other in self.within(tx, row) if own and not self.single else ():
            if other[self.id] != row[self.id] and (shared := own.keys() & self.unique_values(other)):
                names = " and ".join(own[min(shared)])
                raise refusal(f"The {self.record.noun} {other[self.id]} has this {names} already.")

    def _values(self, names: tuple[str, ...], row: Row) -> str | None:
        """As in a database, a key with a missing part clashes with nothing."""
        if any(row.get(name) in (None, "") for name in names):
            return None
        values = {name: _folded(self.fields[name], row.get(name)) for name in (*self.scope, *names)}
        return json.dumps(values, sort_keys=True)

    def _new_id(self, tx: Transaction, name: str) -> JsonValue:
        field = self.fields[name]
        counter = self.record.collection + ("" if name == self.id else f".{name}")
        number = tx.next_number(counter)
        if field.type == "uuid":
            return str(uuid5(NAMESPACE_URL, f"{counter}/{number}"))
        if field.type in ("integer", "number"):
            return number
        if field.looks_like and regex.search(field.looks_like, str(number), timeout=1.0):
            return str(number)
        made = text_like(field.looks_like, usual := f"{self.noun[:3]}_{number}")
        # A pattern may have too few values, and the search for a free one must end.
        return usual if tx.has_seen(self.record, made) else made


def _folded(field: MockField, value: JsonValue) -> JsonValue:
    return value.casefold() if field.type == "email" and isinstance(value, str) else value


def _joined(parts: list[JsonValue]) -> str:
    return "/".join(str(part).replace("%", "%25").replace("/", "%2F") for part in parts) if parts else "1"
