"""Reads the files that seeded attachments and documents name by `path`, so that the scenario holds them."""

import mimetypes
import os
import unicodedata
from collections.abc import Callable
from pathlib import PurePosixPath

from pydantic import JsonValue

from ..core.base.bulk import as_text, pieces_of, to_base64
from ..core.base.errors import ContentError, UserError
from ..core.base.model import Location, Row
from .document import Document
from .text import quoted, read_bytes

MAX_ATTACHED = 32 * 2**20
"""All files together. As base64 they still fit into one pinned scenario."""

SOURCE_KEYS = {
    "ticketing.attachments": {"path": "A file with its content, relative to the scenario."},
    "files.documents": {"name": "Its place in the directory, where `path` only gives the content."},
}
"""Keys that a seed may have although no record does."""


class Attachments:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._bytes = 0
        self.mistakes: list[ContentError] = []

    def fill_in(self, state: Row) -> Row:
        readers = {
            "mail": dict.fromkeys(("messages", "drafts", "deliveries"), self._mail),
            "ticketing": {"attachments": self._ticket_attachment},
            "files": {"documents": self._file},
        }
        filled = dict(state)
        for system, collections in readers.items():
            if isinstance(part := state.get(system), dict):
                filled[system] = part | {
                    name: _each(("state", system, name), part[name], read)
                    for name, read in collections.items()
                    if name in part
                }
        return filled

    def fill_in_events(self, events: list[JsonValue]) -> JsonValue:
        return _each(("events",), events, self._event)

    def _event(self, at: Location, event: Row) -> Row:
        if not isinstance(deed := event.get("do"), dict) or not isinstance(deed.get("arguments"), dict):
            return event
        readers = {
            **dict.fromkeys(("mail.receive_message", "mail.send_message", "mail.create_draft"), self._mail),
            "ticketing.add_attachment": self._ticket_attachment,
        }
        if (read := readers.get(str(deed.get("call")))) is None:
            return event
        arguments = _each((*at, "do", "arguments"), deed["arguments"], read)
        if isinstance(arguments, dict) and arguments.get("attachments") == []:
            arguments = _without(arguments, "attachments")
        return {**event, "do": {**deed, "arguments": arguments}}

    def _mail(self, at: Location, row: Row) -> Row:
        """`attachments` holds only names, so one with a path becomes one of the `files`."""
        if "files" in row:
            row = row | {"files": _each((*at, "files"), row["files"], self._mail_file)}
        if not any(map(_has_path, _listed(row.get("attachments")))):
            return row
        given = _listed(_each((*at, "attachments"), row["attachments"], self._mail_file))
        files = [*_listed(row.get("files")), *(each for each in given if isinstance(each, dict))]
        names: list[JsonValue] = [each for each in given if not isinstance(each, dict)]
        return {**row, "files": files, "attachments": names}

    def _mail_file(self, at: Location, row: Row) -> Row:
        if "path" not in row:
            return row
        text, encoded = self._content(at, row, ("text", "base64"))
        content: Row = {"text": text} if encoded is None else {"base64": encoded}
        return {"name": _name(row), **_without(row, "path"), **content}

    def _ticket_attachment(self, at: Location, row: Row) -> Row:
        if "path" not in row:
            return row
        text, encoded = self._content(at, row, ("content", "encoding"))
        suffix = PurePosixPath(str(row.get("filename") or _name(row))).suffix.lower()
        usual = "text/plain" if encoded is None else "application/octet-stream"
        # Python's own table, since the machine's would make the scenario's digest differ between machines.
        media_type = mimetypes.MimeTypes().types_map[True].get(suffix, usual)
        content: Row = {"content": text} if encoded is None else {"content": encoded, "encoding": "base64"}
        return {"filename": _name(row), "content_type": media_type, **_without(row, "path"), **content}

    def _file(self, at: Location, row: Row) -> Row:
        """A document's `path` is also its name, so with no such file it is an empty document."""
        if "name" in row and "path" not in row:
            return {"path": row["name"], **_without(row, "name")}
        name = row.get("name")
        if name is None:
            path = str(row.get("path"))
            if row.keys() != {"path"} or not os.path.isfile(self._document.home((*at, "path")) / path):  # noqa: PTH113
                return row
            name = _name(row) if path.startswith("/") or ".." in path.split("/") else path
        text, encoded = self._content(at, row, ("content", "base64"))
        content: Row = {"content": text} if encoded is None else {"base64": encoded}
        return {**_without(row, "name"), "path": name, **content}

    def _content(self, at: Location, row: Row, own_keys: tuple[str, ...]) -> tuple[str, str | None]:
        """The text, or else the bytes as base64. Either way the agent gets the file byte for byte."""
        try:
            data = self._read((*at, "path"), row, own_keys)
        except ContentError as mistake:
            self.mistakes.append(mistake)
            return "", None
        # Reading a pinned scenario would compose decomposed letters.
        if (text := as_text(pieces_of(data))) is not None and unicodedata.is_normalized("NFC", text):
            return text, None
        return "", to_base64(pieces_of(data))

    def _read(self, at: Location, row: Row, own_keys: tuple[str, ...]) -> bytes:
        name = row["path"]
        for key in (key for key in own_keys if key in row):
            raise ContentError(at, f'"path" gives the content, so "{key}" must go. Keep one of them.')
        if not isinstance(name, str) or not name.strip():
            raise ContentError(at, f"{quoted(name)} names no file. Write a path, such as files/quote.pdf.")
        path = self._document.home(at) / name
        if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
            hint = 'Separate folders with "/".' if "\\" in name else "The path is relative to this file."
            raise ContentError(at, f"{path} is not a file. {hint}")
        self._bytes += path.stat().st_size
        if self._bytes > MAX_ATTACHED:
            raise ContentError(at, f"{path} brings the files above the limit of {MAX_ATTACHED >> 20} MiB.")
        try:
            return read_bytes(path)
        except UserError as error:
            raise ContentError(at, str(error)) from error


def _each(at: Location, rows: JsonValue, read: Callable[[Location, Row], Row]) -> JsonValue:
    if isinstance(rows, list):
        return [read((*at, n), row) if isinstance(row, dict) else row for n, row in enumerate(rows)]
    return read(at, rows) if isinstance(rows, dict) else rows


def _listed(value: JsonValue) -> list[JsonValue]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _has_path(value: JsonValue) -> bool:
    return isinstance(value, dict) and "path" in value


def _name(row: Row) -> str:
    return PurePosixPath(str(row["path"])).name


def _without(row: Row, key: str) -> Row:
    return {name: value for name, value in row.items() if name != key}
