"""Finds records and values in a live system's answer, whose format is not known."""

import html
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Literal
from urllib.parse import unquote

from pydantic import JsonValue

from ...core.base.foreign_json import leaves_in, objects_in
from ...core.base.model import Row
from ...core.base.wire import parse_json
from .pages import Page
from .probes import as_text

Status = Literal["ok", "missing", "conflict", "refused", "broken"]

_TELLING_ID = 6
"""An id this long does not turn up by chance. A shorter one needs another value of its record beside it."""
_TELLING_TITLE = 5
"""On a page, a shorter title needs its record's id beside it."""
_TELLING_TEXT = 12
"""Another field's shorter text, such as a status, may stand in any page's menu."""


@dataclass(frozen=True)
class Answer:
    status: Status
    texts: Sequence[str] = ()
    asked: str = ""
    """The request's values, which an answer may repeat without having found anything."""
    page: Page | None = None

    @cached_property
    def text(self) -> str:
        joined = "\n".join(self.texts)
        return "\n".join(dict.fromkeys((joined, html.unescape(unquote(joined)))))

    @cached_property
    def _objects(self) -> dict[str, list[Row]]:
        """Every JSON object in it, by each of its plain values."""
        found: dict[str, list[Row]] = {}
        for text in self.texts:
            with suppress(ValueError):
                for each in objects_in(parse_json(text)):
                    for value in {as_text(v) for v in each.values() if not isinstance(v, dict | list)}:
                        found.setdefault(value, []).append(each)
        return found

    def objects_for(self, row: Row, ids: Sequence[str]) -> list[Row]:
        """The JSON objects that have the record's id, and that cannot be some other thing with that id."""
        first = as_text(row.get(ids[0]))
        others = {as_text(value) for name, value in row.items() if name not in ids and value} - {first}
        return [
            each
            for each in self._objects.get(first, ())
            if all(as_text(each.get(name, each.get("id"))) == as_text(row.get(name)) for name in ids)
            and (len(first) >= _TELLING_ID or not others or others & self._own_values(each))
        ]

    def _own_values(self, found: Row) -> set[str]:
        """An envelope has an id too, and may hold the request somewhere inside."""
        inner = {value for value in values_in(found) if value not in self.asked}
        return inner | {as_text(value) for value in found.values()}

    def names(self, row: Row, ids: Sequence[str], *, expected: bool) -> bool:
        """Whether it lists the record. `expected` says that the read is declared to list this one."""
        echo = "" if expected else self.asked
        if self.objects_for(row, ids):
            return True
        parts = [as_text(row.get(name)) for name in ids]
        if not all(self.holds(part) for part in parts):
            return False
        if any(len(part) >= _TELLING_ID and part not in echo for part in parts):
            return True
        texts = [value for name, value in row.items() if name not in ids and isinstance(value, str)]
        return not self._objects and any(len(v) > 2 and v not in echo and self.holds(v) for v in texts)

    def names_on_page(
        self, row: Row, ids: Sequence[str], title: Sequence[str], rows: Collection[Row], *, expected: bool
    ) -> bool:
        """A page is full of small numbers and common words, and often has no ids.

        So it must show a text of the record more often than the collection's other `rows` account for.
        """
        assert self.page is not None
        parts = [as_text(row.get(name)) for name in ids]
        has_id = all(self.holds(part) for part in parts)
        listed = expected and has_id
        echo = "" if listed else self.asked
        if has_id and any(len(part) >= _TELLING_ID and part not in echo for part in parts):
            return True
        for name, value in row.items():
            if name in ids or not isinstance(value, str):
                continue
            if value in self.asked and not (expected and self.page.lists(value, parts[0], values_in(row))):
                continue
            shortest = _TELLING_TEXT if name not in title else 3 if has_id else _TELLING_TITLE
            if len(value) < shortest or not (times := self.page.count(value)):
                continue
            rivals = [text for each in rows if each is not row and value in (text := as_text(each.get(name)))]
            twins = rivals.count(value)
            times -= sum(self.page.count(longer) for longer in {*rivals} - {value})
            if times > twins and (not twins or (listed and name in title)):
                return True
        return False

    def is_about(self, row: Row, ids: Sequence[str]) -> bool:
        """At a record's own address, a page may still be a login form. There its form controls count too."""
        texts = [value for name, value in row.items() if name not in ids and isinstance(value, str)]
        telling = [value for value in texts if len(value) >= _TELLING_TITLE]
        return self.page is None or not telling or any(map(self.holds, telling))

    def states(self, value: str) -> bool:
        """In an answer about many records. A page has small numbers and menus on it too."""
        if self.page is None:
            return self.holds(value)
        return len(value) > 2 and self.page.states(value)

    def holds(self, value: str) -> bool:
        """As a whole: A-18 is not in A-184."""
        if self.page is not None and self.page.count(value):
            return True
        return value in self.text and bool(re.search(rf"(?<![\w-]){re.escape(value)}(?![\w-])", self.text))


def values_in(value: JsonValue) -> Iterator[str]:
    return map(as_text, leaves_in(value))
