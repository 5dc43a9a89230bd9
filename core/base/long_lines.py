"""Reads a JSON file of ours that holds attachments. Each is one long line, and most stand there twice."""

import hashlib
import re
import secrets
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import BinaryIO

from pydantic import JsonValue
from pydantic_core import from_json

from .allocator import expect_bulk, free_bulk
from .bulk import PIECE, load_json

_MARK = secrets.token_hex()
_LONGEST_ESCAPE = len(r"\ud83d\ude00")
_BEFORE_TEXT = re.compile(rb' *(?:"(?:[^"\\]|\\.)*+": )?(?=")')


def load_json_file(file: BinaryIO, texts: dict[str, str]) -> JsonValue:
    """As `load_json(file.read())`, but it holds neither the whole file nor equal long texts twice.

    `texts` collects those, so that several files can share them.
    """
    if file.seekable():
        try:
            return _Reader(file, texts).value()
        except ValueError:  # laid out otherwise, or damaged, which the plain way words better
            file.seek(0)
    return load_json(file.read())


class _Reader:
    def __init__(self, file: BinaryIO, texts: dict[str, str]) -> None:
        self._file = file
        self._texts = texts
        self._lifted = 0

    def value(self) -> JsonValue:
        frame = BytesIO()
        frame.writelines(self._without_long_texts())
        whole = [load_json(frame.getvalue())]
        if self._lifted and self._put_back(whole) != self._lifted:
            raise ValueError("a long text is no value")
        return whole[0]

    def _without_long_texts(self) -> Iterator[bytes]:
        file = self._file
        while piece := file.read(PIECE):
            rest = file.readline(PIECE)
            if len(rest) < PIECE or rest.endswith(b"\n"):
                yield piece + rest
                continue
            if not (before := _BEFORE_TEXT.match(piece, piece.rfind(b"\n") + 1)):
                raise ValueError("the long line is no text")
            yield piece[: before.end()]
            yield self._lift(file.tell() - len(rest) - len(piece) + before.end())

    def _lift(self, start: int) -> bytes:
        """Reads the text that fills the rest of its line, and gives its stand-in."""
        file, end = self._file, self._file.tell()
        while (part := file.readline(PIECE)) and not part.endswith(b"\n"):
            end += len(part)
        last = file.seek(end + len(part) - 4)
        end = last + found + 1 if (found := file.read(4).rfind(b'"')) >= 0 else start
        if end < start + PIECE:
            raise ValueError("the long line is no text")
        name = _MARK + self._digest(start, end)
        if name not in self._texts:
            expect_bulk(end - start)
            free_bulk()
            self._texts[name] = self._text(start + 1, end - 1)
        self._lifted += 1
        file.seek(end)
        return f'"{name}"'.encode()

    def _text(self, start: int, end: int) -> str:
        text = ""
        for part in self._parts(start, end):
            text += part  # CPython extends it in place, but only in a `for` loop
        return text

    def _parts(self, start: int, end: int) -> Iterator[str]:
        while start < end:
            self._file.seek(start)
            part, used = _whole_characters(self._file.read(min(PIECE, end - start)))
            yield part
            start += used

    def _digest(self, start: int, end: int) -> str:
        digest = hashlib.sha256()
        for at in range(self._file.seek(start), end, PIECE):
            digest.update(self._file.read(min(PIECE, end - at)))
        return digest.hexdigest()

    def _put_back(self, whole: list[JsonValue]) -> int:
        found, pending = 0, list[JsonValue]([whole])
        while pending and found < self._lifted:
            container = pending.pop()
            if isinstance(container, dict):
                names = [key for key, each in container.items() if _is_stand_in(each)]
                container.update({key: self._texts[str(container[key])] for key in names})
                found += len(names)
                pending += (each for each in container.values() if isinstance(each, dict | list))
            elif isinstance(container, list):
                for place in (n for n, each in enumerate(container) if _is_stand_in(each)):
                    container[place] = self._texts[str(container[place])]
                    found += 1
                pending += (each for each in container if isinstance(each, dict | list))
        return found


def _is_stand_in(value: JsonValue) -> bool:
    return isinstance(value, str) and value.startswith(_MARK)


def _whole_characters(piece: bytes) -> tuple[str, int]:
    """Of a piece of a JSON text, and how many bytes they take. The cut may have split the last one."""
    for used in range(len(piece), max(len(piece) - _LONGEST_ESCAPE, 0), -1):
        with suppress(ValueError):
            return from_json(b'"%b"' % piece[:used], cache_strings=False), used
    raise ValueError("the long line is no text")
