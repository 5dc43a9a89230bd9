"""The digests of the files that decide a run, in the format of `sha256sum`.

While a run goes on, the file is a journal: each part is announced, saved, and then recorded. So a kill at
any moment never looks like tampering. `close` puts it into the one form that the run's digest is taken of.
"""

import hashlib
import re
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path

from ...core.base.errors import UserError
from ...core.base.files import write_text
from ...core.evidence.exploration import EXPLORATION_FILE
from ...core.evidence.grades import REVIEW_FILE
from ...core.evidence.run import PLAN_FILE
from ...core.evidence.seal import SEAL_FILE, SealCheck
from ...core.evidence.storage import TRIAL_FILES
from .signatures import require_unsigned

_RUN_FILES = (PLAN_FILE, REVIEW_FILE, EXPLORATION_FILE)
_HEADER = "# afterwrite seal 1\n"
_SAVING, _SAVED = "# saving ", "# saved"
_ENTRY = re.compile(r"([0-9a-f]{64})  (.+)")

_Digests = dict[str, str]
"""By path within the run."""


class Seal:
    """A part is one of the run's own files, or a trial's directory."""

    def __init__(self, run: Path) -> None:
        self._run, self._file = run, run / SEAL_FILE
        self._parts: dict[str, _Digests] = {}
        self.in_progress = False
        self._tidy = False
        self._hashes = Hashes()
        self._read()

    @property
    def exists(self) -> bool:
        return self._file.is_file()

    @property
    def digest(self) -> str:
        return "sha256:" + hashlib.sha256(self.signed_bytes).hexdigest()

    @property
    def signed_bytes(self) -> bytes:
        """The file, once it is closed."""
        return self._text().encode()

    def close(self) -> None:
        if self.in_progress:
            write_text(self._file, self._text())
        self.in_progress, self._tidy = False, True

    @contextmanager
    def saving(self, part: str) -> Generator[None]:
        """Seals what the block writes as that part."""
        require_unsigned(self._run)
        # After a failed write, the journal may end in half a line.
        if not self._tidy:
            write_text(self._file, self._text() + f"{_SAVING}{part}\n")
        else:
            self._append(f"{_SAVING}{part}\n")
        self.in_progress, self._tidy = True, False
        try:
            yield
        finally:
            self._parts[part] = self._found(part, self._hashes)
        self._append(f"{digest_lines(self._parts[part])}{_SAVED}\n")
        self._tidy = True

    def check(self) -> SealCheck:
        hashes = Hashes()
        found = {part: self._found(part, hashes) for part in self._present()}
        altered: list[str] = []
        added: list[str] = []
        removed: list[str] = []
        for part in sorted(found.keys() | self._parts.keys()):
            sealed, now = self._parts.get(part, {}), found.get(part, {})
            altered += sorted(name for name in sealed.keys() & now.keys() if sealed[name] != now[name])
            added += sorted(now.keys() - sealed.keys()) if sealed else [part] * bool(now)
            removed += sorted(sealed.keys() - now.keys()) if now else [part] * bool(sealed)
        return SealCheck(
            digest=self.digest, altered=tuple(altered), added=tuple(added), removed=tuple(removed)
        )

    def _read(self) -> None:
        try:
            lines = self._file.read_text("utf-8", "replace").splitlines() if self.exists else []
        except OSError as error:
            raise UserError(f"{self._file}: cannot be read: {error.strerror}.") from error
        unsettled = None
        for line in lines:
            if line.startswith(_SAVING):
                self._parts[unsettled := line.removeprefix(_SAVING)] = {}
                self.in_progress = True
            elif line == _SAVED:
                unsettled = None
            elif entry := _ENTRY.fullmatch(line):
                name = entry[2]
                self._parts.setdefault(unsettled or name.rpartition("/")[0] or name, {})[name] = entry[1]
        # What was being saved when the last writer died is taken as it is found.
        if unsettled is not None:
            is_there = unsettled in set(self._present())
            self._parts[unsettled] = self._found(unsettled, self._hashes) if is_there else {}

    def _present(self) -> Iterator[str]:
        yield from _RUN_FILES
        yield from (each.relative_to(self._run).as_posix() for each in self._run.glob("trials/*/*/"))

    def _found(self, part: str, hashes: "Hashes") -> _Digests:
        names = [part] if part in _RUN_FILES else [f"{part}/{name}" for name in TRIAL_FILES]
        return {name: digest for name in names if (digest := hashes.of(self._run / name))}

    def _text(self) -> str:
        return _HEADER + digest_lines(
            {name: each for part in self._parts.values() for name, each in part.items()}
        )

    def _append(self, text: str) -> None:
        try:
            with self._file.open("a", encoding="utf-8") as journal:
                journal.write(text)
        except OSError as error:
            raise UserError(f"{self._file}: cannot be written: {error.strerror}.") from error


def digest_lines(digests: _Digests) -> str:
    return "".join(f"{digests[name]}  {name}\n" for name in sorted(digests))


class Hashes:
    """Reads a file only once however many trials link to it, since a seed can be large."""

    def __init__(self) -> None:
        self._linked: dict[tuple[int, ...], str] = {}

    def of(self, file: Path) -> str | None:
        try:
            if not file.is_file():
                return None
            stat = file.stat()
            identity = (stat.st_dev, stat.st_ino, stat.st_size, stat.st_mtime_ns)
            if stat.st_nlink > 1 and identity in self._linked:
                return self._linked[identity]
            with file.open("rb") as opened:
                digest = hashlib.file_digest(opened, "sha256").hexdigest()
        except OSError as error:
            raise UserError(f"{file}: cannot be read: {error.strerror}.") from error
        if stat.st_nlink > 1:
            self._linked[identity] = digest
        return digest
