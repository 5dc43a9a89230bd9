"""Looks into JSON that someone else wrote. Whatever has another shape than expected counts as absent."""

import json
from collections.abc import Iterator, Mapping

from pydantic import JsonValue
from pydantic_core import from_json

from .errors import UserError
from .model import Row

MAX_BRACKETS = 3_000_000


def parse_json(text: str, name: str, first_line: int = 1) -> JsonValue:
    """For a user's file. Raises UserError."""
    if text.count("{") + text.count("[") > MAX_BRACKETS:
        raise UserError(f"{name}: holds more than the limit of {MAX_BRACKETS:,} objects and lists.")
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        cut = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        fix = "It seems to be cut off." if cut else "Export it again, or repair that place."
        place = f"{name}:{first_line + error.lineno - 1}"
        raise UserError(f"{place}: is not valid JSON: {error.msg} (column {error.colno}). {fix}") from error
    except RecursionError as error:
        raise UserError(f"{name}: is nested too deeply.") from error
    except ValueError as error:
        raise UserError(f"{name}: holds a number that is too long.") from error


def json_in(body: bytes) -> JsonValue:
    """None unless the body is JSON."""
    try:
        return from_json(body, allow_inf_nan=False)
    except ValueError:
        return None


def at(value: JsonValue, *path: str) -> JsonValue:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(value: JsonValue, *path: str) -> str:
    found = at(value, *path)
    if isinstance(found, float) and found.is_integer():  # tools such as pandas save 504 as 504.0
        return str(int(found))
    if isinstance(found, bool) or not isinstance(found, str | int):
        return ""
    return str(found).encode(errors="replace").decode()


def list_at(value: JsonValue, *path: str) -> list[JsonValue]:
    found = at(value, *path)
    return found if isinstance(found, list) else []


def object_at(value: JsonValue, *path: str) -> Row:
    found = at(value, *path)
    return found if isinstance(found, dict) else {}


def _walk(value: JsonValue) -> Iterator[JsonValue]:
    yield value
    for inner in value.values() if isinstance(value, dict) else list_at(value):
        yield from _walk(inner)


def objects_in(value: JsonValue) -> Iterator[Row]:
    """At any depth, outer ones first."""
    return (each for each in _walk(value) if isinstance(each, dict))


def leaves_in(value: JsonValue) -> Iterator[JsonValue]:
    return (each for each in _walk(value) if not isinstance(each, dict | list))


def filled(row: Mapping[str, JsonValue]) -> Row:
    return {name: value for name, value in row.items() if value not in (None, "", [], {})}
