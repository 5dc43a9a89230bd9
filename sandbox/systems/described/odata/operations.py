"""The operations on an entity set. A deep insert is one of them, so it lands or fails as a whole."""

from collections.abc import Callable
from typing import Any

from pydantic import JsonValue

from .....core.base.model import Row
from .....core.protocols.rest_mocks import Kind, MockField
from ....engine.errors import Invalid, PreconditionFailed, Refusal, Unsupported
from ....engine.names import operation_name
from ....engine.system import Operation
from ....engine.transaction import Transaction
from ..models import Closed, build_model
from .drafts import VERSION
from .entities import Entities
from .values import held, initial, is_annotation
from .views import view_of

AnyOperation = Operation[Any, ..., Any]

_DEEPEST = 8
_VERBS: dict[Kind, str] = {
    "list": "List records of",
    "get": "Read one record of",
    "create": "Create one record, with those nested in it, in",
    "update": "Change the given fields of one record of",
    "replace": "Replace all fields of one record of",
    "delete": "Delete one record of",
}


class PreconditionRequired(Refusal):
    status = 428


def operations_of(entities: Entities) -> dict[Kind, AnyOperation]:
    """Each takes the work to do after its arguments, which only say what was asked for."""
    table = entities.table
    plain = {name: MockField(type=each.type, many=each.many) for name, each in table.fields.items()}
    plain.pop(VERSION, None)
    nested = {name: MockField(type="any") for name in entities.spec.links}
    whole = build_model(table.noun, Closed, plain | nested, demanding=False)
    key = build_model(table.noun, Closed, {name: plain[name] for name in table.address}, demanding=False)
    query = build_model(table.name, Closed, {"filter": MockField(), "path": MockField()}, demanding=False)
    models = {"list": query, "get": key, "delete": key}

    def business_key(arguments: Closed) -> str | None:
        return table.business_key(_without_blank_key(entities, arguments.row()))

    def operation(kind: Kind) -> AnyOperation:
        def perform(tx: Transaction, arguments: Closed, work: Callable[[], Any] | None = None) -> Any:
            return work() if work else _plainly(tx, entities, kind, arguments.given())

        perform.__annotations__ = {"arguments": models.get(kind, whole)}
        perform.__doc__ = f"{_VERBS[kind]} {entities.label}."
        return Operation(
            f"{table.system}.{operation_name(kind, table.name, table.noun)}",
            perform,
            writes=kind not in ("list", "get"),
            idempotent=kind in ("update", "replace", "delete"),
            destructive=kind in ("update", "replace", "delete"),
            record=None if kind in ("list", "create") else lambda arguments: table.key(arguments.row()),
            key=business_key if kind == "create" else None,
        )

    return {kind: operation(kind) for kind in _VERBS if kind in entities.offers}


def _plainly(tx: Transaction, entities: Entities, kind: Kind, given: Row) -> Row:
    """For an event or an MCP tool, which have no URL and no ETag."""
    if kind == "list":
        view = view_of(tx, entities, {"$filter": str(given.get("filter") or "")})
        return {"items": [*view.matching(entities.rows(tx))]}
    if kind == "create":
        return create(tx, entities, given)
    if kind == "get":
        return entities.table.require(tx, given)
    return change(tx, entities, kind, given, "*")


def values_of(entities: Entities, body: JsonValue, depth: int = 0) -> Row:
    """A client may send back a record as it read it, so what it cannot write is passed over."""
    if not isinstance(body, dict) or depth > _DEEPEST:
        raise Invalid(f"A record of {entities.label} must be an object, and not nested too deeply.")
    values: Row = {}
    for name, value in body.items():
        if name in entities.spec.properties:
            if name in entities.spec.keys or not entities.table.fields[name].read_only:
                values[name] = held(entities.spec.properties[name], value)
        elif not is_annotation(name) and not (isinstance(value, dict) and "__deferred" in value):
            link, target = entities.follow(name)
            items = value.get("results", value) if isinstance(value, dict) and link.many else value
            if items is not None and isinstance(items, list) != link.many:
                raise Invalid(f"{name} must be {'a list' if link.many else 'one record'}.", field=name)
            items = items if isinstance(items, list) else [items] if items else []
            if any(isinstance(each, dict) and each and all(map(is_annotation, each)) for each in items):
                raise Unsupported(f"The mock cannot bind {name} to a record that exists.")
            values[name] = [values_of(target, each, depth + 1) for each in items]
    return values


def create(tx: Transaction, entities: Entities, values: Row) -> Row:
    table, spec = entities.table, entities.spec
    own: Row = {name: value for name, value in values.items() if name not in spec.links and value is not None}
    for name, field in table.fields.items():
        if field.required and field.default is None and name not in own:
            raise Invalid(f"{name} is required.", field=name)
    for name in table.scope:
        if name not in own and entities.service.vendor != "sap":
            raise Unsupported(f'The mock does not know what the service makes of a key without "{name}".')
        own.setdefault(name, initial(table.fields[name].type))
    field, own = table.fields[table.id], _without_blank_key(entities, own)
    if table.id not in own:
        if field.type not in ("text", "integer", "uuid"):
            raise Unsupported(f'The mock cannot make up the key "{table.id}" of {entities.label}.')
        if field.type == "text":
            own[table.id] = _free_number(tx, entities, own)
    row = table.insert(tx, own | ({VERSION: 1} if spec.etag else {}))
    for name, children in values.items():
        for child in children if name in spec.links and isinstance(children, list) else ():
            link, target = entities.follow(name)
            inherited = entities.inherited(row, link)
            if None in inherited.values() or not isinstance(child, dict):
                raise Unsupported(f"The mock cannot create {name} together with a record that refers to it.")
            create(tx, target, child | inherited)
    return row


def _without_blank_key(entities: Entities, values: Row) -> Row:
    """The service makes up a key in place of an empty one, and of one that it computes."""
    key = entities.table.id
    blank = entities.table.fields[key].read_only or values.get(key) in (None, "", initial("uuid"))
    return {name: value for name, value in values.items() if name != key or not blank}


def change(tx: Transaction, entities: Entities, kind: Kind, values: Row, tag: str | None) -> Row:
    """An update, a replacement or a deletion. `values` includes the key."""
    table, spec = entities.table, entities.spec
    if kind != "delete" and tag is None and entities.service.version == 4 and not table.find(tx, values):
        raise Unsupported(f"The mock does not know whether {entities.label} creates a record on an update.")
    old = table.require(tx, values)
    if spec.etag and tag is None:
        raise PreconditionRequired("The request must have an If-Match header.")
    if tag not in (None, "*"):
        if not spec.etag:
            raise Unsupported(f"The description gives {entities.label} no ETag, but the agent sent If-Match.")
        if entities.etag(old) not in [each.strip() for each in str(tag).split(",")]:
            raise PreconditionFailed("The record was changed since it was read.")
    if kind == "delete":
        _delete(tx, entities, old)
        return old
    if nested := next((name for name in values if name in spec.links and values[name]), None):
        raise Unsupported(f"The mock cannot update {nested} through {entities.label}.")
    writable = [
        name
        for name in spec.properties
        if name not in (*spec.keys, *spec.fixed) and not table.fields[name].read_only
    ]
    new: Row = {name: table.fields[name].default for name in writable if kind == "replace"}
    for name in (each for each in writable if each in values):
        was, value = old[name], values[name]
        merges = kind == "update"
        new[name] = was | value if merges and isinstance(was, dict) and isinstance(value, dict) else value
    if cleared := [name for name, value in new.items() if value is None and table.fields[name].required]:
        raise Invalid(f"{cleared[0]} is required.", field=cleared[0])
    row = table.update(tx, old, new)
    if spec.etag and row != old:
        row = tx.update(table.record.model_validate(row | {VERSION: int(str(old[VERSION])) + 1})).row()
    return row


def _delete(tx: Transaction, entities: Entities, row: Row) -> None:
    for name, link in entities.spec.links.items():
        if link.many and link.target and entities.related(tx, row, name):
            raise Unsupported(f"The mock does not know what becomes of {name} when their owner is deleted.")
    tx.delete(entities.table.record.model_validate(row))


def _free_number(tx: Transaction, entities: Entities, row: Row) -> str:
    table = entities.table
    while True:
        number = str(tx.next_number(table.record.collection))
        if not tx.has_seen(table.record, table.key(row | {table.id: number})):
            return number
