"""What a GraphQL request asks for, as far as that shows without a schema. Import it only when needed."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, cast

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLError,
    InlineFragmentNode,
    OperationDefinitionNode,
    SelectionSetNode,
    Undefined,
    get_operation_ast,
    parse,
    value_from_ast_untyped,
)
from pydantic import JsonValue

from ..base.model import Row
from ..base.wire import Request, Response, parse_json
from ..evidence.calls import Seen
from .http_messages import seen_by_status

INTERNAL_ERROR = "INTERNAL_SERVER_ERROR"
_MOST_TOKENS = 20_000
_DEEPEST = 20
ENVELOPES = ("input", "data")


@dataclass(frozen=True)
class AskedField:
    name: str
    alias: str
    arguments: Row
    fields: "list[AskedField]"


@dataclass(frozen=True)
class GraphQLRequest:
    document: DocumentNode
    operation: OperationDefinitionNode
    variables: Row

    @property
    def kind(self) -> str:
        """query, mutation or subscription."""
        return self.operation.operation.value

    @property
    def fields(self) -> list[AskedField]:
        variables: dict[str, Any] = {
            each.variable.name.value: value_from_ast_untyped(each.default_value)
            for each in self.operation.variable_definitions or ()
            if each.default_value
        } | self.variables
        # Each fragment is spread once below the root, so that a circle of them ends.
        spread = set[str]()

        def asked(node: FieldNode, depth: int) -> AskedField:
            given = {a.name.value: value_from_ast_untyped(a.value, variables) for a in node.arguments or ()}
            inner = self._nodes(node.selection_set, spread) if node.selection_set and depth < _DEEPEST else ()
            parts = [asked(each, depth + 1) for each in inner]
            return AskedField(node.name.value, (node.alias or node.name).value, _defined(given), parts)

        roots = self._nodes(self.operation.selection_set, set())
        return [asked(node, 0) for node in roots if node.name.value != "__typename"]

    def _nodes(self, selections: SelectionSetNode, seen: set[str]) -> Iterator[FieldNode]:
        for each in selections.selections:
            if isinstance(each, FieldNode):
                yield each
            elif isinstance(each, InlineFragmentNode):
                yield from self._nodes(each.selection_set, seen)
            elif isinstance(each, FragmentSpreadNode) and (name := each.name.value) not in seen:
                seen.add(name)
                for fragment in self.document.definitions:
                    if isinstance(fragment, FragmentDefinitionNode) and fragment.name.value == name:
                        yield from self._nodes(fragment.selection_set, seen)


def graphql_request(request: Request) -> GraphQLRequest:
    """Raises ValueError with the reason if it is not one readable operation."""
    given: JsonValue = {name: values[-1] for name, values in request.query.items()}
    if request.body.strip():
        if {"query", "operationName", "variables"} & request.query.keys():
            raise ValueError("The operation is given both in the URL and in the body")
        plain = request.headers.get("content-type", "").partition(";")[0] == "application/graphql"
        given = {"query": request.body.decode()} if plain else parse_json(request.body)
    return operation_in(given)


def operation_in(given: JsonValue) -> GraphQLRequest:
    """The same for a request's JSON."""
    if not isinstance(given, dict) or not isinstance(text := given.get("query"), str):
        raise NoDocument('The request is not one JSON object with a "query"')
    variables, name = given.get("variables") or {}, given.get("operationName")
    if not isinstance(variables := parse_json(variables) if isinstance(variables, str) else variables, dict):
        raise ValueError("The variables must be an object")
    try:
        document = parse(text, max_tokens=_MOST_TOKENS)
    except (GraphQLError, RecursionError) as error:
        raise ValueError(getattr(error, "message", "The query is nested too deeply")) from error
    if (operation := get_operation_ast(document, str(name) if name else None)) is None:
        raise ValueError("The operationName must choose one of the document's operations")
    return GraphQLRequest(document, operation, variables)


class NoDocument(ValueError):
    """Such as a persisted query or a list of operations, which a real server may know."""


def flattened(arguments: Row) -> Row:
    """With the fields of `input` or `data` in its place."""
    inner = (each for name, each in arguments.items() if name in ENVELOPES and isinstance(each, dict))
    outer = {
        name: each for name, each in arguments.items() if not (name in ENVELOPES and isinstance(each, dict))
    }
    return {name: value for each in inner for name, value in each.items()} | outer


def seen_in_graphql(reply: Response) -> Seen:
    """Errors come inside a 200. One that is the server's own says nothing of a write."""
    with suppress(ValueError):
        if reply.status == 200 and isinstance(body := parse_json(reply.body), dict) and body.get("errors"):
            data = body.get("data")
            if isinstance(data, dict) and any(each is not None for each in data.values()):
                return "ok"
            return "unknown" if "INTERNAL" in str(body["errors"]).upper() else "refused"
    return seen_by_status(reply.status)


def _defined(value: Any) -> Any:
    """Without the variables that were given no value."""
    if isinstance(value, dict):
        parts = cast("dict[str, Any]", value)
        return {name: _defined(each) for name, each in parts.items() if each is not Undefined}
    if isinstance(value, list):
        items = cast("list[Any]", value)
        return [None if each is Undefined else _defined(each) for each in items]
    return value
