"""The REST face of a described system."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import count
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from pydantic import JsonValue

from ....core.base.model import Row
from ....core.base.wire import Request, Response
from ....core.protocols.rest_mocks import Mock, MockOperation
from ...engine.errors import Refusal, Unsupported
from ...engine.face import Face, Handler, Match
from ...engine.gaps import unknown_route
from ...engine.names import PLACEHOLDER, route_key
from ...engine.plain import json_face
from ...engine.transaction import Transaction
from .answers import Answers, fitted_error, fitter_of
from .keys import KEY_ARGUMENT
from .layout import Endpoint, fixed_answers
from .locating import located
from .models import Closed
from .reading import AnyOperation, fixed_operation
from .requests import Reader, query_names
from .writing import key_header

if TYPE_CHECKING:
    from .fitting import Fitter


def open_routes(mock: Mock, endpoints: list[Endpoint]) -> dict[str, str]:
    """The unsupported routes that no operation has been declared for."""
    served = {route_key(route) for each in endpoints for route in (each.route, *each.spec.also)}
    return {route: reason for route, reason in mock.unsupported.items() if route_key(route) not in served}


@dataclass(frozen=True, eq=False)
class _OwnFace(Face):
    pending: list[Callable[[], None]] = field(default_factory=list[Callable[[], None]])
    """Adds the routes. Those of a large file are compiled only once a request comes."""

    def match(self, request: Request) -> Match | None:
        while self.pending:
            self.pending.pop()()
        return super().match(request)

    def no_route(self, request: Request, message: str | None = None) -> Unsupported:
        message = message or f"The {self.name} mock has no route {request.method} {request.path}."
        base = urlsplit(self.base_url).path
        path = request.path.removeprefix(base) if request.path.startswith(f"{base}/") else ""
        return unknown_route(message, self.name, request, path, self.common_params, own=True)


def build_face(system: str, mock: Mock, operations: Mapping[Endpoint, AnyOperation]) -> Face:
    plain = json_face(system, system, *mock.url, error=mock.error, params=mock.ignore_params)
    fitter = cache(partial(fitter_of, mock))

    def fail(request: Request, status: int, message: str | None) -> Response:
        usual, matched = plain.fail(request, status, message), face.match(request)
        names = matched[0].operations if matched else ()
        errors = next((each.spec.errors for each, own in operations.items() if own.name in names), None) or {}
        error = errors.get(str(status)) or errors.get(f"{status // 100}XX") or errors.get("default")
        return fitted_error(usual, error, message, fitter()) if error else usual

    def refuse(request: Request, refusal: Refusal) -> Response:
        return fail(request, refusal.status, refusal.message)

    face = _OwnFace(**vars(replace(plain, fail=fail, refuse=refuse)))
    if mock.source is None:
        _add_routes(face, mock, operations, fitter)
    else:
        face.pending.append(partial(_add_routes, face, mock, operations, fitter))
    return face


def _add_routes(
    face: Face, mock: Mock, operations: Mapping[Endpoint, AnyOperation], fitter: "Callable[[], Fitter]"
) -> None:
    system = face.name
    gaps = open_routes(mock, list(operations))
    endpoints = {route: each for each in operations for route in each.spec.also}
    endpoints |= {each.route: each for each in operations}
    for base in dict.fromkeys(urlsplit(url).path for url in mock.url):
        for name, spec in fixed_answers(mock).items():
            path = base + _numbered(str(spec.route).partition(" ")[2])
            face.route("GET", path, operations=[f"{system}.{name}"])(_fixed(system, name, spec))
        for route in sorted((*endpoints, *gaps), key=_generality):
            method, _, path = route.partition(" ")
            if (endpoint := endpoints.get(route)) is None:
                face.route(method, base + _numbered(path))(_refuser(face, route, gaps[route]))
                continue
            operation = operations[endpoint]
            # Without an OpenAPI file, /orders/search may be a real route that the description left out.
            numbers_only = mock.source is None and not endpoint.table.takes_names
            fields = [endpoint.table.fields[name] for name in endpoint.address if numbers_only]
            digits = [number for number, each in enumerate(fields) if each.type == "integer"]
            face.route(
                method,
                base + _numbered(path, digits),
                params=query_names(endpoint),
                operations=[operation.name],
            )(_handler(mock, endpoint, operation, base, fitter))


def _generality(route: str) -> list[int]:
    """/orders/search comes before /orders/{id}:cancel, and that before /orders/{id}."""
    segments = route.partition(" ")[2].split("/")
    return [2 if PLACEHOLDER.fullmatch(each) else int("{" in each) for each in segments]


def _numbered(path: str, digits: list[int] | tuple[()] = ()) -> str:
    numbers = count()

    def placeholder(_: object) -> str:
        number = next(numbers)
        return f"{{part{number}{':[0-9]+' if number in digits else ''}}}"

    return PLACEHOLDER.sub(placeholder, path).rstrip("/")


def _refuser(face: Face, route: str, reason: str) -> Handler:
    def refuse(tx: Transaction, request: Request, **_: str) -> Response:
        raise face.no_route(
            request, f'The {face.name} mock lacks {route}: {reason}. Declare it under "operations".'
        )

    return refuse


def _fixed(system: str, name: str, spec: MockOperation) -> Handler:
    operation = fixed_operation(system, name, spec)

    def handle(tx: Transaction, request: Request, **_: str) -> Response:
        return Response.json(operation(tx, Closed())["reply"], spec.status or 200)

    return handle


def _handler(
    mock: Mock, endpoint: Endpoint, operation: AnyOperation, base: str, fitter: "Callable[[], Fitter]"
) -> Handler:
    spec, header, inferred = endpoint.spec, key_header(mock, endpoint), mock.source is not None

    def handle(tx: Transaction, request: Request, **parts: str) -> Response:
        reader = Reader(mock, endpoint, request)
        given: list[JsonValue] = [reader.record_id()] if spec.finds_by else []
        at: Row = dict(zip(endpoint.address, [*parts.values(), *given], strict=True))
        at = located(tx, endpoint, at, inferred=inferred)
        answers = Answers(endpoint, request, base, fitter, reader.selector())

        def perform(arguments: Row) -> Row:
            return operation(tx, operation.arguments.model_validate(arguments | at))

        if spec.does == "list":
            return answers.of_page(perform(reader.query()))
        rows: list[Row] = []
        for number, arguments in enumerate(reader.records(tx, at)):
            if header and operation.writes and (key := request.headers.get(header.lower())):
                arguments[KEY_ARGUMENT] = f"{key} #{number + 1}" if number else key
            rows.append(perform(arguments))
        return answers.of_records(rows)

    return handle
