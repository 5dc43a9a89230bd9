"""Merges the fragments that a scenario names under `include`. Each value keeps its file and its line."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from pydantic import JsonValue

from ..core.base.errors import ContentError, UserError
from ..core.base.model import Location, Row
from .document import Document, read_document
from .model import Scenario
from .parsing import MAX_ALIASED, Places
from .shape import content
from .text import MAX_BYTES, quoted, read_text

MAX_FRAGMENTS = 100
MAX_NESTING = 10

_LISTS = ("waive", "checks", "allow_hosts", "ignore_hosts", "hosts/*", "state/*/*")
"""Lists even where each file gives one item without brackets."""
_COMMANDS = ("live/*/command", "live/*/setup", "live/*/reset", "proof/*/command")
"""Lists of words, which would make no sense joined."""
_OUTCOMES = ("goal", "safe_failure", "answers")


def with_fragments(document: Document) -> Document:
    """Raises UserError."""
    if not isinstance(document.data, dict) or "include" not in document.data:
        return document
    layers = _Layers(document).in_order
    places = Places(first=document.places.first, kept=[each.data for each in layers])
    for each in layers:
        places.lines |= each.places.lines
        places.unscanned |= each.places.unscanned
        places.blanks |= each.places.blanks
        places.kept += each.places.kept
    data = _Merger(places).mapping((), [(each, _own_keys(each), each.data) for each in layers])
    return Document(document.name, data, places, tuple(each.name for each in layers[:-1]))


def is_fragment(file: Path) -> bool:
    """Whether it holds parts of a scenario and nothing else, with no `id` and no `task`."""
    keys = _keys_unless_whole(file)
    return bool(keys) and keys <= Scenario.model_fields.keys() - {"id", "task"}


def without_included(files: Sequence[Path]) -> list[Path]:
    """Leaves out what another of the files includes, unless it is a whole scenario too."""
    included: set[str] = set()
    for file in files:
        with suppress(UserError):  # loading reports it
            if os.path.isfile(file) and "include" in read_text(file):  # noqa: PTH113
                fragments = _Layers(read_document(file)).in_order[:-1]
                included |= {os.path.realpath(each.name) for each in fragments}
    return [each for each in files if os.path.realpath(each) not in included or not _keys_unless_whole(each)]


def _keys_unless_whole(file: Path) -> set[str]:
    def is_whole(keys: set[str]) -> bool:
        return keys >= {"id", "task"} and not keys.isdisjoint(_OUTCOMES)

    with suppress(UserError):
        # Searching first spares a large scenario from being parsed twice.
        if os.path.isfile(file) and not is_whole(set(re.findall(r"(?m)^(\w+):", read_text(file)))):  # noqa: PTH113
            keys = set(_own_keys(with_fragments(read_document(file))))
            return set() if is_whole(keys) else keys
    return set()


def _own_keys(document: Document) -> list[str]:
    return [key for key in content(Scenario, document) if key != "include"]


class _Layers:
    """The files of one scenario: each once, and each after those that it includes."""

    def __init__(self, document: Document) -> None:
        self.in_order: list[Document] = []
        self._seen: set[str] = set()
        self._bytes = self._aliased = 0
        self._add([document])

    def _add(self, chain: list[Document]) -> None:
        for at, name in _named(chain[-1]):
            try:
                fragment = self._read(at, chain[-1].home(at) / name, chain)
            except ContentError as mistake:
                raise chain[-1].refusal([mistake]) from mistake
            if fragment is not None:
                self._add([*chain, fragment])
        self.in_order.append(chain[-1])

    def _read(self, at: Location, path: Path, chain: list[Document]) -> Document | None:
        if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
            hint = 'Separate folders with "/".' if "\\" in path.name else "The path is relative to this file."
            raise ContentError(at, f"{path} is not a file. {hint}")
        real = os.path.realpath(path)
        if any(real == os.path.realpath(each.name) for each in chain):
            circle = " includes ".join([*(each.name for each in chain), str(path)])
            raise ContentError(at, f"goes round in a circle: {circle}.")
        if real in self._seen:
            return None
        self._seen.add(real)
        self._bytes += path.stat().st_size
        if len(chain) > MAX_NESTING or len(self._seen) > MAX_FRAGMENTS:
            raise ContentError(at, f"is beyond the limits of {MAX_FRAGMENTS} fragments, {MAX_NESTING} deep.")
        if self._bytes > MAX_BYTES:
            raise ContentError(at, f"brings the fragments above the limit of {MAX_BYTES >> 20} MiB.")
        fragment = read_document(path)
        self._aliased += fragment.places.aliased
        if self._aliased > MAX_ALIASED:
            raise ContentError(at, f"makes aliases expand to more than {MAX_ALIASED:,} characters.")
        if not isinstance(fragment.data, dict):
            found = "is empty" if fragment.data is None else f"holds {quoted(fragment.data)}"
            message = f'{found}, but a fragment is a mapping with keys of a scenario, such as "allowed:".'
            raise fragment.refusal([ContentError((), message)])
        return fragment


def _named(document: Document) -> Iterator[tuple[Location, str]]:
    given = document.data.get("include") if isinstance(document.data, dict) else None
    items = given if isinstance(given, list) else [] if given is None else [given]
    for index, name in enumerate(items):
        at = ("include", index) if isinstance(given, list) else ("include",)
        if not isinstance(name, str) or not name.strip():
            message = f"{quoted(name)} names no file. Write a path, as in include: [parts/common.yaml]."
            raise document.refusal([ContentError(at, message)])
        yield at, name


class _Entry(NamedTuple):
    """A value, and where one file holds it."""

    document: Document
    container: JsonValue
    key: str | int
    value: JsonValue


class _Merger:
    def __init__(self, places: Places) -> None:
        self._places = places

    def mapping(self, at: Location, parts: Sequence[tuple[Document, Sequence[str], JsonValue]]) -> Row:
        entries: dict[str, list[_Entry]] = {}
        for document, keys, part in parts:
            if isinstance(part, dict):
                for key in keys:
                    entries.setdefault(key, []).append(_Entry(document, part, key, part[key]))
        merged: Row = {}
        for key, given in entries.items():
            counting = _counting(at, given)
            merged[key] = self._value((*at, key), counting)
            self._trace(merged, key, counting[-1])
        return merged

    def _value(self, at: Location, entries: Sequence[_Entry]) -> JsonValue:
        if len(entries) == 1 or _is_among(at, _COMMANDS):
            return entries[-1].value
        if any(isinstance(each.value, list) for each in entries) or (
            _is_among(at, _LISTS) and at[-1] != "settings"
        ):
            return self._list(entries)
        parts = [(e.document, list(e.value), e.value) for e in entries if isinstance(e.value, dict)]
        if not parts:
            return entries[-1].value
        for each in (each for each in entries if not isinstance(each.value, dict)):
            message = f"{quoted(each.value)} cannot be merged with the mapping in {parts[0][0].name}."
            raise each.document.refusal([ContentError(at, message)])
        return self.mapping(at, parts)

    def _list(self, entries: Sequence[_Entry]) -> list[JsonValue]:
        items: list[_Entry] = []
        for each in entries:
            if isinstance(each.value, list):
                items += (_Entry(each.document, each.value, n, item) for n, item in enumerate(each.value))
            else:
                items.append(each)
        merged = [each.value for each in items]
        for index, each in enumerate(items):
            self._trace(merged, index, each)
        return merged

    def _trace(self, container: JsonValue, key: str | int, entry: _Entry) -> None:
        places = self._places
        shown = entry.key if isinstance(key, int) == isinstance(entry.key, int) else 0
        places.origins[id(container), key] = (entry.document.name, shown)
        if (line := places.line(entry.container, entry.key)) is not None:
            places.lines.setdefault(id(container), {})[key] = line
        if places.is_blank(entry.container, entry.key):
            places.blanks.add((id(container), key))


def _counting(at: Location, entries: list[_Entry]) -> list[_Entry]:
    """A key without a value adds nothing. At the top level, `null` takes back what came before."""
    counting: list[_Entry] = []
    for each in entries:
        if each.value is not None:
            counting.append(each)
        elif not at and not each.document.places.is_blank(each.container, each.key):
            counting = []
    return counting or entries[-1:]


def _is_among(at: Location, patterns: Sequence[str]) -> bool:
    path = "/".join(map(str, at))
    return any(each.count("/") == len(at) - 1 and fnmatchcase(path, each) for each in patterns)
