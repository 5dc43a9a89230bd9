"""The operations that write to a described collection."""

from collections.abc import Callable

from pydantic import JsonValue

from ....core.base.model import Row
from ....core.protocols.rest_mocks import Kind, Mock, MockField
from ...engine.errors import AlreadyExists, Invalid
from ...engine.gaps import Closable
from ...engine.transaction import Transaction
from .keys import KEY_ARGUMENT, UsedKey, ignores_keys, key_field, once
from .layout import NOW, Endpoint
from .models import Closed, Open
from .on_demand import DescribedOperation, arguments_of
from .reading import AnyOperation, address_fields, documented, words
from .table import Conflict


def body_fields(endpoint: Endpoint) -> dict[str, MockField]:
    spec, table = endpoint.spec, endpoint.table
    if spec.does == "delete":
        return {}
    if spec.does == "step":
        return {name: table.fields[name].model_copy(update={"default": None}) for name in spec.takes}
    fields = table.fields if spec.body is None else spec.body
    writable = {
        name: each
        for name, each in fields.items()
        if not (each.read_only or each.stamp or name in endpoint.address)
    }
    if spec.does != "update":
        return writable
    return {name: _partial(each, keep_required=spec.body is not None) for name, each in writable.items()}


def key_header(mock: Mock, endpoint: Endpoint) -> str | None:
    """None is assumed, or an agent that relies on a key which the real system ignores would pass."""
    return mock.idempotency_header if endpoint.spec.keyed and not ignores_keys(mock) else None


def takes_key(mock: Mock, endpoint: Endpoint) -> bool:
    """In the header, or in a field of the usual name."""
    if endpoint.spec.does in ("get", "list") or ignores_keys(mock):
        return False
    return bool(key_header(mock, endpoint) or key_field(mock, body_fields(endpoint)))


def write_operation(mock: Mock, endpoint: Endpoint, keys: type[UsedKey] | None) -> AnyOperation:
    """Without `keys`, it honours no idempotency key."""
    table, spec = endpoint.table, endpoint.spec
    body = body_fields(endpoint)
    keyed = keys is not None
    perform, verb = _WRITES[spec.does or "step"]
    in_body = key_field(mock, body) or KEY_ARGUMENT
    unsure = [name for name in body if name != in_body and table.may_be_key(name) and not ignores_keys(mock)]

    def sent_key(row: Row) -> str | None:
        key = keyed and (row[KEY_ARGUMENT] or row[in_body])
        return str(key) if key else None

    def write(tx: Transaction, arguments: Closed) -> Row:
        row, given = arguments.row(), arguments.given()
        at = {name: row[name] for name in endpoint.address}
        values = {name: row[name] for name in body if name in given or row[name] is not None}
        if spec.does == "update":
            values = {name: given[name] for name in values}
        if name := next((each for each in unsure if row[each]), None):
            message = (
                f'The {table.system} mock does not know whether "{name}" is an idempotency key. '
                'If it is none, give that field "write_only".'
            )
            raise Closable(message, {"mocks": {table.system: {"idempotency_field": name}}})
        if keys is None or not sent_key(row):
            return table.shown(perform(tx, endpoint, at, values))
        key = f"{endpoint.name}: {sent_key(row)}"
        return once(tx, keys, key, row, lambda: table.shown(perform(tx, endpoint, at, values)))

    def key_of(arguments: Closed) -> str | None:
        """A unique key keeps a repeat from duplicating just as an idempotency key does."""
        row = arguments.row()
        natural = table.business_key(row) if spec.does == "create" else None
        return natural or sent_key(row)

    fields = {**({KEY_ARGUMENT: MockField()} if keyed else {}), **body, **address_fields(endpoint)}
    text = f"{verb or endpoint.name.partition('_')[0].capitalize()} one {words(table)}."
    return DescribedOperation(
        f"{table.system}.{endpoint.name}",
        documented(write, endpoint, text),
        writes=True,
        idempotent=_harmless_twice(endpoint),
        destructive=spec.does != "create",
        record=None if spec.does == "create" else lambda arguments: table.key(arguments.row()),
        key=key_of,
        key_name=(key_header(mock, endpoint) or KEY_ARGUMENT) if keyed else "",
        **arguments_of(endpoint.name, Open if spec.does == "step" else Closed, fields),
    )


def _partial(field: MockField, *, keep_required: bool) -> MockField:
    parts = {name: _partial(each, keep_required=keep_required) for name, each in field.fields.items()}
    required = field.required and keep_required
    if not parts and field.default is None and required == field.required:
        return field
    return field.model_copy(
        update={"default": None, "required": required, "fields": field.fields if field.many else parts}
    )


def _harmless_twice(endpoint: Endpoint) -> bool:
    """An unguarded step may do more each time than its fields show, as sending an invoice does."""
    spec = endpoint.spec
    if spec.idempotent is not None:
        return spec.idempotent
    if spec.does == "step":
        return any(name in spec.set and not _among(spec.set[name], each) for name, each in spec.when.items())
    return spec.does != "create"


def _among(value: JsonValue, options: JsonValue) -> bool:
    return isinstance(options, list) and value in options


def _set(tx: Transaction, endpoint: Endpoint) -> Row:
    given = endpoint.spec.set.items()
    return {name: endpoint.table.moment(name, tx.now) if value == NOW else value for name, value in given}


def _permitted(tx: Transaction, endpoint: Endpoint, at: Row) -> Row:
    spec, table = endpoint.spec, endpoint.table
    row = table.require(tx, at)
    for name, options in spec.when.items():
        if not _among(row[name], options):
            done = bool(spec.set) and all(
                row[each] is not None if value == NOW else row[each] == value
                for each, value in spec.set.items()
            )
            message = f"The {name} of {table.record.noun} {row.get(table.id, '')} is {row[name]}."
            raise AlreadyExists(message) if done else Conflict(f"{message} That does not allow this.")
    return row


def _create(tx: Transaction, endpoint: Endpoint, at: Row, values: Row) -> Row:
    return endpoint.table.insert(tx, values | _set(tx, endpoint) | at)


def _update(tx: Transaction, endpoint: Endpoint, at: Row, values: Row) -> Row:
    old = _permitted(tx, endpoint, at)
    fields = endpoint.table.fields
    if cleared := [name for name, value in values.items() if value is None and fields[name].required]:
        raise Invalid(f"Invalid value for {cleared[0]}: it is required.", field=cleared[0])
    merged = {name: _merged(old[name], value) for name, value in values.items()}
    if endpoint.spec.does == "update" and endpoint.spec.idempotent is None:
        endpoint.table.require_known_effect(old, merged)
    return endpoint.table.update(tx, old, merged | _set(tx, endpoint))


def _replace(tx: Transaction, endpoint: Endpoint, at: Row, values: Row) -> Row:
    table = endpoint.table
    if endpoint.spec.creates and table.find(tx, at) is None:
        if endpoint.spec.creates is True:
            return _create(tx, endpoint, at, values)
        message = f"The {table.system} mock does not know whether {endpoint.route} creates a missing record."
        raise Closable(message, {"mocks": {table.system: {"operations": {endpoint.name: {"creates": True}}}}})
    cleared: Row = {name: table.fields[name].default for name in body_fields(endpoint)}
    return table.update(tx, _permitted(tx, endpoint, at), cleared | values | _set(tx, endpoint))


def _delete(tx: Transaction, endpoint: Endpoint, at: Row, values: Row) -> Row:
    row = _permitted(tx, endpoint, at)
    tx.delete(endpoint.table.record.model_validate(row))
    return row


def _merged(old: JsonValue, new: JsonValue) -> JsonValue:
    """As in a JSON merge patch."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    merged = old | {name: _merged(old.get(name), value) for name, value in new.items()}
    return {name: value for name, value in merged.items() if value is not None or name not in new}


_WRITES: dict[Kind, tuple[Callable[[Transaction, Endpoint, Row, Row], Row], str]] = {
    "create": (_create, "Create"),
    "update": (_update, "Change the given fields of"),
    "replace": (_replace, "Replace all fields of"),
    "delete": (_delete, "Delete"),
    "step": (_update, ""),
}
