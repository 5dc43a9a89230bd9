"""Finds the scenario files that a user names: by path, directory, glob or library name."""

import glob
import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from ..core.base.errors import UserError, suggestion
from .text import quoted

LIBRARY = Path(__file__).parent / "library"


def library() -> dict[str, Path]:
    """The shipped scenarios, by name. The fragments that they include lie in a folder below them."""
    return {path.stem: path for path in sorted(LIBRARY.glob("*.yaml"))}


def service_library() -> dict[str, Path]:
    """Those that need --service or --workers. They run only when named, or as library:services."""
    return {path.stem: path for path in sorted(LIBRARY.glob("services/*.yaml"))}


def find_files(given: str | Path, base: Path = Path()) -> list[Path]:
    """A file of the user's wins over a library scenario of that name. Raises UserError if none is found."""
    name = str(given)
    path = base / os.path.expanduser(name)  # noqa: PTH111 (Path.expanduser raises for an unknown user)
    if not name.strip():
        raise UserError("An empty text names no scenario.")
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        if found := sorted(_within(path)):
            return found
        raise UserError(f"{path}: holds no scenario files (*.yaml, *.yml).")
    if os.path.lexists(path):
        return [path]
    pattern = "*" if name == "library" else name.removeprefix("library:").strip()
    if pattern in service_library():
        return [service_library()[pattern]]
    if name.startswith("library:") and pattern == "services":
        return list(service_library().values())
    if name.startswith("library:") or name == "library" or name in library():
        if found := [each for each in library() if fnmatchcase(each, pattern.removeprefix("!"))]:
            if kept := [file for each, file in library().items() if (each in found) != (pattern[0] == "!")]:
                return kept
            raise UserError(f"{quoted(name)} leaves out the whole library.")
        names = [*library(), *service_library(), "services"]
        raise UserError(f"{quoted(name)} is not in the library. {suggestion(pattern[:100], names)}")
    matched = [base / each for each in sorted(glob.glob(name, root_dir=base, recursive=True))]  # noqa: PTH207
    if found := [
        each for each in matched if each.is_file() and each.suffix.lower() in (".yaml", ".yml", ".json")
    ]:
        return found
    raise UserError(f"{quoted(name)} is no file, directory or library scenario. {_offer(name, path)}".strip())


def _within(directory: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise UserError(f"{error.filename}: cannot be read: {error.strerror}.")

    for root, folders, files in os.walk(directory, onerror=refuse):
        # A run's output holds copies of scenarios, and what exploration found.
        folders[:] = [
            each
            for each in folders
            if not each.startswith(".") and not Path(root, each, "results.json").exists()
        ]
        for name in files:
            if name.lower().endswith((".yaml", ".yml")) and not name.startswith("."):
                yield Path(root, name)


def _offer(name: str, path: Path) -> str:
    if "\\" in name:
        return 'Separate folders with "/".'
    beside = [str(Path(name).parent / each) for each in glob.glob("*", root_dir=path.parent)]  # noqa: PTH207
    offer = suggestion(name[:200], [*beside, *library(), *service_library()])
    return offer if offer.startswith("Did") else ""
