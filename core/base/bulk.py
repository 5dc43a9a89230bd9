"""Handles an attachment's content in pieces, since each copy of the whole costs its size in memory."""

import binascii
import codecs
import hashlib
import json
import re
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from io import BytesIO
from typing import Self

from pydantic import JsonValue
from pydantic_core import from_json

from .allocator import expect_bulk

PIECE = 3 * 2**17
"""What is longer counts as bulk. Base64 can be cut at multiples of it, both encoded and decoded."""

Bytes = bytes | memoryview

_MOST_SEARCHED = 1_000
_DEEPEST_SEARCHED = 20
_STANDARD_ALPHABET = bytes.maketrans(b"-_", b"+/")


def without_bulk(value: JsonValue, stand_in: Callable[[str], str], depth: int = 0) -> JsonValue:
    """A copy with a stand-in for each long text. To stay quick, it does not search a large seed's rows."""
    if isinstance(value, str):
        return stand_in(value) if len(value) > PIECE else value
    if not isinstance(value, (dict, list)) or len(value) > _MOST_SEARCHED or depth > _DEEPEST_SEARCHED:
        return value
    if isinstance(value, dict):
        return {key: each and without_bulk(each, stand_in, depth + 1) for key, each in value.items()}
    return [without_bulk(each, stand_in, depth + 1) for each in value]


def abridged(value: JsonValue) -> JsonValue:
    """For comparing: a long text is its beginning and a digest."""

    def digested(text: str) -> str:
        digest = hashlib.sha256()
        for at in range(0, len(text), PIECE):
            digest.update(text[at : at + PIECE].encode(errors="surrogatepass"))
        return f"{text[:PIECE]} {digest.hexdigest()}"

    return without_bulk(value, digested)


def as_texts(value: JsonValue) -> list[str]:
    """For searching: the value as JSON, with each long text beside it as it is."""
    long = list[str]()
    frame = json.dumps(without_bulk(value, lambda text: long.append(text) or ""), ensure_ascii=False)
    return [frame, *long]


def json_pieces(value: JsonValue, dump: Callable[[JsonValue], bytes]) -> Iterator[bytes]:
    """Joined, they are `dump(value)`."""
    mark, texts = secrets.token_hex(), dict[str, str]()

    def marked(text: str) -> str:
        texts[name := f"{mark}{len(texts):08}"] = text
        return name

    frame = dump(without_bulk(value, marked))
    for piece in re.split(f"({mark}[0-9]{{8}})".encode(), frame) if texts else [frame]:
        if piece.startswith(mark.encode()):
            text = texts[piece.decode()]
            yield from (dump(text[at : at + PIECE])[1:-1] for at in range(0, len(text), PIECE))
        else:
            yield piece


def load_json(text: bytes | str) -> JsonValue:
    if len(text) > PIECE:
        with suppress(ValueError):  # it does not copy the text first, but knows only UTF-8
            return from_json(text, cache_strings="keys")
    return json.loads(text)


def lifted(data: bytes, spans: Iterable[tuple[int, int]]) -> tuple[bytes, dict[str, memoryview]]:
    """For a parser that would copy them: the data with a name in place of each long span, and the spans."""
    frame, bulk, done, view = list[Bytes](), dict[str, memoryview](), 0, memoryview(data)
    for start, end in spans:
        if end - start > PIECE:
            bulk[name := secrets.token_hex()] = view[start:end]
            frame += [view[done:start], name.encode()]
            done = end
    return (b"".join([*frame, view[done:]]) if bulk else data), bulk


def pieces_of(data: Bytes | str) -> Iterator[bytes]:
    expect_bulk(len(data))
    for at in range(0, len(data), PIECE):
        piece = data[at : at + PIECE]
        yield piece.encode() if isinstance(piece, str) else bytes(piece)


def decoded_pieces(encoded: Bytes | str, *, either_alphabet: bool = False) -> Iterator[bytes]:
    """Base64, with white space ignored. Raises ValueError. Either alphabet may also lack its padding."""
    rest = b""
    for piece in pieces_of(encoded):
        rest += b"".join(piece.translate(_STANDARD_ALPHABET if either_alphabet else None).split())
        whole = len(rest.partition(b"=")[0]) // 4 * 4
        yield binascii.a2b_base64(rest[:whole], strict_mode=True)
        if len(rest := rest[whole:]) > PIECE:
            raise ValueError("Excess data after padding")
    if either_alphabet:
        rest = rest.rstrip(b"=")
        rest += b"=" * (-len(rest) % 4)
    yield binascii.a2b_base64(rest, strict_mode=True)


def joined(pieces: Iterable[bytes]) -> bytes:
    whole = BytesIO()  # which, unlike `join`, does not hold all the pieces beside the result
    whole.writelines(pieces)
    return whole.getvalue()


class Gathered:
    """A body that arrives in pieces. `bytes()` of it makes no copy, as joining a list of them would."""

    def __init__(self) -> None:
        self._whole = BytesIO()

    def __iadd__(self, piece: bytes) -> Self:
        self._whole.write(piece)
        expect_bulk(len(self))
        return self

    def __len__(self) -> int:
        return self._whole.tell()

    def __bytes__(self) -> bytes:
        return self._whole.getvalue()

    def clear(self) -> None:
        self._whole = BytesIO()


def to_base64(pieces: Iterable[bytes]) -> str:
    text, rest = "", b""
    for piece in pieces:
        rest += piece
        whole = len(rest) // 3 * 3
        text += binascii.b2a_base64(rest[:whole], newline=False).decode()  # CPython extends it in place
        rest = rest[whole:]
    text += binascii.b2a_base64(rest, newline=False).decode()
    return text


def as_text(pieces: Iterable[bytes], *, without_nul: bool = True) -> str | None:
    """None unless it is UTF-8."""
    text, decoder = "", codecs.getincrementaldecoder("utf-8")()
    try:
        for piece in pieces:
            if without_nul and b"\0" in piece:
                return None
            text += decoder.decode(piece)
        decoder.decode(b"", final=True)
    except UnicodeDecodeError:
        return None
    return text
