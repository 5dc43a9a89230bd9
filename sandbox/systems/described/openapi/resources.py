"""Infers one collection and its standard operations from the routes at its path and at its records' paths."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pydantic import JsonValue

from .....core.protocols.rest_mocks import Kind, MockCollection, MockField, MockOperation
from ....engine.names import PATH_TYPES, PLACEHOLDER, operation_name, shape_of, snake
from ..keys import KEY_ARGUMENT
from . import envelopes, parameters
from .nodes import NotInferred
from .record_fields import record_fields, unplaced
from .routes import ApiRoute
from .schemas import Schema, usable_pattern

_ON_LIST: dict[str, Kind] = {"GET": "list", "POST": "create"}
_ON_RECORD: dict[str, Kind] = {
    "GET": "get",
    "PATCH": "update",
    "POST": "update",
    "PUT": "replace",
    "DELETE": "delete",
}
_SHORTEST_ID = len("ord_1")
_NAMES = ("slug", "key", "login", "username", "name", "code", "handle")


@dataclass
class Resource:
    name: str
    noun: str
    word: str
    """The last one in its path."""
    path: str
    routes: list[ApiRoute]
    methods: dict[ApiRoute, Kind] = field(default_factory=dict[ApiRoute, Kind])
    """What each route does, if its path names a method."""
    operations: dict[str, MockOperation] = field(default_factory=dict[str, MockOperation])
    skipped: dict[str, str] = field(default_factory=dict[str, str])
    _shown: dict[str, Schema] = field(default_factory=dict[str, Schema])
    _must_show: set[str] = field(default_factory=set[str])
    _records: list[Schema] = field(default_factory=list[Schema])
    _requests: dict[ApiRoute, Schema] = field(default_factory=dict[ApiRoute, Schema])

    @cached_property
    def has_record_paths(self) -> bool:
        return not self.methods and any(each.shape != shape_of(self.path) for each in self.routes)

    @cached_property
    def record_schema(self) -> object:
        """To be compared by identity."""
        with suppress(NotInferred):
            for route in self.routes:
                if route.method == "GET" and route.shape.endswith("/{}") and route.answer is not None:
                    return envelopes.single(route.answer, self.noun)[0].nodes[0].resolved().value
        return None

    def infer(self, key_header: str | None) -> MockCollection | None:
        """Fills in `operations` and `skipped`. With `key_header`, only routes that list it honour it."""
        depth = len(PLACEHOLDER.findall(self.path))
        found: dict[ApiRoute, MockOperation] = {}
        for route in sorted(self.routes, key=lambda each: list(_ON_RECORD).index(each.method)):
            try:
                spec = self._operation(route, self._kind(route, depth))
                headers = {name.lower() for name in route.declared("header")}
                keyed = key_header is None or key_header.lower() in headers or route.method == "GET"
                found[route] = spec.model_copy(update={"keyed": keyed})
            except NotInferred as reason:
                self.skipped[route.route] = str(reason)
        create = next((route for route, spec in found.items() if spec.does == "create"), None)
        created = (
            {name for name, each in (found[create].body or {}).items() if not each.read_only}
            if create
            else set[str]()
        )
        fields = record_fields(
            self._shown, self._must_show, [each.body or {} for each in found.values()], created
        )
        if not fields:
            reason = "no schema gives its record's fields"
            self.skipped |= dict.fromkeys((each.route for each in found), reason)
            return None
        id_field, known_by = self._id(fields, list(found), depth)
        path = self._scoped(fields, id_field)
        for route, spec in found.items():
            try:
                self._add(route, spec, fields, id_field, [each.does for each in found.values()])
            except NotInferred as reason:
                self.skipped[route.route] = str(reason)
        if create is not None:
            filtered = (name for each in self.operations.values() for name in (each.filters or {}).values())
            known = {id_field, *PLACEHOLDER.findall(path), *filtered}
            for name in unplaced(fields, self._shown, self._requests[create], known):
                fields[name] = fields[name].model_copy(update={"unsure": "place"})
        for route, spec in found.items():
            for name, what in self._unsure(route, spec, fields, {id_field, *created}):
                fields[name] = fields[name].model_copy(update={"unsure": what})
        if self.methods:
            _leave_out_addresses(fields, self.operations.values(), {id_field, *self._shown, *created})
        return MockCollection(
            fields=fields, path=path, noun=self.noun, id=id_field, known_by=known_by, offers=()
        )

    def _unsure(
        self, route: ApiRoute, spec: MockOperation, fields: Mapping[str, MockField], plain: set[str]
    ) -> Iterator[tuple[str, str]]:
        """The fields of a request that may do more than hold a value."""
        for name, each in self._requests[route].properties.items() if spec.body else ():
            if name not in fields or snake(name) == KEY_ARGUMENT:
                continue
            hidden = self._shown and name not in self._shown and not each["writeOnly"].flag
            if parameters.speaks_of_keys(name, each["description"].text):
                yield name, "key"
            elif spec.does == "update" and hidden and name not in plain:
                yield name, "effect"

    def _kind(self, route: ApiRoute, depth: int) -> Kind:
        if self.methods:
            return self.methods[route]
        if len(PLACEHOLDER.findall(route.path)) > depth:
            updates = (each.method in ("PUT", "PATCH") and each.shape == route.shape for each in self.routes)
            if route.method == "POST" and (route.status == 201 or any(updates)):
                raise NotInferred("it is not the record's update")
            return _ON_RECORD[route.method]
        if route.method == "PUT" and route.prose.strip().lower().startswith("create"):
            return "create"
        if route.method not in _ON_LIST:
            raise NotInferred("it acts on a whole collection")
        return _ON_LIST[route.method]

    def _operation(self, route: ApiRoute, kind: Kind) -> MockOperation:
        keys: dict[str, Any] = {
            "route": route.route,
            "does": kind,
            "collection": self.name,
            "status": route.status,
            "params": parameters.selector(route),
            "unknown_headers": parameters.conditions(route),
        }
        if kind in ("create", "update", "replace"):
            keys |= self._request(route)
        if route.answer is None:
            # An answer that the file gives no body must not tell the agent more than the real one does.
            return MockOperation(**keys, reply=None if kind in ("get", "list") or route.status == 204 else {})
        if kind == "list":
            record, reply = envelopes.listing(route.answer, self.noun)
        else:
            record, reply = envelopes.single(route.answer, self.noun, several=keys.get("bulk", False))
        receipt = self.methods and "ok" in record.properties and kind != "get"
        if reply is None and (kind == "delete" or receipt):
            ids = {name: "$id" for name in record.properties if name == "id"}
            reply = None if len(record.properties) > 4 and not receipt else envelopes.constants(record) | ids
        else:
            record.fields(depth=1)  # a broken one spoils only this operation
            for name, each in record.properties.items():
                self._shown.setdefault(name, each)
            self._records += [record, *record.options]
            self._must_show.update(record.required)
        return MockOperation(**keys, reply=reply)

    def _request(self, route: ApiRoute) -> dict[str, Any]:
        request = route.request
        if request is None and self.methods:
            request = route.as_object(route.declared("query"))
        listed = request and envelopes.list_of_records(request, self.noun)
        if request is None or not (listed or request.properties):
            raise NotInferred("its request is no object with fields")
        wrapper = listed[1] if listed else envelopes.wrapper_of(request, self.noun)
        answer = route.answer
        if (
            answer
            and not listed
            and wrapper in answer.properties
            and not envelopes.wrapper_of(answer, self.noun)
        ):
            wrapper = None  # it is a field of the record, such as the item that a comment is on
        record = listed[0] if listed else request.properties[wrapper] if wrapper else request
        # These steer the answer or log in, so they are no part of the record.
        steering = {"expand", *(["token"] if self.methods else [])} - self._shown.keys()
        body = {name: each for name, each in record.fields().items() if name not in steering}
        self._requests[route] = record
        closed = record["additionalProperties"].value is False and not steering & record.properties.keys()
        return {"wrapper": wrapper, "body": body, "bulk": bool(listed), "closed": closed or None}

    def _id(
        self, fields: dict[str, MockField], routes: list[ApiRoute], depth: int
    ) -> tuple[str, tuple[str, ...]]:
        """The field that is the id, and those that may stand in its place."""
        own = [
            (each, names[depth]) for each in routes if len(names := PLACEHOLDER.findall(each.path)) > depth
        ]
        wanted = snake(own[0][1]) if own else "id"
        declared = own[0][0].parameters("path").get(own[0][1]) if own else None
        usable = {
            snake(name): name
            for name, each in fields.items()
            if each.type in PATH_TYPES and not each.many and not each.same_as
        }
        ending, either = wanted.rpartition("_")[2], "_or_" in wanted
        guesses = (*(() if either else (wanted, ending)), "id", f"{self.noun}_id", "uuid", "sid", "gid")
        by_name = bool(own) and ending not in ("id", "uuid", "key")
        guesses += ("slug", "key", "name") if by_name else ("ts",) if self.methods else ()
        name = next((usable[each] for each in guesses if each in usable), None)
        if name is None:
            name = _free(own[0][1] if own else "id", fields)
            fields[name] = MockField(type="integer" if declared and declared.type == "integer" else "text")
        fields[name] = MockField(type=fields[name].type, looks_like=self._id_pattern(name))
        textual = declared is None or (declared.type != "integer" and not declared["format"].text)
        named = either or (
            by_name and textual and fields[name].type != "text" and snake(name) not in (wanted, ending)
        )
        return name, tuple(usable[each] for each in _NAMES if named and usable.get(each, name) != name)

    def _id_pattern(self, name: str) -> str | None:
        for schema in (each.properties[name] for each in self._records if name in each.properties):
            if pattern := usable_pattern(schema["pattern"].text):
                return pattern
            if _SHORTEST_ID < (length := int(schema["minLength"].number or 0)) <= 100:
                return f"^[a-z0-9]{{{length}}}$"
        return None

    def _scoped(self, fields: dict[str, MockField], id_field: str) -> str:
        """The path, with placeholders that are named after the fields that they stand for."""
        taken = {id_field}

        def name_of(given: str) -> str:
            same = [name for name in fields if snake(name) == snake(given)]
            fitting = (name for name in same if fields[name].type in PATH_TYPES and not fields[name].many)
            name = next((name for name in fitting if name not in taken), None)
            name = name or _free(given, {*fields, *taken})
            taken.add(name)
            if name in fields:
                fields[name] = MockField(type=fields[name].type)
            return f"{{{name}}}"

        return PLACEHOLDER.sub(lambda found: name_of(found[1]), self.path)

    def _add(
        self,
        route: ApiRoute,
        spec: MockOperation,
        fields: Mapping[str, MockField],
        id_field: str,
        kinds: list[Kind | None],
    ) -> None:
        update: dict[str, Any] = {}
        if spec.does == "list":
            update = parameters.of_list(route, fields, route.request if route.method != "GET" else None)
        elif spec.does == "replace":
            refuses = "create" in kinds or "404" in route.responses
            update["creates"] = "201" in route.responses or (not refuses and "unsure")
        if self.methods:
            update |= self._as_method(route, spec, fields, id_field)
        kind = "update" if spec.does == "replace" and "update" not in kinds else str(spec.does)
        name = operation_name(kind, self.name, self.noun)
        spec = spec.model_copy(update=update)
        if (other := self.operations.setdefault(name, spec)) is spec:
            return
        if other != spec.model_copy(update={"route": other.route}):
            raise NotInferred(f"another route is {name} already")
        self.operations[name] = other.model_copy(update={"also": (route.route,)})

    def _as_method(
        self, route: ApiRoute, spec: MockOperation, fields: Mapping[str, MockField], id_field: str
    ) -> dict[str, Any]:
        # Clients of such APIs post their reads too.
        update: dict[str, Any] = {"also": (f"POST {route.path}",) if route.method == "GET" else ()}
        update["in_query"] = spec.body is not None
        if spec.does not in ("create", "list"):
            given = [*route.declared("query"), *(route.request.properties if route.request else ())]
            spelled = {snake(name): name for name in given}
            wanted = (snake(id_field), f"{self.noun}_id", "id", self.noun)
            if (param := next((spelled[each] for each in wanted if each in spelled), None)) is None:
                raise NotInferred("no parameter is known to name its record")
            update["finds_by"] = param
            if spec.body:
                update["body"] = {name: each for name, each in spec.body.items() if name != param}
        if isinstance(spec.reply, dict) and route.answer and spec.does != "list":
            echoed: dict[str, JsonValue] = {
                name: f"$record.{name}"
                for name, each in route.answer.properties.items()
                if name in fields and name != "ok" and each.type not in ("object", "array", "")
            }
            update["reply"] = spec.reply | echoed
        return update


def _leave_out_addresses(
    fields: dict[str, MockField], operations: Iterable[MockOperation], kept: set[str]
) -> None:
    for name in {each.finds_by for each in operations if each.finds_by} - kept:
        fields.pop(name, None)


def _free(name: str, taken: Iterable[str]) -> str:
    names = set(taken)
    while name in names:
        name = f"parent_{name}" if name == "id" else f"{name}_key"
    return name
