"""Which mounts hide a set of paths: as few as can be, and none over what the agent needs."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

_MANY = 32
"""Up to so many paths get a mount each, which leaves the folders around them as they are."""


@dataclass(frozen=True)
class Hidden:
    paths: tuple[str, ...] = ()
    """A folder stands before what lies in it."""
    kept: tuple[str, ...] = ()
    """Entries of a hidden folder that stay visible."""
    answers_visible: bool = False
    """A scenario or suite is left out, because the agent needs it."""

    def plus(self, *paths: Path) -> "Hidden":
        return replace(self, paths=(*self.paths, *map(str, paths)))


def plan_hiding(paths: Iterable[Path], needed: Collection[Path], mentioned: Collection[Path] = ()) -> Hidden:
    """All are real paths. A needed file stays visible. A needed folder does, without what is hidden in it.

    The agent may write to what is `mentioned`, so no folder around that is covered just to save mounts.
    """
    in_use = _with_parents(needed)
    hidden = {part for path in paths for part in _around(path, in_use)}
    names = set(map(str, hidden))
    hidden = {path for path in hidden if names.isdisjoint(map(str, path.parents))}
    kept = _merge(hidden, in_use | _with_parents(mentioned)) if len(hidden) > _MANY else []
    return Hidden(tuple(sorted(map(str, hidden))), tuple(map(str, kept)))


def entries(folder: Path) -> set[Path]:
    with suppress(OSError):
        return set(folder.iterdir())
    return set()


def _with_parents(paths: Iterable[Path]) -> set[Path]:
    return {each for path in paths for each in (path, *path.parents)}


def _around(path: Path, in_use: Collection[Path]) -> Iterator[Path]:
    if path not in in_use:
        yield path
        return
    for each in entries(path):
        if not os.path.islink(each):  # noqa: PTH114 (Path.is_symlink raises in a closed folder)
            yield from _around(each, in_use)


def _merge(hidden: set[Path], in_use: Collection[Path]) -> list[Path]:
    """Replaces paths by their folder, from the deepest up. Returns what else those folders hold."""
    kept: list[Path] = []
    for depth in range(max(len(path.parts) for path in hidden), 1, -1):
        folders: dict[Path, set[Path]] = defaultdict(set)
        for path in hidden:
            if len(path.parts) == depth and path.parent not in in_use:
                folders[path.parent].add(path)
        holding_kept = {path.parent for path in kept}
        for folder, inside in folders.items():
            present, inside = entries(folder), inside - holding_kept
            others = present - inside
            if present and (not others or len(inside) > _MANY + len(others)):
                hidden -= inside
                hidden.add(folder)
                kept += others
    return kept
