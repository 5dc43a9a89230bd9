"""Odoo, in all three of its wire formats."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any
from xmlrpc.client import dumps

from pydantic import JsonValue

from ......core.base.foreign_json import at, filled, json_in, list_at, object_at, objects_in, text_at
from ......core.base.model import Row
from ......core.base.wire import Request, Response
from ......core.protocols.exchange import Outcome
from ......core.protocols.recorded_call import Recorded
from .....engine.errors import Refusal
from .....engine.importer import Importer, Key, Sighting
from .services import models
from .xml_rpc import read_call

_COLLECTIONS = {
    "res.partner": "erp.suppliers",
    "product.product": "erp.products",
    "product.template": "erp.products",
    "purchase.order": "erp.orders",
    "account.move": "erp.bills",
}
_LINES = {
    "purchase.order.line": ("purchase.order", "order_id"),
    "account.move.line": ("account.move", "move_id"),
}
_LINE_LISTS = ("order_line", "invoice_line_ids")
_REFERENCES = {"partner_id": "res.partner", "product_id": "product.product", "order_id": "purchase.order"}
_NOTED = {"purchase.order": "order", "account.move": "bill", "res.partner": "supplier"}
_WITHOUT_IDS = ("create", "search", "name_search", "fields_get", "default_get", "check_access")
_REFUSALS = re.compile(rb"odoo\.exceptions\.|ValueError|<name>faultCode</name>\s*<value>\s*<int>[2-4]<")
_OPERATOR = re.compile(r"[=!<>?]+|(not |=)?(i?like|in)")
_OWN_FIELD = re.compile(
    r"(?:Invalid field '?(?:[\w.]+\.)?|mock has no field |mock cannot store (?!state=))(\w+)"
)


@dataclass(frozen=True)
class _Call:
    model: str = ""
    method: str = ""
    ids: Sequence[int] = ()
    arguments: JsonValue = None


class Odoo(Importer):
    operations = MappingProxyType(
        {
            r"/purchase\.order/create$": "erp.create_order",
            r"/purchase\.order/write$": "erp.update_order",
            r"/purchase\.order/button_confirm$": "erp.confirm_order",
            r"/account\.move/create$": "erp.create_bill",
            r"/account\.move/action_post$": "erp.post_bill",
            r"/res\.partner/create$": "erp.create_supplier",
            r"/message_post$": "erp.add_note",
        }
    )
    self_hosted = True
    references = {
        "order": "erp.orders",
        "bill": "erp.bills",
        "supplier": "erp.suppliers",
        "parent": "erp.suppliers",
        "product": "erp.products",
    }

    def __init__(self, calls: Sequence[Recorded]) -> None:
        super().__init__(calls)
        nodes = (node for _, answer in self._answered for node in objects_in(answer))
        self._order_of_line = {
            line: node.get("id") for node in nodes for line in _ids(node.get("order_line"))
        }

    def answer(self, response: Response | None) -> JsonValue:
        body = response.body if response else b""
        if b"<methodResponse>" in body[:200] and b"<fault>" not in body:
            # An answer is a call without a name, which spares a second guarded XML parser.
            with suppress(Refusal):
                named = body.replace(b"<methodResponse>", b"<methodResponse><methodName>_</methodName>", 1)
                return next(iter(read_call(named)[1]), None)
        value = json_in(body)
        return at(value, "result") if at(value, "jsonrpc") else value

    def status(self, response: Response) -> int:
        body = response.body
        failed = (b"<fault>" in body and b"cannot marshal None" not in body) or at(json_in(body), "error")
        if response.status != 200 or not failed:
            return response.status
        return 400 if _REFUSALS.search(body) else 500

    def named(self, request: Request) -> Iterator[Sighting]:
        call = _call(request)
        for id in call.ids:
            yield from _record(call.model, id, {})
        for node in objects_in(call.arguments):
            yield from _referenced(node)

    def shown(self, request: Request, answer: JsonValue) -> Iterator[Sighting]:
        call = _call(request)
        if call.method in ("create", "search"):
            yield from (each for id in _ids(answer) for each in _record(call.model, id, {}))
        elif call.method == "message_post":
            yield from (Sighting("erp.notes", str(id), {"id": id}) for id in _ids(answer))
        elif call.method == "action_create_invoice":
            yield from (each for id in _ids(at(answer, "res_id")) for each in _record("account.move", id, {}))
        elif call.method == "name_search":
            yield from (each for pair in list_at(answer) for each in _labelled(call.model, pair))
        elif call.method in ("read", "search_read"):
            yield from self._rows(call.model, [object_at(each) for each in list_at(answer)])

    @classmethod
    def without_refused(cls, request: Request, planned: Outcome[Response]) -> tuple[Request, list[str]]:
        found = _OWN_FIELD.search(planned.unsupported or planned.reply.body.decode(errors="replace"))
        if not found:
            return request, []
        xml = read_call(request.body) if request.path.startswith("/xmlrpc/") else None
        values: Any = xml[1] if xml else json_in(request.body)
        if (rest := _without(values, found[1])) == values:
            return request, []
        body = dumps(tuple(rest), xml[0], allow_none=True) if xml else json.dumps(rest)
        return replace(request, body=body.encode()), [found[1]]

    @classmethod
    def own_fields(cls, request: Request, fields: Sequence[str]) -> Mapping[str, Row]:
        """Of no type, since Odoo writes `false` for an empty value of any type."""
        collection = _COLLECTIONS.get((call := _call(request)).model)
        lines = (node.get(name) for node in objects_in(call.arguments) for name in _LINE_LISTS)
        of_lines = {name for each in lines for line in objects_in(each) for name in line}
        own: Row = {name: "any" for name in fields if name not in of_lines}
        return {collection: own} if collection and own else {}

    @classmethod
    def complete(cls, rows: dict[Key, Row]) -> Iterable[str]:
        supplier = next((row["id"] for key, row in rows.items() if key[0] == "erp.suppliers"), None)
        for row in (row for key, row in rows.items() if key[0] in ("erp.orders", "erp.bills")):
            if "lines" in row:
                row.pop("total", None)  # the real one includes taxes
            if supplier:
                row.setdefault("supplier", supplier)
        return ()

    def _rows(self, model: str, rows: list[Row]) -> Iterator[Sighting]:
        lines: dict[int, list[JsonValue]] = {}
        for row in rows:
            for id in _ids(row.get("id")):
                yield from _record(model, id, _fields(model, row))
                if model in _LINES and row.get("display_type") in (None, False, "product"):
                    for parent in _ids(row.get(_LINES[model][1]) or self._order_of_line.get(id))[:1]:
                        lines.setdefault(parent, []).append(filled(_fields(model, row)))
                elif model == "mail.message" and (on := _NOTED.get(text_at(row, "model"))):
                    note: Row = {"id": id, on: row.get("res_id"), "body": text_at(row, "body")}
                    yield Sighting("erp.notes", str(id), note)
            if model == "res.partner.bank" and (iban := text_at(row, "acc_number")):
                for partner in _ids(row.get("partner_id"))[:1]:
                    yield from _record("res.partner", partner, {"iban": iban})
            if model == "res.partner":
                yield from _labelled(model, row.get("parent_id"))
            yield from _referenced(row)
        for parent, found in lines.items():
            yield from _record(_LINES[model][0], parent, {"lines": found})


def _call(request: Request) -> _Call:
    body = json_in(request.body)
    if found := re.fullmatch(r"/json/2/([^/]+)/([^/]+)/?", request.path):
        return _Call(found[1], found[2], _ids(at(body, "ids")), body)
    model, method = text_at(body, "params", "model"), text_at(body, "params", "method")
    arguments = list_at(body, "params", "args")
    if request.path.startswith("/xmlrpc/"):
        with suppress(Refusal):
            method, arguments = read_call(request.body)
    match method, arguments:
        case "execute_kw", [_, _, _, str(model), str(method), list(arguments), *_]:
            pass
        case "execute", [_, _, _, str(model), str(method), *arguments]:
            pass
        case _:
            pass
    ids = _ids(arguments[0]) if arguments and not method.startswith(_WITHOUT_IDS) else []
    return _Call(model, method, ids, arguments)


def _without(value: JsonValue, field: str) -> Any:
    """Wherever a call names a field: among values, in a list of fields, or in a term of a domain."""
    match value:
        case dict():
            return {name: _without(each, field) for name, each in value.items() if name != field}
        case [str(name), str(operator), _] if name == field and _OPERATOR.fullmatch(operator):
            return ["id", "!=", 0]
        case list():
            return [_without(each, field) for each in value if each != field]
        case _:
            return value


def _ids(value: JsonValue) -> list[int]:
    items = value if isinstance(value, list) else [value]
    return [each for each in items if isinstance(each, int) and not isinstance(each, bool) and each > 0]


def _record(model: str, id: int, fields: Row) -> Iterator[Sighting]:
    if collection := _COLLECTIONS.get(model):
        yield Sighting(collection, str(id), {"id": id, **fields})


def _referenced(values: Row) -> Iterator[Sighting]:
    for name, model in _REFERENCES.items():
        yield from _labelled(model, values.get(name))


def _labelled(model: str, reference: JsonValue) -> Iterator[Sighting]:
    """A reference is an id, or an id with a display name such as "[B-1] Bolt"."""
    label = text_at(reference[-1]) if isinstance(reference, list) and len(reference) == 2 else ""
    fields: Row = {}
    if _COLLECTIONS.get(model) in ("erp.suppliers", "erp.products"):
        coded = re.fullmatch(r"\[([^\]]+)\] (.+)", label) if model != "res.partner" else None
        fields = filled({"code": coded[1], "name": coded[2]} if coded else {"name": label})
    for id in _ids(reference)[:1]:
        yield from _record(model, id, fields)


def _fields(model: str, row: Row) -> Row:
    """The mock's own table of columns says which field each of Odoo's is."""
    columns = models()[model].columns if model in models() else {}
    fields: Row = {}
    for name, value in row.items():
        column = columns.get(name)
        if column is None or column.argument is None or column.type == "one2many" or name == "country_id":
            continue
        if column.type == "many2one":
            is_currency = name == "currency_id"
            value = list_at(value)[-1] if is_currency and list_at(value) else next(iter(_ids(value)), None)
        with suppress(Refusal):
            fields[column.argument] = column.parse(name, value)
    if model in ("purchase.order", "account.move"):
        fields |= filled({"total": row.get("amount_total")})
    return fields | filled({"created": text_at(row, "create_date")} if model in _COLLECTIONS else {})
