"""Builds plain data from ruamel.yaml's events, within limits.

YAML's own typing is not used, since it turns `0123`, `1.10` and `08:30` into something that the author did
not write. An unquoted value becomes a number or a boolean only if that prints as the very same text.
"""

import io
import math
import re
import time
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, cast

from pydantic import JsonValue
from ruamel.yaml import YAML, YAMLError

from ..core.base.errors import UserError
from .large_json import Skeleton, Unscanned, read_json
from .syntax import explain_syntax
from .text import quoted

MAX_DEPTH = 50
MAX_VALUES = 4_000_000
MAX_ALIASED = 10_000_000
"""Roughly the characters that aliases may add, were they written out."""

_VALUE_WEIGHT = 10
_SMALL = 200_000
_FRAME = 4
"""What the builder counts besides the values that follow a mark in JSON or are one."""
_SAMPLE, _GUESSES, _MARGIN = 50, 3, 1.001
_STALL = 0.1
"""CPU seconds for one buffer of the C parser, which usually takes a hundredth of that."""
_WORDS: dict[str, JsonValue] = {"true": True, "false": False} | dict.fromkeys(
    ("", "~", "null", "Null", "NULL")
)
_NUMBER = re.compile(r"-?[0-9]{1,18}(\.[0-9]{1,18})?")

# The fast C parser speaks YAML 1.1: it refuses `{at: 08:30}` and `{body: Why?}`, and ends lines at U+2028.
# Such characters pass through it disguised as Unicode noncharacters.
_DISGUISES = {":": "\ufdd0", "?": "\ufdd1", "\x85": "\ufdd2", "\u2028": "\ufdd3", "\u2029": "\ufdd4"}
_ONLY_WHERE = {":": r""":(?=[^\s\[{])(?<=[^\s"'\]}]:)""", "?": r"\?(?<=[^\s,\[{]\?)"}
_UNDISGUISE = str.maketrans({mask: character for character, mask in _DISGUISES.items()})


@dataclass
class Places:
    """Where values were written. Containers are known by identity, so an alias leads to its anchor."""

    first: int | None = None
    lines: dict[int, dict[str | int, int]] = field(default_factory=dict[int, dict[str | int, int]])
    blanks: set[tuple[int, str | int]] = field(default_factory=set[tuple[int, str | int]])
    kept: list[JsonValue] = field(default_factory=list[JsonValue])
    """Containers that were merged into others. Were they freed, their identity could be reused."""
    origins: dict[tuple[int, str | int], tuple[str, str | int]] = field(
        default_factory=dict[tuple[int, str | int], tuple[str, str | int]]
    )
    """Where files were merged: the file that a value came from, and its key or index there."""
    aliased: int = 0
    unscanned: dict[int, Unscanned] = field(default_factory=dict[int, Unscanned])
    """Containers of a large JSON file that are not in `lines` yet, nor is anything inside them."""

    def line(self, container: JsonValue, key: str | int) -> int | None:
        while self.unscanned and id(container) not in self.lines:
            self._scan(self.unscanned.pop(id(container), None) or self.unscanned.popitem()[1])
        return self.lines.get(id(container), {}).get(key)

    def _scan(self, container: Unscanned) -> None:
        lines = self.lines[id(container.value)] = {}
        for key, line, member in container.members():
            lines[key] = line
            if isinstance(member.value, list | dict):
                self.unscanned[id(member.value)] = member

    def is_blank(self, container: JsonValue, key: str | int) -> bool:
        return (id(container), key) in self.blanks


@dataclass(slots=True)
class _Open:
    """A list or mapping that has not ended yet."""

    value: list[JsonValue] | dict[str, JsonValue]
    lines: dict[str | int, int]
    line: int
    anchor: str | None
    weight_before: int
    height: int = 1
    key: str | None = None
    merge: int | None = None
    """The line of the merge key `<<`, if there is one."""


def parse_yaml(text: str, name: str) -> tuple[JsonValue, Places]:
    if len(text) >= _SMALL and (found := _as_json(text, name)):
        return found
    if "\\u" in text and text.lstrip().startswith(("{", "[")):
        text = re.sub(
            r"\\\\|\\u([dD][89abAB][0-9a-fA-F]{2})\\u([dD][c-fC-F][0-9a-fA-F]{2})", _join_surrogates, text
        )
    disguised = text
    for character, mask in _DISGUISES.items():
        disguised = re.sub(_ONLY_WHERE.get(character, character), mask, disguised)
    _refuse_too_many_values(disguised, name)
    failures: list[Exception] = []
    # The pure Python parser knows more of YAML 1.2, but is too slow for a second opinion on a large file.
    for pure in (False, True) if len(text) < _SMALL else (False,):
        reader: Any = YAML(typ="safe", pure=pure)
        try:
            return _Builder(name, text).build(reader.parse(disguised))
        except (YAMLError, ValueError, OverflowError, AssertionError) as error:
            failures.append(error)
    raise UserError(explain_syntax(failures[0], text, name)) from failures[0]


def plain_value(text: str) -> JsonValue:
    """What an unquoted text stands for."""
    if text in _WORDS:
        return _WORDS[text]
    if found := _NUMBER.fullmatch(text):
        number = float(text) if found[1] else int(text)
        if str(number) == text:
            return number
    return text


def _as_json(text: str, name: str) -> tuple[JsonValue, Places] | None:
    if not (opening := re.match(r"[ \n]*[\[{]", text)) or not (skeleton := Skeleton(text)).may_be_json:
        return None
    if line := skeleton.line_beyond(MAX_VALUES - _FRAME):
        raise _too_many(name, line)
    if skeleton.is_deeper_than(MAX_DEPTH):
        return None
    try:
        data = read_json(text, plain_value)
    except ValueError:
        return None
    first = opening[0].count("\n") + 1
    return data, Places(first, unscanned={id(data): Unscanned(data, text, opening.end() - 1, first)})


def _too_many(name: str, line: int | None) -> UserError:
    limit = f"holds more than the limit of {MAX_VALUES:,} values"
    return UserError(f"{name}:{line}: {limit} by this line." if line else f"{name}: {limit}.")


def _refuse_too_many_values(text: str, name: str) -> None:
    """Counts in C, which takes a small part of the time of building. If it cannot tell, the builder does.

    That count knows no lines. So it takes the first lines only: as many as should just pass the limit.
    """
    if len(text) < _SMALL or 3 * sum(map(text.count, ",:-[{")) < MAX_VALUES:
        return
    end = len(text) // _SAMPLE
    for _ in range(_GUESSES):
        end = text.find("\n", end) + 1 or len(text)
        if (count := _counted(text[:end])) > MAX_VALUES + 1:
            raise _too_many(name, text.count("\n", 0, end - 1) + 1)
        if end == len(text):
            return
        if not count:  # the cut fell inside quotes or brackets
            break
        end = int(end * _MARGIN * MAX_VALUES / count)
    if _counted(text) > MAX_VALUES + 1:
        raise _too_many(name, None)


def _counted(text: str) -> int:
    yaml = cast(Any, YAML(typ="safe"))
    try:
        return yaml.Parser(_UnlessStalled(text.encode())).raw_parse()
    except (YAMLError, ValueError, TimeoutError):
        return 0


class _UnlessStalled(io.BytesIO):
    """The C parser slows down without bound in deep nesting, which only the builder refuses."""

    name = ""
    _last_read = math.inf

    def read(self, size: int | None = -1, /) -> bytes:
        if time.thread_time() - self._last_read > _STALL:
            raise TimeoutError
        self._last_read = time.thread_time()
        return super().read(size)


def _join_surrogates(found: re.Match[str]) -> str:
    """JSON escapes an emoji as two halves, which YAML does not allow."""
    return bytes.fromhex(found[1] + found[2]).decode("utf-16-be") if found[1] else found[0]


class _Builder:
    def __init__(self, name: str, text: str) -> None:
        self._name = name
        self._places = Places()
        self._root: list[JsonValue] = []
        self._stack = [_Open(self._root, {}, 1, None, 0)]
        self._anchors: dict[str, tuple[JsonValue, int, int]] = {}
        self._weight = 0
        self._lines = text.split("\n") if re.search(r" #[0-9]", text) else []

    def build(self, events: Iterable[Any]) -> tuple[JsonValue, Places]:
        for count, event in enumerate(events):
            kind: str = event.__class__.__name__
            line: int = event.start_mark.line + 1 if event.start_mark else 1
            if count > MAX_VALUES:
                raise _too_many(self._name, line)
            if kind == "ScalarEvent":
                if not self._usual_scalar(event, line):
                    self._scalar(event, line)
            elif kind in ("MappingStartEvent", "SequenceStartEvent"):
                self._begin({} if kind == "MappingStartEvent" else [], event, line)
            elif kind in ("MappingEndEvent", "SequenceEndEvent"):
                self._end()
            elif kind == "AliasEvent":
                self._alias(event.anchor, line)
        documents = [(self._stack[0].lines[n], each) for n, each in enumerate(self._root) if each is not None]
        if len(documents) > 1:
            raise self._refuse(
                documents[1][0], 'a second document begins after "---". Give each its own file.'
            )
        self._places.first, data = documents[0] if documents else (1, None)
        return data, self._places

    def _usual_scalar(self, event: Any, line: int) -> bool:
        """A short way for most of a large seed: a plain key or value of a mapping, with nothing to check."""
        text: str = event.value
        top = self._stack[-1]
        mapping, key = top.value, top.key
        if (
            not (text and text.isascii() and type(mapping) is dict)
            or event.anchor
            or event.tag
            or self._lines
        ):
            return False
        if key is not None:
            mapping[key], top.key = text if event.style else plain_value(text), None
        elif text in top.lines or text[-1] in ":<":
            return False
        else:
            top.key, top.lines[text] = text, line
        self._weight += len(text) + _VALUE_WEIGHT
        return True

    def _scalar(self, event: Any, line: int) -> None:
        text: str = event.value
        top = self._stack[-1]
        if not (text.isascii() or (text := text.replace(_DISGUISES[":"], ":")).isascii()):
            text = self._unicode(event.value, line, plain=not event.style)
        is_key = top.key is None and isinstance(top.value, dict)
        plain = not event.style and (event.tag is None or not self._is_text_tag(event, line))
        if plain and is_key:
            text = text.removesuffix(":")  # as in {mail:}
        if plain and self._lines:
            self._check_not_cut(text, event.end_mark.line, event.end_mark.column)
        value = plain_value(text) if plain and not is_key else text
        weight = len(text) + _VALUE_WEIGHT
        self._weight += weight
        if event.anchor:
            self._anchors[event.anchor] = (value, weight, 0)
        if plain and is_key and text == "<<":
            top.merge = line
        if plain and not is_key and not text:
            self._places.blanks.add((id(top.value), len(top.value) if top.key is None else top.key))
        self._add(value, line)

    def _unicode(self, text: str, line: int, *, plain: bool) -> str:
        if plain and re.fullmatch("[“„”‘‚].*[“”‘’]", text):
            raise self._refuse(
                line, f"{quoted(text)} is in typographic quotes. Put straight ones in their place."
            )
        try:
            whole = text.encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeDecodeError as error:
            raise self._refuse(line, f"{quoted(text)} holds half of a Unicode character.") from error
        return unicodedata.normalize("NFC", whole.translate(_UNDISGUISE))

    def _is_text_tag(self, event: Any, line: int) -> bool:
        tag = str(event.tag).replace("tag:yaml.org,2002:", "!!")
        if tag not in ("!!str", "!!int", "!!float", "!!bool", "!!null", "!!timestamp", "!!map", "!!seq"):
            raise self._refuse(line, f'{quoted(tag)} is a YAML tag. Put text that begins with "!" in quotes.')
        return tag == "!!str"

    def _check_not_cut(self, text: str, row: int, column: int) -> None:
        rest = self._lines[row][column : column + 20] if row < len(self._lines) else ""
        if text and (found := re.match(r" (#[0-9]+)", rest)):
            message = f'"{found[1]}" starts a comment, which cuts off {quoted(text)}. Put the text in quotes.'
            raise self._refuse(row + 1, message)

    def _begin(self, value: list[JsonValue] | dict[str, JsonValue], event: Any, line: int) -> None:
        if event.tag is not None:
            self._is_text_tag(event, line)
        self._check_depth(1, line)
        lines = self._places.lines[id(value)] = {}
        self._stack.append(_Open(value, lines, line, event.anchor, self._weight))
        self._weight += _VALUE_WEIGHT

    def _end(self) -> None:
        done = self._stack.pop()
        if done.merge is not None and isinstance(done.value, dict):
            self._merge(done.value, done.lines, done.merge)
        if done.anchor:
            self._anchors[done.anchor] = (done.value, self._weight - done.weight_before, done.height)
        self._add(done.value, done.line, done.height)

    def _alias(self, anchor: str, line: int) -> None:
        if anchor not in self._anchors:
            raise self._refuse(
                line,
                f"{quoted('*' + anchor)} refers to no anchor that is complete above it. "
                'Put text that begins with "*" in quotes.',
            )
        value, weight, height = self._anchors[anchor]
        self._weight += weight
        self._places.aliased += weight
        if self._places.aliased > MAX_ALIASED:
            raise self._refuse(line, f"aliases expand to more than the limit of {MAX_ALIASED:,} characters.")
        self._check_depth(height, line)
        self._add(value, line, height)

    def _merge(self, target: dict[str, JsonValue], lines: dict[str | int, int], line: int) -> None:
        given = target.pop("<<")
        self._places.kept.append(given)
        for source in given if isinstance(given, list) else [given]:
            if not isinstance(source, dict):
                raise self._refuse(line, '"<<" merges mappings, as in "<<: *defaults".')
            for key in (key for key in source if key not in target):
                target[key] = source[key]
                lines[key] = self._places.line(source, key) or line
                if self._places.is_blank(source, key):
                    self._places.blanks.add((id(target), key))

    def _add(self, value: JsonValue, line: int, height: int = 0) -> None:
        top = self._stack[-1]
        if height >= top.height:
            top.height = height + 1
        if isinstance(top.value, list):
            top.lines[len(top.value)] = line
            top.value.append(value)
        elif top.key is not None:
            top.value[top.key] = value
            top.key = None
        elif isinstance(value, list | dict):
            raise self._refuse(line, 'a key must be text. Put text that begins with "{" or "[" in quotes.')
        elif (key := str(value)) in top.lines:
            raise self._refuse(
                line, f"{quoted(key)} is given twice, first in line {top.lines[key]}. Keep one."
            )
        else:
            top.key, top.lines[key] = key, line

    def _check_depth(self, height: int, line: int) -> None:
        if len(self._stack) - 1 + height > MAX_DEPTH:
            raise self._refuse(line, f"is nested deeper than the limit of {MAX_DEPTH} levels.")

    def _refuse(self, line: int, message: str) -> UserError:
        return UserError(f"{self._name}:{line}: {message}")
