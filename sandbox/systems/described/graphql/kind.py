"""A GraphQL schema becomes a system with a collection for each type of record."""

from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from .....core.base.errors import ContentError
from .....core.protocols.rest_mocks import Mock
from ....engine.face import Face
from ....engine.names import singular, snake
from ....engine.system import System
from ..keys import key_field, key_records
from ..kinds import Kind
from ..layout import NOW, check_defaults
from ..models import converted
from ..on_demand import DescribedSystem, RecordType
from ..system import seed_tables
from ..table import Table
from .face import build_face
from .operations import get_operation, list_operation, write_operation
from .resolver import Api
from .schema import collection_name, fields_of, schema_of, translate


def build(name: str, mock: Mock) -> tuple[System, Face]:
    if not mock.url or mock.sdl is None:
        raise ContentError(
            ("mocks", name), 'needs "graphql" and a "url", such as https://shop.example/graphql.'
        )
    schema, tables = schema_of(mock.sdl), dict[str, Table]()
    for own, given in mock.collections.items():
        at, noun = ("mocks", name, "collections", own), given.noun or singular(own)
        check_defaults((*at, "fields"), given.fields)
        twins = (each.same_as.partition(".")[0] for each in given.fields.values() if each.same_as)
        if unknown := {*twins, *(each for key in given.unique for each in key)} - given.fields.keys():
            raise ContentError(at, f'"{min(unknown)}" is not a field.')
        tables[own] = Table(name, own, noun, "", given.fields, "id", (), given.unique, None, seed=given.seed)
    writes: dict[str, Any] = {}
    keys = key_records(name, mock.idempotency_hours)
    for own, spec in mock.mutations.items():
        table = tables[collection_name(spec.effect[1])]
        for key, value in spec.set.items():
            try:
                converted(table.fields[key], None if value == NOW else value)
            except (KeyError, ValidationError) as error:
                at = ("mocks", name, "mutations", own, "set", key)
                raise ContentError(at, f"is no field of {table.name} that can hold {value!r}.") from error
        writes[own] = write_operation(mock, own, fields_of(schema.mutation_type)[own], table, keys)
    lists = {each: list_operation(each) for each in tables.values()}
    gets = {each: get_operation(each) for each in tables.values()}
    records: list[Any] = [RecordType(each) for each in tables.values()]
    if any(key_field(mock, each.fields) for each in tables.values()):
        records.append(keys)
    system = DescribedSystem(
        name,
        records,
        lambda tx, state: seed_tables(tx, state, [*tables.values()]),
        operations=[*lists.values(), *gets.values(), *writes.values()],
        implicit=True,
    )
    return system, build_face(name, Api(mock, tables, lists, gets, writes), schema)


def overview(name: str, mock: Mock) -> Iterator[str]:
    mutations = fields_of(schema_of(mock.sdl or "").mutation_type)
    yield f"{name}: {len(mock.mutations)} of {len(mutations)} mutations are mocked."
    for own, spec in mock.mutations.items():
        yield f"  {name}.{snake(own)}: {own} {spec.effect[0]}s {name}.{collection_name(spec.effect[1])}"
    for own, each in mock.collections.items():
        yield f"  {name}.list_{own}, {name}.get_{each.noun}: the queries for {own}"
    yield from (f'  not under "mutations": {each}' for each in mutations if each not in mock.mutations)
    yield "  assumed: an argument named like a field tests for equality, and the oldest record comes first"
    yield "  assumed: a mutation sets the fields that its arguments name, and computes only ids and times"
    for own, each in mock.collections.items():
        for key, field in each.fields.items():
            if field.unsure and not (field.same_as or field.write_only):
                yield f'  unknown: where answers show "{key}" of {own}. Give it "same_as" or "write_only".'


KIND = Kind(translate, build, overview)
