"""A system's part of a scenario's `state`, with mistakes traced back to their place."""

from collections.abc import Callable, Generator, Mapping
from contextlib import contextmanager
from typing import TypeVar

from pydantic import ValidationError

from ...core.base.errors import ContentError
from ...core.base.model import Location, Row
from .errors import Refusal
from .records import Record, Value

V = TypeVar("V", bound=Value)


class SeedState:
    def __init__(self, system: str, state: Mapping[str, list[Row] | Row]) -> None:
        self._system = system
        self._state = state

    def rows(self, kind: type[Record]) -> list[Row]:
        """The rows as the scenario gives them. Their keys are fields of the record; any may be missing."""
        rows = self._state.get(_short_name(kind), [])
        return rows if isinstance(rows, list) else [rows]

    def each(self, kind: type[Record], add: Callable[[Row], object]) -> None:
        """Call `add` with each row. A validation error or a refusal is reported at that row's line."""
        for index, row in enumerate(self.rows(kind)):
            try:
                add({name: value for name, value in row.items() if value is not None})
            except (ValidationError, Refusal):
                with reported_at(("state", self._system, _short_name(kind), index)):
                    raise

    def settings(self, kind: type[V]) -> V:
        with reported_at(("state", self._system, "settings")):
            return kind.model_validate(self._state.get("settings", {}))


@contextmanager
def reported_at(location: Location) -> Generator[None]:
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        given = "" if first["type"] == "missing" else f" Found: {first['input']!r}."
        raise ContentError((*location, *first["loc"]), f"{first['msg']}.{given}") from error
    except Refusal as refusal:
        field = (refusal.field,) if refusal.field else ()
        raise ContentError((*location, *field), refusal.message) from refusal


def _short_name(kind: type[Record]) -> str:
    return kind.collection.partition(".")[2]
