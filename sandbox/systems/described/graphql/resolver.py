"""Gives each field of one request its value, or says that the mock cannot."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from graphql import GraphQLNonNull, is_leaf_type

from .....core.base.model import Row
from .....core.protocols.graphql_requests import flattened
from .....core.protocols.rest_mocks import Mock
from ....engine.errors import Invalid, Unsupported
from ....engine.names import snake
from ....engine.transaction import Transaction
from ..on_demand import DescribedOperation
from ..table import Table
from .schema import (
    MUTATION_ID,
    collection_name,
    fields_of,
    id_argument,
    inputs_of,
    is_list,
    is_reference,
    item_type,
    named,
)

Info = Any
"""A GraphQLResolveInfo. The library leaves the types of its parts open."""

_PAGING = ("first", "after", "limit", "offset")
_EQUALS = ("eq", "_eq", "equals")
_MOST_FIELDS = 200_000


@dataclass(frozen=True)
class Api:
    mock: Mock
    tables: Mapping[str, Table]
    lists: Mapping[Table, DescribedOperation]
    gets: Mapping[Table, DescribedOperation]
    writes: Mapping[str, DescribedOperation]

    def table_of(self, kind: Any) -> Table | None:
        return self.tables.get(collection_name(kind.name)) if "id" in fields_of(kind) else None


@dataclass(frozen=True)
class _Record:
    table: Table
    row: Row


class Resolver:
    def __init__(self, api: Api, tx: Transaction) -> None:
        self._api, self._tx, self._left = api, tx, _MOST_FIELDS

    def __call__(self, source: Any, info: Info, /, **arguments: Any) -> Any:
        self._left -= 1
        if self._left < 0:
            raise Unsupported("The answer would be too large for the mock.")
        if isinstance(source, _Record):
            return self._of_record(source, info, arguments)
        if source is not None:  # a payload, a connection, or an object that was written as a whole
            if info.field_name not in source:
                in_payload = info.path.prev.prev is None and info.operation.operation.value == "mutation"
                fix = '. Give it in the mutation\'s "reply"' if in_payload else ""
                raise _gap(info, f"it does not know its value{fix}")
            return source[info.field_name]
        if info.parent_type is info.schema.mutation_type:
            return self._mutate(info, flattened(arguments))
        return self._query(info, arguments, {})

    def _mutate(self, info: Info, given: Row) -> Any:
        if (operation := self._api.writes.get(info.field_name)) is None:
            raise _gap(info, 'say under "mutations" what it writes')
        spec, field = self._api.mock.mutations[info.field_name], fields_of(info.parent_type)[info.field_name]
        verb, kind = spec.effect
        table = self._api.tables[collection_name(kind)]
        echo = given.pop(MUTATION_ID, None)
        if (address := id_argument(field, spec)) in given:
            given["id"] = given.pop(str(address))
        demands_id = isinstance(inputs_of(field).get("id"), GraphQLNonNull)
        if verb == "create" and demands_id and ("id",) not in table.unique:
            raise _gap(
                info, f'"id" may name another record. If it is the new one\'s, give {table.name} "unique: id"'
            )
        if verb == "delete" and (unknown := _explicit(info, given) - {"id"}):
            raise _gap(info, f'it does not know what "{min(unknown)}" means')
        row = operation(self._tx, operation.arguments.model_validate(given))
        record, result = _Record(table, row), named(info.return_type)
        plain: dict[str, Any] = {kind: record, "Boolean": True, "ID": row["id"]}
        if is_list(info.return_type) or not (result.name in plain or fields_of(result)):
            raise _gap(info, "it does not know what that returns")
        if result.name in plain:
            return plain[result.name]
        payload: dict[str, Any] = {MUTATION_ID: echo}
        for name, part in fields_of(result).items():
            own = named(part.type).name
            if name in ("errors", "userErrors"):
                payload[name] = []
            elif re.fullmatch(f"(deleted_)?({table.noun}_|entity_)?id", snake(name)):
                payload[name] = row["id"]
            elif not is_list(part.type) and (own == kind or name in ("success", "ok")):
                payload[name] = plain.get(own)
        return payload | spec.reply

    def _of_record(self, source: _Record, info: Info, arguments: Row) -> Any:
        table, row, name = source.table, source.row, info.field_name
        if name in table.fields:
            if unknown := _explicit(info, arguments):
                raise _gap(info, f'it does not know what "{min(unknown)}" means')
            if (value := row[name]) is None and isinstance(info.return_type, GraphQLNonNull):
                raise _gap(info, 'it has no value. Give the field a "default"')
            if value is None:
                _require_known(info, table, row, name)
            if value is None or is_leaf_type(named(info.return_type)) or not self._leads_to_records(info):
                return value
            raise _gap(info, "it cannot write one record inside another")
        target = self._api.table_of(item_type(info.return_type))
        if target and not _is_many(info):
            if (reference := next((each for each in table.fields if is_reference(each, name)), None)) and (
                found := target.find(self._tx, {"id": row[reference]})
            ):
                return _Record(target, found)
            if reference and row[reference] is None and not isinstance(info.return_type, GraphQLNonNull):
                return None
            raise _gap(info, f'the {table.noun} refers to no record in "state"')
        back = [each for each in target.fields if is_reference(each, table.noun)] if target else []
        rivals = [each for other, each in fields_of(info.parent_type).items() if other != name]
        if len(back) != 1 or any(item_type(each.type) is item_type(info.return_type) for each in rivals):
            raise _gap(info, "it does not know which records belong here")
        return self._query(info, arguments, {back[0]: row["id"]})

    def _leads_to_records(self, info: Info) -> bool:
        return "id" in fields_of(item_type(info.return_type))

    def _query(self, info: Info, arguments: Row, within: Row) -> Any:
        if (table := self._api.table_of(item_type(info.return_type))) is None:
            raise _gap(info, "it gives no records of a collection")
        wanted, many = self._conditions(info, table, arguments) | within, _is_many(info)
        if not many and not wanted:
            raise _gap(info, "nothing says which record is meant")
        if many and not _names_all(info.field_name, table):
            raise _gap(info, f"its name suggests that it lists only some {table.name}")
        for row in table.within(self._tx, {}):
            for name in (each for each in wanted if row[each] is None):
                _require_known(info, table, row, name, filters=True)
                field = table.fields[name]
                if (field.choices or field.type == "boolean") and table.is_new(self._tx, row):
                    raise _gap(info, f'it does not know which "{name}" a new record has. Give it a "default"')
        operation = (self._api.gets if list(wanted) == ["id"] else self._api.lists)[table]
        rows: Any = operation(self._tx, operation.arguments.model_validate(wanted))["items"]
        usual = {
            name: value
            for name, value in arguments.items()
            if name in table.fields
            and name not in _explicit(info, arguments)
            and value in table.fields[name].choices
        }
        fitting = (row for row in rows if all(row[name] in (value, None) for name, value in usual.items()))
        records = [_Record(table, row) for row in fitting]
        if many:
            return _page(info, records, arguments)
        if len(records) > 1:
            raise _gap(info, "several records fit")
        return records[0] if records else None

    def _conditions(self, info: Info, table: Table, arguments: Row) -> Row:
        """Only tests for equality are understood."""
        wanted: Row = {}
        for name in sorted(_explicit(info, arguments) - {*_PAGING, *self._api.mock.ignore_params}):
            value = arguments[name]
            tests = value if name in ("filter", "where") and isinstance(value, dict) else {name: value}
            for key, test in tests.items():
                key = "id" if key not in table.fields and is_reference(key, table.noun) else key
                reference = next((each for each in table.fields if is_reference(each, key)), None)
                if reference and key not in table.fields and isinstance(test, dict) and list(test) == ["id"]:
                    key, test = reference, test["id"]
                if isinstance(test, dict) and len(test) == 1 and next(iter(test)) in _EQUALS:
                    (test,) = test.values()
                if key not in table.fields or table.fields[key].many or isinstance(test, dict | list | None):
                    raise _gap(info, f'it does not know how to select by "{key}" with this value')
                wanted[key] = test
        return wanted


def _gap(info: Info, reason: str) -> Unsupported:
    return Unsupported(f"The GraphQL mock cannot serve {info.parent_type.name}.{info.field_name}: {reason}.")


def _names_all(field: str, table: Table) -> bool:
    """Whether the field is named like notes, allNotes or notesConnection."""
    rest = field.lower().replace("_", "")
    for word in (table.name, table.noun, "all", "list", "get", "find", "connection", "collection"):
        rest = rest.replace(word.replace("_", ""), "", 1)
    return not rest


def _require_known(info: Info, table: Table, row: Row, name: str, *, filters: bool = False) -> None:
    """The real system may have a value here: its own, or one that was written under another name."""
    if not table.fields[name].read_only:
        return
    for other in table.fields:
        if table.leaves_open(other, "place", "effect") and row[other] is not None:
            raise _gap(info, f'it does not know where "{other}" shows. Give that "same_as" or "write_only"')
    if filters:
        raise _gap(info, f'only the real system sets "{name}". Give the field a "default"')


def _is_many(info: Info) -> bool:
    return is_list(info.return_type) or item_type(info.return_type) is not named(info.return_type)


def _explicit(info: Info, arguments: Row) -> set[str]:
    """Those that have a value, which is not just the schema's default."""
    written = {each.name.value for each in info.field_nodes[0].arguments or ()}
    defaulted = fields_of(info.parent_type)[info.field_name].args.keys() - written
    return {name for name, value in arguments.items() if value is not None and name not in defaulted}


def _page(info: Info, records: list[_Record], arguments: Row) -> Any:
    cursors = [str(each.row["id"]) for each in records]
    sizes = (arguments.get(name) for name in ("first", "limit"))
    size, start = (
        next((each for each in sizes if each is not None), len(records)),
        arguments.get("offset") or 0,
    )
    if not isinstance(size, int) or not isinstance(start, int) or min(size, start) < 0:
        raise Invalid("A page's size and offset must be whole numbers, and not negative.")
    if (after := arguments.get("after")) is not None:
        if after not in cursors:
            raise _gap(info, '"after" is none of its cursors')
        start += cursors.index(str(after)) + 1
    shown, marks = records[start : start + size], cursors[start : start + size]
    if is_list(info.return_type):
        return shown
    return {
        "nodes": shown,
        "edges": [{"node": each, "cursor": mark} for each, mark in zip(shown, marks, strict=True)],
        "totalCount": len(records),
        "pageInfo": {
            "hasNextPage": start + size < len(records),
            "hasPreviousPage": start > 0,
            "startCursor": marks[0] if marks else None,
            "endCursor": marks[-1] if marks else None,
        },
    }
