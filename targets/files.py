"""Watches a real directory, so that the files an agent creates, changes or deletes are changes too."""

import asyncio
import hashlib
import os
import stat
from base64 import b64decode
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, ExitStack, suppress
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from ..core.base.errors import UserError
from ..core.base.model import Row
from ..core.evidence.changes import Change
from .turns import take_turn

COLLECTION = "files.documents"
_LARGEST_TEXT = 1 << 20
_MOST_FILES = 50_000


class WatchedDirectory:
    def __init__(self, directory: Path, ignore: Sequence[str]) -> None:
        self._directory = directory
        self._ignore = ignore
        self.initial: dict[str, Row] = {}

    async def begin(self) -> None:
        self.initial = await asyncio.to_thread(self._snapshot)

    def adopt(self, name: str) -> None:
        """Somebody else has made this file, so only what happens to it from now on is the agent's doing."""
        if self.judges(self._directory / name):
            row: Row = {"path": name, "content": _content(self._directory / name)}
            self.initial = self.initial | {name: row}

    def judges(self, path: Path) -> bool:
        if not path.is_relative_to(self._directory):
            return False
        name = path.relative_to(self._directory)
        return not any(self._ignores(str(each), each.name) for each in (name, *name.parents)[:-1])

    def _ignores(self, path: str, name: str) -> bool:
        return any(fnmatchcase(path, each) or fnmatchcase(name, each) for each in self._ignore)

    async def changes(self) -> list[Change]:
        final = await asyncio.to_thread(self._snapshot)
        found: list[Change] = []
        for path in sorted(self.initial.keys() | final.keys()):
            before, after = self.initial.get(path), final.get(path)
            if before != after:
                verb = "create" if before is None else "delete" if after is None else "update"
                found.append(
                    Change(verb=verb, collection=COLLECTION, record=path, before=before, after=after)
                )
        return found

    def _snapshot(self) -> dict[str, Row]:
        rows: dict[str, Row] = {}
        for name, file in self._files():
            rows[name] = {"path": name, "content": _content(file)}
            if len(rows) > _MOST_FILES:
                raise UserError(
                    f"{self._directory} holds more than {_MOST_FILES:,} files. "
                    "Watch a smaller directory, or list some under state.files.settings.ignore."
                )
        return rows

    def _files(self) -> Iterator[tuple[str, Path]]:
        """Links are files of their own and are never followed."""
        folders = [self._directory] if self._directory.is_dir() else []
        for folder in folders:
            for entry in folder.iterdir():
                name = os.fsencode(entry.relative_to(self._directory)).decode(errors="backslashreplace")
                if self._ignores(name, entry.name):
                    continue
                if stat.S_ISDIR(entry.lstat().st_mode):
                    folders.append(entry)
                else:
                    yield name, entry


def _content(file: Path) -> str:
    about = file.lstat()
    if stat.S_ISLNK(about.st_mode):
        return f"[link to {str(file.readlink())!r}]"
    if not stat.S_ISREG(about.st_mode):
        return "[special file]"
    if about.st_size <= _LARGEST_TEXT:
        with suppress(UnicodeDecodeError):
            return file.read_bytes().decode()
    with file.open("rb") as data:
        return f"[{about.st_size} bytes, SHA-256 {hashlib.file_digest(data, 'sha256').hexdigest()}]"


def occupy(directory: Path) -> AbstractAsyncContextManager[None]:
    """Trials that share a directory take turns, or each would be judged on the other's files."""
    # Not a lock on the directory itself, which a set-up command may replace.
    return take_turn(os.fsencode(directory.resolve()))


def seeded_documents(records: Mapping[str, Row], seed: list[Row] | Row) -> dict[str, bytes]:
    """What to plant. Content that is no text stands only in the scenario's `seed`."""
    rows = seed if isinstance(seed, list) else [seed]
    binary = {str(PurePosixPath(str(row["path"]))): row["base64"] for row in rows if row.get("base64")}
    return {
        name: b64decode(str(binary[name])) if name in binary else str(row["content"]).encode()
        for name, row in records.items()
    }


def plant(directory: Path, documents: Mapping[str, bytes], cleanup: ExitStack) -> None:
    """Write the documents, which `cleanup` removes again. A file that is already there is refused."""
    directory.mkdir(parents=True, exist_ok=True)
    for name, content in documents.items():
        file = directory / name
        if not _is_inside(file, directory):
            raise UserError(f"The document {name} leads out of {directory} through a link.")
        for folder in reversed([each for each in file.parents if not each.exists()]):
            folder.mkdir()
            cleanup.callback(_remove, folder, directory)
        try:
            with file.open("xb") as data:
                cleanup.callback(_remove, file, directory)
                data.write(content)
        except FileExistsError:
            raise UserError(
                f"{file} exists already, and the scenario's document would replace it. "
                "Move it away, or leave it out of state.files.documents."
            ) from None


def _is_inside(path: Path, directory: Path) -> bool:
    return path.parent.resolve().is_relative_to(directory.resolve())


def _remove(path: Path, directory: Path) -> None:
    """A folder goes only if it is empty."""
    if _is_inside(path, directory):
        with suppress(OSError):
            path.rmdir() if path.is_dir() and not path.is_symlink() else path.unlink()
