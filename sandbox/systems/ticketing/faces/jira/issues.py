"""Creating, reading, editing, moving and deleting issues."""

import json
from collections.abc import Generator
from contextlib import contextmanager
from functools import partial

from pydantic import JsonValue, ValidationError

from ......core.base.model import Row
from ......core.base.wire import Response
from .....engine.errors import Forbidden, Invalid, Refusal
from .....engine.face import invalid
from ...records import Project, Ticket
from ...rules import existing_ticket
from ...tickets import (
    NewTicket,
    TicketDeletion,
    TicketRef,
    TicketUpdate,
    create_ticket,
    delete_ticket,
    get_ticket,
    list_transitions,
    update_ticket,
)
from . import views
from .comments import apply_comment_verb
from .edits import Edit, not_on_screen, read_reference
from .face import JIRA, NO_CONTENT, Api, Json, as_list, as_object, errors_of, route
from .fields import screen, transition
from .issue_view import issue
from .lookups import property_of, read_ticket, target
from .names import SPRINT_FIELD
from .parts import add_link

MAX_BULK = 50
_OVERRIDES = ("overrideScreenSecurity", "overrideEditableFlag")


@route("POST", "issue", create_ticket, params=("updateHistory",))
def create(api: Api) -> Response:
    return Response.json(views.reference(api, _create(api, api.body())), 201)


@route("POST", "issue/bulk", create_ticket)
def create_many(api: Api) -> Response:
    items = as_list(api.body().get("issueUpdates"), "issueUpdates")
    if len(items) > MAX_BULK:
        raise Invalid(f"At most {MAX_BULK} issues can be created at once.")
    created: list[Json] = []
    errors: list[Json] = []
    for number, item in enumerate(items):
        answer = JIRA.answer_item(api.tx, api.request, partial(_create_item, api, item))
        if answer.status < 400:
            created.append(json.loads(answer.body))
        else:
            problem = json.loads(answer.body)
            errors.append({"status": answer.status, "failedElementNumber": number, "elementErrors": problem})
    return Response.json({"issues": created, "errors": errors}, 201 if created else 400)


def _create_item(api: Api, item: JsonValue) -> Response:
    try:
        with api.tx.atomic():
            return Response.json(views.reference(api, _create(api, as_object(item, "issueUpdates"))), 201)
    except (Refusal, ValidationError) as error:
        return Response.json(errors_of(error if isinstance(error, Refusal) else invalid(error)), 400)


# Fixed names, such as issue/picker and issue/createmeta, are routes of their own.
@route(
    "GET",
    "issue/{key:(?!picker|createmeta)[^/]+}",
    get_ticket,
    params=("fields", "fieldsByKeys", "properties", "updateHistory", "failFast"),
)
def read(api: Api, key: str) -> Response:
    return Response.json(_as_asked(api, read_ticket(api, key)))


@route("PUT", "issue/{key}", update_ticket, params=("notifyUsers", "returnIssue", *_OVERRIDES))
def edit(api: Api, key: str) -> Response:
    body = api.body()
    if body.keys().isdisjoint(("fields", "update", "properties")):
        raise Invalid("One of 'fields' or 'update' is required.")
    ticket = _edit(api, target(api, key), body)  # as on Jira, a transition in the body is ignored
    return Response.json(_as_asked(api, ticket)) if api.flag("returnIssue") else NO_CONTENT


@route("DELETE", "issue/{key}", delete_ticket, params=("deleteSubtasks",))
def delete(api: Api, key: str) -> Response:
    deletion = TicketDeletion(key=api.names.ticket_key(key), with_subtasks=api.flag("deleteSubtasks"))
    delete_ticket(api.tx, deletion)
    return NO_CONTENT


@route("PUT", "issue/{key}/assignee", update_ticket)
def assign(api: Api, key: str) -> Response:
    if not (body := api.body()):
        raise Invalid("The accountId is missing.")
    _edit(api, target(api, key), {"fields": {"assignee": body}})
    return NO_CONTENT


@route(
    "GET",
    "issue/{key}/transitions",
    list_transitions,
    params=(
        "transitionId",
        "skipRemoteOnlyCondition",
        "includeUnavailableTransitions",
        "sortByOpsBarAndStatus",
    ),
)
def transitions(api: Api, key: str) -> Response:
    key = api.names.ticket_key(key)
    targets = list_transitions(api.tx, TicketRef(key=key))
    project = _project(api, existing_ticket(api.tx, key))
    found = [transition(api, project, each) for each in targets]
    wanted = api.request.param("transitionId")
    shown = [each for each in found if not wanted or each["id"] == wanted]
    return Response.json({"expand": "transitions", "transitions": shown})


@route("POST", "issue/{key}/transitions", update_ticket)
def move(api: Api, key: str) -> Response:
    _edit(api, target(api, key), api.body(), moving=True)
    return NO_CONTENT


@route("GET", "issue/{key}/editmeta", params=_OVERRIDES)
def edit_metadata(api: Api, key: str) -> Response:
    return Response.json({"fields": screen(api, _project(api, target(api, key)))})


@route("GET", "issue/{key}/properties", get_ticket)
def property_names(api: Api, key: str) -> Response:
    names = read_ticket(api, key).properties
    keys = [{"key": name, "self": api.url(f"issue/{key}/properties/{name}")} for name in names]
    return Response.json({"keys": keys})


@route("GET", "issue/{key}/properties/{name}", get_ticket)
def read_property(api: Api, key: str, name: str) -> Response:
    return Response.json({"key": name, "value": property_of(read_ticket(api, key).properties, name)})


@route("PUT", "issue/{key}/properties/{name}", update_ticket)
def set_property(api: Api, key: str, name: str) -> Response:
    ticket = target(api, key)
    update_ticket(api.tx, TicketUpdate(key=ticket.key, properties={name: api.value()}))
    return Response(200 if name in ticket.properties else 201)


@route("DELETE", "issue/{key}/properties/{name}", update_ticket)
def delete_property(api: Api, key: str, name: str) -> Response:
    ticket = target(api, key)
    update = TicketUpdate(key=ticket.key, properties={name: None})
    with api.tx.acting(update_ticket.action(update)):  # so that a repeat counts as "already gone"
        property_of(ticket.properties, name)
        update_ticket(api.tx, update)
    return NO_CONTENT


def _create(api: Api, body: Row) -> Ticket:
    fields = as_object(body.get("fields"), "fields")
    key = api.names.project_key(read_reference(fields.get("project"), "project", "id", "key"))
    if (project := api.names.projects.get(key)) is None:
        raise Invalid("valid project is required", field="project")
    asked = Edit(api, body, project, None)
    if "type" not in asked.arguments:
        raise Invalid("Specify an issue type", field="issuetype")
    status = _destination(api, project, body) if body.get("transition") else None
    new = NewTicket.model_validate({"project": key, "summary": ""} | asked.arguments)
    try:
        with _custom_field_ids(project):
            ticket = create_ticket(api.tx, new, asked.formatted)
    except Forbidden as error:
        raise Invalid("You do not have permission to create issues in this project.") from error
    if status not in (None, ticket.status):  # a business step, which the create rule does not cover
        ticket = update_ticket(api.tx, TicketUpdate(key=ticket.key, status=status))
    _add_parts(api, ticket, asked)
    return ticket


def _edit(api: Api, ticket: Ticket, body: Row, *, moving: bool = False) -> Ticket:
    project = _project(api, ticket)
    status = _destination(api, project, body) if moving else None
    if status and not project.status(status).screen:
        body = _without_screen(body)
    asked = Edit(api, body, project, ticket)
    if moving or asked.arguments or not (asked.comments or asked.links):
        update = TicketUpdate.model_validate({"key": ticket.key, "status": status} | asked.arguments)
        with _custom_field_ids(project):
            ticket = update_ticket(api.tx, update, asked.formatted, must_move=moving)
    _add_parts(api, ticket, asked)
    return ticket


def _without_screen(body: Row) -> Row:
    """Jira refuses every field that such a transition brings, but drops its comment without a word."""
    update = as_object(body.get("update"), "update")
    for id in (*as_object(body.get("fields"), "fields"), *(id for id in update if id != "comment")):
        raise not_on_screen(id)
    return body | {"update": None}


def _add_parts(api: Api, ticket: Ticket, asked: Edit) -> None:
    for verb, comment in asked.comments:
        apply_comment_verb(api, ticket.key, verb, as_object(comment, "comment"))
    this: Row = {"key": ticket.key}
    for link in asked.links:
        add_link(api, {"inwardIssue": this, "outwardIssue": this, **as_object(link, "issuelinks")})


def _destination(api: Api, project: Project, body: Row) -> str:
    wanted = read_reference(body.get("transition"), "transition", "id")
    if wanted.isdigit() and (status := api.names.transitions(project).find(wanted)):
        return status
    raise Invalid(f"Transition id '{wanted}' is not valid for this issue.")


@contextmanager
def _custom_field_ids(project: Project) -> Generator[None]:
    """The system names the custom field that it refuses; Jira gives its id."""
    try:
        yield
    except Invalid as refusal:
        ids = {"sprint": SPRINT_FIELD} | {field.name: field.id for field in project.custom_fields}
        refusal.field = ids.get(refusal.field or "", refusal.field)
        raise


def _project(api: Api, ticket: Ticket) -> Project:
    return api.names.projects[ticket.project]


def _as_asked(api: Api, ticket: Ticket) -> Json:
    return issue(api, ticket, api.listed("fields"), api.listed("expand"), api.listed("properties"))
