"""Reads and writes our own JSON files. A file is either whole or absent, whenever the process dies."""

import json
import os
import secrets
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, JsonValue, ValidationError
from pydantic_core import to_json

from .errors import UserError
from .model import Row

M = TypeVar("M", bound=BaseModel)

_PIECE = 2**20
"""A longer text, such as an attachment, is written in pieces of this many characters."""
_MOST_SEARCHED = 1_000
"""A list or mapping with more items is not searched for long texts, which would slow a large seed."""
_DEEPEST_SEARCHED = 20


def write_text(path: Path, text: str) -> None:
    _write(path, [text.encode(errors="replace")])


def write_json(path: Path, value: JsonValue) -> None:
    _write(path, chain(json_pieces(value), [b"\n"]))


def json_pieces(value: JsonValue) -> Iterator[bytes]:
    """The value as indented JSON, without a copy of any long text in it."""
    mark, long = secrets.token_hex(), list[str]()

    def marked(value: JsonValue, depth: int = 0) -> JsonValue:
        if isinstance(value, str):
            if len(value) <= _PIECE:
                return value
            long.append(value)
            return mark
        if not isinstance(value, dict | list) or len(value) > _MOST_SEARCHED or depth > _DEEPEST_SEARCHED:
            return value
        if isinstance(value, dict):
            return {key: marked(each, depth + 1) for key, each in value.items()}
        return [marked(each, depth + 1) for each in value]

    frame = _json(marked(value))
    first, *rest = frame.split(mark.encode()) if long else [frame]
    yield first
    for text, following in zip(long, rest, strict=True):
        yield from (_json(text[at : at + _PIECE])[1:-1] for at in range(0, len(text), _PIECE))
        yield following


def _json(value: JsonValue) -> bytes:
    try:
        return to_json(value, indent=1)  # many times quicker than `json` with an indent
    except ValueError:  # half a surrogate pair, or very deep nesting
        return json.dumps(value, indent=1, ensure_ascii=False).encode(errors="replace")


def _write(path: Path, pieces: Iterable[bytes]) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.writelines(pieces)
        draft.replace(path)
    except OSError as error:
        if draft.parent.is_dir():
            draft.unlink(missing_ok=True)
        raise UserError(f"{path}: cannot be written: {error.strerror}.") from error


def read_json(path: Path) -> Row:
    try:
        value: JsonValue = json.loads(path.read_bytes())
    except OSError as error:
        raise UserError(f"{path}: cannot be read: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: is damaged, since it is not JSON: {error}.") from error
    if not isinstance(value, dict):
        raise UserError(f"{path}: is damaged, since it holds no JSON object.")
    return value


def parse(model: type[M], value: object, path: Path) -> M:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        mistakes = error.errors()
        if newer := next((each for each in mistakes if each["loc"] == ("version",)), None):
            message = f"has format version {newer['input']!r}, which this afterwrite cannot read. Upgrade it"
        else:
            message = f"is damaged: {'.'.join(map(str, mistakes[0]['loc']))}: {mistakes[0]['msg']}"
        raise UserError(f"{path}: {message}.") from error
