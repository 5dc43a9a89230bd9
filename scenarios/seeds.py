"""Checks the names in a scenario's `state`, and tidies its values by their fields' kinds."""

from collections.abc import Mapping

from pydantic import JsonValue

from ..core.base.errors import ContentError
from ..core.base.model import Location, Row
from ..core.evidence.catalog import Catalog, FieldInfo, SystemInfo
from .document import Document
from .matcher_checks import misfit
from .matchers import in_our_words
from .shape import MAX_EXAMINED, unknown_key
from .text import quoted


class Seeds:
    """Whether a value makes sense for its system is left to the system, which may accept shorthands."""

    def __init__(self, document: Document, catalog: Catalog) -> None:
        self._document = document
        self._systems = {system.name: system for system in catalog.systems}
        self.mistakes: list[ContentError] = []

    def tidy(self, state: Row) -> Row:
        tidied: Row = dict(state)
        for name, part in state.items():
            if name not in self._systems:
                self._unknown(("state", name), "a system", list(self._systems))
            elif isinstance(part, dict):
                tidied[name] = self._system(self._systems[name], part)
        return tidied

    def _system(self, system: SystemInfo, part: Row) -> Row:
        collections = {each.name.partition(".")[2]: each for each in system.collections}
        tidied: Row = {}
        for name, rows in part.items():
            at = ("state", system.name, name)
            if name == "settings" and system.settings:
                tidied[name] = self._row(at, rows, system.settings, f"a setting of {system.name}")
            elif (collection := collections.get(name)) is None:
                known = [*collections, "settings"] if system.settings else list(collections)
                self._unknown(at, f"a collection of {system.name}", known)
            else:
                fields, what = collection.fields, f"a field of {collection.name}"
                tidied[name] = (
                    [self._row((*at, n), row, fields, what, collection.open) for n, row in enumerate(rows)]
                    if isinstance(rows, list)
                    else self._row(at, rows, fields, what, collection.open)
                )
        return tidied

    def _row(
        self, at: Location, row: JsonValue, fields: Mapping[str, FieldInfo], what: str, is_open: bool = False
    ) -> JsonValue:
        if not isinstance(row, dict) or len(self.mistakes) > MAX_EXAMINED:
            return row
        tidied: Row = dict(row)
        for name, value in row.items():
            field = fields.get(name)
            if field is None:
                if not is_open:
                    self._unknown((*at, name), what, list(fields))
            elif type(value) is str and not (
                field.many or field.aliases or field.choices or field.kind == "time"
            ):
                continue  # most of a large seed, and nothing to tidy
            elif field.many and isinstance(value, list):
                tidied[name] = [self._value((*at, name, n), each, field) for n, each in enumerate(value)]
            elif field.many and value is not None and field.kind != "any":
                tidied[name] = [self._value((*at, name), value, field)] if value != "" else []
            else:
                tidied[name] = self._value((*at, name), value, field)
        return tidied

    def _value(self, at: Location, value: JsonValue, field: FieldInfo) -> JsonValue:
        if isinstance(value, dict) and field.fields:
            return self._row(at, value, field.fields, "a field here")
        if value is None or isinstance(value, dict | list):
            return value
        value = in_our_words(value, field)
        if field.choices:
            folded = str(value).strip().casefold()
            if choice := next((each for each in field.choices if each.casefold() == folded), None):
                return choice
            self.mistakes.append(ContentError(at, misfit(value, field) or ""))
        elif field.kind == "time" and not (isinstance(value, str) and value.strip("0123456789.")):
            # pydantic would read 20270111 as seconds since 1970.
            self.mistakes.append(ContentError(at, misfit(value, field) or f"{quoted(value)} is not a time."))
        elif field.kind == "text" and not isinstance(value, str):
            return str(value).lower()
        return value

    def _unknown(self, at: Location, what: str, known: list[str]) -> None:
        self.mistakes.append(ContentError(at, unknown_key(self._document, at, what, known)))
