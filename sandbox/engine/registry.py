"""The systems and faces that a scenario can switch on. It knows their names without importing them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.evidence.catalog import Catalog, SystemInfo
from .additions import Additions
from .face import Face
from .plugin import Deferred, Plugin, loaded
from .system import System

if TYPE_CHECKING:
    from ...core.evidence.trial import Check
    from .importer import Importer


@dataclass(frozen=True)
class Registry:
    plugins: Sequence[Plugin] = ()
    outside: Sequence[SystemInfo] = ()
    """Systems that a target other than the sandbox serves. Only their vocabulary is known here."""
    yielding: Collection[str] = ()
    """Built-in names that came after the first release. A user's part of the same name takes their place."""
    plugin_files: Sequence[Path] = ()
    """Loading these gives the same registry in another process."""
    additions: Additions = field(default_factory=Additions)
    _infos: dict[str, SystemInfo] = field(default_factory=dict[str, SystemInfo], init=False, compare=False)

    def extended(
        self, systems: Sequence[System] = (), faces: Sequence[Face] = (), outside: Sequence[SystemInfo] = ()
    ) -> "Registry":
        return self.with_plugin(Plugin(systems, faces), outside)

    def with_plugin(self, plugin: Plugin, outside: Sequence[SystemInfo] = ()) -> "Registry":
        """The caller sees to it that the names are not among `taken`."""
        gone = {each.name for each in (*plugin.systems, *plugin.faces, *outside)}.intersection(self.yielding)
        kept = (
            replace(each, faces=[face for face in each.faces if face.name not in gone])
            for each in self.plugins
            if gone.isdisjoint(system.name for system in each.systems)
        )
        return replace(
            self, plugins=(*kept, plugin), outside=(*self.outside, *outside), yielding={*self.yielding} - gone
        )

    @property
    def system_names(self) -> list[str]:
        return [system.name for plugin in self.plugins for system in plugin.systems]

    @cached_property
    def served(self) -> Mapping[str, Sequence[str]]:
        """By face, the systems that it serves."""
        served: dict[str, list[str]] = {}
        for face, systems in self._face_parts():
            served.setdefault(face.name, []).extend(systems)
        return served

    @property
    def names(self) -> set[str]:
        """Systems and faces share one name space, the keys of a scenario's `hosts`."""
        return {*self.system_names, *self.served, *(each.name for each in self.outside)}

    @property
    def taken(self) -> set[str]:
        return self.names.difference(self.yielding)

    @property
    def checks(self) -> Mapping[str, "Check"]:
        return {check.__name__: check for plugin in self.plugins for check in plugin.checks}

    def systems_on(self, named: Collection[str]) -> list[System]:
        """`named` are the systems in a scenario's `state`."""
        return [
            loaded(system)
            for plugin in self.plugins
            for system in plugin.systems
            if system.name in named or (isinstance(system, System) and system.implicit)
        ]

    def faces_of(self, systems: Collection[str]) -> list[Face]:
        """At a shared host the first wins, and those of later plug-ins stand before the built-in ones."""
        parts = self._face_parts()
        wanted = dict.fromkeys(face.name for face, served in parts if any(map(systems.__contains__, served)))
        # All routes of a shared face are loaded, so that those of a system that is off can say so.
        faces = {face.name: loaded(face) for face, _ in parts if face.name in wanted}
        return [faces[name] for name in wanted]

    def catalog_of(self, named: Collection[str]) -> Catalog:
        """The vocabulary of the systems that are on."""
        outside = (each for each in self.outside if each.implicit or each.name in named)
        return Catalog(systems=(*map(self._info, self.systems_on(named)), *outside))

    @property
    def systems(self) -> list[System]:
        """This and the following import every system or face."""
        return self.systems_on(self.names)

    @cached_property
    def faces(self) -> list[Face]:
        return self.faces_of(self.names)

    @cached_property
    def catalog(self) -> Catalog:
        return self.catalog_of(self.names)

    @cached_property
    def importers(self) -> Mapping[str, Sequence[type["Importer"]]]:
        """By face."""
        importers: dict[str, list[type[Importer]]] = {}
        for each in (each for plugin in self.plugins for each in plugin.importers):
            importers.setdefault(each.name, []).append(each.load())
        return importers

    def _info(self, system: System) -> SystemInfo:
        if system.name not in self._infos:
            faces = [face.name for face, served in self._face_parts() if system.name in served]
            parts = (each for plugin in self.plugins for each in plugin.hints if each.name == system.name)
            hints = tuple(hint for each in parts for hint in each.load())
            info = system.info(faces, self.additions.fields)
            self._infos[system.name] = info.model_copy(update={"hints": hints})
        return self._infos[system.name]

    def _face_parts(self) -> list[tuple[Face | Deferred[Face], Sequence[str]]]:
        given = [
            (face, face.systems)
            for plugin in reversed(self.plugins)
            for face in plugin.faces
            if not isinstance(face, Deferred)
        ]
        built_in = [
            (face, [system.name for system in plugin.systems])
            for plugin in self.plugins
            for face in plugin.faces
            if isinstance(face, Deferred)
        ]
        return [*given, *built_in]
