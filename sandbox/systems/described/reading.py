"""The operations that read a described collection."""

from collections.abc import Callable, Iterator
from typing import Any

from pydantic import JsonValue

from ....core.base.model import Row
from ....core.protocols.rest_mocks import MockField, MockOperation, Role
from ...engine.errors import Invalid
from ...engine.gaps import unknown_fields
from ...engine.system import Operation
from ...engine.transaction import Transaction
from .layout import Endpoint
from .models import Closed, Fields
from .on_demand import DescribedOperation, arguments_of
from .table import Table

AnyOperation = Operation[Any, ..., Row]
_Function = Callable[[Transaction, Closed], Row]

_ROLES: dict[Role, MockField] = {
    "limit": MockField(type="integer", minimum=1),
    "offset": MockField(type="integer", minimum=0),
    "page": MockField(type="integer", minimum=0),
    "cursor": MockField(),
    "search": MockField(),
}


def address_fields(endpoint: Endpoint) -> dict[str, MockField]:
    fields = endpoint.table.fields
    return {name: MockField(type=fields[name].type, required=True) for name in endpoint.address}


def documented(function: _Function, endpoint: Endpoint, text: str) -> _Function:
    function.__doc__ = f"{text} ({endpoint.route})"
    return function


def words(table: Table) -> str:
    return table.noun.replace("_", " ")


def query_fields(endpoint: Endpoint) -> Fields:
    """A filter takes several values, of which one must fit."""
    fields = endpoint.table.fields
    filters = {
        param: MockField(type=fields[name].type, choices=fields[name].choices, many=True)
        for param, name in _filters(endpoint).items()
    }
    return filters | {param: _ROLES[role] for role, param in _roles(endpoint).items()}


def get_operation(endpoint: Endpoint) -> AnyOperation:
    table = endpoint.table

    def get(tx: Transaction, arguments: Closed) -> Row:
        return table.shown(table.require(tx, arguments.row()))

    return DescribedOperation(
        f"{table.system}.{endpoint.name}",
        documented(get, endpoint, f"Read one {words(table)}."),
        writes=False,
        record=lambda arguments: table.key(arguments.row()),
        **arguments_of(endpoint.name, Closed, address_fields(endpoint)),
    )


def fixed_operation(system: str, name: str, spec: MockOperation) -> AnyOperation:
    def answer(tx: Transaction, arguments: Closed) -> Row:
        return {"reply": spec.reply}

    answer.__doc__ = f"Read a fixed answer. ({spec.route})"
    return Operation(f"{system}.{name}", answer, writes=False)


def list_operation(endpoint: Endpoint) -> AnyOperation:
    table, filters, roles = endpoint.table, _filters(endpoint), _roles(endpoint)

    address, order = endpoint.address, endpoint.spec.order or "oldest"

    def search(tx: Transaction, arguments: Closed) -> Row:
        given = arguments.row()
        asked: dict[Role, JsonValue] = {role: given[param] for role, param in roles.items()}
        table.require_parent(tx, given)
        text = str(asked.get("search") or "").casefold()
        left_out = (param for param in endpoint.spec.defaults if param in filters and given[param] is None)
        usual = [(filters[param], endpoint.spec.defaults[param]) for param in left_out]
        rows = [
            row
            for row in table.within(tx, given)
            if all(row[name] == given[name] for name in address)
            and all(row[name] in (value, None) or _is_guessed(table, row, name) for name, value in usual)
            and _passes(tx, table, row, [(name, given[param]) for param, name in filters.items()])
            and (not text or any(text in each.casefold() for each in _texts(row)))
        ]
        return _page(endpoint, rows[::-1] if order == "newest" else rows, asked)

    return DescribedOperation(
        f"{table.system}.{endpoint.name}",
        documented(search, endpoint, f"List {table.name.replace('_', ' ')}, {order} first."),
        writes=False,
        **arguments_of(endpoint.name, Closed, {**query_fields(endpoint), **address_fields(endpoint)}),
    )


def _filters(endpoint: Endpoint) -> dict[str, str]:
    filters = endpoint.spec.filters
    if filters is None:
        fields = endpoint.table.fields.items()
        filters = {name: name for name, each in fields if each.type != "object" and not each.fields}
    taken = (*endpoint.address, *endpoint.spec.params.values())
    return {param: name for param, name in filters.items() if param not in taken}


def _roles(endpoint: Endpoint) -> dict[Role, str]:
    return {
        role: param
        for role, param in endpoint.spec.params.items()
        if role in _ROLES and param not in endpoint.address
    }


def _passes(tx: Transaction, table: Table, row: Row, wanted: list[tuple[str, JsonValue]]) -> bool:
    """A value that we only guessed must not hide a record which the agent has made."""
    failed = [name for name, values in wanted if not _fits(table.fields[name], row[name], values)]
    if failed and all(_is_guessed(table, row, name) for name in failed) and table.is_new(tx, row):
        message = f'The {table.system} mock does not know which "{failed[0]}" a new {table.record.noun} has.'
        raise unknown_fields(message, table.record.collection, {failed[0]: {"default": "VALUE"}})
    return not failed


def _is_guessed(table: Table, row: Row, name: str) -> bool:
    return table.fields[name].unsure == "value" and row[name] == table.fields[name].default


def _fits(field: MockField, value: JsonValue, wanted: JsonValue) -> bool:
    if not isinstance(wanted, list):
        return True
    if field.type == "boolean" and not field.many:  # a flag that nobody has set is off
        return bool(value) in wanted
    held = value if isinstance(value, list) else [value]
    if field.type in ("email", "any"):
        return any(str(one).casefold() == str(other).casefold() for one in held for other in wanted)
    return any(each in wanted for each in held)


def _texts(value: JsonValue) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)


def _page(endpoint: Endpoint, rows: list[Row], asked: dict[Role, JsonValue]) -> Row:
    """`next` holds the arguments that lead to the following page."""
    table, spec = endpoint.table, endpoint.spec
    numbers = {role: value for role, value in asked.items() if isinstance(value, int)}
    size = numbers.get("limit") or spec.page_size
    start = numbers.get("offset", 0)
    if (page := numbers.get("page", spec.first_page) - spec.first_page) > 0:
        start += page * (size or len(rows))
    if cursor := asked.get("cursor"):
        start = _after(table, rows, str(cursor))
    end = len(rows) if size is None else start + size
    following: Row | None = None
    if end < len(rows):
        ways: dict[Role, JsonValue] = {
            "cursor": str(rows[end - 1][table.id]),
            "page": spec.first_page + end // (size or 1),
            "offset": end,
        }
        following = {spec.params[role]: value for role, value in ways.items() if role in asked}
    return {
        "items": [table.shown(row) for row in rows[start:end]],
        "total": len(rows),
        "offset": start,
        "limit": size,
        "next": following,
    }


def _after(table: Table, rows: list[Row], cursor: str) -> int:
    for number, row in enumerate(rows, 1):
        if str(row[table.id]) == cursor:
            return number
    raise Invalid("The cursor is not valid for this list.")
