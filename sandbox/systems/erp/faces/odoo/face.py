"""Odoo's routes. XML-RPC and JSON-RPC report errors inside a 200; JSON-2 uses the status."""

import json
from contextlib import suppress

from pydantic import JsonValue

from ......core.base.model import Row
from ......core.base.wire import Request, Response
from ......core.evidence.calls import Seen
from ......core.protocols.http_messages import seen_by_status
from .....engine.errors import Invalid, Refusal
from .....engine.face import Face, json_body, status_phrase
from .....engine.transaction import Transaction
from ...system import erp
from . import services, xml_rpc
from .columns import COMPANY_ID, USER_ID
from .errors import BY_STATUS, INTERNAL_ERROR, USER_ERROR, Failure, bad_arguments, failure_of, named_failure
from .methods import USER_CONTEXT
from .versions import reported_version, version_of

_FROM_ODOO_ITSELF = (400, 409, 422, *BY_STATUS)
_LOGIN = "/web/session/authenticate"
_XML_PATHS = ("/xmlrpc/", "/mcp/xmlrpc/")
_ENVELOPE = b'{"jsonrpc": "2.0", "error"'
OPERATIONS = [operation.name for operation in erp.operations]


def _refuse(request: Request, refusal: Refusal) -> Response:
    return _error(request, failure_of(refusal), refusal.message)


def _fail(request: Request, status: int, message: str | None) -> Response:
    """Any status that Odoo does not produce comes from the gateway in front of it."""
    text = message or status_phrase(status)
    failure = BY_STATUS.get(status, USER_ERROR if status < 500 else INTERNAL_ERROR)
    if status not in _FROM_ODOO_ITSELF:
        return Response(status, {"content-type": "text/plain; charset=utf-8"}, f"{status} {text}\n".encode())
    if _is_json2(request):
        return Response.json(failure.details(text), status)
    return _error(request, failure, text)


def _explain(request: Request, status: int, reason: str) -> Response | None:
    """The reason is the name of an exception, which a gateway's error does not have."""
    if status not in _FROM_ODOO_ITSELF:
        return None
    return _error(request, named_failure(reason, status), status_phrase(status))


def _soft_error(request: Request, reason: str | None) -> Response | None:
    if _is_json2(request):
        return None
    return _explain(request, USER_ERROR.status, reason) if reason else _fail(request, 500, None)


def _error(request: Request, failure: Failure, message: str) -> Response:
    if request.path.startswith(_XML_PATHS):
        return xml_rpc.fault(failure, message)
    if _is_json2(request):
        return Response.json(failure.details(message), failure.status)
    error = {"code": 200, "message": "Odoo Server Error", "data": failure.details(message)}
    return Response.json({"jsonrpc": "2.0", "error": error, "id": _call_id(request)})


def _seen(response: Response) -> Seen:
    if response.headers.get("content-type", "").startswith("text/xml"):
        return xml_rpc.seen(response)
    if response.body.startswith(_ENVELOPE):
        internal = json.loads(response.body)["error"]["data"]["name"] == INTERNAL_ERROR.name
        return "unknown" if internal else "refused"
    return seen_by_status(response.status)


def _credentials(request: Request) -> list[str]:
    """The password or key is the third argument of every call to a service."""
    arguments: JsonValue = None
    with suppress(Refusal):
        if request.path.startswith(_XML_PATHS):
            arguments = xml_rpc.read_call(request.body)[1]
        elif request.path == "/jsonrpc" and isinstance(params := json_body(request).get("params"), dict):
            arguments = params.get("args")
        elif request.path == _LOGIN and isinstance(params := json_body(request).get("params"), dict):
            return [password] if isinstance(password := params.get("password"), str) else []
    return [each for each in arguments[2:3] if isinstance(each, str)] if isinstance(arguments, list) else []


odoo = Face(
    name="odoo",
    systems=["erp"],
    hosts=["*.odoo.com"],
    base_url="https://example.odoo.com",
    refuse=_refuse,
    fail=_fail,
    explain=_explain,
    soft_error=_soft_error,
    common_params=["db"],
    seen=_seen,
    credentials=_credentials,
)


@odoo.route("POST", "/xmlrpc/{service}", operations=OPERATIONS, source="sdk")
@odoo.route("POST", "/xmlrpc/2/{service}", operations=OPERATIONS, source="sdk")
def xml_call(tx: Transaction, request: Request, service: str) -> Response:
    return xml_rpc.result(services.serve(tx, service, *xml_rpc.read_call(request.body)))


@odoo.route("POST", "/jsonrpc", operations=OPERATIONS, source="sdk")
def json_call(tx: Transaction, request: Request) -> Response:
    match json_body(request):
        case {"params": {"service": str(service), "method": str(method), **rest}}:
            if isinstance(arguments := rest.get("args", []), list):
                return _result(request, services.serve(tx, service, method, arguments))
        case _:
            pass
    raise bad_arguments('"params" must hold "service", "method" and a list "args"')


@odoo.route("POST", "/web/dataset/call_kw{label:(?:/.*)?}", operations=OPERATIONS, source="memory")
def session_call(tx: Transaction, request: Request, label: str) -> Response:
    match json_body(request):
        case {"params": {"model": str(model), "method": str(method), "args": list(positional), **rest}}:
            return _result(request, services.call(tx, model, method, positional, rest.get("kwargs")))
        case _:
            raise bad_arguments('"params" must hold "model", "method" and a list "args"')


@odoo.route("POST", "/json/2/{model}/{method}", operations=OPERATIONS, source="sdk")
def json2_call(tx: Transaction, request: Request, model: str, method: str) -> Response:
    _check_json2(tx, request)
    return Response.json(services.call_by_name(tx, model, method, json_body(request)))


@odoo.route("GET", "/doc-bearer/{model}.json", source="sdk")
def documentation(tx: Transaction, request: Request, model: str) -> Response:
    _check_json2(tx, request)
    return Response.json(services.documentation(tx, model))


@odoo.route("POST", _LOGIN, source="memory")
def log_in(tx: Transaction, request: Request) -> Response:
    session: Row = {
        "uid": USER_ID,
        "company_id": COMPANY_ID,
        "user_context": USER_CONTEXT,
        **services.about(tx),
    }
    return _result(request, session).with_headers({"set-cookie": "session_id=sandbox; Path=/; HttpOnly"})


@odoo.route("POST", "/web/webclient/version_info", source="sdk")
def version_info(tx: Transaction, request: Request) -> Response:
    return _result(request, services.about(tx))


@odoo.route("GET", "/web/version")
def version(tx: Transaction, request: Request) -> Response:
    if reported_version(tx) < 19:
        return Response(404, {"content-type": "text/html; charset=utf-8"}, b"<h1>Not Found</h1>")
    about = services.about(tx)
    return Response.json({"version": about["server_version"], "version_info": about["server_version_info"]})


@odoo.route("POST", "/web/database/list", source="sdk")
def databases(tx: Transaction, request: Request) -> Response:
    return _result(request, services.DATABASES)


def _check_json2(tx: Transaction, request: Request) -> None:
    if reported_version(tx) < 19:
        raise Invalid("JSON-2 needs Odoo 19.", reason="route")
    scheme, _, key = request.headers.get("authorization", "").partition(" ")
    if version_of(tx) and not (scheme.lower() == "bearer" and key.strip()):
        raise Invalid("Use an API key with a bearer Authorization header.", reason="bearer")


def _is_json2(request: Request) -> bool:
    return request.path.startswith(("/json/2/", "/doc-bearer/"))


def _result(request: Request, value: JsonValue) -> Response:
    return Response.json({"jsonrpc": "2.0", "id": _call_id(request), "result": value})


def _call_id(request: Request) -> JsonValue:
    with suppress(Invalid):
        return json_body(request).get("id")
    return None
