"""Reads a schema, and derives a collection from each type of record."""

import re
from functools import lru_cache
from typing import Any

from graphql import (
    GraphQLEnumType,
    GraphQLError,
    GraphQLInputObjectType,
    GraphQLList,
    GraphQLObjectType,
    GraphQLSchema,
    build_client_schema,
    build_schema,
    is_leaf_type,
    print_schema,
    validate_schema,
)

from .....core.base.errors import ContentError, UserError, suggestion
from .....core.protocols.graphql_requests import ENVELOPES
from .....core.protocols.rest_mocks import FieldType, Mock, MockCollection, MockField, MockMutation
from ....engine.names import snake
from ..keys import key_field
from ..kinds import Files
from ..openapi.methods import plural

MUTATION_ID = "clientMutationId"

_SCALARS: dict[str, FieldType] = {
    "ID": "text",
    "String": "text",
    "Int": "integer",
    "Float": "number",
    "Boolean": "boolean",
}
_STAMPS = {
    "created_at": MockField(type="time", stamp="created"),
    "updated_at": MockField(type="time", stamp="updated"),
}


@lru_cache(maxsize=8)
def schema_of(text: str) -> GraphQLSchema:
    return build_schema(text)


def named(kind: Any) -> Any:
    """Without the lists and exclamation marks around it."""
    return named(kind.of_type) if hasattr(kind, "of_type") else kind


def _nullable(kind: Any) -> Any:
    return kind.of_type if str(kind).endswith("!") else kind


def is_list(kind: Any) -> bool:
    return isinstance(_nullable(kind), GraphQLList)


def fields_of(kind: Any) -> dict[str, Any]:
    return kind.fields if isinstance(kind, GraphQLObjectType) else {}


def item_type(kind: Any) -> Any:
    """The type itself, or that of a connection's nodes."""
    kind = named(kind)
    fields = fields_of(kind)
    edge = fields_of(named(fields["edges"].type)) if "edges" in fields else {}
    node = None if "id" in fields else fields.get("nodes") or edge.get("node")
    return named(node.type) if node else kind


def collection_name(type_name: str) -> str:
    return plural(snake(type_name))


def is_reference(name: str, to: str) -> bool:
    return snake(name) == f"{snake(to)}_id"


def inputs_of(field: Any) -> dict[str, Any]:
    """The types of a mutation's arguments, with those inside `input` or `data` in its place."""
    found: dict[str, Any] = {}
    for name, each in field.args.items():
        inner: Any = _nullable(each.type)
        wraps = name in ENVELOPES and isinstance(inner, GraphQLInputObjectType)
        found |= {key: part.type for key, part in inner.fields.items()} if wraps else {name: each.type}
    found.pop(MUTATION_ID, None)
    return found


def id_argument(field: Any, spec: MockMutation) -> str | None:
    """Where a note is created, a `noteId` names another one."""
    verb, kind = spec.effect
    found = (
        each for each in inputs_of(field) if each == "id" or (verb != "create" and is_reference(each, kind))
    )
    return next(found, None)


def translate(system: str, given: Mock, files: Files) -> Mock:
    """Raises ContentError or UserError."""
    text = _definitions(str(given.graphql), files)
    schema, at = schema_of(text), ("mocks", system)
    records = {
        name: kind
        for name, kind in schema.type_map.items()
        if isinstance(kind, GraphQLObjectType) and "id" in kind.fields and re.match("[A-Za-z]", name)
    }
    written: dict[str, dict[str, Any]] = {}
    created: dict[str, set[str]] = {}
    for name, spec in given.mutations.items():
        here, mutations = (*at, "mutations", name), fields_of(schema.mutation_type)
        if name not in mutations:
            raise ContentError(here, f"is no mutation of the schema. {suggestion(name[:100], mutations)}")
        verb, kind = spec.effect
        if kind not in records:
            raise ContentError(here, f'"{kind}" is no type with an "id". {suggestion(kind[:100], records)}')
        address = id_argument(mutations[name], spec)
        if verb != "create" and address is None:
            raise ContentError(here, f'has no argument "id", so the mock cannot tell which {kind} is meant.')
        inputs = {} if verb == "delete" else inputs_of(mutations[name])
        written.setdefault(kind, {}).update({key: each for key, each in inputs.items() if key != address})
        created.setdefault(kind, set()).update(inputs if verb == "create" else ())
    listed = {item_type(each.type).name for each in fields_of(schema.query_type).values()}
    collections = {
        collection_name(name): _collection(given, kind, written.get(name, {}), created.get(name, set()))
        for name, kind in records.items()
        if name in written or (name in listed and not given.only) or collection_name(name) in given.only
    }
    for name in (*given.only, *given.collections):
        if name not in collections:
            raise ContentError(
                at, f'"{name}" is no collection of the schema. {suggestion(name, collections)}'
            )
    collections |= {name: collections[name].amended(each) for name, each in given.collections.items()}
    if given.operations:
        raise ContentError((*at, "operations"), 'is for REST. Map the schema\'s writes under "mutations".')
    update = {"dialect": "graphql", "graphql": None, "sdl": text, "collections": collections, "only": ()}
    return given.model_copy(update=update)


def _definitions(file: str, files: Files) -> str:
    """The file holds them, or else the answer to an introspection query."""
    try:
        if (text := files.text()).lstrip().startswith("{"):
            answer: Any = files.data()
            text = print_schema(build_client_schema(answer.get("data", answer)))
        for error in validate_schema(schema_of(text)):
            raise error
    except GraphQLError as error:
        place = f":{error.locations[0].line}" if error.locations else ""
        raise UserError(f"{file}{place}: {error.message}") from error
    except (TypeError, KeyError, AttributeError, RecursionError) as error:
        raise UserError(f"{file} is not a GraphQL schema: {str(error)[:500]}") from error
    return text


def _collection(
    given: Mock, kind: GraphQLObjectType, written: dict[str, Any], created: set[str]
) -> MockCollection:
    shown = fields_of(kind)
    fields = {
        name: _STAMPS.get(snake(name)) or _field(each.type, read_only=name not in written)
        for name, each in shown.items()
        if is_leaf_type(named(each.type))
    }
    for name, each in shown.items():  # so that a seed can say what a record refers to
        if "id" in fields_of(named(each.type)) and not is_list(each.type):
            reference = next((key for key in (*fields, *written) if is_reference(key, name)), f"{name}Id")
            fields.setdefault(reference, MockField())
    for name, each in written.items():
        lost = name not in shown and name not in fields and not key_field(given, [name])
        unsure = "place" if name in created else "effect"
        fields.setdefault(name, _field(each).model_copy(update={"unsure": unsure if lost else None}))
    fields["id"] = MockField(type="integer" if fields.get("id", MockField()).type == "integer" else "text")
    return MockCollection(fields=fields, noun=snake(kind.name))


def _field(kind: Any, *, read_only: bool = False) -> MockField:
    inner = named(kind)
    if isinstance(inner, GraphQLEnumType):
        return MockField(choices=tuple(inner.values), many=is_list(kind), read_only=read_only)
    return MockField(type=_SCALARS.get(inner.name, "any"), many=is_list(kind), read_only=read_only)
