"""A scenario's `mocks`: reads their OpenAPI files, and adds their systems to the registry.

The code behind them is imported only for a scenario that has some.
"""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import JsonValue

from ...core.base.collector import without_collecting
from ...core.base.errors import ContentError, UserError
from ...core.base.model import Location
from ...core.protocols.rest_mocks import Mock
from ...sandbox.engine.registry import Registry
from ...scenarios.document import Document, parse_document
from ...scenarios.model import OwnSystems
from ...scenarios.text import printable, read_text

_LINES_UP_TO = 2**19
_VERSION = r"""["']?(openapi|swagger)["']?\s*:\s*["']?[23]"""


@without_collecting()
def translated(own: OwnSystems, home: Callable[[Location], Path]) -> dict[str, Mock]:
    """The mocks, needing no file any more. `home` gives a path's directory. Raises ContentError."""
    return {name: _translated(name, mock, home) for name, mock in own.mocks.items()}


@without_collecting()
def with_mocks(registry: Registry, own: OwnSystems) -> Registry:
    for name, mock in translated(own, lambda _: Path()).items():
        from ...sandbox.systems.described.additions import with_additions
        from ...sandbox.systems.described.kinds import kind_named
        from ...sandbox.systems.described.system import build_system

        if not mock.stands_alone and (name in registry.served or name in registry.system_names):
            registry = with_additions(registry, name, mock)
            continue
        if name in registry.taken:
            raise ContentError(
                ("mocks", name),
                f'"{name}" is the name of another system or face. Choose a new one, '
                f'or leave out "url" to add to that.',
            )
        build = build_system if mock.dialect == "rest" else kind_named(mock.dialect).build
        system, face = build(name, mock)
        registry = registry.extended([system], [face])
    return registry


def is_openapi(path: Path) -> bool:
    with suppress(UserError):
        text = read_text(path) if os.path.isfile(path) else ""  # noqa: PTH113
        if "openapi" not in text and "swagger" not in text:
            return False
        # A large file is spared from being parsed where the key can only be at its top level.
        if len(text) > _LINES_UP_TO and re.search(rf"(?m)(\A\s*\{{\s*|^){_VERSION}", text):
            return not re.search(r"(?m)^task:", text)
        if re.search(_VERSION, text):
            data = _parsed(path)
            return (
                isinstance(data, dict) and bool({"openapi", "swagger"} & data.keys()) and "task" not in data
            )
    return False


def overview(own: OwnSystems) -> Iterator[str]:
    """What was inferred from each OpenAPI file and what was not, and where idempotency keys count."""
    for name, mock in own.mocks.items():
        if mock.stands_alone:
            from ...sandbox.systems.described.kinds import kind_named
            from ...sandbox.systems.described.overview import overview_of

            lines = overview_of if mock.dialect == "rest" else kind_named(mock.dialect).overview
            yield from map(printable, lines(name, mock))


def _translated(name: str, mock: Mock, home: Callable[[Location], Path]) -> Mock:
    if mock.file is None:
        if mock.only:
            raise ContentError(("mocks", name, "only"), 'chooses from an "openapi" file, but none is named.')
        return mock
    from ...sandbox.systems.described.kinds import kind_of_file
    from .translations import KeptTranslation

    key, file = mock.file
    at = ("mocks", name, key)
    if "://" in file or "\0" in file:
        raise ContentError(at, "must be a file. Nothing is fetched; save a copy beside the scenario.")
    files = _Files(home(at) / file)
    kept = KeptTranslation(name, mock, files.main)
    if (earlier := kept.read()) is not None:
        return earlier
    try:
        described = kind_of_file(key, mock, files).translate(name, mock, files)
    except UserError as error:
        raise ContentError(at, str(error)) from error
    digest = hashlib.sha256(json.dumps(files.read, sort_keys=True).encode()).hexdigest()
    described = described.model_copy(update={"source": f"sha256:{digest}"})
    kept.write(described, [files.path(each.removeprefix("text:")) for each in files.read])
    return described


class _Files:
    def __init__(self, main: Path) -> None:
        self.main = main
        self.read: dict[str, JsonValue] = {}
        self._documents: dict[str, Document] = {}

    def path(self, relative: str) -> Path:
        return self.main.parent / relative.replace("\0", "") if relative else self.main

    def text(self, relative: str = "") -> str:
        self.read[f"text:{relative}"] = text = read_text(self.path(relative))
        return text

    def data(self, relative: str = "") -> JsonValue:
        if relative not in self.read:
            self.read[relative] = _parsed(self.path(relative))
        return self.read[relative]

    def place(self, relative: str, location: Location) -> str:
        if relative not in self._documents:
            path = self.path(relative)
            self._documents[relative] = Document(str(path), None)
            # In a large file, finding the lines would take longer than all the rest.
            with suppress(UserError):
                self._documents[relative] = parse_document(read_text(path, _LINES_UP_TO), str(path))
        return self._documents[relative].describe(location, "")


def _parsed(path: Path) -> JsonValue:
    text = read_text(path)
    # Large files are mostly JSON, which is far quicker to read. The YAML reader words the mistakes.
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return parse_document(text, str(path)).data
