"""Entity sets as a file gives them, and their way to a mock."""

import re
from collections import Counter
from dataclasses import dataclass, field

from .....core.base.errors import ContentError, suggestion
from .....core.protocols.odata_services import EntitySet, Link, ODataService
from .....core.protocols.rest_mocks import FieldType, Kind, Mock, MockCollection, MockField, MockOperation
from ....engine.names import operation_name, singular, snake
from ..keys import KEYS

VERSION = "etag_version"
"""The field from which a record's ETag is made."""

_TYPES: dict[str, FieldType] = {
    **dict.fromkeys(("Edm.String", "Edm.Binary", "Edm.Time", "Edm.TimeOfDay", "Edm.Duration"), "text"),
    **dict.fromkeys(("Edm.Byte", "Edm.SByte", "Edm.Int16", "Edm.Int32", "Edm.Int64"), "integer"),
    **dict.fromkeys(("Edm.Decimal", "Edm.Double", "Edm.Single"), "number"),
    **dict.fromkeys(("Edm.DateTime", "Edm.DateTimeOffset"), "time"),
    "Edm.Date": "date",
    "Edm.Boolean": "boolean",
    "Edm.Guid": "uuid",
}
_COMMON_NAMES = ("id", "key", "code", "name", "no", "number", "uuid", "guid", "objectid", "systemid")


def field_type(edm: str) -> FieldType:
    return _TYPES.get(edm, "any")


@dataclass(eq=False)
class Draft:
    label: str
    entities: EntitySet
    fields: dict[str, MockField]
    offers: list[Kind]
    navigations: "dict[str, Navigation]" = field(default_factory=dict[str, "Navigation"])


@dataclass(frozen=True)
class Navigation:
    target: Draft | None
    many: bool
    on: dict[str, str]
    contains: bool = False


def noun_of(name: str, collection: MockCollection) -> str:
    return collection.noun or singular(name)


def mock_of(system: str, given: Mock, service: ODataService, drafts: list[Draft]) -> Mock:
    """With the scenario's amendments. Raises ContentError."""
    at = ("mocks", system)
    names: dict[Draft, str] = {}
    for draft in drafts:
        name = re.sub(r"[^a-z0-9_]", "_", snake(draft.label))
        name = name if name[:1].isalpha() else f"set_{name}"
        while name in (KEYS, "settings") or singular(name) in map(singular, names.values()):
            name += "_set"
        names[draft] = name
    for key, wanted in (("only", given.only), ("collections", given.collections)):
        if unknown := next((each for each in wanted if each not in names.values()), None):
            message = f'"{unknown}" is no entity set of the file. {suggestion(unknown[:100], names.values())}'
            raise ContentError((*at, key), message)
    names = {draft: name for draft, name in names.items() if not given.only or name in given.only}
    assumed = list(service.assumed)
    sets: dict[str, EntitySet] = {}
    for draft, name in names.items():
        links = {each: _link(draft, each, names, assumed) for each in draft.navigations}
        sets[name] = draft.entities.model_copy(update={"links": links})
    collections = {name: _collection(draft, given.collections.get(name)) for draft, name in names.items()}
    lists = [operation_name("list", name, noun_of(name, each)) for name, each in collections.items()]
    for name, spec in given.operations.items():
        if name not in lists or spec != MockOperation(page_size=spec.page_size):
            message = 'cannot be declared for OData. Only a list can be amended, with its "page_size".'
            raise ContentError((*at, "operations", name), message)
    service = service.model_copy(update={"sets": sets, "assumed": tuple(assumed)})
    update = {"dialect": "odata", "service": service, "collections": collections}
    return given.model_copy(update={**update, "odata": None, "openapi": None, "only": ()})


def _collection(draft: Draft, given: MockCollection | None) -> MockCollection:
    fields = dict(draft.fields)
    if draft.entities.etag:
        fields[VERSION] = MockField(type="integer", stamp="updated")
    inferred = MockCollection(fields=fields, offers=tuple(draft.offers))
    return inferred if given is None else inferred.amended(given)


def _link(source: Draft, name: str, names: dict[Draft, str], assumed: list[str]) -> Link:
    """One without a target is a gap when it is used."""
    way = source.navigations[name]
    if (target := way.target) is None or target not in names:
        return Link(many=way.many)
    if way.on and way.on.keys() <= source.fields.keys() and {*way.on.values()} <= target.fields.keys():
        return Link(target=names[target], many=way.many, on=way.on)
    if Counter(each.target for each in source.navigations.values())[target] > 1 or target is source:
        return Link(many=way.many)
    if shared := _shared_keys(source, target, way.many):
        assumed.append(f"{source.label}/{name} leads to the {target.label} with the same {', '.join(shared)}")
        return Link(target=names[target], many=way.many, on={each: each for each in shared})
    if way.contains and way.many:
        owner = f"in_{singular(names[source])}"
        target.fields[owner] = MockField(bookkeeping=True)  # so a list of ids does not count as showing it
        return Link(target=names[target], many=True, owner=owner)
    return Link(many=way.many)


def _shared_keys(source: Draft, target: Draft, many: bool) -> list[str]:
    """SAP declares no constraints, but a child repeats its parent's key under the same names."""
    own, other = source.entities.keys, target.entities.keys
    shared = [each for each in own if each in target.fields]
    if not many and {*other} <= source.fields.keys():
        shared = list(other)
    elif own[-1] not in shared or (many and {*other} <= {*shared}):
        return []
    return [] if any(each.lower() in _COMMON_NAMES for each in shared) else shared
