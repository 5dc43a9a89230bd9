"""Covers files and folders with empty ones, in this mount namespace alone."""

import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from . import libc

BIND, RECURSIVE = 0x1000, 0x4000
_READ_ONLY, _REMOUNT = 0x1, 0x20


def hide(paths: Sequence[str], kept: Sequence[str], blank: str) -> None:
    """`kept` stay visible in a hidden folder. `blank` is a folder to make the empty file in."""
    _empty_folder(blank)
    (empty := Path(blank, "empty")).touch()
    libc.call("mount", None, os.fsencode(blank), None, _REMOUNT | _READ_ONLY, None)
    originals: dict[Path, int] = {}
    for path in kept:
        with suppress(FileNotFoundError, PermissionError):
            originals[Path(path)] = os.open(path, os.O_PATH | os.O_NOFOLLOW)
    stand_in = os.fsencode(empty)
    for path in paths:
        # What we cannot find, the agent cannot either.
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            if not stat.S_ISDIR(os.stat(path).st_mode):  # noqa: PTH116 (there may be thousands)
                _cover(stand_in, path)
                continue
            _empty_folder(path)
            for each in [each for each in originals if str(each.parent) == path]:
                _put_back(each, originals[each])
    for descriptor in originals.values():
        os.close(descriptor)


def _cover(stand_in: bytes, path: str, kind: bytes | None = None) -> None:
    try:
        libc.call("mount", stand_in, os.fsencode(path), kind, 0 if kind else BIND, None)
    except PermissionError as error:  # must not pass for a path that is out of reach
        raise OSError(f"{path} cannot be hidden: {error.strerror}") from error


def _empty_folder(path: str) -> None:
    _cover(b"afterwrite", path, b"tmpfs")


def _put_back(path: Path, original: int) -> None:
    mode = os.fstat(original).st_mode
    if stat.S_ISLNK(mode):
        path.symlink_to(os.readlink("", dir_fd=original))
        return
    (path.mkdir if stat.S_ISDIR(mode) else path.touch)()
    libc.call("mount", b"/proc/self/fd/%d" % original, os.fsencode(path), None, BIND | RECURSIVE, None)
