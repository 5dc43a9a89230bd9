"""Fills in what a scenario leaves out. A seeded ticket implies its project, its people and its names."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from datetime import timedelta
from functools import partial
from itertools import count
from operator import attrgetter

from pydantic import JsonValue

from ....core.base.model import Row
from ....core.protocols.rest_mocks import MockField
from ...engine.errors import Invalid
from ...engine.seeding import SeedState
from ...engine.subscriptions import seed_subscription
from ...engine.transaction import Transaction
from .feed_records import TicketSubscription
from .people import user_from
from .planning_records import FIRST_VERSION, Sprint, Version
from .records import (
    PARTS,
    TICKET_NUMBERS,
    Attachment,
    Comment,
    CustomField,
    FieldType,
    Link,
    Project,
    Settings,
    Status,
    Ticket,
    TicketPart,
    User,
)
from .rules import (
    changed,
    check_sprint,
    check_texts,
    check_version,
    checked,
    content_of,
    next_id,
    next_number,
)

_TICKET_KEY = re.compile(r"([A-Z][A-Z0-9_]*)-([1-9][0-9]{0,5})")
_SPRINT = timedelta(weeks=2)
_OWN = {
    *("key", "summary", "description", "environment", "labels", "due", "parent", "created", "updated"),
    *("category_changed", "custom_fields", "properties", "formatted"),
}
_NAMES = attrgetter(*(Ticket.model_fields.keys() - _OWN))


def seed(tx: Transaction, state: SeedState) -> None:
    seeder = _Seeder(tx, state)
    state.each(User, seeder.user)
    seeder.imply_users([seeder.me])
    state.each(Project, seeder.project)
    state.each(Ticket, seeder.ticket)
    seeder.continue_numbers()
    state.each(Sprint, seeder.sprint)
    state.each(Version, seeder.version)
    seeder.imply_versions()
    # Only now, since a ticket may name a parent that is listed after it.
    tickets = tx.all(Ticket)
    state.each(Ticket, lambda _: seeder.check(next(tickets)))
    for kind in PARTS:
        state.each(kind, partial(seeder.part, kind))
    state.each(TicketSubscription, lambda row: seed_subscription(tx, TicketSubscription, row))


class _Seeder:
    def __init__(self, tx: Transaction, state: SeedState) -> None:
        self.me = tx.settings(Settings).me
        self._tx = tx
        self._given_keys = {str(row["key"]).strip().upper() for row in state.rows(Ticket) if row.get("key")}
        self._given_boards = {
            each for row in state.rows(Project) if isinstance(each := row.get("board"), int)
        }
        self._numbers: Counter[str] = Counter()
        self._field_ids: dict[str, str] = {}
        self._own_workflow: set[str] = set()
        self._offered: set[Hashable] = set()
        self._sound: set[Hashable] = set()
        self._first_numbers: dict[str, int] = {}

    def user(self, row: Row) -> None:
        self._tx.insert(user_from(row))

    def imply_users(self, addresses: Iterable[str | None]) -> None:
        for address in addresses:
            if address is not None and self._tx.get(User, address) is None:
                if "@" not in address:
                    raise Invalid(f'"{address}" is not an address. People are named by their email address.')
                self.user({"email": address})

    def project(self, row: Row) -> Project:
        taken = {project.id for project in self._tx.all(Project)}
        number = max([9_999, *taken]) + 1
        project = Project.model_validate({"id": number, "name": row.get("key", ""), **row})
        if project.id in taken:
            raise Invalid(f"Another project has the id {project.id}.", field="id")
        boards = {each.board or 0 for each in self._tx.all(Project)}
        if project.board in boards:
            raise Invalid(f"Another project has the board {project.board}.", field="board")
        board = project.board or next(n for n in count(1) if n not in boards | self._given_boards)
        names = [status.name for status in project.workflow]
        for source in (source for status in project.workflow for source in status.sources or ()):
            if source not in names:
                raise Invalid(f'"{source}" is not one of the statuses {", ".join(names)}.', field="workflow")
        if "workflow" in row:
            self._own_workflow.add(project.key)
        self.imply_users([project.lead])
        own = {each for field in project.custom_fields for each in (field.id, field.name)}
        added = [
            _added(name, each.given)
            for name, each in self._tx.custom_fields(Ticket).items()
            if name not in own
        ]
        return self._tx.insert(
            changed(project, board=board, custom_fields=map(self._with_id, (*project.custom_fields, *added)))
        )

    def ticket(self, row: Row) -> None:
        project = self._project_of(row)
        defaults: dict[str, object] = {
            "key": row.get("key") or self._free_key(project.key),
            "project": project.key,
            "summary": "Untitled",
            "type": project.types[0],
            "status": project.workflow[0].name,
            "reporter": self.me,
            "created": row.get("updated", self._tx.now),
            "updated": row.get("created", self._tx.now),
            "category_changed": row.get("updated", row.get("created", self._tx.now)),
        }
        ticket = self._tx.insert(Ticket.model_validate(defaults | row))
        self.imply_users([ticket.assignee, ticket.reporter, *ticket.watchers, *ticket.voters])
        self._widen(project, ticket)

    def check(self, ticket: Ticket) -> None:
        """Tickets that name the same things stand or fall together, so only their texts are checked again."""
        names = _NAMES(ticket)
        if names in self._sound and not (ticket.parent or ticket.custom_fields):
            check_texts(ticket)
            if ticket.summary == ticket.summary.strip():
                return
        if (spelt := checked(self._tx, ticket)) is not ticket:
            self._tx.update(spelt)
        elif not ticket.parent:
            self._sound.add(names)

    def continue_numbers(self) -> None:
        for key, number in self._first_numbers.items():
            self._tx.update(self._tx.require(Project, key).model_copy(update={"first_number": number}))

    def part(self, kind: type[TicketPart], row: Row) -> None:
        created = row.get("created", self._tx.now)
        times = {name: created for name in ("created", "updated", "started") if name in kind.model_fields}
        usual = times | ({"body": "Noted."} if kind is Comment else {})
        part = kind.model_validate({"id": next_id(self._tx, kind), "author": self.me, **usual, **row})
        named = {"ticket": part.ticket, "target": part.target if isinstance(part, Link) else part.ticket}
        for field, key in named.items():
            if self._tx.get(Ticket, key) is None:
                raise Invalid(f'No ticket {key} is seeded. Add one with "key: {key}".', field=field)
        if isinstance(part, Attachment):
            content_of(part)
        self.imply_users([part.author])
        self._tx.insert(part)

    def sprint(self, row: Row) -> None:
        sprint = Sprint.model_validate(self._in_project(row, Sprint, 1))
        if sprint.state != "future":  # one that has begun has dates
            start = sprint.start or (sprint.end or self._tx.now + _SPRINT / 2) - _SPRINT
            end = sprint.end or start + _SPRINT
            completed = sprint.completed or min(end, self._tx.now) if sprint.state == "closed" else None
            sprint = changed(sprint, start=start, end=end, completed=completed)
        self._tx.insert(check_sprint(sprint))

    def version(self, row: Row) -> None:
        version = Version.model_validate(self._in_project(row, Version, FIRST_VERSION))
        self._tx.insert(check_version(self._tx, version))

    def imply_versions(self) -> None:
        """A name in a project or a ticket implies a version, and a project names all its versions."""
        for project in list(self._tx.all(Project)):
            names = [each.name for each in self._tx.find(Version, project=project.key)]
            for name in project.versions:
                if name.strip() and _missing([name], names):
                    id = next_number(self._tx, Version, FIRST_VERSION)
                    names.append(self._tx.insert(Version(id=id, project=project.key, name=name)).name)
            self._tx.update(changed(project, versions=names))

    def _in_project(self, row: Row, kind: type[Sprint | Version], first: int) -> Row:
        project = self._project_of(row, kind.noun)
        return {"id": row.get("id") or next_number(self._tx, kind, first), "project": project.key, **row}

    def _project_of(self, row: Row, noun: str = "ticket") -> Project:
        key = str(row.get("project", "")).strip().upper()
        if "key" in row:
            parts = _TICKET_KEY.fullmatch(str(row["key"]).strip().upper())
            if parts is None or key not in ("", parts[1]):
                example = f"{key or 'SUP'}-7"
                raise Invalid(f'"{row["key"]}" is not a project and a number, as in {example}.', field="key")
            key = parts[1]
        elif not key:
            projects = list(self._tx.all(Project))
            if len(projects) != 1:
                raise Invalid(f'A {noun} needs a "project"' + (' or a "key".' if noun == "ticket" else "."))
            return projects[0]
        return self._tx.get(Project, key) or self.project({"key": key})

    def _free_key(self, project: str) -> str:
        while True:
            self._numbers[project] += 1
            if (key := f"{project}-{self._numbers[project]}") not in self._given_keys:
                return key

    def _widen(self, project: Project, ticket: Ticket) -> None:
        """Let the project offer what its ticket uses. A workflow that the scenario spells out stays."""
        first_number = max(project.first_number, min(ticket.number + 1, TICKET_NUMBERS - 1))
        self._first_numbers[project.key] = max(self._first_numbers.get(project.key, 0), first_number)
        names = (ticket.type, ticket.status, ticket.components, ticket.fix_versions, ticket.affected_versions)
        if (uses := (project.key, *names, *ticket.custom_fields)) in self._offered:
            return
        self._offered.add(uses)
        statuses = [] if project.key in self._own_workflow else [ticket.status]
        new_statuses = _missing(statuses, (status.name for status in project.workflow))
        new_fields = _missing(ticket.custom_fields, (field.name for field in project.custom_fields))
        fields = (CustomField(name=name, type=_type_of(ticket.custom_fields[name])) for name in new_fields)
        versions = dict.fromkeys((*ticket.fix_versions, *ticket.affected_versions))
        wider = {
            "types": (*project.types, *_missing([ticket.type], project.types)),
            "components": (*project.components, *_missing(ticket.components, project.components)),
            "versions": (*project.versions, *_missing(versions, project.versions)),
            "workflow": (*project.workflow, *(Status(name=name) for name in new_statuses)),
            "custom_fields": (*project.custom_fields, *map(self._with_id, fields)),
        }
        self._tx.update(project.model_copy(update=wider))

    def _with_id(self, field: CustomField) -> CustomField:
        """Fields of one name share their id across projects."""
        usual = f"customfield_{10_901 + len(self._field_ids)}"
        shared = self._field_ids.setdefault(field.name, field.id or usual)
        return field.model_copy(update={"id": field.id or shared})


def _added(name: str, field: MockField) -> CustomField:
    """A field under `mocks`, which every project has."""
    kinds: dict[str, FieldType] = {
        "integer": "number",
        "number": "number",
        "date": "date",
        "email": "user",
        "object": "long_text",
    }
    kind = "labels" if field.many else kinds.get(field.type, "text")
    if field.choices:
        kind = "multi_select" if field.many else "select"
    id = name if name.startswith("customfield_") else ""
    return CustomField(
        name=name, id=id, type=kind, options=tuple(map(str, field.choices)), required=field.required
    )


def _missing(names: Iterable[str], known: Iterable[str]) -> list[str]:
    folded = {name.casefold() for name in known}
    return [name for name in names if name.strip().casefold() not in folded]


def _type_of(value: JsonValue) -> FieldType:
    return "labels" if isinstance(value, list) else "number" if isinstance(value, int | float) else "text"
