"""From an OpenAPI document to a description, with the scenario's own amendments laid over it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from pydantic import JsonValue, ValidationError

from .....core.base.errors import ContentError, suggestion
from .....core.protocols.rest_mocks import PATH, Mock, MockCollection, MockOperation
from ....engine.names import PLACEHOLDER, route_key, singular, snake
from ..keys import KEYS
from ..kinds import Files
from . import envelopes
from .amendments import amended
from .answer_schemas import AnswerSchemas
from .methods import method_groups, plural
from .nodes import Broken, Node, NotInferred, Source
from .parameters import speaks_of_keys
from .resources import Resource
from .routes import ApiRoute, routes_of
from .schemas import Schema

_NOT_STANDARD = "it is no plain create, read, list, update or delete"
_MOST_REASONS = 10


def translate(system: str, given: Mock, files: Files) -> Mock:
    """Raises ContentError."""
    at = ("mocks", system, "openapi")
    document = Node(files.data(), Source(files))
    if not re.match("[23]", document.raw("openapi").text or document.raw("swagger").text):
        message = 'is not OpenAPI 3 or Swagger 2: it has no "openapi" or "swagger" with such a version'
        raise ContentError(at, f'"{given.openapi}" {message}.')
    try:
        routes = [each for each in routes_of(document) if re.fullmatch(PATH, each.path)]
        schemes = document["components"]["securitySchemes"] or document["securityDefinitions"]
        in_query = [
            schemes[each]["name"].text for each in schemes.names if schemes[each]["in"].text == "query"
        ]
        urls = _urls(document, given.url)
    except NotInferred as reason:
        raise ContentError(at, f"{reason}.") from reason
    header = next((name for name in _headers(routes) if "idempotency" in name.lower()), None)
    resources = _resources(routes)
    for name in given.only:
        if name not in resources:
            message = f'"{name}" is not a collection of the file. {suggestion(name[:100], resources)}'
            raise ContentError(("mocks", system, "only"), message)
    collections: dict[str, MockCollection] = {}
    operations: dict[str, MockOperation] = {}
    unsupported = dict.fromkeys((each.route for each in routes), _NOT_STANDARD)
    for name, resource in resources.items():
        if given.only and name not in given.only:
            unsupported |= dict.fromkeys(
                (each.route for each in resource.routes), f'"only" leaves out {name}'
            )
            continue
        if twin := _twin(resource, resources):
            reason = f"it may be a second path to {twin}"
            unsupported |= dict.fromkeys((each.route for each in resource.routes), reason)
            continue
        if collection := resource.infer(None if given.idempotency_header else header):
            collections[name] = collection
        operations |= resource.operations
        unsupported |= resource.skipped
    served = {route for each in operations.values() for route in (each.route, *each.also)}
    unsupported = {route: reason for route, reason in unsupported.items() if route not in served}
    unsupported |= dict(_mistakes(each for each in routes if each.route in unsupported))
    if not operations and not given.collections and not given.operations:
        reasons = [f"{route}: {reason}" for route, reason in unsupported.items()]
        listed = "; ".join([*document.source.flaws, *reasons][:_MOST_REASONS]) or 'it has no "paths"'
        message = f'gives no operation that can be mocked ({listed}). Declare "collections" beside it.'
        raise ContentError(at, f'"{given.openapi}" {message}')
    by_key = {route_key(each.route): each for each in routes}
    for name, declared in given.operations.items():
        if route := by_key.get(route_key(declared.route or "")):
            keyed = (
                given.idempotency_header or not header or header.lower() in map(str.lower, _headers([route]))
            )
            operations[name] = _declared(operations.get(name), declared, route, bool(keyed))
    answers = AnswerSchemas()
    for name, spec in operations.items():
        if (route := by_key.get(route_key(spec.route or ""))) is None:
            continue
        update: dict[str, Any] = {"errors": {} if given.error else answers.errors(route)}
        with suppress(NotInferred):
            if route.method != "GET" and not given.idempotency_header:
                update["unknown_headers"] = (*spec.unknown_headers, *_other_keys(route, header))
            if route.answer:
                update["answer"] = answers.add(route.answer)
        operations[name] = spec.model_copy(update=update)
    logins = ["token"] if any(each.methods for each in resources.values()) else []
    inferred = Mock(
        url=urls,
        idempotency_header=header,
        ignore_params=(*in_query, *logins, *given.ignore_params),
        error=_error_shape(routes),
        collections=collections,
        operations=operations,
        unsupported=unsupported,
        schemas=answers.definitions(),
        flaws=tuple(document.source.flaws),
    )
    return amended(inferred, given)


def _declared(
    inferred: MockOperation | None, declared: MockOperation, route: ApiRoute, keyed: bool
) -> MockOperation:
    """What the file says of a route that the scenario declares."""
    update: dict[str, Any] = {"route": route.route, "keyed": keyed}
    if inferred is None:
        words = _words(route.shape)
        with suppress(NotInferred):
            if route.answer and route.answer.properties and words:
                find = envelopes.listing if declared.does == "list" else envelopes.single
                shapes = (
                    find(route.answer, singular(each))[1] for each in (declared.collection or "?", *words)
                )
                update["reply"] = next(filter(None, shapes), None)
    return (inferred or MockOperation()).model_copy(update=update)


def _other_keys(route: ApiRoute, header: str | None) -> Iterator[str]:
    """The headers that may hold an idempotency key, besides the one that is honoured."""
    for name, each in route.declared("header").items():
        if name.lower() != (header or "").lower() and speaks_of_keys(name, each["description"].text):
            yield name


def _mistakes(routes: Iterable[ApiRoute]) -> Iterator[tuple[str, str]]:
    """A mistake in the file is the better reason, since it may be why nothing else was recognised."""
    for route in routes:
        try:
            route.declared("query")
            for schema in filter(None, (route.answer, route.request)):
                _ = schema.type, schema.item.type
        except Broken as mistake:
            yield route.route, str(mistake)
        except NotInferred:
            continue


def _error_shape(routes: Sequence[ApiRoute]) -> JsonValue:
    """That of the most usual schema for a refusal, if it has a place for the message."""
    usual = Counter[Schema]()
    for route in routes:
        with suppress(NotInferred):
            codes = [code for code in route.responses.names if code[:1] == "4" or code == "default"]
            usual.update(filter(None, map(route.response, codes if len(route.responses.names) > 1 else ())))
    with suppress(NotInferred):
        for schema, _ in usual.most_common(1):
            return shape if "$message" in str(shape := envelopes.error_shape(schema)) else None
    return None


def _headers(routes: Sequence[ApiRoute]) -> Iterator[str]:
    for route in routes:
        with suppress(NotInferred):
            yield from route.declared("header")


def _urls(document: Node, given: tuple[str, ...]) -> tuple[str, ...]:
    """A given URL without a path gets the file's base path."""
    servers = [
        PLACEHOLDER.sub(
            lambda found, at=server: at["variables"][found[1]]["default"].text, server["url"].text
        )
        for server in document["servers"].items
    ]
    if "swagger" in document:
        host, schemes = document["host"].text, [each.text for each in document["schemes"].items]
        origins = (
            [f"{each}://{host}" for each in sorted(schemes or ["https"], reverse=True)] if host else [""]
        )
        servers = [f"{origin}/{document['basePath'].text.strip('/')}" for origin in origins]
    base = re.sub(r"^([\w+]*:)?//[^/]*", "", servers[0]).strip("./") if servers else ""
    wanted = [url if urlsplit(url).path else f"{url}/{base}" for url in given]
    usable: list[str] = []
    for url in wanted or servers:
        with suppress(ValidationError):
            usable += Mock(url=(re.sub("^//", "https://", url),)).url
    return tuple(dict.fromkeys(usable)) or given


def _resources(routes: Sequence[ApiRoute]) -> dict[str, Resource]:
    methods = method_groups(routes)
    groups: dict[str, list[ApiRoute]] = {}
    taken = {route for group in methods.values() for route in group}
    for route in routes:
        if route not in taken:
            groups.setdefault(route.shape.removesuffix("/{}"), []).append(route)
    found = {shape: group for shape, group in groups.items() if _is_collection(shape, group, groups)}
    resources: dict[str, Resource] = {}
    nouns = Counter[str]()
    for shape in sorted(found, key=lambda shape: (shape.count("{}"), shape.count("/"))):
        # The plainest path gets the plain name: orders, then customer_orders.
        words = _words(shape)
        names = (
            "_".join([*map(singular, words[-length:-1]), words[-1]]) for length in range(1, len(words) + 1)
        )
        free = (name for name in names if name not in (KEYS, "settings") and not nouns[singular(name)])
        name = next(free, f"{words[-1]}_{len(resources)}")
        nouns[singular(name)] += 1
        first = min(found[shape], key=lambda each: len(each.shape))
        path = "/".join(first.path.rstrip("/").removesuffix(".json").split("/")[: shape.count("/") + 1])
        resources[name] = Resource(name, singular(name), words[-1], path, found[shape])
    for noun, group in methods.items():
        # Beside a collection of the same name, these would be a second path to it.
        if not nouns[noun] and (name := plural(noun)) not in (KEYS, "settings", *resources):
            resources[name] = Resource(name, noun, name, f"/{name}", list(group), group)
    return resources


def _twin(resource: Resource, resources: dict[str, Resource]) -> str | None:
    """/customers/{id}/orders beside /orders/{id}. Mocked apart, neither would show the other's writes."""
    for name, other in resources.items():
        if other is not resource and other.word == resource.word and other.has_record_paths:
            own = resource.record_schema
            same = own is not None and own is other.record_schema and "{" not in other.path
            if not resource.has_record_paths or (same and "{" in resource.path):
                return name
    return None


def _words(shape: str) -> list[str]:
    words = (snake(each) for each in shape.split("/") if "{" not in each)
    return [word for word in words if word[:1].isalpha() and not re.fullmatch(r"v_[0-9_]+|api", word)]


def _is_collection(shape: str, group: list[ApiRoute], groups: dict[str, list[ApiRoute]]) -> bool:
    """It has paths for its records, or is a plural that can be added to. /orders/open is only a view."""
    words, last = _words(shape), shape.rpartition("/")[2]
    if (
        not words
        or ("{" in last and last != "{}")
        or ("." in last and all(each.shape == shape for each in group))
    ):
        return False
    if any(each.shape != shape for each in group):
        return True
    if singular(words[-1]) == words[-1]:
        return False
    above = shape.rpartition("/")[0]
    if any(each.shape == f"{above}/{{}}" for each in groups.get(above, ())):
        return False
    return any(_holds_records(each, singular(words[-1])) for each in group)


def _holds_records(route: ApiRoute, noun: str) -> bool:
    with suppress(NotInferred):
        if route.method == "GET" and route.answer is not None:
            return bool(envelopes.listing(route.answer, noun))
        if route.method == "POST":
            return route.status == 201 or bool(
                route.answer
                and {"id", f"{noun}_id"} & {*map(snake, envelopes.single(route.answer, noun)[0].properties)}
            )
    return False
