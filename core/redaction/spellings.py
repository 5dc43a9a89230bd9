"""Finds known values in a text, however they are escaped, wrapped or encoded."""

import binascii
import re
import string
import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

WINDOW = 2**18
"""A longer text is searched in parts, since decoding copies it."""
MOST_GROWTH = 8
"""How many characters one of a secret's may become, on average."""
MANY = 32
"""More secrets than this are looked up in an index, since an agent may send a new token with each call."""

_SMALL_WINDOW = 2**13
"""For many secrets: each one that occurs costs a pass over its window."""
_KEY = 4
"""The index holds so many bytes of an anchor, which a `memoryview` reads as one number."""
_LAYERS = 3
"""Of base64: a mail, a mail attached to it, and a part of that."""
_ENTITIES = {"&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos"}
_OTHER_SPELLINGS = {
    " ": r"[+_]",
    "'": r"""'"'"'|'\\''""",
    "\n": r"\\{1,4}n|\r\n",
    "\r": r"\\{1,4}r",
    "\t": r"\\{1,4}t",
}
_LINE_BREAK = r"(?:=?(?:\r?\n|\\r\\n|\\n))?"

_DIGITS = (string.ascii_letters + string.digits + "+/-_").encode()
_NO_DIGITS = bytes(set(range(256)) - set(_DIGITS))
_ONE_ALPHABET = bytes.maketrans(b"-_", b"+/")
_AS_MASK = bytes(byte in _DIGITS for byte in range(256))
_SHORTEST_RUN = b"\1" * 11
_ESCAPED_DIGITS = {
    b"\\": {b"\\r": b"", b"\\n": b"", b"\\u002B": b"+", b"\\u002b": b"+"},
    b"%": {b"%0D": b"", b"%0A": b"", b"%2B": b"+", b"%2F": b"/", b"%2b": b"+", b"%2f": b"/"},
    b"&": {b"&#13;": b"", b"&#10;": b""},
}


class Span(NamedTuple):
    start: int
    end: int
    secret: str


class Finder:
    def __init__(self, secrets: Iterable[str]) -> None:
        self._anchors = {secret: _anchors(secret) for secret in secrets}
        self._overlap = MOST_GROWTH * max(map(len, self._anchors), default=0)
        self._window = WINDOW if len(self._anchors) <= MANY else max(_SMALL_WINDOW, self._overlap)
        self._index: dict[int, list[str]] = {}
        self._unindexed: list[str] = []
        for secret, anchors in self._anchors.items():
            if len(self._anchors) <= MANY or min(map(len, anchors)) < _KEY:
                self._unindexed.append(secret)
                continue
            for anchor in anchors:
                self._index.setdefault(int.from_bytes(anchor[:_KEY].encode(), sys.byteorder), []).append(
                    secret
                )

    def spans(self, text: str) -> Iterator[Span]:
        """In no order, and they may overlap."""
        for at in range(0, len(text) if self._anchors else 0, self._window):
            for start, end, secret in self._spans(text[at : at + self._window + self._overlap], _LAYERS):
                yield Span(at + start, at + end, secret)

    def _spans(self, text: str, layers: int) -> Iterator[Span]:
        for secret in (*self._unindexed, *self._looked_up(text)):
            anchors = self._anchors[secret]
            if any(anchor in text for anchor in anchors):
                yield from _spelled(secret, anchors, text)
        if layers:
            yield from self._in_base64(text, layers - 1)

    def _looked_up(self, text: str) -> set[str]:
        if not self._index:
            return set()
        data = memoryview(text.encode("latin-1", "replace"))
        parts = (part[: len(part) // _KEY * _KEY] for part in (data[start:] for start in range(_KEY)))
        keys = {key for part in parts for key in self._index.keys() & part.cast("I")}
        return {secret for key in keys for secret in self._index[key]}

    def _in_base64(self, text: str, layers: int) -> Iterator[Span]:
        """Decodes all that could be base64 from four starts, of which one suits any run of it."""
        data = text.encode("latin-1", "replace")
        if _SHORTEST_RUN not in data.translate(_AS_MASK) and layers < _LAYERS - 1:
            return  # as with most of what a wrong start gives
        for lead, escapes in _ESCAPED_DIGITS.items():
            for escape, digit in escapes.items() if lead in data else ():
                data = data.replace(escape, digit.ljust(len(escape)))
        digits, places = data.translate(_ONE_ALPHABET, _NO_DIGITS), list[int]()
        for skipped in range(min(4, len(digits))):
            decoded = binascii.a2b_base64(digits[skipped:] + b"A" * ((skipped - len(digits)) % 4))
            for start, end, secret in self._spans(decoded.decode("latin-1"), layers):
                places = places or [at for at, byte in enumerate(data) if _AS_MASK[byte]]
                first, last = (min(skipped + at // 3, len(places) - 1) for at in (start * 4, end * 4 - 1))
                # Taking out whole groups of four leaves the rest readable.
                while (last + 1 - first) % 4 and places[last + 1 : last + 2] == [places[last] + 1]:
                    last += 1
                yield Span(places[first], places[last] + 1, secret)


@lru_cache(maxsize=1024)
def spelling(secret: str) -> re.Pattern[str]:
    """As JSON, XML, a URL, quoted-printable, a shell or Python writes it."""
    return re.compile(_LINE_BREAK.join(map(_character, secret)))


def _anchors(secret: str) -> tuple[str, ...]:
    """Two pieces that no escape alters. A line break can spoil only one of them."""
    pieces = re.findall(f"[A-Za-z0-9]{{1,{max(min(len(secret) // 2, 8), 1)}}}", secret)
    return tuple(sorted(pieces, key=len)[-2:]) if len(pieces) > 1 else ("",)


def _spelled(secret: str, anchors: tuple[str, ...], text: str) -> Iterator[Span]:
    at, plain = 0, 0
    while (at := text.find(secret, at)) >= 0:
        yield Span(at, at := at + len(secret), secret)
        plain += 1
    # Each trial has tokens of its own, and compiling a pattern for one takes milliseconds.
    if any(text.count(anchor) > plain * secret.count(anchor) for anchor in anchors):
        yield from (Span(*found.span(), secret) for found in spelling(secret).finditer(text))


def _character(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    data, code = character.encode(errors="replace"), ord(character)
    units = re.findall("....", character.encode("utf-16-be", "replace").hex())
    entities = (f"#0*{code}", f"#x0*{code:x}", _ENTITIES.get(character))
    escapes = (
        "".join(rf"\\{{1,4}}u{unit}" for unit in units),
        _LINE_BREAK.join(rf"(?:%|%25|=|\\{{1,4}}x){byte:02x}" for byte in data),
        rf"(?:&|&amp;|\\u0026)(?:{'|'.join(filter(None, entities))});",
    )
    # No two of these may match the same text, or a near miss would try every combination.
    as_bytes = None if character.isascii() else re.escape(data.decode("latin-1"))
    others = (_OTHER_SPELLINGS.get(character), rf"\\{{0,3}}{re.escape(character)}", as_bytes)
    return f"(?:(?i:{'|'.join(escapes)})|{'|'.join(filter(None, others))})"
