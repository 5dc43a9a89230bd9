"""Reads a large file that is strict JSON with Python's own parser, which is many times quicker than YAML's.

It gives what the YAML builder would give, and leaves to that builder whatever it would refuse or rewrite.
"""

import json
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from pydantic import JsonValue

_MARKS = str.maketrans("", "", '{}[],:" \t\n0123456789+-.eEtrufalsn')
_BRACKETS = str.maketrans("{}", "[]", ',:" \t\n0123456789+-.eEtrufalsn')
_EMPTY = re.compile(r"\[\s*\]|\{\s*\}")
_NOT_AS_IN_YAML = re.compile("[\x7f-\x9f\ud800-\udfff\ufdd0-\ufdd4\ufeff\ufffe\uffff]")
_STRETCH = 2**16
_BETWEEN = re.compile(r"[\s,:]*")
_SKIPPER = json.JSONDecoder(parse_int=str, parse_float=str)


class Skeleton:
    """The text with each string cut down to one quote, so that marks can be counted without parsing."""

    def __init__(self, text: str) -> None:
        unescaped = text.replace("\\\\", "").replace('\\"', "") if "\\" in text else text
        self._text = '"'.join(unescaped.split('"')[::2])
        self.may_be_json = not self._text.translate(_MARKS)

    def line_beyond(self, most: int) -> int | None:
        """The line by which it holds more than `most` values, if it ever does."""
        start, text = 0, self._text
        while start < len(text):
            end = text.find(",", start + _STRETCH) + 1 or len(text)
            if (found := _values(stretch := text[start:end])) > most:
                return text.count("\n", 0, start + _place_beyond(stretch, most)) + 1
            start, most = end, most - found
        return None

    def is_deeper_than(self, levels: int) -> bool:
        brackets = self._text.translate(_BRACKETS)
        for _ in range(levels):
            brackets = brackets.replace("[]", "")
        return bool(brackets)


def _values(marks: str) -> int:
    """As YAML counts them, with keys and both ends of a list or mapping. Each follows a mark or is one."""
    return sum(map(marks.count, ",:[{]}")) - len(_EMPTY.findall(marks))


def _place_beyond(marks: str, most: int) -> int:
    return bisect_right(range(len(marks)), most, key=lambda end: _values(marks[:end]))


def read_json(text: str, plain_value: Callable[[str], JsonValue]) -> JsonValue:
    """Raises ValueError unless the YAML builder would give the very same."""
    data: JsonValue = json.loads(
        text, object_pairs_hook=_each_key_once, parse_int=plain_value, parse_float=plain_value
    )
    spelt_out = json.dumps(data, ensure_ascii=False) if "\\u" in text else text
    if "\x7f" in text or not (spelt_out.isascii() or _is_plain_unicode(spelt_out)):
        raise ValueError("YAML refuses or rewrites one of its characters")
    return data


def _each_key_once(pairs: list[tuple[str, JsonValue]]) -> JsonValue:
    if len(mapping := dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice")
    return mapping


def _is_plain_unicode(text: str) -> bool:
    return not _NOT_AS_IN_YAML.search(text) and unicodedata.is_normalized("NFC", text)


@dataclass(frozen=True, slots=True)
class Unscanned:
    """A value and where it begins. The lines of its members are only looked for when a message needs one."""

    value: JsonValue
    text: str
    start: int
    line: int

    def members(self) -> Iterator[tuple[str | int, int, "Unscanned"]]:
        """Each one's key or index, the line of that, and its value."""
        text, whole, at, line = self.text, self.value, self.start + 1, self.line
        counted = self.start

        def next_token() -> int:
            nonlocal at, counted
            at = found.end() if (found := _BETWEEN.match(text, at)) else at
            lines, counted = text.count("\n", counted, at), at
            return lines

        for key, value in whole.items() if isinstance(whole, dict) else enumerate(_items(whole)):
            first = line = line + next_token()
            if isinstance(whole, dict):
                at = _SKIPPER.raw_decode(text, at)[1]
                line += next_token()
            yield key, first, Unscanned(value, text, at, line)
            at = _SKIPPER.raw_decode(text, at)[1]


def _items(value: JsonValue) -> list[JsonValue]:
    return value if isinstance(value, list) else []
