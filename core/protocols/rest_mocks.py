"""The description of a REST mock: what a scenario's `mocks` part says, and what the sandbox builds from.

An OpenAPI file is translated into this form when its scenario is loaded, so a saved scenario is complete.
"""

import re
from collections.abc import Callable
from typing import Annotated, Literal, Self, get_args
from urllib.parse import urlsplit

import regex
from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator

from ..base.errors import suggestion
from ..base.model import Row, Written
from .odata_services import ODataService

FieldType = Literal["text", "integer", "number", "boolean", "time", "date", "email", "uuid", "object", "any"]
Kind = Literal["create", "get", "list", "update", "replace", "delete", "step"]
Role = Literal["limit", "offset", "page", "cursor", "search", "fields"]

FILE_KEYS = ("openapi", "odata", "graphql")
"""The keys of a mock that name a description's file. Each is a kind in sandbox/systems/described."""

_WORDS: dict[str, Row] = {
    **{name: {"type": name} for name in get_args(FieldType)},
    **{name: {name: True} for name in ("required", "read_only", "step", "bookkeeping", "nullable")},
    **{name: {name: True} for name in ("write_only", "serial", "link")},
    **{name: {"stamp": name, "type": "time"} for name in ("created", "updated")},
    "string": {"type": "text"},
    "list": {"many": True},
    "of": {},
}


def _matching(pattern: str, fix: str) -> Callable[[str], str]:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"is not {fix}")
        return text

    return check


def _listed(value: JsonValue) -> JsonValue:
    return [value] if isinstance(value, str) else value


def _url(text: str) -> str:
    parts = urlsplit(text)
    plain = re.fullmatch(r"[\w.-]+(:[0-9]{1,5})?", parts.netloc) and not re.search(r"[{}?#\s]", text)
    if parts.scheme not in ("http", "https") or not plain:
        raise ValueError("is not a base URL. Write it like https://api.shop.example/v1")
    if re.fullmatch(r"(.+\.)?localhost\.?|127(\.[0-9]+)+|0\.0\.0\.0", parts.hostname or ""):
        raise ValueError("is this machine, where calls are not captured. Use a name such as api.shop.example")
    return text.rstrip("/")


def _pattern(text: str) -> str:
    try:
        regex.compile(text)
    except regex.error as error:
        raise ValueError(f"is not a regular expression: {error}") from error
    return text


def _spelled_out(given: JsonValue) -> JsonValue:
    """A list is a choice, and words such as "required list of text" stand for the keys."""
    if isinstance(given, list):
        return {"choices": given}
    if not isinstance(given, str):
        return given
    keys: Row = {}
    for word in given.lower().split():
        if word not in _WORDS:
            raise ValueError(f'holds "{word}", which says nothing of a field. {suggestion(word, _WORDS)}')
        keys |= _WORDS[word]
    return keys


PATH = r"(/([^/{}?#\s]|\{[^/{}]+\})*)+"
Name = Annotated[
    str, AfterValidator(_matching(r"[a-z][a-z0-9_]*", 'a name. Use small letters, digits and "_"'))
]
MockName = Annotated[
    str, AfterValidator(_matching(r"[a-z][a-z0-9_-]*", 'a name. Use small letters, digits and "_"'))
]
Route = Annotated[
    str,
    AfterValidator(
        _matching(rf"(GET|POST|PUT|PATCH|DELETE) {PATH}", 'a route. Write it like "POST /orders/{id}/cancel"')
    ),
]
Names = Annotated[tuple[str, ...], BeforeValidator(_listed, json_schema_input_type=str | list[str])]


class MockField(Written):
    type: FieldType = "text"
    many: bool = False
    """A list of such values."""
    required: bool = False
    read_only: bool = False
    """Only the system sets it. In a request it is ignored."""
    nullable: bool = False
    """Answers show it as null when it has no value. Otherwise they leave it out."""
    default: JsonValue = None
    choices: tuple[str | int | float, ...] = ()
    minimum: float | None = None
    maximum: float | None = None
    min_length: int | None = Field(default=None, ge=0)
    max_length: int | None = Field(default=None, ge=0)
    pattern: Annotated[str, AfterValidator(_pattern)] | None = None
    fields: "dict[str, FieldOrWords]" = {}
    """The parts of an object."""
    stamp: Literal["created", "updated"] | None = None
    """The system sets it to the time of that event."""
    step: bool = False
    """Changing it is a business step of its own."""
    bookkeeping: bool = False
    """A difference here is no change."""
    write_only: bool = False
    """No answer shows it."""
    same_as: str | None = None
    """The field, or the part of one as in customer.id, under which answers show this one of a request."""
    shown_as: JsonValue = None
    """The shape in which answers show a plain value, such as {id: $value}."""
    serial: bool = False
    """The system gives each record its own value, as it does for the id."""
    looks_like: Annotated[str, AfterValidator(_pattern)] | None = None
    """A pattern for the ids that the system makes up."""
    link: bool = False
    """Answers show the record's own URL in it."""
    unsure: Literal["value", "place", "effect", "key"] | None = None
    """What a file left open: its value, where it shows, its effect in an update, or if it is a key."""


FieldOrWords = Annotated[
    MockField, BeforeValidator(_spelled_out, json_schema_input_type=MockField | str | list[str | float])
]


class MockCollection(Written):
    fields: dict[str, FieldOrWords] = {}
    path: Annotated[str, AfterValidator(_matching(PATH, 'a path. Write it like "/orders"'))] | None = None
    """Its name unless given. A placeholder, as in /orders/{order_id}/lines, is a field of its records."""
    noun: Name | None = None
    """One record, as in the names of operations."""
    id: str = "id"
    """The field that a record's own path ends in. A running number unless `fields` describes it."""
    known_by: Names = ()
    """Fields whose value may stand in a path in place of the id."""
    always_shown: Names = ()
    """Fields that answers show although their schema does not list them."""
    unique: Annotated[tuple[Names, ...], BeforeValidator(_listed, json_schema_input_type=JsonValue)] = ()
    """Fields, or lists of fields, that no two records may share."""
    offers: tuple[Kind, ...] = ("create", "get", "list", "update", "replace", "delete")
    """The standard operations that it has."""
    single: bool = False
    """Its path is that of one record, as for settings. It can only be read, changed, replaced and deleted."""
    seed: tuple[Row, ...] = ()
    """Records that it starts with, unless `state` has one with the same id."""

    def amended(self, given: "MockCollection") -> "MockCollection":
        """With what `given` states, also of single fields."""
        fields = dict(self.fields)
        for name, each in given.fields.items():
            stated = {key: getattr(each, key) for key in each.model_fields_set}
            fields[name] = fields.get(name, each).model_copy(update=stated)
        stated = {key: getattr(given, key) for key in given.model_fields_set}
        return self.model_copy(update=stated | {"fields": fields})


class MockMutation(Written):
    creates: str | None = None
    """The type of the record that it makes."""
    updates: str | None = None
    """The type of the record that it changes."""
    deletes: str | None = None
    """The type of the record that it removes."""
    set: Row = {}
    """The values that it gives to fields, besides its arguments. `$now` is the time."""
    idempotent: bool | None = None
    """Whether a repeat is harmless. A delete is, and so is an update without `set`."""
    reply: Row = {}
    """The values of further fields of its payload."""

    @property
    def effect(self) -> tuple[str, str]:
        """What it does, and to which type."""
        verb = "create" if self.creates else "update" if self.updates else "delete"
        return verb, self.creates or self.updates or self.deletes or ""

    @model_validator(mode="after")
    def _one_effect(self) -> Self:
        if sum(map(bool, (self.creates, self.updates, self.deletes))) != 1:
            raise ValueError('A mutation needs exactly one of "creates", "updates" and "deletes"')
        return self


class MockError(Written):
    answer: Row
    """The JSON Schema of an error."""
    reply: JsonValue = None
    """Its shape, where the mock's usual one breaks that schema."""


class MockOperation(Written):
    route: Route | None = None
    """A method and a path below the base URL."""
    also: tuple[Route, ...] = ()
    """Further routes to the same operation."""
    does: Kind | None = None
    """A step, unless it has the name of a standard operation."""
    collection: str | None = None
    """The one whose path the route begins with, unless given."""
    set: Row = {}
    """The values that it gives to fields. `$now` is the time."""
    when: Row = {}
    """The values, or lists of values, that the record must have. Otherwise the answer is 409."""
    takes: Names = ()
    """The fields that a step copies from the request."""
    idempotent: bool | None = None
    """Whether a repeat is harmless. A step is, if its `when` refuses the second time."""
    creates: bool | Literal["unsure"] = False
    """A replace creates the record if there is none. If a file leaves that unsure, it is a gap."""
    keyed: bool = True
    """It honours the idempotency header."""
    body: dict[str, FieldOrWords] | None = None
    """The request's fields. Those of the collection unless given."""
    wrapper: str | None = None
    """The key under which the request holds its fields."""
    bulk: bool = False
    """The request holds a list of records, and the operation is done for each."""
    in_query: bool = False
    """The request's fields may stand in the query too."""
    closed: bool | None = None
    """Whether a field that it does not know gets 400. Otherwise that is a gap, as it is with a file."""
    finds_by: str | None = None
    """The parameter that holds the record's id, if the path does not."""
    unknown_headers: Names = ()
    """Headers that alter what the real system does, so that using one is a gap."""
    filters: dict[str, str] | None = None
    """Fields by query parameter. Every plain field under its own name unless given."""
    defaults: Row = {}
    """The values of filters that a request leaves out."""
    params: dict[Role, str] = {"limit": "limit", "offset": "offset", "search": "q"}
    """The query parameters for paging, searching and choosing fields."""
    order: Literal["oldest", "newest"] | None = None
    """Which records a list begins with. The oldest unless given."""
    page_size: int | None = Field(default=None, ge=1)
    first_page: int = 1
    status: int | None = Field(default=None, ge=200, le=299)
    reply: JsonValue = None
    """The answer's shape, such as {data: $records, total: $total}. The bare result unless given."""
    answer: JsonValue = None
    """A JSON Schema that its answers are fitted to and checked against. `false` turns that off."""
    errors: dict[str, MockError] = {}
    """By status, such as 404, 5XX or default."""


class Mock(Written):
    url: Annotated[
        tuple[Annotated[str, AfterValidator(_url)], ...],
        BeforeValidator(_listed, json_schema_input_type=str | list[str]),
    ] = ()
    """The base URL, or several. The OpenAPI file's servers unless given."""
    openapi: str | None = None
    """An OpenAPI 3 or Swagger 2 file, relative to the scenario. The other keys amend what it says."""
    only: Names = ()
    """The collections to take from the OpenAPI file. All unless given."""
    idempotency_header: str | None = None
    """Such as Idempotency-Key, if the real system honours it. `none` overrules an OpenAPI file."""
    idempotency_field: str | None = None
    """The field of a request that holds a key, if it is not idempotency_key in some spelling."""
    idempotency_hours: float | None = Field(default=None, gt=0, le=100_000)
    """How long it remembers a key. For ever unless given."""
    ignore_params: Names = ()
    """Query parameters that do not alter an answer."""
    error: JsonValue = None
    """The shape of an error, such as {code: $status, detail: $message}."""
    collections: dict[Name, MockCollection] = {}
    operations: dict[Name, MockOperation] = {}
    unsupported: dict[Route, str] = {}
    """Routes that the real system has and the mock lacks, with the reason."""
    schemas: Row = {}
    """What an `answer` refers to as #/$defs/NAME."""
    flaws: tuple[str, ...] = ()
    """Mistakes in the file that were passed over."""
    source: str | None = None
    """The digest of the OpenAPI file that this was translated from."""
    dialect: Literal["rest", "odata", "graphql"] = "rest"
    """The kind of description that serves it, if that is not plain REST."""
    odata: str | None = None
    """An OData service's $metadata file, relative to the scenario."""
    csrf: bool | None = None
    """Whether an OData service demands a CSRF token with each write."""
    service: ODataService | None = None
    """What an OData file was translated into, besides the collections."""
    graphql: str | None = None
    """A GraphQL schema, or the answer to an introspection query, relative to the scenario."""
    mutations: dict[str, MockMutation] = {}
    """What the schema's mutations write, by their names."""
    sdl: str | None = None
    """The schema that the GraphQL file held."""

    @property
    def file(self) -> tuple[str, str] | None:
        """The key that names a description's file, and that file."""
        return next(((key, path) for key in FILE_KEYS if (path := getattr(self, key)) is not None), None)

    @property
    def stands_alone(self) -> bool:
        """Otherwise it adds to the mock of its name."""
        return bool(self.url or self.file)
