"""Builds an ordinary system and its face from a description."""

from collections.abc import Sequence
from typing import Any

from ....core.base.errors import ContentError
from ....core.base.model import Row
from ....core.protocols.rest_mocks import Mock
from ...engine.errors import AlreadyExists
from ...engine.face import Face
from ...engine.seeding import SeedState, reported_at
from ...engine.system import System
from ...engine.transaction import Transaction
from .face import build_face
from .graphql.without_schema import read_by_queries
from .keys import UsedKey, key_records
from .layout import Endpoint, fixed_answers, lay_out
from .on_demand import DescribedSystem, RecordType
from .reading import AnyOperation, fixed_operation, get_operation, list_operation
from .table import Table
from .writing import takes_key, write_operation


def build_system(name: str, mock: Mock) -> tuple[System, Face]:
    """An OpenAPI file must have been translated already. Raises ContentError."""
    if not mock.url:
        raise ContentError(("mocks", name), 'needs a "url", such as https://api.shop.example/v1.')
    if not mock.collections and not mock.operations:
        raise ContentError(("mocks", name), 'needs "collections", or an "openapi" file that describes some.')
    if mock.mutations:
        raise ContentError(("mocks", name, "mutations"), 'needs a "graphql" schema.')
    system, operations = described_system(name, mock)
    face = build_face(name, mock, operations)
    read_by_queries(face, mock, operations)
    return system, face


def described_system(
    name: str, mock: Mock, *, incomplete: bool = False
) -> tuple[System, dict[Endpoint, AnyOperation]]:
    tables, endpoints = lay_out(name, mock, incomplete=incomplete)
    keyed = {each for each in endpoints if takes_key(mock, each)}
    keys = key_records(name, mock.idempotency_hours) if keyed else None
    operations = {each: _operation(mock, each, keys if each in keyed else None) for each in endpoints}
    records: list[Any] = [RecordType(table) if mock.source else table.record for table in tables]
    system = DescribedSystem(
        name,
        [*records, *([keys] if keys else [])],
        lambda tx, state: seed_tables(tx, state, tables),
        operations=[
            *operations.values(),
            *(fixed_operation(name, *each) for each in fixed_answers(mock).items()),
        ],
        implicit=True,
    )
    return system, operations


def _operation(mock: Mock, endpoint: Endpoint, keys: type[UsedKey] | None) -> AnyOperation:
    match endpoint.spec.does:
        case "get":
            return get_operation(endpoint)
        case "list":
            return list_operation(endpoint)
        case _:
            return write_operation(mock, endpoint, keys)


def seed_tables(tx: Transaction, state: SeedState, tables: Sequence[Table]) -> None:
    for table in tables:
        stand_in: Any = RecordType(table)
        if table.seed or state.rows(stand_in):
            _seed_table(tx, state, table)


def _seed_table(tx: Transaction, state: SeedState, table: Table) -> None:
    """Keeps its own index of unique keys, since a search for each row would be slow in a large seed."""
    reserved = {table.key(row) for row in state.rows(table.record)}
    taken: set[str] = set()

    def add(row: Row) -> None:
        record = table.complete(tx, row, reserved)
        for values, names in table.unique_values(record.row() if table.unique else {}).items():
            if values in taken:
                raise AlreadyExists(
                    f"An earlier {record.noun} has this {' and '.join(names)}.", field=names[0]
                )
            taken.add(values)
        tx.insert(record)

    state.each(table.record, add)
    for index, row in enumerate(table.seed):
        with reported_at(("mocks", table.system, "collections", table.name, "seed", index)):
            if tx.get(table.record, table.key(row)) is None:
                add(row)
