"""A ticket as a Jira issue, with the fields that the client asked for and no others.

An answer that leaves a field out is no read-back of a write to that field.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime

from pydantic import JsonValue

from .....engine.errors import Unsupported
from ...planning_records import Sprint, Version
from ...records import Attachment, Comment, CustomField, Link, Ticket, Worklog, is_subtask
from . import views
from .changelog import histories
from .durations import duration_text
from .face import Api, Json
from .fields import SYSTEM_FIELDS, all_fields, option, screen, transition
from .names import SPRINT_FIELD

_EMBEDDED_COMMENTS = 100
_EMBEDDED_WORKLOGS = 20
_NOT_NAVIGABLE = {id for id, field in SYSTEM_FIELDS.items() if not field.navigable}


def issue(
    api: Api,
    ticket: Ticket,
    fields: Sequence[str],
    expand: Sequence[str],
    properties: Sequence[str],
    more: Mapping[str, object] = {},
) -> Json:
    if "versionedRepresentations" in expand:
        raise Unsupported('The jira mock does not support "expand=versionedRepresentations".')
    project = api.names.projects[ticket.project]
    custom = {field.id: field for field in project.custom_fields}
    ids = [*SYSTEM_FIELDS, *custom, *filter(None, [api.names.sprint_field])]
    shown = _selected(ids, fields)
    headline = views.headline(api, ticket)
    values = {
        id: _custom(api, ticket, custom[id]) if id in custom else headline.get(id) or _value(api, ticket, id)
        for id in shown
        if id != "parent" or ticket.parent
    }
    view = views.reference(api, ticket) | {
        "expand": "renderedFields,names,schema",
        "fields": {**values, **more},
    }
    if "renderedFields" in expand:
        texts = {"description": ticket.description, "environment": ticket.environment}
        view["renderedFields"] = {id: views.html(texts[id]) if id in texts else None for id in shown}
    for expansion, part in (("names", "name"), ("schema", "schema")):
        if expansion in expand:
            view[expansion] = {id: field[part] for id, field in all_fields(api).items() if id in shown}
    if "transitions" in expand:
        targets = [status for status in project.workflow if status.follows(ticket.status)]
        view["transitions"] = [transition(api, project, target) for target in targets]
    if "changelog" in expand:
        view["changelog"] = whole_page("histories", histories(api, ticket)[::-1])
    if "editmeta" in expand:
        view["editmeta"] = {"fields": screen(api, project)}
    if properties:
        view["properties"] = {
            key: ticket.properties[key] for key in _selected([*ticket.properties], properties)
        }
    return view


def watches(api: Api, ticket: Ticket) -> Json:
    return {
        "self": api.url(f"issue/{ticket.key}/watchers"),
        "watchCount": len(ticket.watchers),
        "isWatching": api.names.me.email in ticket.watchers,
    }


def votes(api: Api, ticket: Ticket) -> Json:
    return {
        "self": api.url(f"issue/{ticket.key}/votes"),
        "votes": len(ticket.voters),
        "hasVoted": api.names.me.email in ticket.voters,
    }


def only_excludes(asked: Sequence[str]) -> bool:
    return all(name.startswith("-") for name in asked)


def _selected(ids: Sequence[str], asked: Sequence[str]) -> list[str]:
    if "*all" in asked or only_excludes(asked):
        wanted = {*ids}
    else:
        wanted = {*asked} | ({*ids} - _NOT_NAVIGABLE if "*navigable" in asked else set[str]())
    return [id for id in ids if id in wanted and f"-{id}" not in asked]


def _value(api: Api, ticket: Ticket, id: str) -> object:
    names = api.names
    match id:
        case "project":
            return views.project(api, names.projects[ticket.project])
        case "description" | "environment":
            return views.text(api, getattr(ticket, id), ticket.formatted.get(id))
        case "assignee":
            return views.user(api, ticket.assignee)
        case "reporter" | "creator":
            return views.user(api, ticket.reporter)
        case "labels":
            return ticket.labels
        case "duedate":
            return ticket.due and ticket.due.isoformat()
        case "created" | "updated":
            return views.time(getattr(ticket, id))
        case "components":
            return [views.named(api, "component", names.components, name) for name in ticket.components]
        case "fixVersions" | "versions":
            held = ticket.affected_versions if id == "versions" else ticket.fix_versions
            found = (
                each for name in held for each in api.tx.find(Version, project=ticket.project, name=name)
            )
            return [views.version(api, each) for each in found]
        case "statusCategory":
            return views.category(api, names.projects[ticket.project].status(ticket.status).stage)
        case "statuscategorychangedate":
            return views.time(ticket.category_changed or ticket.created)
        case "resolutiondate":
            return (moment := resolved_at(api, ticket)) and views.time(moment)
        case "timespent" | "timetracking":
            spent = sum(each.seconds for each in api.tx.find(Worklog, ticket=ticket.key))
            tracked = {"timeSpent": duration_text(spent), "timeSpentSeconds": spent} if spent else {}
            return tracked if id == "timetracking" else spent or None
        case "timeestimate" | "timeoriginalestimate" | "security":
            return None  # no ticket has one, since setting it is unsupported
        case "votes":
            return votes(api, ticket)
        case _ if id == SPRINT_FIELD:
            return (sprint := sprint_of(api, ticket)) and [views.sprint(api, sprint, in_issue=True)]
        case "resolution":
            name = api.names.resolution_of(ticket)
            return name and views.named(api, "resolution", names.resolutions, name)
        case "watches":
            return watches(api, ticket)
        case _:
            return _relatives(api, ticket, id)


def resolved_at(api: Api, ticket: Ticket) -> datetime | None:
    return (ticket.category_changed or ticket.created) if api.names.resolution_of(ticket) else None


def sprint_of(api: Api, ticket: Ticket) -> Sprint | None:
    return api.tx.get(Sprint, ticket.sprint) if ticket.sprint else None


def _relatives(api: Api, ticket: Ticket, id: str) -> object:
    find, key = api.tx.find, ticket.key
    match id:
        case "parent":
            return ticket.parent and views.related(api, ticket.parent)
        case "subtasks":
            return [
                views.related(api, each.key) for each in find(Ticket, parent=key) if is_subtask(each.type)
            ]
        case "issuelinks":
            return [views.link(api, each, key) for each in (*find(Link, ticket=key), *find(Link, target=key))]
        case "attachment":
            return [views.attachment(api, each) for each in find(Attachment, ticket=key)]
        case "comment":
            comments = sorted(find(Comment, ticket=key), key=lambda each: each.created)
            newest = [views.comment(api, each) for each in comments[-_EMBEDDED_COMMENTS:]]
            link = api.url(f"issue/{api.names.ticket_id(ticket)}/comment")
            place: Json = {"self": link, "startAt": len(comments) - len(newest), "total": len(comments)}
            return whole_page("comments", newest) | place
        case _:
            worklogs = find(Worklog, ticket=key)
            first = [views.worklog(api, each) for each in worklogs[:_EMBEDDED_WORKLOGS]]
            return whole_page("worklogs", first) | {"maxResults": _EMBEDDED_WORKLOGS, "total": len(worklogs)}


def whole_page(name: str, items: list[Json]) -> Json:
    return {name: items, "startAt": 0, "maxResults": len(items), "total": len(items)}


def _custom(api: Api, ticket: Ticket, field: CustomField) -> object:
    value: JsonValue = ticket.custom_fields.get(field.name)
    match field.type, value:
        case "long_text", str(text):
            return views.text(api, text, ticket.formatted.get(field.name))
        case "select", str(text):
            return option(api, field, text)
        case "multi_select", list(items):
            return [option(api, field, str(item)) for item in items]
        case "user", str(address):
            return views.user(api, address)
        case _:
            return value
