"""What Jira sends to a webhook."""

import hashlib
import hmac
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from ......core.base.model import Row
from ......core.base.wire import Request
from ......core.evidence.changes import Change
from ......core.protocols.pushes import Push
from .....engine.errors import Invalid
from .....engine.subscriptions import listening, target_of, with_query
from .....engine.transaction import Transaction
from .....vendors.web_tokens import web_token
from ...feed_records import TicketSubscription
from ...people import user_behind
from ...records import Attachment, Comment, Link, Settings, Ticket, TicketPart, Worklog
from . import views
from .changelog import changed_items, histories
from .face import JIRA, Api, Json
from .issue_view import issue
from .jql import compile_query

_PARTS: Mapping[type[TicketPart], tuple[str, Callable[[Api, Any], Json]]] = {
    Comment: ("comment", views.comment),
    Worklog: ("worklog", views.worklog),
    Attachment: ("attachment", views.attachment),
    Link: ("issueLink", lambda api, link: _link(api, link)),
}
EVENTS = (
    *(
        f"{name}_{verb}"
        for name in ("jira:issue", "comment", "worklog")
        for verb in ("created", "updated", "deleted")
    ),
    *(f"{name}_{verb}" for name in ("attachment", "issuelink") for verb in ("created", "deleted")),
)
_WITH_A_COMMENT = ("summary", "issuetype", "project", "assignee", "priority", "status")


@dataclass(frozen=True)
class _Event:
    name: str
    ticket: Ticket
    body: Json
    fields: frozenset[str] | None = None
    """Those that an update changed."""


def pushes(tx: Transaction, changes: Sequence[Change]) -> Iterator[Push]:
    for hook in listening(tx, TicketSubscription, "jira"):
        api = Api(tx, Request("GET", "", ""), str(hook.details.get("site", JIRA.base_url)), "2")
        for number, change in enumerate(changes if hook.details.get("enabled", True) else ()):
            event = (
                _issue_event(api, change)
                if change.collection == Ticket.collection
                else _part_event(api, change)
            )
            if event and _is_wanted(api, hook, event):
                yield _push(api, hook, event, change, number)


def _issue_event(api: Api, change: Change) -> _Event | None:
    ticket = Ticket.model_validate(change.after or change.before)
    body: Json = {"user": views.person(api, user_behind(api.tx, change.actor))}
    body["issue"] = issue(api, ticket, ["*all", "-comment", "-worklog"], (), ())
    if change.verb != "update":
        kind = {"issue_event_type_name": "issue_created"} if change.verb == "create" else {}
        return _Event(f"jira:issue_{change.verb}d", ticket, body | kind)
    if not (items := changed_items(api, Ticket.model_validate(change.before), ticket)):
        return None
    fields = frozenset(str(each["fieldId"]) for each in items)
    kind = "generic" if "status" in fields else "assigned" if "assignee" in fields else "updated"
    body |= {"issue_event_type_name": f"issue_{kind}"}
    body["changelog"] = {"id": histories(api, ticket)[-1]["id"], "items": items}
    return _Event("jira:issue_updated", ticket, body, fields)


def _part_event(api: Api, change: Change) -> _Event | None:
    kind = next((each for each in _PARTS if each.collection == change.collection), None)
    if kind is None:
        return None
    part, (name, view) = kind.model_validate(change.after or change.before), _PARTS[kind]
    if (ticket := api.tx.get(Ticket, part.ticket)) is None:
        return None  # it went with its ticket
    body: Json = {name: view(api, part)}
    if kind is Comment:
        body |= {"issue": issue(api, ticket, _WITH_A_COMMENT, (), ()), "eventType": "primaryAction"}
    return _Event(f"{name.lower()}_{change.verb}d", ticket, body)


def _link(api: Api, link: Link) -> Json:
    ends = {"sourceIssueId": link.ticket, "destinationIssueId": link.target}
    tickets = {end: api.tx.get(Ticket, key) for end, key in ends.items()}
    kind = views.link_type(api, link.type)
    return {
        "id": int(link.id) if link.id.isdecimal() else link.id,
        **{end: each and int(api.names.ticket_id(each)) for end, each in tickets.items()},
        "issueLinkType": {
            **{"id": int(str(kind["id"])), "name": kind["name"]},
            **{"inwardName": kind["inward"], "outwardName": kind["outward"]},
        },
        "systemLink": False,
    }


def _is_wanted(api: Api, hook: TicketSubscription, event: _Event) -> bool:
    fields = hook.details.get("fields")
    if fields and isinstance(fields, list) and event.fields and event.fields.isdisjoint(map(str, fields)):
        return False
    try:
        return event.name in hook.events and bool(compile_query(api, hook.filter).select([event.ticket]))
    except Invalid:
        return False  # what the filter names has gone since


def _push(api: Api, hook: TicketSubscription, event: _Event, change: Change, number: int) -> Push:
    tx, matched = api.tx, {"matchedWebhookIds": [int(hook.id)]} if hook.details.get("app") else {}
    whole = {"timestamp": int(tx.now.timestamp() * 1000), "webhookEvent": event.name, **event.body, **matched}
    body = b"" if hook.details.get("exclude_body") else json.dumps(whole, ensure_ascii=False).encode()
    identifier = str(
        int(hashlib.sha256(f"{hook.id} {tx.history.position} {number}".encode()).hexdigest()[:15], 16)
    )
    headers = {
        "content-type": "application/json; charset=UTF-8",
        "user-agent": "Atlassian Webhook HTTP Client",
        "x-atlassian-webhook-identifier": identifier,
        "x-atlassian-webhook-flow": "Primary",
    }
    if hook.secret:
        headers["x-hub-signature"] = f"sha256={hmac.digest(hook.secret.encode(), body, 'sha256').hex()}"
    if matched and (secret := tx.settings(Settings).app_secret):
        now = int(tx.agent_now.timestamp())
        claims: Row = {"iat": now, "exp": now + 900, "jti": identifier}
        token = web_token({"alg": "HS256"}, claims, lambda data: hmac.digest(secret.encode(), data, "sha256"))
        headers["authorization"] = f"Bearer {token}"
    who = quote(user_behind(tx, change.actor).account_id)
    target = with_query(target_of(_filled(api, hook.url, event.ticket, change)), f"triggeredByUser={who}")
    return Push(
        "jira",
        target,
        body,
        headers,
        patience=20,
        retry_headers=lambda retry, _: {"x-atlassian-webhook-retry": str(retry)},
    )


def _filled(api: Api, url: str, ticket: Ticket, change: Change) -> str:
    """A variable that the event has no value for is left empty."""
    values = {
        "issue.key": ticket.key,
        "issue.id": api.names.ticket_id(ticket),
        "project.key": ticket.project,
        "project.id": str(api.names.projects[ticket.project].id),
        **{
            f"{name}.id": change.record
            for kind, (name, _) in _PARTS.items()
            if kind.collection == change.collection
        },
    }
    return re.sub(r"\$?\{(\w+\.\w+)\}", lambda found: quote(values.get(found[1], ""), safe=""), url)


JIRA.senders.append(pushes)
