"""What an isolated agent must not see of a run: the scenarios with their answers, and saved evidence."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..core.evidence.recording import recording_beside
from ..core.evidence.run import PLAN_FILE, RESULTS_FILE
from ..core.evidence.seal import SEAL_FILE
from ..core.protocols.hidden import Hidden, entries, plan_hiding
from ..sandbox.systems.files.system import FileSettings
from ..scenarios.discovery import LIBRARY
from ..targets.files import WatchedDirectory
from .run_spec import RunSpec
from .saved.directory import EARLIER, RUN_FILES, RUNS, TRIALS
from .saved.fingerprint import command_parts
from .saved.lock import LOCK_FILE

_OF_A_RUN = {*RUN_FILES, EARLIER, LOCK_FILE}
_MOST_BESIDE = 32


def with_hiding(spec: RunSpec, out: Path, *others: Path | None) -> RunSpec:
    """`out` is the run's folder, and `others` are those of the runs that it builds on."""
    if spec.settings.capture != "isolated":
        return spec
    hidden = Hidden(answers_visible=True) if spec.settings.reveal_files else _hidden(spec, out, others)
    return replace(spec, settings=replace(spec.settings, hidden=hidden))


def _hidden(spec: RunSpec, out: Path, others: Iterable[Path | None]) -> Hidden:
    (out / TRIALS).mkdir(exist_ok=True)  # only what exists can be covered
    out, watched, mentioned = _real(out), set(_watched(spec)), set(_mentioned(spec))
    folders = {_real(spec.settings.cwd or ""), _real(tempfile.gettempdir()), *(each for each, _ in watched)}
    needed = folders | set(filter(os.path.isfile, mentioned))
    mentioned |= folders
    files = {_real(each) for source in spec.sources for each in (source, recording_beside(source))}
    files = {each for each in files if os.path.isfile(each)}  # noqa: PTH113 (a name may be too long)
    if spec.settings.replay and os.path.exists(replayed := _real(spec.settings.replay)):  # noqa: PTH110
        files |= {replayed, *filter(os.path.isfile, [recording_beside(replayed)])}
    around = {folder for parent in {each.parent for each in files} for folder in (parent, *parent.parents)}
    runs = {out, *(_real(each) for each in others if each), *filter(_is_run, around), *_runs_beside(out)}
    hidden = {*files, _real(LIBRARY)}
    for folder in {_real(RUNS), *([out.parent] if out.parent.name == RUNS.name else [])}:
        runs |= {_real(each) for each in entries(folder) if _is_run(each)}
    for run in runs:
        hidden |= {_real(run / name) for name in _OF_A_RUN} if _is_shared(run, mentioned) else {run}
    # Hiding also protects, and would keep a change that must fail the trial from happening.
    judges = [WatchedDirectory(*each).judges for each in watched]
    places = {each for path in hidden for each in (path, *path.parents)}
    judged = {place for place in places if any(each(place) for each in judges)}
    visible = not (needed.isdisjoint(map(_real, spec.sources)) and judged.isdisjoint(hidden))
    return replace(plan_hiding(hidden - judged, needed, mentioned | judged), answers_visible=visible)


def _runs_beside(out: Path) -> list[Path]:
    """Only the newest, since each costs every trial a mount."""
    begun: dict[Path, float] = {}
    for folder in filter(_is_run, entries(out.parent) - {out}):
        with suppress(OSError):
            begun[_real(folder)] = (folder / PLAN_FILE).stat().st_mtime
    return sorted(begun, key=begun.__getitem__)[-_MOST_BESIDE:]


def _is_run(folder: Path) -> bool:
    there = (os.path.exists(folder / name) for name in (PLAN_FILE, SEAL_FILE, RESULTS_FILE, TRIALS))  # noqa: PTH110
    return next(there) and any(there)


def _is_shared(run: Path, mentioned: Iterable[Path]) -> bool:
    """As with `--out .`, or if the agent is told to keep its log there."""
    inside = (*entries(run), *(each for each in mentioned if each.is_relative_to(run)))
    return any(each == run or each.relative_to(run).parts[0] not in _OF_A_RUN for each in inside)


def _mentioned(spec: RunSpec) -> Iterator[Path]:
    """Any word may be a path, also of a file that is yet to be written."""
    settings = spec.settings
    for word in command_parts((*settings.command, *settings.env.values())):
        if "\0" not in word:
            yield _real(Path(settings.cwd or "", word))


def _watched(spec: RunSpec) -> Iterator[tuple[Path, tuple[str, ...]]]:
    """The directories that the system `files` judges, each with the patterns that it ignores."""
    for each in spec.scenarios:
        if given := each.scenario.state.get("files", {}).get("settings"):
            settings = FileSettings.model_validate(given)
            yield _real(settings.directory), settings.ignore


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))
