"""The fields that a query can name: what a ticket holds in each, and what a literal means there."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Literal, get_args

from ......engine.errors import Invalid, Unsupported
from ....planning_records import Sprint
from ....records import Attachment, Comment, CustomField, Priority, Ticket, User
from ..face import Api
from ..fields import custom_number
from ..issue_view import resolved_at, sprint_of
from ..names import CATEGORIES, SPRINT_FIELD, Numbered
from .times import read_time

Point = tuple[str, float]
"""Any value, as a name and a number. Only points of one name are greater or less than each other."""

SPRINT_CLAUSE = f"cf[{SPRINT_FIELD.removeprefix('customfield_')}]"
_ALIASES = {
    **{"issuekey": "key", "id": "key", "issue": "key", "type": "issuetype", "due": "duedate"},
    **{"createddate": "created", "updateddate": "updated", "creator": "reporter", "rank": "key"},
    **{"epic link": "parent", "parentepic": "parent", "space": "project", "worktype": "issuetype"},
    **{"workitem": "key", "workitemkey": "key", "issue type": "issuetype", "watchers": "watcher"},
    **{"resolutiondate": "resolved", "statuscategorychangedate": "statuscategorychangeddate"},
}
_LACKING = {
    *("approvals", "category", "epic name", "filter", "flagged", "hierarchylevel"),
    *("issuelink", "issuelinktype", "lastviewed", "level", "organizations", "originalestimate"),
    *("projecttype", "remainingestimate", "request type", "team"),
    *("story points", "subtasks", "timespent", "workratio"),
    *("worklogauthor", "worklogcomment", "worklogdate", "timeestimate", "timeoriginalestimate"),
}


@dataclass(frozen=True)
class Field:
    kind: Literal["name", "user", "ordered", "time", "text"]
    values: Callable[[Ticket], Sequence[Point]]
    literal: Callable[[str], Sequence[Point]] = lambda text: [(text.casefold(), 0)]
    """What it may stand for. Raises ValueError or OverflowError when it does not fit the field."""


def named(*names: object) -> list[Point]:
    return [(str(name).casefold(), 0) for name in names if name]


def timed(moment: date | None) -> list[Point]:
    if moment is None:
        return []
    instant = moment if isinstance(moment, datetime) else datetime.combine(moment, time(), UTC)
    return [("", instant.timestamp())]


def keyed(key: str | None) -> list[Point]:
    if key is None:
        return []
    project, _, number = key.rpartition("-")
    return [(project, int(number))]


class Fields:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._known = self._text_fields() | self._name_fields() | self._ordered_fields()

    def get(self, name: str) -> Field:
        folded = name.casefold()
        for field in self._api.names.custom_fields.values():
            if folded in (field.name.casefold(), field.id, f"cf[{custom_number(field)}]"):
                return self._custom(field)
        if self._api.names.sprint_field and folded in (SPRINT_FIELD, SPRINT_CLAUSE):
            folded = "sprint"
        if (known := self._known.get(_ALIASES.get(folded, folded))) is not None:
            return known
        undeclared = folded.startswith(("cf[", "customfield_")) and not self._api.names.custom_fields
        if folded in _LACKING or undeclared or ("[" in folded and not folded.startswith("cf[")):
            raise Unsupported(f'The jira mock does not support the field "{name}" in JQL.')
        raise Invalid(f"Field '{name}' does not exist or you do not have permission to view it.")

    def is_one_of(self, name: str, *standard: str) -> bool:
        """A custom field of such a name is not."""
        return any(self.get(name) is self._known[each] for each in standard)

    def _text_fields(self) -> dict[str, Field]:
        def own(ticket: Ticket) -> list[Point]:
            custom = (value for value in ticket.custom_fields.values() if isinstance(value, str))
            return named(ticket.summary, ticket.description, ticket.environment, *custom)

        def joined(points: Iterable[Point]) -> list[Point]:
            return named("\n".join(text for text, _ in points))

        return {
            "summary": Field("text", lambda ticket: named(ticket.summary)),
            "description": Field("text", lambda ticket: named(ticket.description)),
            "environment": Field("text", lambda ticket: named(ticket.environment)),
            "comment": Field("text", self._comments),
            "textfields": Field("text", lambda ticket: joined(own(ticket))),
            "text": Field("text", lambda ticket: joined([*own(ticket), *self._comments(ticket)])),
        }

    def _name_fields(self) -> dict[str, Field]:
        api, names = self._api, self._api.names

        def by_id(ids: Numbered, values: Callable[[Ticket], Iterable[str]]) -> Field:
            return Field("name", lambda ticket: named(*values(ticket)), lambda text: named(ids.name_of(text)))

        def stage(ticket: Ticket) -> list[Point]:
            return named(names.projects[ticket.project].status(ticket.status).stage)

        return {
            "project": Field("name", lambda ticket: named(ticket.project), self._projects),
            "issuetype": by_id(names.types, lambda ticket: [ticket.type]),
            "status": by_id(names.statuses, lambda ticket: [ticket.status]),
            "statuscategory": Field("name", stage, _stages),
            "resolution": by_id(names.resolutions, lambda ticket: [names.resolution_of(ticket) or ""]),
            "component": by_id(names.components, lambda ticket: ticket.components),
            "fixversion": Field("name", lambda ticket: named(*ticket.fix_versions), self._versions),
            "affectedversion": Field("name", lambda ticket: named(*ticket.affected_versions), self._versions),
            "sprint": Field(
                "name", lambda ticket: named((one := sprint_of(api, ticket)) and one.id), self._sprints
            ),
            "voter": Field("user", lambda ticket: named(*ticket.voters), self._users),
            "labels": Field("name", lambda ticket: named(*ticket.labels)),
            "attachments": Field(
                "name",
                lambda ticket: named(*(each.filename for each in api.tx.find(Attachment, ticket=ticket.key))),
            ),
            "assignee": Field("user", lambda ticket: named(ticket.assignee), self._users),
            "reporter": Field("user", lambda ticket: named(ticket.reporter), self._users),
            "watcher": Field("user", lambda ticket: named(*ticket.watchers), self._users),
        }

    def _ordered_fields(self) -> dict[str, Field]:
        def key(text: str) -> list[Point]:
            return keyed(self._api.names.ticket_key(text))

        return {
            "key": Field("ordered", lambda ticket: keyed(ticket.key), key),
            "parent": Field("ordered", lambda ticket: keyed(ticket.parent), key),
            "priority": Field(
                "ordered",
                lambda ticket: _urgency(ticket.priority),
                lambda text: _urgency(self._api.names.priorities.find(text)),
            ),
            "created": Field("time", lambda ticket: timed(ticket.created), self._time),
            "updated": Field("time", lambda ticket: timed(ticket.updated), self._time),
            "resolved": Field("time", lambda ticket: timed(resolved_at(self._api, ticket)), self._time),
            "statuscategorychangeddate": Field(
                "time", lambda ticket: timed(ticket.category_changed), self._time
            ),
            "votes": Field("ordered", lambda ticket: [("", len(ticket.voters))], _number),
            "duedate": Field("time", lambda ticket: timed(ticket.due), self._time),
        }

    def _custom(self, field: CustomField) -> Field:
        def held(ticket: Ticket) -> list[str]:
            value = ticket.custom_fields.get(field.name)
            return [str(each) for each in (value if isinstance(value, list) else [value]) if each is not None]

        def points(read: Callable[[str], Sequence[Point]]) -> Callable[[Ticket], list[Point]]:
            return lambda ticket: [point for text in held(ticket) for point in _if_readable(read, text)]

        match field.type:
            case "text" | "long_text":
                return Field("text", points(named))
            case "number":
                return Field("ordered", points(_number), _number)
            case "date":
                return Field("time", points(self._time), self._time)
            case "user":
                return Field("user", points(named), self._users)
            case _:
                return Field(
                    "name", points(named), lambda text: named(self._api.names.options(field).name_of(text))
                )

    def _comments(self, ticket: Ticket) -> list[Point]:
        return named(*(comment.body for comment in self._api.tx.find(Comment, ticket=ticket.key)))

    def _projects(self, text: str) -> list[Point]:
        names = self._api.names
        if (key := names.project_key(text)) in names.projects:
            return named(key)
        return named(
            *(key for key, each in names.projects.items() if each.name.casefold() == text.casefold())
        )

    def _versions(self, text: str) -> list[Point]:
        return named(text, self._api.names.version_name(text))

    def _sprints(self, text: str) -> list[Point]:
        sprints = self._api.tx.all(Sprint)
        return named(
            *(each.id for each in sprints if text.casefold() in (str(each.id), each.name.casefold()))
        )

    def _users(self, text: str) -> list[Point]:
        users = self._api.tx.all(User)
        return named(*(each.email for each in users if (text.casefold(), 0) in _aliases(each)))

    def _time(self, text: str) -> list[Point]:
        return timed(read_time(text, self._api.tx.now))


def _aliases(user: User) -> list[Point]:
    return named(user.email, user.name, user.account_id)


def _stages(text: str) -> list[Point]:
    return named(*(stage for stage, words in CATEGORIES.items() if (text.casefold(), 0) in named(*words[:3])))


def _urgency(priority: str | None) -> list[Point]:
    return [("", -get_args(Priority).index(priority) - 1)] if priority else []


def _number(text: str) -> list[Point]:
    if not math.isfinite(number := float(text)):
        raise ValueError("not a number")
    return [("", number)]


def _if_readable(read: Callable[[str], Sequence[Point]], text: str) -> Sequence[Point]:
    """Another project may use the same field name for another type."""
    try:
        return read(text)
    except (ValueError, OverflowError):
        return []
