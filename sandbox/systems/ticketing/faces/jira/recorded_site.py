"""What a whole recording tells of a Jira site's set-up: projects, people, and the names behind ids."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import unquote_plus

from pydantic import JsonValue

from ......core.base.foreign_json import at, filled, json_in, list_at, object_at, objects_in, text_at
from ......core.base.model import Row
from ......core.base.wire import Request
from ...records import Project
from .fields import SYSTEM_FIELDS
from .names import SPRINT_FIELD
from .recorded_names import SiteNames

TICKET_KEY = re.compile(r"([A-Z][A-Z0-9_]*)-[1-9][0-9]*")
ISSUE_PATH = re.compile(r"/issue/([0-9]+|\w+-[0-9]+)(?=/|$)")
ROLES = ("parent", "inwardIssue", "outwardIssue")
"""The keys under which a request names another issue."""
_PROJECT_KEY = re.compile(r"[A-Z][A-Z0-9_]*")
_CATEGORIES = {"new": "to_do", "indeterminate": "in_progress", "done": "done"}
_CUSTOM = re.compile(r"customfield_[0-9]{1,9}")
_SEARCHED_BY_NUMBER = re.compile(r"\bcf\[([0-9]{1,9})\]", re.IGNORECASE)
_SEARCHED_BY_NAME = re.compile(
    r"""["']([^"'=~]{1,255})["'] *[=~] *[\\"']*([^\\"'()]+?)(?=[\\"')]| AND | OR |$)""", re.I
)
_API = re.compile(r".*?/rest/\w+/[\w.]+")
_NUMBER = re.compile(r"(?<![\w.-])[0-9]{1,18}(?![\w.-])")
_USUAL_TYPES: tuple[str, ...] = Project.model_fields["types"].default
_USUAL_STATUSES = ("To Do", "In Progress", "Done")


class Site:
    def __init__(self, calls: Sequence[tuple[Request, JsonValue]]) -> None:
        self.tickets: dict[str, str] = {}
        self.transitions: dict[str, Row] = {}
        """Keys and target statuses, each by id."""
        self.names = SiteNames()
        self.made_up: set[str] = set()
        """The ids of issues and projects whose keys were never read."""
        self.unread: set[tuple[str, str]] = set()
        """The issue types and transitions that are known by their id alone."""
        self._projects: dict[str, Row] = {}
        self._people: dict[str, Row] = {}
        self._statuses: dict[str, Row] = {}
        self._with_priority: set[str] = set()
        self._field_names: dict[str, str] = {}
        self._written: defaultdict[str, list[JsonValue]] = defaultdict(list)
        self._read: defaultdict[str, list[JsonValue]] = defaultdict(list)
        for request, answer in calls:
            self.names.learn_list(request.path, answer)
            for node in objects_in(answer):
                self._learn(node)
            for node in objects_in(json_in(request.body)):
                if at(node, "transition"):
                    self._written["transition"].append(node)
                if at(node, "inwardIssue") or at(node, "outwardIssue"):
                    self._written["link_type"].append(at(node, "type"))
                for name, value in object_at(node, "fields").items():
                    self._written[name].append(value)
                for name, steps in object_at(node, "update").items():
                    for step in list_at(steps):
                        added = at(step, "add")
                        self._written[name].append(at(step, "set") if added is None else [added])
            project = text_at(json_in(request.body), "fields", "project", "id")
            if project and (key := TICKET_KEY.fullmatch(text_at(answer, "key"))):
                self._learn({"key": key[1], "id": project})
        for request, _ in calls:
            self._learn_searched(
                " ".join((*request.query.get("jql", ()), text_at(json_in(request.body), "jql")))
            )
        self._make_up_keys(calls)
        self._make_up_transitions()
        self._offered = self._offer()
        self.settings = self._settings(calls)

    def _learn_searched(self, jql: str) -> None:
        """A search names a custom field by its number, or by a name that only the value ties to an id."""
        for id in (f"customfield_{number}" for number in _SEARCHED_BY_NUMBER.findall(jql)):
            if id != SPRINT_FIELD:
                self._read.setdefault(id, [])
        for name, value in _SEARCHED_BY_NAME.findall(jql):
            for id, written in self._written.items():
                if _CUSTOM.fullmatch(id) and value.strip() in map(_plain, written) and _is_own(name):
                    self._field_names.setdefault(id, name)

    def _offer(self) -> Row:
        """What every project has of its own."""
        names, written = self.names, self._written
        for kind, field in (
            ("priorities", "priority"),
            ("resolutions", "resolution"),
            ("link_types", "link_type"),
        ):
            names.use_all(kind, written.get(field, ()))
        given = written.get("issuetype", ())
        self.unread |= {
            ("types", id) for each in given if (id := text_at(each, "id")) not in names.by_id["types"]
        }
        used = [names.use("types", each, unread="Task") for each in given]
        types = {
            name.casefold(): name for name in (*_USUAL_TYPES, *used, *names.by_id["types"].values()) if name
        }
        self._fields = {id: self._field(id) for id in (*written, *self._read) if _CUSTOM.fullmatch(id)}
        return filled(
            {
                "types": [*types.values()] if len(types) > len(_USUAL_TYPES) else None,
                "workflow": [*self._workflow()],
                "custom_fields": [*self._fields.values()],
                "components": names.use_all("components", self._items("components")),
                "versions": names.use_all("versions", self._items("fixVersions", "versions")),
            }
        )

    def _settings(self, calls: Sequence[tuple[Request, JsonValue]]) -> Row:
        sent = (
            unquote_plus(_API.sub("", each.target)) + each.body.decode(errors="replace") for each, _ in calls
        )
        targets = {id: text_at(status, "name") for id, status in self.transitions.items()}
        numbers = _NUMBER.findall(" ".join(sent))
        return filled(self.names.settings(numbers, {"tickets": self.tickets, "transitions": targets}))

    def _make_up_transitions(self) -> None:
        """The last one is taken to close the issue. Each other gets a status of its own."""
        steps = {text_at(each, "transition", "id"): each for each in self._written.get("transition", ())}
        unread = [id for id in steps if id not in self.transitions]
        self.unread |= {("transitions", id) for id in unread}
        if not self.transitions and {*unread} <= {"11", "21", "31"}:  # those of the usual workflow
            return
        for id in unread:
            name = "Done" if id == unread[-1] else f"After transition {id}"
            closes = at(steps[id], "fields", "resolution")
            self.transitions[id] = filled({"name": name, "category": "done" if closes else None})

    def needs_other_priority(self, key: str, written: JsonValue) -> bool:
        """Whether setting the default would change nothing, only because the old one was never read."""
        name = self.names.by_id["priorities"].get(text_at(written, "id")) or text_at(written, "name")
        unread = bool(TICKET_KEY.fullmatch(key)) and key not in self._with_priority
        return unread and self.names.usual("priorities", name) == "Medium"

    def custom_values(self, fields: JsonValue) -> Row:
        """An issue's, by name."""
        found = ((self._fields.get(id), _plain(value)) for id, value in object_at(fields).items())
        return filled({text_at(field, "name"): value for field, value in found if field})

    def _make_up_keys(self, calls: Sequence[tuple[Request, JsonValue]]) -> None:
        for id in (text_at(each, "id") for each in self._written.get("project", ())):
            if re.fullmatch("[0-9]{1,9}", id) and self.project_key(id) == id:
                self._learn({"key": f"P{id}", "id": id})
                self.made_up.add(id)
        for request, _ in calls:
            found, nodes = ISSUE_PATH.search(request.path), objects_in(json_in(request.body))
            for id in (
                found[1] if found else "",
                *(text_at(node, role, "id") for node in nodes for role in ROLES),
            ):
                if id.isdigit() and id not in self.tickets:
                    self.made_up.add(id)
                    self.tickets[id] = f"ISSUE-{len(self.made_up)}"

    def user(self, account: str) -> Row:
        """Jira hides most addresses, and the mock knows people by theirs."""
        stand_in = f"{hashlib.sha256(account.encode()).hexdigest()[:12]}@jira.example"
        return {"email": stand_in, "account_id": account} | self._people.get(account, {})

    def project_key(self, reference: str) -> str:
        known = (key for key, row in self._projects.items() if str(row.get("id")) == reference)
        return next(known, reference.upper())

    def project(self, key: str) -> Row:
        return {"key": key} | self._projects.get(key, {}) | self._offered

    def _workflow(self) -> list[Row]:
        """Empty for the default."""
        if not self.transitions:
            own = [row for name, row in self._statuses.items() if name not in _USUAL_STATUSES]
            if not any(row.get("category") for row in own):
                return []
            return [*({"name": name} for name in _USUAL_STATUSES), *own]
        by_id = sorted(self.transitions.items(), key=lambda each: each[0].zfill(12))
        statuses = {text_at(row, "name"): row for _, row in by_id}
        statuses |= {name: row for name, row in self._statuses.items() if name not in statuses}
        first = next((name for name, row in statuses.items() if row.get("category") == "to_do"), "To Do")
        return [statuses.pop(first, {"name": first}), *statuses.values()]

    def _learn(self, node: Row) -> None:
        key, id, name = text_at(node, "key"), text_at(node, "id"), text_at(node, "name")
        if account := text_at(node, "accountId"):
            about = {"email": text_at(node, "emailAddress").lower(), "name": text_at(node, "displayName")}
            self._people[account] = filled(about) | self._people.get(account, {})
        elif id and TICKET_KEY.fullmatch(key):
            self.tickets[id] = key
        elif re.fullmatch(r"[0-9]{1,9}", id) and _PROJECT_KEY.fullmatch(key):
            self._projects[key] = filled({"id": int(id), "name": name}) | self._projects.get(key, {})
        elif id and name and "subtask" in node:
            self.names.by_id["types"][id] = name
        elif id and name and text_at(node, "to", "name"):
            self.transitions[id] = _status(node["to"]) | {"transition": name}
            if node.get("hasScreen") is False:
                self.transitions[id]["screen"] = False
        elif id.startswith("customfield_") and name:
            self._field_names[id] = name
        elif (field := key or text_at(node, "fieldId")).startswith("customfield_") and name:
            self._field_names[field] = name
        self.names.learn(node)
        if at(node, "fields", "priority"):
            self._with_priority.add(key)
        for field, value in object_at(node, "fields").items() if TICKET_KEY.fullmatch(key) else ():
            if _CUSTOM.fullmatch(field) and _plain(value) not in (None, "", []):
                self._read[field].append(value)
        if status := text_at(node, "status", "name"):
            self._statuses.setdefault(status, _status(node["status"]))

    def _items(self, *fields: str) -> list[JsonValue]:
        return [each for field in fields for value in self._written.get(field, ()) for each in list_at(value)]

    def _field(self, id: str) -> Row:
        """A custom field's type is told by the values that were written to it or read from it."""
        values: list[JsonValue] = [
            each for each in (*self._written.get(id, ()), *self._read.get(id, ())) if each not in (None, [])
        ]
        first = values[0] if values else ""
        options = self.names.use_all("options", [*objects_in(values)])
        row: Row = {"name": self._field_names.get(id, id), "id": id}
        if at(first, "accountId") or at(first, "type") == "doc":
            return row | {"type": "user" if at(first, "accountId") else "long_text"}
        if options:
            return {
                **row,
                "type": "multi_select" if isinstance(first, list) else "select",
                "options": options,
            }
        if isinstance(first, list | int | float):
            return row | {"type": "labels" if isinstance(first, list) else "number"}
        return row


def _is_own(field: str) -> bool:
    return field.casefold() not in ("text", "comment", "key", *map(str.casefold, SYSTEM_FIELDS))


def _plain(value: JsonValue) -> JsonValue:
    """A custom field's value as the mock holds it. None for one with a structure of its own."""
    if isinstance(value, list):
        items = [*map(_plain, value)]
        return items if all(isinstance(each, str) for each in items) else None
    return text_at(value, "value") or None if isinstance(value, dict) else value


def _status(status: JsonValue) -> Row:
    category = _CATEGORIES.get(text_at(status, "statusCategory", "key"))
    return filled({"name": text_at(status, "name"), "category": category})
