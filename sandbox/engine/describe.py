"""Derives the catalog's descriptions of fields from pydantic models."""

import inspect
from collections.abc import Iterator, Mapping
from datetime import date
from decimal import Decimal
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

from pydantic import BaseModel

from ...core.evidence.catalog import CollectionInfo, FieldInfo, FieldKind
from .additions import AddedField
from .records import (
    ADDRESS,
    BOOKKEEPING,
    COMPACT,
    LOCAL,
    STAMP,
    STEP,
    Marker,
    Record,
    Spelling,
    WithCustomFields,
)

_LISTS = (list, tuple, set, frozenset)
_KINDS: tuple[tuple[tuple[type, ...], FieldKind], ...] = (
    ((bool,), "boolean"),
    ((int, float, Decimal), "number"),
    ((date,), "time"),
    ((str,), "text"),
    ((dict, BaseModel), "object"),
)


def describe_collection(record: type[Record], added: Mapping[str, AddedField]) -> CollectionInfo:
    fields = describe_fields(record)
    if added and issubclass(record, WithCustomFields):
        parts = {name: each.info for name, each in added.items()}
        fields = fields | {"custom_fields": fields["custom_fields"].model_copy(update={"fields": parts})}
    return CollectionInfo(
        name=record.collection,
        noun=record.noun,
        noun_de=record.noun_de,
        if_repeated=record.if_repeated,
        description=inspect.cleandoc(record.__doc__ or ""),
        fields=fields,
        title=record.title_fields,
        named_by=record.name_fields,
        identified_by=record.identifying_fields,
        heading=record.heading_field,
        owners=record.owner_fields,
        follows=record.follows_collection,
        parent=record.parent_record,
        read_at_once=record.read_at_once,
    )


@cache
def describe_fields(model: type[BaseModel]) -> dict[str, FieldInfo]:
    return {name: _describe(parts, text) for name, parts, text in _fields(model)}


@cache
def stamp_fields(model: type[BaseModel]) -> frozenset[str]:
    return frozenset(name for name, parts, _ in _fields(model) if STAMP in parts)


def _fields(model: type[BaseModel]) -> Iterator[tuple[str, list[object], str]]:
    for name, field in model.model_fields.items():
        yield field.alias or name, [*field.metadata, *_parts(field.annotation)], field.description or ""


def _parts(annotation: object) -> Iterator[object]:
    """The types, markers and literal texts in an annotation, with `list` for any sequence."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        yield from arguments
        yield type(arguments[0])
    elif origin in (Annotated, Union, UnionType, *_LISTS):
        if origin in _LISTS:
            yield list
        for argument in arguments:
            yield from _parts(argument)
    elif isinstance(annotation, Marker | Spelling) or (
        isinstance(annotation, type) and annotation is not NoneType
    ):
        yield annotation
    elif origin is not None:
        yield origin


def _describe(parts: list[object], description: str) -> FieldInfo:
    types: list[type] = [part for part in parts if isinstance(part, type) and part is not list]
    kinds: set[FieldKind] = {_kind(each) for each in types}
    models = [each for each in types if issubclass(each, BaseModel)]
    spelling = next((part for part in parts if isinstance(part, Spelling)), Spelling())
    return FieldInfo(
        kind="address" if ADDRESS in parts else kinds.pop() if len(kinds) == 1 else "any",
        many=list in parts,
        description=description,
        choices=tuple(part for part in parts if isinstance(part, str)),
        fields=describe_fields(models[0]) if len(models) == 1 else {},
        bookkeeping=BOOKKEEPING in parts or STAMP in parts,
        compact=COMPACT in parts,
        step=STEP in parts,
        local=LOCAL in parts,
        aliases=dict(spelling.aliases or {}),
        form=spelling.form,
        refers=spelling.refers,
        continued_in=spelling.continued_in,
        seeded_in=spelling.seeded_in,
    )


def _kind(python_type: type) -> FieldKind:
    for bases, kind in _KINDS:
        if issubclass(python_type, bases):
            return kind
    return "any"
