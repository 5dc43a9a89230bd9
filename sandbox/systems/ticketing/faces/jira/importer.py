"""Jira Cloud."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from types import MappingProxyType

from pydantic import JsonValue

from ......core.base.foreign_json import at, filled, json_in, list_at, object_at, objects_in, text_at
from ......core.base.model import Row
from ......core.base.wire import Request, Response
from ......core.protocols.exchange import Outcome
from ......core.protocols.recorded_call import Recorded
from .....engine.errors import Refusal, Unsupported
from .....engine.importer import Importer, Sighting
from .adf import text_of
from .fields import SYSTEM_FIELDS
from .recorded_site import ISSUE_PATH, ROLES, TICKET_KEY, Site

_COMMENT = re.compile(r"/comment(?:/([0-9]+))?/?$")
_ESSENTIAL = ("project", "issuetype", "summary")
_SETTABLE = {id for id, field in SYSTEM_FIELDS.items() if field.argument} | {"comment", "issuelinks"}


class Jira(Importer):
    operations = MappingProxyType(
        {
            r"^POST .*/issue(/bulk)?/?$": "ticketing.create_ticket",
            r"^POST .*/comment/?$": "ticketing.add_comment",
            r"^POST .*/attachments$": "ticketing.add_attachment",
            r"^POST .*/issueLink$": "ticketing.link_tickets",
            r"^POST .*/worklog$": "ticketing.add_worklog",
            r"^PUT .*/issue/[^/]+(/assignee)?$|^POST .*/transitions$": "ticketing.update_ticket",
            r"^DELETE .*/issue/[^/]+$": "ticketing.delete_ticket",
            r"^GET .*/issue/[^/]*[0-9]$": "ticketing.get_ticket",
            r"/api/[^/]+/search(/jql)?$": "ticketing.search_tickets",
        }
    )
    self_hosted = True
    references = dict.fromkeys(("ticket", "target", "parent"), "ticketing.tickets")
    complete_with_id = ("ticketing.projects",)

    def __init__(self, calls: Sequence[Recorded]) -> None:
        super().__init__(calls)
        self._site = Site(self._answered)

    def named(self, request: Request) -> Iterator[Sighting]:
        body, key = json_in(request.body), self._addressed(request)
        if self._site.settings:
            yield Sighting("ticketing.settings", "", self._site.settings)
        yield from self._ticket(key, None)
        if self._site.needs_other_priority(key, at(body, "fields", "priority")):
            yield Sighting("ticketing.tickets", key, {"priority": "Low"})
        if key and (comment := _COMMENT.search(request.path)) and comment[1]:
            yield Sighting("ticketing.comments", comment[1], {"id": comment[1], "ticket": key})
        for node in objects_in(body):
            yield from self._people(node)
            if project := text_at(node, "project", "key") or text_at(node, "project", "id"):
                yield self._project(self._site.project_key(project))
            for role in ROLES:
                yield from self._ticket(self._key(node.get(role)), None)
            yield from self._versions(key.partition("-")[0], node)
        if request.path.endswith("/watchers"):
            yield from self._people({"accountId": body})

    def shown(self, request: Request, answer: JsonValue) -> Iterator[Sighting]:
        if request.path.endswith("/myself") and (me := self._address(answer)):
            yield Sighting("ticketing.settings", "", {"me": me})
        if _COMMENT.search(request.path):
            yield from self._comments(self._addressed(request), list_at(answer, "comments") or [answer])
        for issue in list_at(answer, "issues"):
            if (key := self._key(issue)).isdigit():
                yield Sighting("ticketing.tickets", key, {"key": key})
            yield from self._ticket(key, at(issue, "fields"))
        for node in objects_in(answer):
            yield from self._people(node)
            yield from self._ticket(key := text_at(node, "key"), node.get("fields"))
            if key.isupper() and text_at(node, "id") and key == self._site.project_key(text_at(node, "id")):
                yield self._project(key)

    def guesses(self, request: Request) -> Iterator[str]:
        body = json_in(request.body)
        if (id := text_at(body, "transition", "id")) and ("transitions", id) in self._site.unread:
            yield f"Where the transition {id} leads was never read, so the status in the goal is the mock's."
        if (found := ISSUE_PATH.search(request.path)) and found[1] in self._site.made_up:
            key = self._addressed(request)
            yield f"The key of the issue {found[1]} was never read, so it is taken as {key}."
        if (id := text_at(body, "fields", "project", "id")) in self._site.made_up:
            yield f"The key of the project {id} was never read, so it is taken as P{id}."
        if (id := text_at(body, "fields", "issuetype", "id")) and ("types", id) in self._site.unread:
            yield f"The name of the issue type {id} was never read, so it is taken as Task."
        chooses = "/issueLink" in request.path or object_at(body, "fields").keys() & {
            "priority",
            "resolution",
        }
        if chooses and self._site.settings.keys() - {"ids"}:
            yield 'Check the names in "settings". The goal uses the usual names that they stand for.'

    @classmethod
    def without_refused(cls, request: Request, planned: Outcome[Response]) -> tuple[Request, list[str]]:
        body, refused = json_in(request.body), object_at(json_in(planned.reply.body), "errors")
        found = [
            (holder, name)
            for holder, name in _fields(body)
            if (name in refused and name not in _ESSENTIAL) or (planned.unsupported and not _is_known(name))
        ]
        for holder, name in found:
            del holder[name]
        return replace(request, body=json.dumps(body).encode()), [name for _, name in found]

    @classmethod
    def ignoring(cls, fields: Sequence[str]) -> Iterator[Sighting]:
        yield Sighting("ticketing.settings", "", {"ignored_fields": [*fields]})

    @classmethod
    def comparable(cls, collection: str, seen: Row) -> Row:
        if collection == "ticketing.tickets" and "-" in (key := text_at(seen, "key")):
            return seen | {"project": key.partition("-")[0]}
        return seen

    def _addressed(self, request: Request) -> str:
        found = ISSUE_PATH.search(request.path)
        return self._site.tickets.get(found[1], found[1].upper()) if found else ""

    def _key(self, issue: JsonValue) -> str:
        id = text_at(issue, "id")
        return text_at(issue, "key") or self._site.tickets.get(id, id)

    def _project(self, key: str) -> Sighting:
        return Sighting("ticketing.projects", key, self._site.project(key))

    def _versions(self, project: str, issue: Row) -> Iterator[Sighting]:
        given = text_at(issue, "fields", "project", "key") or text_at(issue, "fields", "project", "id")
        for holder, field in _fields(issue):
            for node in objects_in(holder[field]) if field in ("fixVersions", "versions") else ():
                if (id := text_at(node, "id")).isdecimal():
                    row: Row = {"id": int(id), "project": self._site.project_key(given) or project}
                    yield Sighting(
                        "ticketing.versions",
                        id,
                        row | {"name": self._site.names.by_id["versions"].get(id, id)},
                    )

    def _address(self, person: JsonValue) -> str | None:
        account = text_at(person, "accountId")
        return text_at(self._site.user(account), "email") if account not in ("", "-1") else None

    def _people(self, node: Row) -> Iterator[Sighting]:
        if address := self._address(node):
            yield Sighting("ticketing.users", address, self._site.user(text_at(node, "accountId")))

    def _ticket(self, key: str, fields: JsonValue) -> Iterator[Sighting]:
        if not (parts := TICKET_KEY.fullmatch(key)):
            return
        row: Row = {
            "summary": text_at(fields, "summary"),
            "description": _plain(at(fields, "description")),
            "type": text_at(fields, "issuetype", "name"),
            "status": text_at(fields, "status", "name"),
            "priority": self._site.names.usual("priorities", text_at(fields, "priority", "name")),
            "resolution": self._site.names.usual("resolutions", text_at(fields, "resolution", "name")),
            "custom_fields": self._site.custom_values(fields),
            "assignee": self._address(at(fields, "assignee")),
            "reporter": self._address(at(fields, "reporter")),
            "labels": list_at(fields, "labels"),
            "due": text_at(fields, "duedate"),
            "parent": text_at(fields, "parent", "key"),
            "components": [text_at(each, "name") for each in list_at(fields, "components")],
            "created": text_at(fields, "created"),
        }
        if not row["parent"] and at(fields, "issuetype", "subtask"):
            del row["type"]  # a parent lists its subtasks without itself
        # That nobody was assigned is worth knowing: a later read must not fill it in.
        empty: Row = {name: None for name in ("assignee", "labels") if name in object_at(fields)}
        yield self._project(parts[1])
        yield Sighting("ticketing.tickets", key, {"key": key} | empty | filled(row))
        yield from self._comments(key, list_at(fields, "comment", "comments"))

    def _comments(self, key: str, comments: list[JsonValue]) -> Iterator[Sighting]:
        for comment in comments:
            if key and (id := text_at(comment, "id")):
                row: Row = {"id": id, "ticket": key, "body": _plain(at(comment, "body"))}
                row |= {
                    "author": self._address(at(comment, "author")),
                    "created": text_at(comment, "created"),
                }
                yield Sighting("ticketing.comments", id, filled(row))


def _fields(body: JsonValue) -> list[tuple[Row, str]]:
    """The name of each field that a request sets, with the object that holds it."""
    issues = list_at(body, "issueUpdates") or [body]
    holders = (object_at(issue, part) for issue in issues for part in ("fields", "update"))
    return [(holder, name) for holder in holders for name in holder]


def _is_known(field: str) -> bool:
    return field in _SETTABLE or field.startswith("customfield_")


def _plain(text: JsonValue) -> str:
    if isinstance(text, dict):
        with suppress(Refusal, Unsupported):
            return text_of(text, "text")
    return text_at(text)
