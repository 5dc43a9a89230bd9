"""Finds the record or the list inside a request or an answer, and gives the shape around it."""

from pydantic import JsonValue

from .....core.base.model import Row
from .....core.protocols.rest_mocks import MockField
from ....engine.names import singular, snake
from .nodes import NotInferred
from .schemas import Schema

_WRAPPERS = ("data", "result", "results", "item", "items", "record", "records", "value", "values", "content")
_ASIDES = ("meta", "metadata", "response_metadata", "links", "paging", "pagination", "warnings", "errors")
_MOST_BESIDE = 5
_COUNTERS = {
    "$total": "total total_count total_items total_results total_size total_elements total_records count "
    "item_count",
    "$limit": "limit per_page page_size size max_results",
    "$offset": "offset skip start start_at",
    "$page": "page current_page page_number",
    "$pages": "pages total_pages page_count last_page",
    "$more": "has_more more has_next has_next_page",
    "$next": "next_cursor cursor next_page_token next_token next_offset after after_cursor",
    "$next_url": "next next_url next_link next_page_url next_page",
    "$next_path": "next_page_uri next_uri",
}
_EMPTY: dict[str, JsonValue] = {"text": "", "integer": 0, "number": 0, "boolean": False, "object": {}}


def wrapper_of(schema: Schema, noun: str) -> str | None:
    properties = schema.properties
    if any(snake(name) in ("id", "name", f"{noun}_id") for name in properties):
        return None
    named = [name for name in properties if snake(name) in _WRAPPERS or noun.endswith(snake(name) or "?")]
    objects = [name for name, each in properties.items() if each.type == "object" and each.properties]
    return next((name for name in named if name in objects and len(properties) <= 6), None)


def list_of_records(schema: Schema, noun: str) -> tuple[Schema, str | None] | None:
    """For what is only a list of records, or an envelope around one: the record, and the list's key."""
    if schema.type == "array":
        return (schema.item, None) if schema.item.properties else None
    if any(snake(name) in ("id", "name", f"{noun}_id") for name in schema.properties):
        return None
    key = _list_key(schema, noun, named_only=True)
    beside = [name for name in schema.properties if name != key and snake(name) not in _ASIDES]
    if key is None or (beside and (singular(snake(key)) != noun or len(beside) > _MOST_BESIDE)):
        return None
    return schema.properties[key].item, key


def single(schema: Schema, noun: str, *, several: bool = False) -> tuple[Schema, JsonValue]:
    """The record's schema, and the reply's shape if the record is wrapped. `several` were sent at once."""
    if (listed := list_of_records(schema, noun)) is not None:
        record, key = listed
        held: JsonValue = "$records" if several else ["$record"]
        return record, held if key is None else constants(schema) | {key: held}
    if several:
        raise NotInferred("it takes several records at once, and its answer is no list of them")
    if schema.type == "array":
        raise NotInferred("its answer is a list, but not of records")
    if (key := wrapper_of(schema, noun)) is None:
        return schema, None
    return schema.properties[key], constants(schema) | {key: "$record"}


def listing(schema: Schema, noun: str) -> tuple[Schema, JsonValue]:
    """The schema of one item, and the reply's shape if the list is wrapped."""
    if schema.type == "array" and schema.item.properties:
        return schema.item, None
    if (key := _list_key(schema, noun, named_only=False)) is not None:
        return schema.properties[key].item, _paging(schema, depth=2) | {key: "$records"}
    for outer in (name for name in schema.properties if snake(name) in (*_WRAPPERS, "embedded")):
        inner = schema.properties[outer]
        if (key := _list_key(inner, noun, named_only=False)) is not None:
            shape: Row = {**_paging(inner, depth=1), key: "$records"}
            return inner.properties[key].item, {**_paging(schema, depth=1), outer: shape}
    raise NotInferred("its answer is no list of records")


def held_name(schema: Schema, *, many: bool) -> str | None:
    """The noun by which an envelope names its record or records, if it has one."""
    if "id" in schema.properties:
        return None
    parts = {name: each.item if many else each for name, each in schema.properties.items()}
    held = [snake(name) for name, each in parts.items() if each.properties and snake(name) not in _ASIDES]
    return (
        singular(held[0]) if len(held) == 1 and held[0] not in _WRAPPERS and held[0][:1].isalpha() else None
    )


def error_shape(schema: Schema, depth: int = 2) -> JsonValue:
    if schema.type == "string":
        return "$message"
    if schema.type == "array":
        return [error_shape(schema.item, depth)] if schema.item.properties and depth else []
    shape = constants(schema)
    for name, part in schema.properties.items():
        word = snake(name)
        if part.type == "boolean" and word in ("ok", "success"):
            shape[name] = False
        elif part.type == "integer" and word in ("status", "code", "status_code"):
            shape[name] = "$status"
        elif part.type == "string" and word in ("message", "detail", "error", "title") and not part.choices:
            shape[name] = "$message"
        elif word in ("error", "errors") and depth and (part.properties or part.type == "array"):
            shape[name] = error_shape(part, depth - 1)
    return shape


def constants(schema: Schema) -> Row:
    """The values that an answer must have besides the records."""
    row: Row = {}
    for name, part in schema.properties.items():
        field = part.field(0, name in schema.required)
        if field.type == "boolean" and snake(name) in ("ok", "success", "deleted"):
            row[name] = True
        elif field.required or field.default is not None:
            row[name] = blank(field)
    return row


def blank(field: MockField) -> JsonValue:
    """What stands in a field that an answer must have, and that nobody has set."""
    if field.default is not None or field.nullable:
        return field.default
    return [] if field.many else field.choices[0] if field.choices else _EMPTY.get(field.type)


def _list_key(schema: Schema, noun: str, *, named_only: bool) -> str | None:
    lists = [
        name for name, each in schema.properties.items() if each.type == "array" and each.item.properties
    ]
    named = [
        name for name in lists if snake(name) in _WRAPPERS or noun.endswith(singular(snake(name)) or "?")
    ]
    lists = [name for name in lists if snake(name) not in _ASIDES]
    named.sort(key=lambda name: snake(name) in _WRAPPERS)
    only = lists if len(lists) == 1 and not named_only and "id" not in schema.properties else []
    return next(iter(named or only), None)


def _paging(schema: Schema, depth: int) -> Row:
    shape = constants(schema)
    names = {snake(name) for name in schema.properties}
    for name, part in schema.properties.items():
        meaning = next((key for key, words in _COUNTERS.items() if snake(name) in words.split()), None)
        if part.type == "object":
            if depth and (inner := _paging(part, depth - 1)):
                shape[name] = inner
        elif (snake(name) == "offset" and part.type == "string") or (
            meaning == "$next_url" and part.type == "integer"
        ):
            shape[name] = "$next"
        elif snake(name) == "count" and any(each.startswith("total") for each in names):
            shape[name] = "$count"
        elif meaning is not None and part.type != "array":
            shape[name] = meaning
    return shape
