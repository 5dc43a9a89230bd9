"""Copies the schemas of answers into the description, in one dialect of JSON Schema and without prose."""

import re
from contextlib import suppress

from pydantic import JsonValue

from .....core.base.model import Row
from .....core.protocols.rest_mocks import MockError
from .envelopes import error_shape
from .nodes import Broken, NotInferred
from .routes import ApiRoute
from .schemas import Schema, usable_pattern

_COUNTS = ("minLength", "maxLength", "maxItems")
"""Not minItems: files demand one item of lists that the real system gives empty."""
_NESTED_CHOICES = 2
"""Ends a choice whose alternatives extend the choice itself."""


class AnswerSchemas:
    """`allOf` is merged. `oneOf` becomes `anyOf`, since the alternatives of real files overlap."""

    def __init__(self) -> None:
        self._names: dict[tuple[Schema, int], str] = {}
        self._plain: dict[Schema, Row] = {}
        self._errors: dict[Schema, MockError] = {}
        self._pending: list[tuple[Schema, int]] = []

    def add(self, schema: Schema, level: int = 0) -> Row:
        if (schema := schema.alike) in self._plain:
            return self._plain[schema]
        try:
            if not (schema.properties or schema.options or schema.type == "array"):
                return self._plain.setdefault(schema, self._copy(schema, level))
        except Broken as mistake:
            return _passed_over(schema, mistake)
        if (key := (schema, level if schema.options else 0)) not in self._names:
            self._names[key] = f"s{len(self._names)}"
            self._pending.append(key)
        return {"$ref": f"#/$defs/{self._names[key]}"}

    def errors(self, route: ApiRoute) -> dict[str, MockError]:
        found: dict[str, MockError] = {}
        with suppress(NotInferred):
            for code in filter(re.compile("[45][0-9Xx]{2}|default").fullmatch, route.responses.names):
                with suppress(NotInferred):
                    if (schema := route.response(code)) and schema is not route.answer:
                        if (schema := schema.alike) not in self._errors:
                            self._errors[schema] = MockError(
                                answer=self.add(schema), reply=error_shape(schema)
                            )
                        found[code.replace("x", "X")] = self._errors[schema]
        return found

    def definitions(self) -> Row:
        found: Row = {}
        while self._pending:
            key = self._pending.pop()
            try:
                found[self._names[key]] = self._copy(*key)
            except Broken as mistake:
                found[self._names[key]] = _passed_over(key[0], mistake)
        return found

    def _copy(self, schema: Schema, level: int) -> Row:
        copy, null = _constraints(schema), schema.nullable
        if schema.type:
            copy["type"] = [schema.type, "null"] if null else schema.type
        if schema.choices:
            copy["enum"] = [*schema.choices, *([None] if null else [])]
        if schema.type == "array":
            copy["items"] = self.add(schema.item)
        if schema.options and level < _NESTED_CHOICES:
            options: list[JsonValue] = [self.add(each, level + 1) for each in schema.options]
            copy["anyOf"] = [*options, {"type": "null"}] if null else options
        shown = {name: each for name, each in schema.own_properties.items() if not _write_only(each.alike)}
        if shown:
            copy["properties"] = {name: self.add(each) for name, each in shown.items()}
        if required := sorted(schema.required & shown.keys()):
            copy["required"] = [*required]
        others = schema["additionalProperties"]
        if others.value is not None and not schema.options:
            copy["additionalProperties"] = others.value is not False
        return copy


def _constraints(schema: Schema) -> Row:
    copy: Row = {}
    for key in (*_COUNTS, "minimum", "maximum"):
        if key in schema.keywords and (number := schema[key].number) is not None:
            copy[key] = int(number) if number.is_integer() else number
    if pattern := usable_pattern(schema["pattern"].text):
        copy["pattern"] = pattern
    if any(key.startswith("x-is-msdate") for key in schema.keywords):
        copy["format"] = "ms-date"
    elif form := schema["format"].text:
        copy["format"] = form
    return copy


def _write_only(schema: Schema) -> bool:
    try:
        return schema["writeOnly"].flag
    except Broken:
        return False


def _passed_over(schema: Schema, mistake: Broken) -> Row:
    schema.nodes[0].source.flaws[f"{mistake}, so any value is accepted there"] = None
    return {}
