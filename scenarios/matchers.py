"""Matchers: a plain value, or one of a small closed set of tests. Values compare by their field's kind."""

import unicodedata
from collections.abc import Mapping
from datetime import UTC, datetime
from decimal import Decimal, InvalidOperation
from functools import lru_cache

import regex
from pydantic import JsonValue

from ..core.base.model import Row
from ..core.evidence.catalog import FieldInfo
from .words import WHITESPACE, mentions

OPERATORS = ("contains", "mentions", "matches", "in", "not", "gte", "lte", "empty")
REGEX_SECONDS = 2.0

_UNKNOWN = FieldInfo()
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def row_matches(where: Row, row: Row, fields: Mapping[str, FieldInfo]) -> bool:
    for path, matcher in where.items():
        field = field_at(fields, path)
        if not matches(matcher, judged_value(row, path, field), field):
            return False
    return True


def judged_value(row: Row, path: str, field: FieldInfo) -> JsonValue:
    """With what the field is continued in. A compact value cannot go on, so that takes its place."""
    value = lookup(row, path)
    if field.continued_in and (more := row.get(field.continued_in)):
        return more if field.compact else f"{value}\n{more}"
    return value


def matches(matcher: JsonValue, value: JsonValue, field: FieldInfo = _UNKNOWN) -> bool:
    """Raises TimeoutError when a regular expression runs too long."""
    if isinstance(matcher, dict):
        if len(matcher) == 1 and (name := next(iter(matcher))) in OPERATORS:
            return _test(name, matcher[name], value, field)
        if is_test(matcher):
            return all(_test(name, operand, value, field) for name, operand in matcher.items())
        if isinstance(value, list):
            return _same_members([matcher], value, field)
        if not isinstance(value, dict):
            return False
        return row_matches(matcher, value, field.fields) if matcher else not value
    if isinstance(matcher, list):
        return isinstance(value, list) and _same_members(matcher, value, field)
    if isinstance(value, list):
        return _same_members([] if matcher is None else [matcher], value, field)
    if matcher is None:
        return is_empty(value)
    return _equal(matcher, value, field)


def is_test(matcher: Row) -> bool:
    """Tells {contains: x} from a pattern for an object's own fields."""
    return bool(matcher) and all(key in OPERATORS for key in matcher)


def is_empty(value: JsonValue) -> bool:
    return not value.strip() if isinstance(value, str) else value is None or value == [] or value == {}


def lookup(value: JsonValue, path: str) -> JsonValue:
    """Follow a dotted path. Through a list, it gives the list of what each item holds."""
    if isinstance(value, list):
        found = [lookup(item, path) for item in value]
        return [each for item in found for each in (item if isinstance(item, list) else [item])]
    if not isinstance(value, dict):
        return None
    if path in value:
        return value[path]
    name, _, rest = path.partition(".")
    return lookup(value.get(name), rest) if rest else None


def field_at(fields: Mapping[str, FieldInfo], path: str) -> FieldInfo:
    name, _, rest = path.partition(".")
    field = fields.get(name, _UNKNOWN)
    return field_at(field.fields, rest) if rest else field


def as_number(value: JsonValue) -> Decimal | None:
    try:
        number = Decimal(str(value)) if isinstance(value, int | float | str) else None
    except InvalidOperation:
        return None
    return number if number is not None and number.is_finite() else None


def as_instant(value: JsonValue) -> datetime | None:
    """A time without an offset is UTC, and a date is its midnight."""
    if not isinstance(value, str) or value[4:5] != "-":
        return None
    try:
        moment = datetime.fromisoformat(value)
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def is_day(value: JsonValue) -> bool:
    return isinstance(value, str) and len(value) == len("2027-01-11") and as_instant(value) is not None


def in_our_words(value: JsonValue, field: FieldInfo) -> JsonValue:
    return field.aliases.get(value.strip().casefold(), value) if isinstance(value, str) else value


def as_boolean(value: JsonValue) -> bool | None:
    return _BOOLEANS.get(str(value).lower())


def _test(name: str, operand: JsonValue, value: JsonValue, field: FieldInfo) -> bool:
    items = value if isinstance(value, list) else [value]
    match name:
        case "not":
            return not matches(operand, value, field)
        case "empty":
            return is_empty(value) == as_boolean(operand)
        case "in":
            options = operand if isinstance(operand, list) else [operand]
            return bool(items) and all(any(matches(each, item, field) for each in options) for item in items)
        case "contains" if isinstance(operand, list):
            return all(_contains(each, value, field) for each in operand)
        case "contains":
            return _contains(operand, value, field)
        case "mentions" if isinstance(value, dict):  # an object's own field of that name
            return row_matches({name: operand}, value, field.fields)
        case "mentions":
            wanted = operand if isinstance(operand, list) else [operand]
            return all(any(_mentions(each, item, field) for item in items) for each in wanted)
        case "matches":
            flags = regex.IGNORECASE if field.kind == "address" else 0
            texts = (_text(item) for item in items if item is not None)
            return any(_pattern(_text(operand), flags).search(text, timeout=REGEX_SECONDS) for text in texts)
        case _:
            return bool(items) and all(_ordered(name, operand, item) for item in items)


@lru_cache(maxsize=256)
def _pattern(text: str, flags: int) -> "regex.Pattern[str]":
    """The library's own cache takes longer to consult than most searches take."""
    return regex.compile(text, flags)


def _contains(wanted: JsonValue, value: JsonValue, field: FieldInfo) -> bool:
    if isinstance(value, list):
        return any(matches(wanted, item, field) for item in value)
    if isinstance(value, dict):
        return matches(wanted, value, field) if isinstance(wanted, dict) else _text(wanted) in value
    if field.compact:
        return value is not None and _compact(wanted) in _compact(value)
    return value is not None and fold(_text(wanted)) in fold(_text(value))


def _mentions(wanted: JsonValue, value: JsonValue, field: FieldInfo) -> bool:
    if value is None or isinstance(value, dict | list):
        return False
    if field.compact:  # it has no spaces, so it is one word
        return _compact(wanted) == _compact(value)
    return mentions(_text(value), _text(wanted))


def fold(text: str) -> str:
    """Letter case and line wrapping do not change what a text says."""
    if text.isascii() and text.isprintable() and "  " not in text:
        return text.lower()
    return WHITESPACE.sub(" ", unicodedata.normalize("NFC", text)).casefold()


def _ordered(name: str, bound: JsonValue, value: JsonValue) -> bool:
    if (low := as_instant(bound)) and (moment := as_instant(value)):
        return moment >= low if name == "gte" else moment <= low
    if (limit := as_number(bound)) is not None and (number := as_number(value)) is not None:
        return number >= limit if name == "gte" else number <= limit
    return False


def _same_members(matchers: list[JsonValue], values: list[JsonValue], field: FieldInfo) -> bool:
    """Each matcher needs a value of its own, in any order: a bipartite matching."""
    if len(matchers) != len(values):
        return False
    fits = [[n for n, value in enumerate(values) if matches(matcher, value, field)] for matcher in matchers]
    taken: dict[int, int] = {}

    def place(matcher: int, tried: set[int]) -> bool:
        for value in sorted(fits[matcher], key=taken.__contains__):
            if value not in tried:
                tried.add(value)
                if value not in taken or place(taken[value], tried):
                    taken[value] = matcher
                    return True
        return False

    return all(place(matcher, set()) for matcher in range(len(matchers)))


def _equal(expected: JsonValue, value: JsonValue, field: FieldInfo) -> bool:
    if value is None or isinstance(value, dict):
        return value is None and expected == ""
    if isinstance(value, bool):
        return as_boolean(expected) == value
    expected = in_our_words(expected, field)
    if field.kind == "time" and is_day(expected):
        return str(value).startswith(str(expected))
    if field.compact:
        return _compact(expected) == _compact(value)
    if field.kind == "address" or field.choices or (field.step and field.kind == "text"):
        return _text(expected).strip().casefold() == _text(value).casefold()
    if field.kind != "text":
        if (moment := as_instant(value)) is not None:
            return as_instant(expected) == moment
        numeric = field.kind == "number" or not (isinstance(value, str) and isinstance(expected, str))
        if numeric and (number := as_number(value)) is not None:
            return as_number(expected) == number
    return _text(expected) == _text(value)


def _compact(value: JsonValue) -> str:
    return "".join(_text(value).split()).upper()


def _text(value: JsonValue) -> str:
    return str(value).lower() if isinstance(value, bool) else unicodedata.normalize("NFC", str(value))
