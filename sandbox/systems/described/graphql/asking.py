"""Whether a query asks about what a mutation wrote, as far as their words alone say so."""

from collections.abc import Iterator
from contextlib import suppress

from pydantic import JsonValue

from .....core.base.model import Row
from .....core.protocols.graphql_requests import AskedField, operation_in
from ....engine.names import singular, snake

_SIZES = ("first", "last", "limit")
_FILLERS = {"all", "list", "get", "find", "search", "connection"}


def asks_about(field: AskedField, record: Row) -> bool:
    """`record` holds a request, as it was posted."""
    with suppress(ValueError):
        mutations = operation_in(record).fields
        return any(_shows(asked, each) for each in mutations for asked in _within(field))
    return False


def _shows(asked: AskedField, mutation: AskedField) -> bool:
    """It is named like the mutation, as notes is like addNote, and selects or shows something written."""
    words = _words(asked.name.replace("By", "_by_").partition("_by_")[0]) - _FILLERS
    if not words or not words <= _words(mutation.name):
        return False
    written = [*_leaves(mutation.arguments)]
    tests = [*_leaves({name: each for name, each in asked.arguments.items() if name not in _SIZES})]
    if tests:
        return all(any(value == each for _, each in written) for _, value in tests)
    shown = {each.name for each in _within(asked)}
    return not written or not asked.fields or any(name in shown for name, _ in written)


def _words(name: str) -> set[str]:
    return {singular(each) for each in snake(name).split("_") if each}


def _within(field: AskedField) -> Iterator[AskedField]:
    yield field
    for each in field.fields:
        yield from _within(each)


def _leaves(value: JsonValue, name: str = "") -> Iterator[tuple[str, JsonValue]]:
    if isinstance(value, dict):
        for key, part in value.items():
            yield from _leaves(part, key)
    elif isinstance(value, list):
        for part in value:
            yield from _leaves(part, name)
    elif value is not None:
        yield name, value
