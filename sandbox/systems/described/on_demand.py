"""A system whose models are built when a trial first needs them. For a large API, all take seconds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from ....core.base.model import Row
from ....core.evidence.catalog import CollectionInfo, FieldInfo, FieldKind, OperationInfo, SystemInfo
from ....core.protocols.rest_mocks import FieldType, MockField
from ...engine.additions import AddedField
from ...engine.describe import describe_collection
from ...engine.system import Operation, System
from .models import Closed, Fields, build_model
from .table import Table

_KINDS: dict[FieldType, FieldKind] = {
    "text": "text",
    "uuid": "text",
    "integer": "number",
    "number": "number",
    "boolean": "boolean",
    "time": "time",
    "date": "time",
    "email": "address",
    "object": "object",
    "any": "any",
}


@dataclass(frozen=True)
class DescribedOperation(Operation[Any, ..., Row]):
    fields: Callable[[], Fields] = dict
    model: Callable[[], type[Closed]] = lambda: Closed
    key_name: str = ""
    """The header or field that it takes as an idempotency key."""

    @property
    def arguments(self) -> type[Closed]:
        return self.model()

    def info(self) -> OperationInfo:
        return OperationInfo(
            name=self.name,
            writes=self.writes,
            idempotent=self.idempotent,
            description=self.function.__doc__ or "",
            arguments=infos(self.fields()),
            idempotency_key=self.key_name,
        )


def arguments_of(name: str, base: type[Closed], fields: Fields) -> dict[str, Any]:
    """The keys of a DescribedOperation that give its arguments."""
    return {"fields": lambda: fields, "model": cache(lambda: build_model(name, base, fields, demanding=True))}


class RecordType:
    """Stands in for a table's record type until more than its collection's name is asked for."""

    def __init__(self, table: Table) -> None:
        self.table, self.collection = table, table.collection

    def __getattr__(self, name: str) -> Any:
        return getattr(self.table.record, name)


class DescribedSystem(System):
    def info(
        self, faces: Sequence[str] = (), added: Mapping[str, Mapping[str, AddedField]] = {}
    ) -> SystemInfo:
        records: Sequence[Any] = self.records
        return SystemInfo(
            name=self.name,
            collections=tuple(
                _collection(each.table) if isinstance(each, RecordType) else describe_collection(each, {})
                for each in records
            ),
            operations=tuple(operation.info() for operation in self.operations),
            faces=tuple(faces),
            implicit=self.implicit,
        )


def infos(fields: Fields) -> dict[str, FieldInfo]:
    """What the engine would derive from their model."""
    return {name: _info(each) for name, each in fields.items()}


def _info(field: MockField) -> FieldInfo:
    choices = (
        tuple(map(str, field.choices)) if field.choices and field.type == "text" and not field.fields else ()
    )
    kind = "object" if field.fields else _KINDS[field.type]
    plain = _plain(kind, field.many, choices, field.bookkeeping or field.stamp == "updated", field.step)
    return plain.model_copy(update={"fields": infos(field.fields)}) if field.fields else plain


@cache
def _plain(kind: FieldKind, many: bool, choices: tuple[str, ...], bookkeeping: bool, step: bool) -> FieldInfo:
    return FieldInfo(kind=kind, many=many, choices=choices, bookkeeping=bookkeeping, step=step)


def _collection(table: Table) -> CollectionInfo:
    return CollectionInfo(
        name=table.collection,
        noun=table.noun.replace("_", " "),
        fields=infos(table.fields),
        title=table.title_fields,
        parent=table.annotated,
    )
