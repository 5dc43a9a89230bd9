"""Fields that the real system took and a mock refuses. The scenario must let the same agent send them."""

from collections.abc import Iterator, Mapping, Sequence

from ...core.base.model import Row
from ...sandbox.builtin import BUILTIN
from ...sandbox.engine.importer import Importer, Sighting
from .traffic import Step


class OwnFields:
    def __init__(self, refused: Mapping[Step, Sequence[str]]) -> None:
        self._refused = refused

    def settings(self) -> Iterator[Sighting]:
        by_importer: dict[type[Importer], list[str]] = {}
        for step, names in self._refused.items():
            by_importer.setdefault(_importer(step), []).extend(names)
        for importer, names in by_importer.items():
            yield from importer.ignoring(sorted({*names}))

    def mocks(self) -> Row:
        fields: dict[str, Row] = {}
        for step, names in self._refused.items():
            for collection, own in _importer(step).own_fields(step.request, names).items():
                fields.setdefault(collection, {}).update(own)
        systems: dict[str, Row] = {}
        for collection, own in fields.items():
            system, _, name = collection.partition(".")
            systems.setdefault(system, {})[name] = {"fields": own}
        return {system: {"collections": collections} for system, collections in systems.items()}

    def note(self, step: Step) -> str:
        names = self._refused.get(step)
        return f" REVIEW: the goal does not judge the site's own {', '.join(names)}." if names else ""


def _importer(step: Step) -> type[Importer]:
    return BUILTIN.importers[step.face.name][0]
