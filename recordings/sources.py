"""Reads the enquiries in a file or a folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from ..core.base.errors import UserError
from ..scenarios.text import decode_text, read_bytes
from .enquiries.chats import read_chats
from .enquiries.enquiry import Enquiry, Skipped
from .enquiries.mail import read_mails
from .enquiries.tables import read_table
from .kinds import BY_SUFFIX, format_of

_OUTLOOK = (".msg", ".pst")
"""We cannot read these, but they hold mails, so they are named as skipped."""


def enquiries_in_file(path: Path, content: bytes, column: str | None) -> Iterator[Enquiry | Skipped]:
    match format_of(path, content):
        case "mail":
            return read_mails(content, str(path))
        case "chats":
            return read_chats(decode_text(content, str(path)), str(path), column)
        case "table":
            return read_table(decode_text(content, str(path)), str(path), column)
        case _:
            raise UserError(f"{path}: is a recording of traffic. Import it by itself.")


def enquiries_in_folder(folder: Path, column: str | None) -> Iterator[Enquiry | Skipped]:
    """Hidden files and those of other kinds are passed over. Apple Mail names its export just "mbox"."""
    found = False
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(each for each in folders if not each.startswith("."))
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            suffix = path.suffix.lower()
            if BY_SUFFIX.get(suffix, "har") != "har" or suffix in _OUTLOOK or path.name == "mbox":
                found = True
                try:
                    yield from enquiries_in_file(path, read_bytes(path), column)
                except UserError as error:
                    # A table or a chat log holds many enquiries, and its mistake can be mended.
                    if BY_SUFFIX.get(suffix, "mail") != "mail":
                        raise
                    yield Skipped(str(error))
    if not found:
        raise UserError(f"{folder}: holds no .eml, .mbox, .jsonl or .csv files.")
