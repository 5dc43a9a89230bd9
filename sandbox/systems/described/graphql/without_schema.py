"""A REST collection at /graphql holds mutations as its records. A query lists those that it asks about."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from .....core.base.wire import Request, Response
from .....core.protocols.rest_mocks import Mock
from ....engine.errors import Unsupported
from ....engine.face import Face, Handler
from ....engine.transaction import Transaction
from ..layout import Endpoint
from ..reading import AnyOperation


def takes_graphql(mock: Mock, endpoint: Endpoint) -> bool:
    posted = endpoint.spec.does == "create" and endpoint.route.rstrip("/").endswith("/graphql")
    return posted and mock.source is None and "query" in endpoint.table.fields


def read_by_queries(face: Face, mock: Mock, operations: Mapping[Endpoint, AnyOperation]) -> None:
    lists = {each.table: operation for each, operation in operations.items() if each.spec.does == "list"}
    for endpoint, operation in operations.items():
        if takes_graphql(mock, endpoint) and endpoint.table in lists:
            for place, route in enumerate(face.routes):
                if operation.name in route.operations:
                    face.routes[place] = replace(
                        route, handler=_handler(route.handler, lists[endpoint.table])
                    )


def _handler(create: Handler, listing: AnyOperation) -> Handler:
    def handle(tx: Transaction, request: Request, **parts: str) -> Response:
        from .....core.protocols.graphql_requests import graphql_request
        from .asking import asks_about

        asked = None
        with suppress(ValueError):
            asked = graphql_request(request)
        if asked is None or asked.kind != "query" or parts:
            return create(tx, request, **parts)
        items = listing(tx, listing.arguments())["items"]
        stored = [each for each in items if isinstance(each, dict)] if isinstance(items, list) else []
        data = {field.alias: [each for each in stored if asks_about(field, each)] for field in asked.fields}
        if stored and data and not any(data.values()):
            raise Unsupported(
                "Without a schema, the mock cannot tell whether this query would show what was written. "
                'Name the schema under "graphql".'
            )
        return Response.json({"data": data})

    return handle
