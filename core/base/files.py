"""Reads and writes our own JSON files. A file is either whole or absent, whenever the process dies."""

import json
import os
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, JsonValue, ValidationError
from pydantic_core import to_json

from .bulk import json_pieces
from .errors import UserError
from .long_lines import load_json_file
from .model import Row

M = TypeVar("M", bound=BaseModel)


def write_text(path: Path, text: str) -> None:
    _write(path, [text.encode(errors="replace")])


def write_json(path: Path, value: JsonValue) -> None:
    _write(path, chain(json_pieces(value, _json), [b"\n"]))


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


def read_json(path: Path, long_texts: dict[str, str] | None = None) -> Row:
    """Files that are read with the same `long_texts` share their attachments in memory."""
    try:
        with path.open("rb") as file:
            value = load_json_file(file, {} if long_texts is None else long_texts)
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
