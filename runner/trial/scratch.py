"""A trial's own directory, placed so that all others can be hidden from it, also those made later.

It lies in one of a row of numbered folders, and the rest of the row is covered. Covering one parent and
mounting the directory back would be simpler, but the agent could then rename no file into it.
"""

import fcntl
import os
import shutil
import stat
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

_PLACES, _NEXT_ROW = "01234567", "n"


class Scratch:
    """All of one user's processes share the rows. The last trial to end removes them."""

    def __init__(self) -> None:
        self.others: list[Path] = []
        """The folders in which any other trial's directory lies."""
        with ExitStack() as held:
            self._root, self._root_lock = _shared_root()
            held.callback(self._leave)
            place = self._claim(held)
            for left in place.iterdir():  # by a run that was killed
                shutil.rmtree(left, ignore_errors=True)
            self.path = Path(tempfile.mkdtemp(prefix="", dir=place))
            held.callback(shutil.rmtree, self.path, ignore_errors=True)
            self.workdir = self.path / "work"
            """The agent's part of it."""
            self.workdir.mkdir()
            self.remove = held.pop_all().close

    def remove_empty_workdir(self) -> bool:
        with suppress(OSError):
            self.workdir.rmdir()
            return True
        return False

    def _claim(self, held: ExitStack) -> Path:
        row = self._root
        while True:
            folders = [row / name for name in (*_PLACES, _NEXT_ROW)]
            for folder in folders:
                with suppress(FileExistsError):
                    folder.mkdir()
            for place in folders[:-1]:
                descriptor = os.open(place, os.O_RDONLY)
                if _lock_alone(descriptor):
                    held.callback(os.close, descriptor)
                    self.others += (each for each in folders if each != place)
                    return place
                os.close(descriptor)
            *taken, row = folders
            self.others += taken

    def _leave(self) -> None:
        if _lock_alone(self._root_lock):
            shutil.rmtree(self._root, ignore_errors=True)
        os.close(self._root_lock)


def _shared_root() -> tuple[Path, int]:
    root = Path(tempfile.gettempdir()).resolve() / f"afterwrite-{os.geteuid()}"
    while True:
        with suppress(FileExistsError):
            root.mkdir(mode=0o700)
        with suppress(FileNotFoundError):  # the last trial has just removed it
            found = root.lstat()
            if (found.st_uid, found.st_mode & ~stat.S_ISGID) != (os.geteuid(), stat.S_IFDIR | 0o700):
                root = Path(tempfile.mkdtemp(prefix="afterwrite-")).resolve()  # someone else took the name
            with ExitStack() as opened:
                opened.callback(os.close, descriptor := os.open(root, os.O_RDONLY | os.O_NOFOLLOW))
                fcntl.flock(descriptor, fcntl.LOCK_SH)
                if os.path.samestat(os.fstat(descriptor), root.lstat()):
                    opened.pop_all()
                    return root, descriptor


def _lock_alone(descriptor: int) -> bool:
    with suppress(BlockingIOError):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False
