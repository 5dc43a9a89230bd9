"""What a plug-in adds. Each built-in system is one too."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from .face import Face
from .system import System

if TYPE_CHECKING:
    from ...core.evidence.catalog import Hint
    from ...core.evidence.trial import Check
    from .importer import Importer

T = TypeVar("T")


@dataclass(frozen=True)
class Deferred(Generic[T]):
    """A part of a plug-in that is imported when a scenario first needs it."""

    name: str
    path: str
    """Such as ".faces.jira:JIRA"."""
    package: str | None

    def load(self) -> T:
        module, _, attribute = self.path.partition(":")
        return getattr(import_module(module, self.package), attribute)


@dataclass(frozen=True)
class Plugin:
    systems: Sequence[System | Deferred[System]] = ()
    faces: Sequence[Face | Deferred[Face]] = ()
    """A deferred face serves this plug-in's systems. Several plug-ins may each add routes to the same one."""
    checks: Sequence["Check"] = ()
    """Scenarios name a check by its function's name."""
    importers: Sequence[Deferred[type["Importer"]]] = ()
    """Each is named after the face whose recorded calls it reads."""
    hints: Sequence[Deferred[Sequence["Hint"]]] = ()
    """Each is named after the system whose faces it gives advice on."""


def deferred(package: str | None, paths: Mapping[str, str]) -> list[Deferred[Any]]:
    return [Deferred(name, path, package) for name, path in paths.items()]


def loaded(part: T | Deferred[T]) -> T:
    return cast("Deferred[T]", part).load() if isinstance(part, Deferred) else part
