"""One entity set: its records, and the ways from them to others."""

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import JsonValue

from .....core.base.model import Row
from .....core.protocols.odata_services import EntitySet, Link, ODataService
from .....core.protocols.rest_mocks import Kind
from ....engine.errors import Invalid, Unsupported
from ....engine.gaps import unknown_fields
from ....engine.transaction import Transaction
from ..table import Table
from .drafts import VERSION
from .values import in_url, initial


@dataclass(frozen=True, eq=False)
class Entities:
    table: Table
    spec: EntitySet
    offers: tuple[Kind, ...]
    page_size: int | None
    service: ODataService
    others: "Mapping[str, Entities]"

    @property
    def label(self) -> str:
        return self.spec.name or self.table.name

    def rows(self, tx: Transaction) -> list[Row]:
        return [each.row() for each in tx.all(self.table.record)]

    def unknown(self, name: str) -> Exception:
        if self.spec.open or not name.isidentifier():
            return Unsupported(f'The {self.table.system} mock does not know "{name}" of {self.label}.')
        return Invalid(f"Property '{name}' is not found in type '{self.spec.type}'.", field=name)

    def unset(self, name: str) -> Unsupported:
        message = f'The mock does not know which "{name}" the service gives to a new record of {self.label}.'
        return unknown_fields(message, self.table.collection, {name: {"default": "VALUE"}})

    def value(self, row: Row, name: str, *, relied_on: bool = False) -> JsonValue:
        """What the service has in place of a missing value: SAP knows no null for text or numbers."""
        field = self.table.fields[name]
        if row[name] is not None:
            return row[name]
        if relied_on and field.read_only:
            raise Unsupported(
                f'Only the real service computes "{name}" of {self.label}. Give it a "default".'
            )
        blank = self.service.vendor == "sap" and field.type in ("text", "integer", "number", "boolean")
        return [] if field.many else initial(field.type) if blank or name in self.spec.never_null else None

    def follow(self, name: str) -> "tuple[Link, Entities]":
        if (link := self.spec.links.get(name)) is None:
            raise self.unknown(name)
        if link.target is None:
            raise Unsupported(
                f"The {self.table.system} mock cannot follow {self.label}/{name}: the file does not say "
                'which records belong together, or "only" leaves them out.'
            )
        return link, self.others[link.target]

    def inherited(self, row: Row, link: Link) -> Row:
        """The values that the records at the link's other end have."""
        if link.owner:
            return {link.owner: self.table.key(row)}
        return {other: row[own] for own, other in link.on.items()}

    def related(self, tx: Transaction, row: Row, name: str) -> list[Row]:
        link, target = self.follow(name)
        wanted = self.inherited(row, link)
        if link.owner:  # a record that names no owner belongs to the first, as to a default company
            first = next((each.record_id for each in tx.all(self.table.record)), None)
            return [each for each in target.rows(tx) if (each[link.owner] or first) == wanted[link.owner]]
        if None in wanted.values():
            return []
        return [each for each in target.rows(tx) if all(each[key] == value for key, value in wanted.items())]

    def predicate(self, row: Row) -> str:
        types, version = self.spec.properties, self.service.version
        parts = {key: in_url(types[key], row[key], version) for key in self.spec.keys}
        named = (f"{key}={text}" if len(parts) > 1 else text for key, text in parts.items())
        return f"({','.join(named)})"

    def etag(self, row: Row) -> str | None:
        return f'W/"{row[VERSION]}"' if self.spec.etag else None
