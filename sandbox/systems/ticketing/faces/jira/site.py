"""Logins, and the lists that hold for the whole site. None of this is an operation of the system."""

from collections.abc import Callable
from functools import partial
from typing import get_args

from ......core.base.wire import Request, Response
from .....engine.errors import Invalid, NotFound
from .....engine.face import TOKENS
from .....engine.transaction import Transaction
from ...records import CustomField, LinkType
from . import views
from .face import GATEWAY, JIRA, PAGING, Api, Json, json_list, route
from .fields import all_fields, custom_number
from .names import CATEGORIES

CLOUD_ID = "0b5e7c1a-3f42-4d86-9a17-c2d94e60f8b3"
_SCOPES = ("read:jira-work", "write:jira-work", "read:jira-user")


@route("GET", "serverInfo", params=("doHealthCheck",))
def server_info(api: Api) -> Response:
    version: Json = {"version": "1001.0.0-SNAPSHOT", "versionNumbers": [1001, 0, 0], "buildNumber": 100_290}
    return Response.json(
        version
        | {
            "baseUrl": api.site,
            "deploymentType": "Cloud",
            "serverTitle": "Jira",
            "serverTime": views.time(api.tx.now),
        }
    )


@JIRA.route("GET", GATEWAY + "/rest/auth/{version:1|latest}/session", source="sdk")
def session(tx: Transaction, request: Request, gateway: str, version: str) -> Response:
    api = Api(tx, request, request.origin + gateway, "2")
    return Response.json((views.user(api, api.names.me.email) or {}) | {"name": api.names.me.account_id})


@JIRA.route("POST", "/oauth/token", source="memory")
def token(tx: Transaction, request: Request) -> Response:
    number = tx.next_number(TOKENS)
    tokens: Json = {"access_token": f"access-{number}", "refresh_token": f"refresh-{number}"}
    return Response.json(tokens | {"token_type": "Bearer", "expires_in": 3600, "scope": " ".join(_SCOPES)})


@JIRA.route("GET", "/oauth/token/accessible-resources", source="memory")
def sites(tx: Transaction, request: Request) -> Response:
    return json_list([{"id": CLOUD_ID, "name": "sandbox", "url": JIRA.base_url, "scopes": _SCOPES}])


@JIRA.route("GET", "/_edge/tenant_info", source="memory")
def tenant(tx: Transaction, request: Request) -> Response:
    return Response.json({"cloudId": CLOUD_ID})


@JIRA.route("GET", GATEWAY + "/rest/applinks/latest/listApplicationlinks", source="sdk")
def application_links(tx: Transaction, request: Request, gateway: str) -> Response:
    """The jira package asks for them before it adds a remote link."""
    return Response.json({"list": []})


@route("GET", "field")
def fields(api: Api) -> Response:
    return json_list(all_fields(api).values())


@route("GET", "field/search", params=(*PAGING, "query", "type", "id"))
def search_fields(api: Api) -> Response:
    text, kinds, ids = (api.request.param("query") or "").casefold(), api.listed("type"), api.listed("id")
    found = [
        field
        for id, field in all_fields(api).items()
        if text in str(field["name"]).casefold()
        and (not kinds or ("custom" if field["custom"] else "system") in kinds)
        and (not ids or id in ids)
    ]
    shown = ("id", "key", "name", "schema")
    return api.page(found, lambda field: {name: field[name] for name in shown})


@route("GET", "field/{id}/context", params=PAGING, source="sdk")
def field_contexts(api: Api, id: str) -> Response:
    """Each custom field has one context, with the field's own number."""
    field = _custom_field(api, id)
    context: Json = {
        "id": custom_number(field),
        "name": f"Default context of {field.name}",
        "description": "",
    }
    return api.page([context | {"isGlobalContext": True, "isAnyIssueType": True}], dict)


@route("GET", "field/{id}/context/{context}/option", params=PAGING, source="sdk")
def field_options(api: Api, id: str, context: str) -> Response:
    field = _custom_field(api, id)
    if context != custom_number(field):
        raise NotFound("The context was not found.")
    if not field.options:
        raise Invalid("The custom field doesn't support options.")
    options = [
        {"id": id, "value": value, "disabled": False} for value, id in api.names.options(field).items()
    ]
    return api.page(options, dict, usual=100)


@route("GET", "issueLinkType")
def link_types(api: Api) -> Response:
    return Response.json({"issueLinkTypes": _link_types(api)})


@route("GET", "priority/search", params=PAGING)
def priority_page(api: Api) -> Response:
    return api.page(_priorities(api), dict)


def _custom_field(api: Api, id: str) -> CustomField:
    if (field := api.names.custom_fields.get(id)) is None:
        raise NotFound("The custom field was not found.")
    return field


def _link_types(api: Api) -> list[Json]:
    return [views.link_type(api, name) for name in get_args(LinkType)]


def _priorities(api: Api) -> list[Json]:
    return [views.named(api, "priority", api.names.priorities, name) for name in api.names.priorities]


def _statuses(api: Api) -> list[Json]:
    statuses = {each.name: each for project in api.names.projects.values() for each in project.workflow}
    return [views.status(api, status) for status in statuses.values()]


def _all(listing: Callable[[Api], list[Json]], api: Api) -> Response:
    return json_list(listing(api))


def _one(listing: Callable[[Api], list[Json]], api: Api, id: str) -> Response:
    for entry in listing(api):
        if id in (str(entry["id"]), entry["name"], entry.get("key")):
            return Response.json(entry)
    raise NotFound(f"Nothing with the id {id} exists.")


def _serve_list(path: str, listing: Callable[[Api], list[Json]]) -> None:
    route("GET", path)(partial(_all, listing))
    route("GET", path + "/{id:(?!search|project)[^/]+}")(partial(_one, listing))


_serve_list("priority", _priorities)
_serve_list("status", _statuses)
_serve_list("statuscategory", lambda api: [views.category(api, stage) for stage in CATEGORIES])
_serve_list("issuetype", lambda api: [views.issue_type(api, name) for name in api.names.types])
_serve_list(
    "resolution",
    lambda api: [
        views.named(api, "resolution", api.names.resolutions, name) for name in api.names.resolutions
    ],
)
route("GET", "issueLinkType/{id}")(partial(_one, _link_types))
