"""The operations behind a schema: one for each mutation that is mapped, and two reads for each collection."""

from typing import Any

from graphql import GraphQLField

from .....core.base.model import Row
from .....core.protocols.rest_mocks import Mock, MockField
from ....engine.names import snake
from ....engine.transaction import Transaction
from ..keys import UsedKey, key_field, once
from ..layout import NOW
from ..models import Closed
from ..on_demand import DescribedOperation, arguments_of
from ..table import Table
from .schema import id_argument, inputs_of


def _plain(table: Table, names: Any) -> dict[str, MockField]:
    return {name: MockField(type=table.fields[name].type, many=table.fields[name].many) for name in names}


def list_operation(table: Table) -> DescribedOperation:
    def find(tx: Transaction, arguments: Closed) -> Row:
        wanted = arguments.given()
        return {"items": [row for row in table.within(tx, {}) if row | wanted == row]}

    find.__doc__ = f"Find the {table.name} whose fields equal these values, oldest first."
    arguments = arguments_of(table.name, Closed, _plain(table, table.fields))
    return DescribedOperation(f"{table.system}.list_{table.name}", find, writes=False, **arguments)


def get_operation(table: Table) -> DescribedOperation:
    def get(tx: Transaction, arguments: Closed) -> Row:
        row = table.find(tx, arguments.row())
        return {"items": [row] if row else []}

    get.__doc__ = f"Read one {table.noun}."
    return DescribedOperation(
        f"{table.system}.get_{table.noun}",
        get,
        writes=False,
        record=lambda arguments: table.key(arguments.row()),
        **arguments_of(table.noun, Closed, _plain(table, ["id"])),
    )


def write_operation(
    mock: Mock, name: str, field: GraphQLField, table: Table, keys: type[UsedKey]
) -> DescribedOperation:
    spec = mock.mutations[name]
    verb, address = spec.effect[0], id_argument(field, spec)
    names = ["id"] if verb == "delete" else ["id" if each == address else each for each in inputs_of(field)]

    keyed = key_field(mock, names) or ""

    def key_of(arguments: Closed) -> str | None:
        row = arguments.row()
        natural = table.business_key(row) if verb == "create" else None
        return natural or (str(row[keyed]) if row.get(keyed) else None)

    def write(tx: Transaction, arguments: Closed) -> Row:
        given = arguments.given()
        if not given.get(keyed):
            return perform(tx, given)
        return once(tx, keys, f"{name}: {given[keyed]}", given, lambda: perform(tx, given))

    def perform(tx: Transaction, given: Row) -> Row:
        given = given | {
            key: table.moment(key, tx.now) if each == NOW else each for key, each in spec.set.items()
        }
        if verb == "create":
            return table.insert(tx, {key: each for key, each in given.items() if each is not None})
        old = table.require(tx, given)
        if verb == "update":
            if spec.idempotent is None and not spec.set:
                table.require_known_effect(old, given)
            return table.update(tx, old, given)
        tx.delete(table.record.model_validate(old))
        return old

    write.__doc__ = f"{verb.capitalize()} one {table.noun}. (mutation {name})"
    # A mutation with `set` is a step, which may do more each time than its fields show.
    harmless = verb != "create" and not spec.set if spec.idempotent is None else spec.idempotent
    return DescribedOperation(
        f"{table.system}.{snake(name)}",
        write,
        writes=True,
        idempotent=harmless,
        destructive=verb != "create",
        record=None if verb == "create" else lambda arguments: table.key(arguments.row()),
        key=key_of,
        **arguments_of(name, Closed, _plain(table, names)),
    )
