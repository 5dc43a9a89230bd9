"""Finds the `where`s that a row matches, without trying each of them."""

from collections.abc import Mapping
from typing import Generic, TypeVar

from pydantic import JsonValue

from ..core.base.model import Row
from ..core.evidence.catalog import UNDESCRIBED, FieldInfo
from .matchers import as_number, fold, row_matches

T = TypeVar("T")


class MatcherIndex(Generic[T]):
    """It files each `where` under the plain values that it asks for. One with none is tried on every row."""

    def __init__(self, fields: Mapping[str, FieldInfo]) -> None:
        self._fields = fields
        self._filed: dict[tuple[str, ...], dict[tuple[object, ...], list[tuple[Row, T]]]] = {}

    def add(self, where: Row, item: T) -> None:
        names = tuple(sorted(name for name, matcher in where.items() if self._is_plain(name, matcher)))
        self._filed.setdefault(names, {}).setdefault(self._key(names, where), []).append((where, item))

    def matching(self, row: Row) -> list[T]:
        near = (each for names, filed in self._filed.items() for each in filed.get(self._key(names, row), ()))
        return [item for where, item in near if row_matches(where, row, self._fields)]

    def _is_plain(self, name: str, matcher: JsonValue) -> bool:
        field = self._fields.get(name, UNDESCRIBED)
        simple = not (field.many or field.aliases or field.continued_in or field.compact)
        return simple and field.kind in ("text", "address", "number") and type(matcher) in (str, int, float)

    def _key(self, names: tuple[str, ...], row: Row) -> tuple[object, ...]:
        """Equal for all values that can match each other, and perhaps for more."""
        values = ((self._fields[name], "" if row.get(name) is None else row[name]) for name in names)
        return tuple(
            as_number(value) if field.kind == "number" else fold(str(value)).strip()
            for field, value in values
        )
