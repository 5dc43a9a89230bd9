"""Tells versions of an agent's code apart, so that the parts of a run are known to test one agent."""

import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise, product
from pathlib import Path

from ...core.evidence.run import GIT_COMMIT, PLAN_FILE
from ..settings import Settings

_LARGEST_HASHED = 256 * 2**20
_MOST_UNTRACKED = 200
_GIT_SECONDS = 20
_CODE = re.compile(r"\.(py|[cm]?[jt]sx?|go|rs|java|kt|cs|rb|php|sh|md|txt|prompt|j2|jinja2?|ya?ml|toml)\Z")
"""Which untracked files count. The rest are more often the logs and results of the run itself."""
_OUTPUT = re.compile(r"\.(log|out|db|sqlite3?)\Z")
"""The command names such a file for the agent to write."""
_ENTRY_POINTS = ("__main__.py", "index.js", "package.json")
"""What runs when a command names a folder."""
_ENTERING = ("cd", "-C", "--directory", "--project", "--prefix", "--cwd", "--app-dir")
"""The folder after one of these holds the agent. Another may as well be what it works on."""
_APPLICATION = re.compile(r"([\w.]+):[\w.]+")
_REDIRECTION = re.compile(r">+\s*\S+")
_SEPARATORS = re.compile(r"""[\s;&|()<'"=]+""")


def fingerprint(settings: Settings, plugins: Iterable[Path] = ()) -> dict[str, str]:
    """By names that hold on every machine: files as the command spells them, and Git's state."""
    if not settings.command:
        return {}
    # A trial's own directory starts empty.
    home = Path() if str(settings.cwd or "{").startswith("{") else Path(settings.cwd or "")
    entered = (name for flag, name in pairwise(_input_parts(settings.command)) if flag in _ENTERING)
    folders = {name: home / name for name in entered if os.path.isdir(home / name)}  # noqa: PTH112
    files = dict(_named_files(settings.command, home, folders))
    files |= {name: home / name for name in settings.env.values() if _is_code(home / name)}
    found = {name: digest for name, file in files.items() if (digest := _file_digest(file))}
    found |= {f"the plug-in {each.name}": digest for each in plugins if (digest := _file_digest(each))}
    if "/" not in (program := settings.command[0]):
        on_path = shutil.which(program, path=settings.env.get("PATH"))
        found |= {program: digest} if on_path and (digest := _file_digest(Path(on_path))) else {}
    places = {"": home} | {f" of {name}": file.parent for name, file in files.items() if _CODE.search(name)}
    places |= {f" of {name}": folder for name, folder in folders.items()}
    roots: dict[Path, str] = {}
    for label, place in places.items():
        if root := _repository(place):
            roots.setdefault(root, label)
    for root, label in roots.items():
        found |= _git_state(root, label)
    return found


def differences(then: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    """A file that only one side has is no difference, since a run may have written it."""
    return [name for name, digest in then.items() if now.get(name, digest) != digest]


def command_parts(command: Sequence[str]) -> list[str]:
    """Its words, and what may be a path within them."""
    return [
        *command,
        *(part for word in command for part in _SEPARATORS.split(word.replace(">", " ")) if part),
    ]


def _input_parts(command: Sequence[str]) -> list[str]:
    """Also within `--config=FILE`, `sh -c 'python FILE'` and a class path."""
    parts = [part for word in command for part in _SEPARATORS.split(_REDIRECTION.sub(" ", word)) if part]
    return [
        *parts,
        *(each for part in parts if ":" in part and "://" not in part for each in part.split(":") if each),
    ]


def _named_files(command: Sequence[str], home: Path, folders: Iterable[str]) -> Iterator[tuple[str, Path]]:
    """Also those of `python -m MODULE`, `uvicorn MODULE:app`, `node DIR` and `cd DIR && sh FILE`."""
    parts = _input_parts(command)
    modules = [name for flag, name in pairwise(parts) if flag == "-m"]
    modules += (found[1] for part in parts if (found := _APPLICATION.fullmatch(part)))
    scripts = [module.replace(".", "/") + end for module in modules for end in (".py", "/__main__.py")]
    code = (*filter(_CODE.search, parts), *scripts)
    inside = (
        os.path.normpath(Path(*each)) for each in (*product(folders, code), *product(parts, _ENTRY_POINTS))
    )
    for name in dict.fromkeys((*command, *parts, *scripts, *inside)):
        # Path.is_file raises for a name that is too long.
        if os.path.isfile(home / name) and not _OUTPUT.search(name):  # noqa: PTH113
            yield name, home / name


def _is_code(file: Path) -> bool:
    return _CODE.search(file.name) is not None and os.path.isfile(file)  # noqa: PTH113


def _file_digest(file: Path) -> str | None:
    with suppress(OSError):
        if not file.is_file():
            return None
        if (size := file.stat().st_size) > _LARGEST_HASHED:
            return f"{size} bytes"
        with file.open("rb") as opened:
            return "sha256:" + hashlib.file_digest(opened, "sha256").hexdigest()
    return None


def _repository(place: Path) -> Path | None:
    place = place.resolve()
    return next((each for each in (place, *place.parents) if os.path.lexists(each / ".git")), None)


def _git_state(root: Path, label: str) -> dict[str, str]:
    """Empty if Git is missing or refuses."""
    options = ("--porcelain=v2", "--branch", "-z", "--no-renames", "--untracked-files=all")
    command = ["git", "--no-optional-locks", "-C", str(root), "status", *options]
    try:
        said = subprocess.run(command, capture_output=True, check=True, timeout=_GIT_SECONDS).stdout
    except (OSError, subprocess.SubprocessError):
        return {}
    lines = os.fsdecode(said).split("\0")
    commit = next(line.split()[-1] for line in lines if line.startswith("# branch.oid "))
    edited = [line.split(" ", 8 if line[0] == "1" else 10)[-1] for line in lines if line[:2] in ("1 ", "u ")]
    edits = [(name, _file_digest(root / name)) for name in sorted(edited) if not _in_a_run(root, name)]
    code = (line[2:] for line in lines if line.startswith("? ") and _CODE.search(line))
    untracked = sorted((n for n in code if n.isprintable() and not _in_a_run(root, n)), key=_depth)
    return {
        f"{GIT_COMMIT}{label}": commit,
        f"uncommitted changes{label}": "sha256:" + hashlib.sha256(ascii(edits).encode()).hexdigest(),
        **{name: digest for name in untracked[:_MOST_UNTRACKED] if (digest := _file_digest(root / name))},
    }


def _in_a_run(root: Path, name: str) -> bool:
    return any((root / folder / PLAN_FILE).exists() for folder in Path(name).parents[:-1])


def _depth(name: str) -> tuple[int, str]:
    return name.count("/"), name
