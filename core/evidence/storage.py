"""A trial's directory: evidence.json, with the scenario and the initial state beside it.

The directory is self-contained. The two files that all trials of a scenario share are hard links where
possible, so a large seed is stored once.
"""

import shutil
from functools import lru_cache
from pathlib import Path
from typing import cast

from ..base.errors import UserError
from ..base.files import parse, read_json, write_json
from ..base.model import Row
from .recording import RECORDING_FILE, save_recording
from .trial import Evidence, World

EVIDENCE_FILE = "evidence.json"
SCENARIO_FILE = "scenario.json"
WORLD_FILE = "initial-state.json"
TRIAL_FILES = (RECORDING_FILE, SCENARIO_FILE, WORLD_FILE, EVIDENCE_FILE)


def save_trial(
    directory: Path,
    scenario: Row,
    evidence: Evidence,
    sibling: Path | None = None,
    cousin: Path | None = None,
) -> None:
    """The evidence is written last.

    `sibling` is a saved trial of the same scenario and initial state; `cousin` one of the same state alone.
    """
    if sibling is None:
        write_json(directory / SCENARIO_FILE, scenario)
        if cousin is None:
            write_json(directory / WORLD_FILE, _plain(evidence.world))
        else:
            _share(cousin / WORLD_FILE, directory / WORLD_FILE)
    else:
        for name in (SCENARIO_FILE, WORLD_FILE):
            _share(sibling / name, directory / name)
    if evidence.recording is not None:
        save_recording(directory / RECORDING_FILE, evidence.recording)
    write_json(directory / EVIDENCE_FILE, evidence.model_dump(mode="json", exclude={"world"}))


def _plain(world: World) -> Row:
    """Its records are plain data already, and dumping them would copy a large seed."""
    rest = world.model_dump(mode="json", exclude_defaults=True, exclude={"records"})
    return rest | {"records": cast(Row, world.records)} if world.records else rest


def copy_trial(source: Path, target: Path) -> None:
    if (source / RECORDING_FILE).is_file():
        _share(source / RECORDING_FILE, target / RECORDING_FILE)
    for name in (SCENARIO_FILE, WORLD_FILE, EVIDENCE_FILE):
        _share(source / name, target / name)


def is_trial(directory: Path) -> bool:
    return (directory / EVIDENCE_FILE).is_file()


def load_trial(directory: Path) -> tuple[Row, Evidence]:
    """The scenario as plain data, and the evidence."""
    if not is_trial(directory):
        raise UserError(
            f"{directory}: is not a trial's directory, since it has no {EVIDENCE_FILE}. "
            "Trials are in RUN_DIR/trials/SCENARIO/NUMBER."
        )
    scenario, world = _shared(_SharedFiles(directory))
    path = directory / EVIDENCE_FILE
    return scenario, parse(Evidence, {**read_json(path), "world": world}, path)


class _SharedFiles:
    """Equal for trials whose shared files are the very same, so that those are parsed once."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        try:
            stats = [(directory / name).stat() for name in (SCENARIO_FILE, WORLD_FILE)]
        except OSError as error:
            raise UserError(f"{error.filename}: cannot be read: {error.strerror}.") from error
        self._identity = tuple((s.st_dev, s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in stats)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _SharedFiles) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)


@lru_cache(maxsize=1)
def _shared(files: _SharedFiles) -> tuple[Row, World]:
    path, texts = files.directory / WORLD_FILE, dict[str, str]()
    return read_json(files.directory / SCENARIO_FILE, texts), parse(World, read_json(path, texts), path)


def _share(source: Path, target: Path) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
        try:
            target.hardlink_to(source)
        except OSError:
            shutil.copyfile(source, target)
    except OSError as error:
        raise UserError(f"{target}: cannot be written: {error.strerror}.") from error
