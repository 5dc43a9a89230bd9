"""What the system insists on, for seeded records and for an agent's writes alike."""

import binascii
import math
from collections.abc import Iterable
from datetime import date
from typing import TypeVar

from pydantic import JsonValue

from ...engine.errors import Forbidden, Invalid, NotFound
from ...engine.records import Record
from ...engine.transaction import Transaction
from .planning_records import Sprint, Version
from .records import PLAIN_RESOLUTION, Attachment, CustomField, Project, Ticket, TicketPart, User, is_subtask

MAX_SUMMARY = 255
MAX_TEXT = 32_767
VERSION_EXISTS = "A version with this name already exists in this project."

R = TypeVar("R", bound=Record)


def changed(record: R, **values: object) -> R:
    """A validated copy."""
    return record.model_validate({**vars(record), **values})


def next_id(tx: Transaction, kind: type[TicketPart]) -> str:
    return str(next_number(tx, kind, 10_001))


def next_number(tx: Transaction, kind: type[Record], first: int = 1) -> int:
    while tx.get(kind, candidate := first - 1 + tx.next_number(kind.collection)) is not None:
        pass
    return candidate


def existing_ticket(tx: Transaction, key: str) -> Ticket:
    if (ticket := tx.get(Ticket, key)) is None:
        raise NotFound(f"The ticket {key} does not exist.", reason="ticket")
    return ticket


def writable_project(tx: Transaction, key: str) -> Project:
    if (project := tx.get(Project, key)) is None:
        raise Invalid(f"The project {key} does not exist.", field="project")
    if project.read_only:
        raise Forbidden(f"You do not have permission to change tickets in the project {key}.")
    return project


def writable_ticket(tx: Transaction, key: str) -> Ticket:
    ticket = existing_ticket(tx, key)
    writable_project(tx, ticket.project)
    return ticket


def choose(name: str, choices: Iterable[str], field: str) -> str:
    """The choice in the system's own spelling."""
    by_name = {choice.casefold(): choice for choice in choices}
    if (choice := by_name.get(name.strip().casefold())) is None:
        offered = ", ".join(by_name.values()) or "none"
        raise Invalid(f"'{name}' is not a valid value for {field}. Allowed values: {offered}.", field=field)
    return choice


def check_text(text: str, field: str, limit: int = MAX_TEXT) -> None:
    if len(text) > limit:
        raise Invalid(f"The {field} can't exceed {limit} characters.", field=field)


def check_comment(body: str) -> None:
    if not body.strip():
        raise Invalid("Comment body can not be empty!", field="body")
    check_text(body, "body")


def check_sprint(sprint: Sprint) -> Sprint:
    if sprint.start and sprint.end and sprint.end <= sprint.start:
        raise Invalid("The start date of a sprint must be before the end date.", field="start")
    return sprint


def check_version(tx: Transaction, version: Version) -> Version:
    check_text(version.name, "name", MAX_SUMMARY)
    for other in tx.find(Version, project=version.project):
        if other.id != version.id and other.name.casefold() == version.name.casefold():
            raise Invalid(VERSION_EXISTS, field="name")
    if version.start and version.due and version.due < version.start:
        raise Invalid("The start date must be before the release date.", field="start")
    return version


def content_of(attachment: Attachment) -> bytes:
    if attachment.encoding == "text":
        return attachment.content.encode()
    try:
        return binascii.a2b_base64(attachment.content, strict_mode=True)  # b64decode would copy it first
    except ValueError as error:
        raise Invalid("The content is not valid base64.", field="content") from error


def checked(tx: Transaction, ticket: Ticket) -> Ticket:
    """The ticket with every name in its project's spelling, or a refusal."""
    project = tx.require(Project, ticket.project)
    check_texts(ticket)
    _check_parent(tx, ticket)
    _check_users(tx, "assignee", [ticket.assignee])
    _check_users(tx, "reporter", [ticket.reporter])
    _check_users(tx, "watchers", ticket.watchers)
    _check_users(tx, "voters", ticket.voters)
    if ticket.sprint is not None and tx.get(Sprint, ticket.sprint) is None:
        raise Invalid(f"No sprint has the id {ticket.sprint}.", field="sprint")
    status = project.status(choose(ticket.status, (each.name for each in project.workflow), "status"))
    closed_otherwise = status.stage == "done" and ticket.resolution != PLAIN_RESOLUTION
    spelt = {
        "summary": ticket.summary.strip(),
        "type": choose(ticket.type, project.types, "type"),
        "status": status.name,
        "resolution": ticket.resolution if closed_otherwise else None,
        "components": tuple(choose(name, project.components, "components") for name in ticket.components),
        "fix_versions": tuple(choose(name, project.versions, "fix_versions") for name in ticket.fix_versions),
        "affected_versions": tuple(
            choose(name, project.versions, "affected_versions") for name in ticket.affected_versions
        ),
        "custom_fields": _custom_values(tx, project, ticket),
    }
    as_it_is = not ticket.custom_fields and all(getattr(ticket, name) == each for name, each in spelt.items())
    return ticket if as_it_is else changed(ticket, **spelt)


def check_texts(ticket: Ticket) -> None:
    if not ticket.summary.strip():
        raise Invalid("You must specify a summary of the issue.", field="summary")
    if "\n" in ticket.summary.strip():
        raise Invalid("The summary is invalid because it contains newline characters.", field="summary")
    check_text(ticket.summary, "summary", MAX_SUMMARY)
    check_text(ticket.description, "description")
    check_text(ticket.environment, "environment")
    for label in ticket.labels:
        if label.split() != [label]:
            raise Invalid(f"The label '{label}' can't be empty or contain spaces.", field="labels")


def _check_parent(tx: Transaction, ticket: Ticket) -> None:
    if ticket.parent is None:
        if is_subtask(ticket.type):
            raise Invalid("A subtask needs a parent.", field="parent")
        return
    ancestor = tx.get(Ticket, ticket.parent)
    if ancestor is None or is_subtask(ancestor.type):
        raise Invalid(f"{ticket.parent} does not exist or cannot be a parent.", field="parent")
    line = {ticket.key}
    while ancestor is not None:
        if ancestor.key in line:
            raise Invalid(f"{ancestor.key} cannot be its own ancestor.", field="parent")
        line.add(ancestor.key)
        ancestor = tx.get(Ticket, ancestor.parent) if ancestor.parent else None


def _check_users(tx: Transaction, field: str, addresses: Iterable[str | None]) -> None:
    for address in addresses:
        if address is not None and tx.get(User, address) is None:
            raise Invalid(f"The user '{address}' does not exist.", field=field)


def _custom_values(tx: Transaction, project: Project, ticket: Ticket) -> dict[str, JsonValue]:
    fields = {field.name: field for field in project.custom_fields}
    given = {choose(name, fields, "custom_fields"): value for name, value in ticket.custom_fields.items()}
    return {
        name: _custom_value(tx, fields[name], value)
        for name, value in given.items()
        if value not in (None, "", [])
    }


def _custom_value(tx: Transaction, field: CustomField, value: JsonValue) -> JsonValue:
    match field.type, value:
        case "text" | "long_text", str(text):
            return text
        case "number", int() | float() as number if not isinstance(number, bool) and _is_finite(number):
            return number
        case "date", str(text) if _is_date(text):
            return date.fromisoformat(text).isoformat()
        case "select", str(text):
            return choose(text, field.options, field.name)
        case "user", str(text):
            _check_users(tx, field.name, [text.lower()])
            return text.lower()
        case "labels", list(items) if all(isinstance(item, str) for item in items):
            return [*sorted({str(item) for item in items})]
        case "multi_select", list(items):
            return [*sorted({choose(str(item), field.options, field.name) for item in items})]
        case _:
            raise Invalid(f"{field.name} needs a value of the type {field.type}.", field=field.name)


def _is_finite(number: float) -> bool:
    return isinstance(number, int) or math.isfinite(number)


def _is_date(text: str) -> bool:
    try:
        date.fromisoformat(text)
    except ValueError:
        return False
    return True
