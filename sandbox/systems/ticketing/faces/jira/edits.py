"""Reads the `fields` and `update` of a request into an operation's arguments."""

import re
from collections.abc import Callable
from functools import partial

from pydantic import JsonValue

from ......core.base.model import Row
from .....engine.errors import Invalid
from .....engine.gaps import field_for, unknown_fields
from ...planning_records import Sprint
from ...records import CustomField, Project, Ticket
from .adf import text_of
from .face import Api, as_list, as_object, refuse_lacking
from .fields import SYSTEM_FIELDS

_LACKING = ("timetracking", "security", "worklog", "attachment")
_CLEARED = ("assignee", "reporter", "due", "parent")


class Edit:
    """What one request asks of a ticket. `current` is None for a new one."""

    def __init__(self, api: Api, body: Row, project: Project, current: Ticket | None) -> None:
        self.arguments: dict[str, object] = {}
        self.formatted: dict[str, Row] = {}
        self.comments: list[tuple[str, JsonValue]] = []
        self.links: list[JsonValue] = []
        self._api = api
        self._project = project
        self._current = current
        self._custom: Row = {}
        self._cleared: list[str] = []
        refuse_lacking(body, "historyMetadata")
        fields, update = as_object(body.get("fields"), "fields"), as_object(body.get("update"), "update")
        for id, value in fields.items():
            if id in update:
                raise Invalid(f"Field '{id}' cannot appear in both 'fields' and 'update'.", field=id)
            self._apply(id, [("set", value)])
        for id, steps in update.items():
            self._update(id, [pair for step in as_list(steps, id) for pair in as_object(step, id).items()])
        gathered = {
            "custom_fields": self._custom,
            "clear": self._cleared,
            "properties": read_properties(body),
        }
        self.arguments |= {name: value for name, value in gathered.items() if value}

    def _update(self, id: str, steps: list[tuple[str, JsonValue]]) -> None:
        if id == "comment":
            self.comments += steps
        elif id == "issuelinks" and all(verb == "add" for verb, _ in steps):
            self.links += [value for _, value in steps]
        elif steps:
            self._apply(id, steps)

    def _apply(self, id: str, steps: list[tuple[str, JsonValue]]) -> None:
        if id in self._api.names.settings.ignored_fields:
            return
        if custom := next((field for field in self._project.custom_fields if field.id == id), None):
            old = self._current.custom_fields.get(custom.name) if self._current else None
            many = custom.type in ("labels", "multi_select")
            self._custom[custom.name] = _result(id, steps, partial(self._custom_value, custom), old, many)
            return
        if id == self._api.names.sprint_field and any(self._api.tx.all(Sprint)):
            self._plan(_result(id, steps, partial(_sprint_id, id), None, False))
            return
        field = SYSTEM_FIELDS.get(id)
        if field is None or field.argument is None or (id == "resolution" and self._current is None):
            self._refuse(id, next((value for _, value in steps if value), None))
            return
        name = field.argument
        old = self._current.row()[name] if self._current else None
        value = _result(id, steps, partial(self._system_value, id), old, field.items is not None)
        if name == "project":
            if value != self._project.key:
                raise Invalid("An edit cannot move an issue to another project.", field=id)
        elif value is not None:
            self.arguments[name] = value
            if name == "labels" and all(verb != "set" for verb, _ in steps):
                # For the verdict, which holds no label against the agent that it added or removed by name.
                asked = {str(label): verb for verb, label in steps}
                for verb in set(asked.values()) if self._current else ():
                    self.arguments[f"{verb}_labels"] = [each for each in asked if asked[each] == verb]
        elif name in _CLEARED and self._current is not None:
            self._cleared.append(name)

    def _plan(self, sprint: JsonValue) -> None:
        if sprint is not None:
            self.arguments["sprint"] = sprint
        elif self._current is not None:
            self._cleared.append("sprint")

    def _lists_its_fields(self) -> bool:
        added = self._api.tx.custom_fields(Ticket)
        return any(field.name not in added for field in self._project.custom_fields)

    def _refuse(self, id: str, value: JsonValue) -> None:
        if id in _LACKING:
            refuse_lacking({id: bool(value)}, id)
        elif re.fullmatch("customfield_[0-9]{1,9}", id) and not self._lists_its_fields():
            # The agent may well be right about its own site, of which the scenario says nothing.
            message = f'The agent sets {id}, which is not among the "custom_fields" of {self._project.key}.'
            raise unknown_fields(message, Ticket.collection, {id: _described(value)})
        else:
            raise not_on_screen(id)

    def _system_value(self, id: str, value: JsonValue) -> JsonValue:
        names = self._api.names
        match id:
            case "description" | "environment":
                return self._text(id, id, value)
            case "summary" | "labels":
                return _string(value, id)
            case "duedate":
                return _string(value, id) or None
            case "assignee" | "reporter":
                return read_user(self._api, value, id, self._project)
            case "project":
                return names.project_key(read_reference(value, id, "id", "key"))
            case "parent" if value is None or as_object(value, id).get("none"):
                return None
            case "parent":
                return names.ticket_key(read_reference(value, id, "id", "key"))
            case "priority" | "resolution" if value is None:
                return None
            case "fixVersions" | "versions":
                by_id = as_object(value, id).get("id") is not None
                given = read_reference(value, id, "id", "name")
                return names.version_name(given) if by_id else given
            case "issuetype":
                return names.types.chosen(read_reference(value, id, "id", "name"), id)
            case _:
                ids = {
                    "priority": names.priorities,
                    "resolution": names.resolutions,
                    "components": names.components,
                }
                return ids[id].chosen(read_reference(value, id, "id", "name"), id)

    def _custom_value(self, field: CustomField, value: JsonValue) -> JsonValue:
        if value is None:
            return None
        match field.type:
            case "long_text":
                return self._text(field.id, field.name, value)
            case "select" | "multi_select":
                return self._api.names.options(field).name_of(read_reference(value, field.id, "id", "value"))
            case "user":
                return read_user(self._api, value, field.id, self._project)
            case _:
                return value

    def _text(self, id: str, name: str, value: JsonValue) -> str:
        text, document = read_text(self._api, value, id)
        if document is not None:
            self.formatted[name] = document
        return text


def not_on_screen(id: str) -> Invalid:
    return Invalid(f"Field '{id}' cannot be set. It is not on the appropriate screen, or unknown.", field=id)


def read_text(api: Api, value: JsonValue, field: str) -> tuple[str, Row | None]:
    """The plain text, and the document if it came as one. Version 3 takes documents, version 2 strings."""
    if value is not None and (api.version == "3" or (api.version == "latest" and isinstance(value, dict))):
        return text_of(value, field), as_object(value, field)
    return _string(value, field), None


def read_reference(value: JsonValue, field: str, *ways: str) -> str:
    for way in ways:
        given = value.get(way) if isinstance(value, dict) else None
        if isinstance(given, str | int) and given != "":
            return str(given)
    raise Invalid(f"Specify a valid {' or '.join(ways)} for {field}, in an object.", field=field)


def read_user(api: Api, value: JsonValue, field: str, project: Project) -> str | None:
    """The user's address. Jira Cloud knows people by account id alone."""
    if all(each is None for each in as_object(value, field).values()):
        return None
    account_id = read_reference(value, field, "accountId", "id")
    if account_id == "-1":
        return project.lead
    if (user := api.names.user(account_id)) is None:
        raise Invalid(f"User '{account_id}' does not exist.", field=field)
    return user.email


def read_properties(body: Row) -> Row:
    entries = [as_object(entry, "properties") for entry in as_list(body.get("properties"), "properties")]
    return {read_reference(entry, "properties", "key"): entry.get("value") for entry in entries}


def _sprint_id(field: str, value: JsonValue) -> JsonValue:
    if value is None or type(value) is int:
        return value
    raise Invalid("Number value expected as the Sprint id.", field=field)


def _string(value: JsonValue, field: str) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    raise Invalid("Operation value must be a string", field=field)


def _result(
    id: str,
    steps: list[tuple[str, JsonValue]],
    read: Callable[[JsonValue], JsonValue],
    value: JsonValue,
    many: bool,
) -> JsonValue:
    """A field's value after the verbs of an update."""
    for verb, operand in steps:
        if verb == "set":
            value = [read(item) for item in as_list(operand, id)] if many else read(operand)
        elif verb in ("add", "remove") and many:
            item = read(operand)
            value = [each for each in as_list(value, id) if each != item] + [item] * (verb == "add")
        else:
            raise Invalid(f"Field '{id}' does not support the operation '{verb}'.", field=id)
    return value


def _described(value: JsonValue) -> JsonValue:
    """A custom field that could take this value, in the words of `mocks`."""
    match value:
        case {"value": str(choice)}:
            return [choice]
        case [{"value": str()}, *_]:
            return {"many": True, "choices": [each.get("value") for each in value if isinstance(each, dict)]}
        case {"accountId": _}:
            return "email"
        case _:
            return field_for(value)
