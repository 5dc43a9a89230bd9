"""What `check` says of a described mock."""

from collections.abc import Iterator, Sequence

from ....core.protocols.rest_mocks import Mock, MockOperation
from .face import open_routes
from .graphql.without_schema import takes_graphql
from .layout import Endpoint, lay_out
from .table import Table
from .writing import takes_key


def overview_of(name: str, mock: Mock) -> Iterator[str]:
    endpoints = lay_out(name, mock)[1]
    if mock.source is not None:
        gaps = open_routes(mock, endpoints)
        yield f"{name}: {len(endpoints)} of {len(endpoints) + len(gaps)} operations are mocked."
        yield from (f"  {name}.{each.name}: {each.route}" for each in endpoints)
        yield from (f"  not inferred: {route}: {reason}" for route, reason in gaps.items())
        yield from (f"  mistake in the file: {each}" for each in mock.flaws)
        yield from (f"  assumed: {each}" for each in _assumptions(endpoints))
    if any(takes_graphql(mock, each) for each in endpoints):
        yield f'{name}: assumed: notes reads what addNote writes, and so on. Name the schema under "graphql".'
    yield _keys(name, mock, endpoints)


def _assumptions(endpoints: Sequence[Endpoint]) -> Iterator[str]:
    for table in dict.fromkeys(each.table for each in endpoints):
        yield from (f"{table.name}: {each}." for each in _of_table(table))
    if any(each.spec.does == "list" and each.spec.filters != {} for each in endpoints):
        yield "a filter that is given several values finds the records that have one of them."
    for endpoint in endpoints:
        if said := [*_of_operation(endpoint.spec)]:
            yield f"{endpoint.name}: {'; '.join(said)}."


def _of_table(table: Table) -> Iterator[str]:
    yield f"a record is known by {' or '.join((table.id, *table.known_by))}"
    fields = table.fields.items()
    groups = {
        "the system fills in": [name for name, each in fields if each.stamp or each.serial or each.link],
        "these are the same": [f"{name} and {each.same_as}" for name, each in fields if each.same_as],
        "these stay empty or at their first choice unless written": [
            name for name, each in fields if each.unsure == "value"
        ],
        'a read is INVALID until these have "same_as" or "write_only"': [
            name for name, each in fields if each.unsure == "place"
        ],
        "an update that changes only these is INVALID until they are declared": [
            name for name, each in fields if each.unsure == "effect"
        ],
    }
    yield from (f"{what}: {', '.join(names)}" for what, names in groups.items() if names)


def _of_operation(spec: MockOperation) -> Iterator[str]:
    if spec.does == "list":
        yield f"the {spec.order or 'oldest'} record comes first"
        yield from (f'"{param}" must equal {name}' for param, name in (spec.filters or {}).items())
        yield from (f'"{param}" is {value} unless given' for param, value in spec.defaults.items())
        yield from (f'"{param}" gives the {role}' for role, param in spec.params.items() if role != "fields")
    if "fields" in spec.params:
        yield f'"{spec.params["fields"]}" selects fields, and without it all are shown'
    if spec.does in ("get", "list") and spec.answer is None and spec.reply is None:
        yield "its answer has no envelope"
    if spec.does == "replace":
        yield "it clears the fields that a request leaves out"
    if spec.bulk:
        yield "its request is a list of records, which land all or none"
    if spec.finds_by:
        yield f'"{spec.finds_by}" names the record'
    yield from (f"{route} does the same" for route in spec.also)


def _keys(name: str, mock: Mock, endpoints: Sequence[Endpoint]) -> str:
    if keyed := [each.name for each in endpoints if takes_key(mock, each)]:
        return f"{name}: an idempotency key is honoured by {', '.join(keyed)}."
    return (
        f"{name}: no idempotency key is honoured. If the real system honours one, "
        'say "idempotency_header: Idempotency-Key".'
    )
