"""Records in Jira's JSON."""

from datetime import UTC, datetime
from html import escape
from urllib.parse import quote

from ......core.base.model import Row
from ...planning_records import Sprint, Version
from ...records import (
    Attachment,
    Category,
    Comment,
    Link,
    LinkType,
    Project,
    Status,
    Ticket,
    User,
    WebLink,
    Worklog,
    is_subtask,
)
from ...rules import content_of
from .adf import document_of
from .durations import duration_text
from .face import Api, Json
from .names import CATEGORIES, Numbered

_LINK_WORDS: dict[LinkType, tuple[str, str]] = {
    "Relates": ("relates to", "relates to"),
    "Blocks": ("is blocked by", "blocks"),
    "Duplicate": ("is duplicated by", "duplicates"),
    "Cloners": ("is cloned by", "clones"),
}
_ICONS = ("priority", "issuetype", "status")


def time(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "+0000")


def text(api: Api, plain: str, formatted: Row | None = None) -> Row | str | None:
    if not plain:
        return None
    return (formatted or document_of(plain)) if api.version == "3" else plain


def html(plain: str) -> str:
    return "".join(f"<p>{escape(line)}</p>" for line in plain.split("\n") if line)


def named(api: Api, kind: str, ids: Numbered, name: str) -> Json:
    view: Json = {
        "self": api.url(f"{kind}/{ids[name]}"),
        "id": ids[name],
        "name": ids.shown(name),
        "description": "",
    }
    return view | ({"iconUrl": f"{api.site}/images/icons/{kind}-{ids[name]}.svg"} if kind in _ICONS else {})


def user(api: Api, address: str | None) -> Json | None:
    return None if address is None else person(api, api.tx.require(User, address))


def person(api: Api, person: User) -> Json:
    return {
        "self": api.url(f"user?accountId={quote(person.account_id)}"),
        "accountId": person.account_id,
        "accountType": "atlassian",
        "emailAddress": person.email,
        "displayName": person.name,
        "active": person.active,
        "timeZone": "UTC",
        "avatarUrls": _avatars(api),
    }


def project(api: Api, record: Project) -> Json:
    return {
        "self": api.url(f"project/{record.id}"),
        "id": str(record.id),
        "key": record.key,
        "name": record.name,
        "projectTypeKey": "software",
        "simplified": False,
        "avatarUrls": _avatars(api),
    }


def issue_type(api: Api, name: str) -> Json:
    level = -1 if is_subtask(name) else int(name == "Epic")
    return named(api, "issuetype", api.names.types, name) | {"subtask": level < 0, "hierarchyLevel": level}


def category(api: Api, stage: Category) -> Json:
    number, key, name, colour = CATEGORIES[stage]
    link = api.url(f"statuscategory/{number}")
    return {"self": link, "id": number, "key": key, "name": name, "colorName": colour}


def status(api: Api, record: Status) -> Json:
    return named(api, "status", api.names.statuses, record.name) | {
        "statusCategory": category(api, record.stage)
    }


def transition(api: Api, owner: Project, target: Status) -> Json:
    return {
        "id": api.names.transitions(owner)[target.name],
        "name": target.transition or target.name,
        "to": status(api, target),
        "hasScreen": target.screen,
        "isGlobal": target.sources is None,
        "isInitial": False,
        "isAvailable": True,
        "isConditional": False,
    }


def version(api: Api, record: Version) -> Json:
    dates = {"startDate": record.start, "releaseDate": record.due}
    return {
        "self": api.url(f"version/{record.id}"),
        "id": str(record.id),
        "name": record.name,
        "description": record.description,
        "archived": record.archived,
        "released": record.released,
        "projectId": api.names.projects[record.project].id,
        **{name: day.isoformat() for name, day in dates.items() if day},
    }


def sprint(api: Api, record: Sprint, *, in_issue: bool = False) -> Json:
    times = {"startDate": record.start, "endDate": record.end, "completeDate": record.completed}
    board = api.names.projects[record.project].board
    link: Json = {"self": api.agile_url(f"sprint/{record.id}"), "originBoardId": board}
    return {
        **{"id": record.id, "name": record.name, "state": record.state, "goal": record.goal},
        **({"boardId": board} if in_issue else link),
        **{name: time(moment).replace("+0000", "Z") for name, moment in times.items() if moment},
    }


def reference(api: Api, ticket: Ticket) -> Json:
    number = api.names.ticket_id(ticket)
    return {"id": number, "key": ticket.key, "self": api.url(f"issue/{number}")}


def headline(api: Api, ticket: Ticket) -> Json:
    """The few fields that are shown wherever another ticket refers to this one."""
    return {
        "summary": ticket.summary,
        "status": status(api, api.names.projects[ticket.project].status(ticket.status)),
        "priority": named(api, "priority", api.names.priorities, ticket.priority),
        "issuetype": issue_type(api, ticket.type),
    }


def related(api: Api, key: str) -> Json:
    if (ticket := api.tx.get(Ticket, key)) is None:  # a partial commit can leave a reference behind
        return {"key": key}
    return reference(api, ticket) | {"fields": headline(api, ticket)}


def comment(api: Api, record: Comment) -> Json:
    view = _entry(api, record, "comment") | {
        "body": text(api, record.body, record.formatted),
        "jsdPublic": record.properties.get("sd.public.comment") != {"internal": True},
    }
    if record.visibility:
        kind, _, value = record.visibility.partition(":")
        view["visibility"] = {"type": kind, "value": value, "identifier": value}
    if "renderedBody" in api.listed("expand"):
        view["renderedBody"] = html(record.body)
    if "properties" in api.listed("expand"):
        view["properties"] = [{"key": key, "value": value} for key, value in record.properties.items()]
    return view


def worklog(api: Api, record: Worklog) -> Json:
    return _entry(api, record, "worklog") | {
        **({"comment": text(api, record.comment)} if record.comment else {}),
        "issueId": _issue_id(api, record),
        "started": time(record.started),
        "timeSpent": duration_text(record.seconds),
        "timeSpentSeconds": record.seconds,
    }


def attachment(api: Api, record: Attachment) -> Json:
    return {
        "self": api.url(f"attachment/{record.id}"),
        "id": record.id,
        "filename": record.filename,
        "author": user(api, record.author),
        "created": time(record.created),
        "size": len(content_of(record)),
        "mimeType": record.content_type,
        "content": api.url(f"attachment/content/{record.id}"),
    }


def link_type(api: Api, name: LinkType) -> Json:
    id, shown = api.names.link_types[name], api.names.link_types.shown(name)
    inward, outward = _LINK_WORDS[name] if shown == name else (shown, shown)
    return {
        "self": api.url(f"issueLinkType/{id}"),
        "id": id,
        "name": shown,
        "inward": inward,
        "outward": outward,
    }


def link(api: Api, record: Link, seen_from: str | None = None) -> Json:
    ends = {"inwardIssue": record.ticket, "outwardIssue": record.target}
    view: Json = {"id": record.id, "self": api.url(f"issueLink/{record.id}")}
    others = {end: related(api, key) for end, key in ends.items() if key != seen_from}
    return view | {"type": link_type(api, record.type)} | others


def web_link(api: Api, record: WebLink) -> Json:
    target = record.details.get("object")
    view: Json = {
        "application": {},
        **record.details,
        "id": int(record.id) if record.id.isdecimal() else record.id,
        "self": api.url(f"issue/{record.ticket}/remotelink/{record.id}"),
        "object": {**(target if isinstance(target, dict) else {}), "url": record.url, "title": record.title},
    }
    return view | ({"globalId": record.global_id} if record.global_id else {})


def _issue_id(api: Api, record: Comment | Worklog) -> str:
    ticket = api.tx.get(Ticket, record.ticket)
    return api.names.ticket_id(ticket) if ticket else record.ticket


def _entry(api: Api, record: Comment | Worklog, path: str) -> Json:
    return {
        "self": api.url(f"issue/{_issue_id(api, record)}/{path}/{record.id}"),
        "id": record.id,
        "author": user(api, record.author),
        "updateAuthor": user(api, record.author),
        "created": time(record.created),
        "updated": time(record.updated or record.created),
    }


def _avatars(api: Api) -> Json:
    return {f"{size}x{size}": f"{api.site}/images/avatar-{size}.png" for size in (16, 24, 32, 48)}
