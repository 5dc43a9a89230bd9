"""Reads an operation's arguments from an HTTP request."""

import re
from dataclasses import dataclass
from email.parser import BytesParser
from email.policy import HTTP
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl

from pydantic import JsonValue

from ....core.base.model import Row
from ....core.base.wire import Request, parse_json
from ....core.protocols.rest_mocks import Mock
from ...engine.errors import Invalid, Unsupported
from ...engine.face import json_body
from ...engine.gaps import field_for, unknown_fields, unknown_parameters
from ...engine.transaction import Transaction
from .keys import KEY_ARGUMENT
from .layout import Endpoint
from .models import Fields
from .reading import query_fields
from .writing import body_fields

_DEEPEST = 32


def query_names(endpoint: Endpoint) -> list[str]:
    spec = endpoint.spec
    names = [*(query_fields(endpoint) if spec.does == "list" else ())]
    if spec.in_query:
        names += body_fields(endpoint)
    return [*names, *filter(None, (spec.params.get("fields"), spec.finds_by))]


@dataclass(frozen=True, eq=False)
class Reader:
    mock: Mock
    endpoint: Endpoint
    request: Request

    def __post_init__(self) -> None:
        for name in self.endpoint.spec.unknown_headers:
            if name.lower() in self.request.headers:
                raise Unsupported(
                    f'The {self._system} mock does not know what the header "{name}" does on '
                    f'{self.endpoint.route}. If it holds a key, name it as "idempotency_header". '
                    f'If it alters nothing, give {self.endpoint.name} "unknown_headers: []".'
                )

    def record_id(self) -> str:
        name = str(self.endpoint.spec.finds_by)
        if (given := self._posted.get(name, self.request.param(name))) is None:
            raise Invalid(f'The request needs "{name}".', field=name)
        return str(given)

    def selector(self) -> list[str]:
        if (name := self.endpoint.spec.params.get("fields")) is None:
            return []
        posted = self._posted.get(name, []) if self.endpoint.spec.does in ("get", "list") else []
        return [
            *self.request.query.get(name, ()),
            *map(str, posted if isinstance(posted, list) else [posted]),
        ]

    def query(self) -> Row:
        """A search by POST has its parameters in the body."""
        self._refuse_others(self._posted, *query_names(self.endpoint))
        return _query_arguments(self.endpoint, self.request, self._posted)

    def records(self, tx: Transaction, at: Row) -> list[Row]:
        """The arguments for each record that the request holds."""
        spec, table = self.endpoint.spec, self.endpoint.table
        if spec.does in ("get", "delete"):
            if spec.finds_by:
                self._refuse_others(self._posted, *query_names(self.endpoint), *table.fields)
            return [{}]
        if not spec.bulk:
            return [self._arguments(self._unwrapped())]
        listed = self._unwrapped() if spec.wrapper else self._json()
        if not isinstance(listed, list) or (len(listed) != 1 and spec.does != "create"):
            raise Unsupported(
                f"The {self._system} mock expects another list of records on {self.endpoint.route}."
            )
        records = [self._arguments(each) for each in listed]
        for each in listed if spec.does == "create" else ():
            if isinstance(each, dict) and tx.get(table.record, table.key(each | at)):
                raise Unsupported(
                    f"The {self._system} mock does not know whether {self.endpoint.route} updates "
                    f"the {table.record.noun} whose id it is given."
                )
        return records

    @property
    def _system(self) -> str:
        return self.endpoint.table.system

    @cached_property
    def _posted(self) -> Row:
        spec, request = self.endpoint.spec, self.request
        if spec.does in ("get", "list", "delete"):
            unread = request.method == "GET" or (spec.does != "list" and not spec.finds_by)
            return {} if unread or not request.body.strip() else _body(request, query_fields(self.endpoint))
        writable = body_fields(self.endpoint)
        asked = request.query.items() if spec.in_query else ()
        return _form(
            [(name, each) for name, values in asked if name in writable for each in values], writable
        ) | _body(request, writable)

    def _json(self) -> JsonValue:
        try:
            return parse_json(self.request.body)
        except ValueError as error:
            raise Invalid("The request body is not valid JSON.") from error

    def _unwrapped(self) -> JsonValue:
        spec, body = self.endpoint.spec, self._posted
        if spec.wrapper is None:
            return {name: value for name, value in body.items() if name != spec.finds_by}
        inner = body.get(spec.wrapper)
        if not spec.bulk and not isinstance(inner, dict):
            raise Invalid(f'The request must hold an object under "{spec.wrapper}".', field=spec.wrapper)
        if self.mock.source is not None and inner is not None:
            self._refuse_others(body, spec.wrapper, spec.finds_by or "")
        return inner

    def _arguments(self, body: JsonValue) -> Row:
        """A client may send back a record as it read it, so what it cannot write is passed over."""
        spec, table, writable = self.endpoint.spec, self.endpoint.table, body_fields(self.endpoint)
        if not isinstance(body, dict):
            raise Invalid(f"Each {table.record.noun} must be an object.")
        if _depth(body, _DEEPEST) > _DEEPEST:
            raise Invalid("The request is nested too deeply.")
        # A key in the body means nothing to the real system, unless it is a field.
        idle = {KEY_ARGUMENT, *(self.mock.ignore_params if self.mock.source else ())}
        body = {name: value for name, value in body.items() if name in table.fields or name not in idle}
        inferred = self.mock.source is not None and spec.does != "step"
        gap = table.incomplete or inferred if spec.closed is None else not spec.closed
        if gap and (unknown := [name for name in body if name not in table.fields]):
            message = f'The {table.system} mock has no field "{unknown[0]}" on {self.endpoint.route}.'
            fields: Row = {name: field_for(body[name]) for name in unknown}
            raise unknown_fields(message, table.record.collection, fields)
        return {name: value for name, value in body.items() if name in writable or name not in table.fields}

    def _refuse_others(self, body: Row, *known: str) -> None:
        if unknown := sorted(body.keys() - {*known, *self.mock.ignore_params}):
            message = f'The {self._system} mock does not support "{unknown[0]}" on {self.endpoint.route}.'
            raise unknown_parameters(message, self._system, unknown)


def _query_arguments(endpoint: Endpoint, request: Request, posted: Row) -> Row:
    arguments: Row = {}
    for name, field in query_fields(endpoint).items():
        if (value := posted.get(name)) is not None:
            if isinstance(value, dict):
                raise Unsupported(
                    f'The {endpoint.table.system} mock compares "{name}" only with plain values.'
                )
            arguments[name] = [value] if field.many and not isinstance(value, list) else value
        if (values := request.query.get(name)) is None:
            continue
        if not field.many:
            arguments[name] = values[-1] or None
        elif field.type in ("text", "any") and not field.choices:
            # A comma may part several values or belong to one.
            arguments[name] = [
                *dict.fromkeys((*values, *(part for each in values for part in each.split(","))))
            ]
        else:
            arguments[name] = [part for each in values for part in each.split(",")]
    return arguments


def _body(request: Request, fields: Fields) -> Row:
    media = request.headers.get("content-type", "")
    if media.lower().startswith("multipart/"):
        return _form(_parts(media, request.body), fields)
    # curl calls any body a form unless it is told otherwise.
    if not media.lower().startswith("application/x-www-form-urlencoded") or request.body.lstrip().startswith(
        b"{"
    ):
        return json_body(request)
    return _form(parse_qsl(request.body.decode(errors="replace"), keep_blank_values=True), fields)


def _parts(media: str, body: bytes) -> list[tuple[str, str]]:
    message: Any = BytesParser(policy=HTTP).parsebytes(f"content-type: {media}\r\n\r\n".encode() + body)
    parts = [(each.get_param("name", header="content-disposition"), each) for each in message.iter_parts()]
    if not parts or any(not name or each.get_filename() or each.is_multipart() for name, each in parts):
        raise Unsupported("A described mock reads JSON and forms, but no multipart body with files.")
    return [(str(name), each.get_payload(decode=True).decode(errors="replace")) for name, each in parts]


def _form(pairs: list[tuple[str, str]], fields: Fields) -> Row:
    form: Row = {}
    for name, value in pairs:
        keys = [name] if name in fields else re.sub(r"]", "", name).split("[", _DEEPEST)
        repeated = len(keys) == 1 and name in fields and fields[name].many
        _place(form, [name, ""] if repeated else keys, value)
    return {name: _with_lists(value) for name, value in form.items()}


def _place(form: Row, keys: list[str], value: str) -> None:
    """`a[b]=1` is a part of an object, and `a[]=1` or `a[0]=1` an item of a list."""
    key = keys[0] or str(len(form))
    if len(keys) == 1:
        form[key] = value
    elif isinstance(inner := form.setdefault(key, {}), dict):
        _place(inner, keys[1:], value)
    else:
        raise Invalid(f"The form gives {key} both a value and parts.")


def _with_lists(value: JsonValue) -> JsonValue:
    if not isinstance(value, dict):
        return value
    parts = {key: _with_lists(part) for key, part in value.items()}
    return list(parts.values()) if list(parts) == [str(n) for n in range(len(parts))] else parts


def _depth(value: JsonValue, limit: int) -> int:
    if limit < 0 or not isinstance(value, dict | list):
        return 0
    parts = value.values() if isinstance(value, dict) else value
    return 1 + max((_depth(each, limit - 1) for each in parts), default=0)
