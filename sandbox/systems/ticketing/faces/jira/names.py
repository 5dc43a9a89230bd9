"""Jira's numeric ids for what the system knows by name, in both directions."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import count
from typing import Any, get_args

from .....engine.errors import Invalid, NotFound
from .....engine.transaction import Transaction
from ...planning_records import Version
from ...records import (
    PLAIN_RESOLUTION,
    TICKET_NUMBERS,
    Category,
    CustomField,
    IdKind,
    LinkType,
    Priority,
    Project,
    Resolution,
    Settings,
    Ticket,
    User,
)


class Numbered(dict[str, str]):
    """Ids by name. `own_ids` and `own_names` are a site's, and several of its ids may stand for one name."""

    def __init__(
        self,
        names: Iterable[str],
        first: int = 10_000,
        step: int = 1,
        own_ids: Mapping[int, str] = {},
        own_names: Mapping[Any, str] = {},
    ) -> None:
        free = (number for number in count(first, step) if number not in own_ids)
        self._own_ids, self._own_names = {str(id): name for id, name in own_ids.items()}, own_names
        given = {name: id for id, name in reversed(self._own_ids.items())}
        super().__init__(
            (name, given.get(self.shown(name)) or str(next(free))) for name in dict.fromkeys(names)
        )

    def shown(self, name: str) -> str:
        return self._own_names.get(name, name)

    def find(self, id_or_name: str) -> str | None:
        wanted = self._own_ids.get(id_or_name, id_or_name).casefold()
        return next((name for name, id in self.items() if wanted in (id, self.shown(name).casefold())), None)

    def name_of(self, id_or_name: str) -> str:
        """Whatever is unknown stays as it is, for the system to refuse."""
        return self.find(id_or_name) or id_or_name

    def chosen(self, id_or_name: str, field: str) -> str:
        """For a write. The system knows only the usual names, so it cannot refuse in the site's place."""
        if self._own_names and self.find(id_or_name) is None:
            raise Invalid(f"{field.capitalize()} name '{id_or_name}' is not valid", field=field)
        return self.name_of(id_or_name)


SPRINT_FIELD = "customfield_10020"
CATEGORIES: dict[Category, tuple[int, str, str, str]] = {
    "to_do": (2, "new", "To Do", "blue-gray"),
    "in_progress": (4, "indeterminate", "In Progress", "yellow"),
    "done": (3, "done", "Done", "green"),
}
"""Id, key, name and colour."""


class Names:
    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        self.projects = {project.key: project for project in tx.all(Project)}
        self.settings = tx.settings(Settings)

    def _numbered(
        self,
        kind: IdKind,
        names: Iterable[str],
        own: Mapping[Any, str] = {},
        first: int = 10_000,
        step: int = 1,
    ) -> Numbered:
        return Numbered(names, first, step, self.settings.ids.get(kind, {}), own)

    @cached_property
    def types(self) -> Numbered:
        names = (name for each in self.projects.values() for name in each.types)
        return self._numbered("types", names, first=10_001)

    @cached_property
    def statuses(self) -> Numbered:
        names = (each.name for one in self.projects.values() for each in one.workflow)
        return self._numbered("statuses", names)

    @cached_property
    def components(self) -> Numbered:
        names = (name for each in self.projects.values() for name in each.components)
        return self._numbered("components", names)

    @cached_property
    def priorities(self) -> Numbered:
        return self._numbered("priorities", get_args(Priority), self.settings.priorities, first=1)

    @cached_property
    def resolutions(self) -> Numbered:
        return self._numbered("resolutions", get_args(Resolution), self.settings.resolutions)

    @cached_property
    def link_types(self) -> Numbered:
        return self._numbered("link_types", get_args(LinkType), self.settings.link_types)

    def options(self, field: CustomField) -> Numbered:
        return self._numbered("options", field.options)

    def transitions(self, project: Project) -> Numbered:
        """By the status that they lead to."""
        return self._numbered("transitions", (status.name for status in project.workflow), first=11, step=10)

    @cached_property
    def _ticket_ids(self) -> dict[str, str]:
        return {key.upper(): str(id) for id, key in self.settings.ids.get("tickets", {}).items()}

    @property
    def me(self) -> User:
        return self._tx.require(User, self.settings.me)

    @cached_property
    def custom_fields(self) -> dict[str, CustomField]:
        return {field.id: field for project in self.projects.values() for field in project.custom_fields}

    @cached_property
    def sprint_field(self) -> str | None:
        """The id of the field Sprint, unless the scenario has taken that id or name for its own."""
        names = {field.name.casefold() for field in self.custom_fields.values()}
        return None if "sprint" in names or SPRINT_FIELD in self.custom_fields else SPRINT_FIELD

    def version_name(self, id_or_name: str) -> str:
        version = self._tx.get(Version, id_or_name)
        return version.name if version else id_or_name

    def project_key(self, id_or_key: str) -> str:
        return next(
            (key for key, each in self.projects.items() if str(each.id) == id_or_key), id_or_key.upper()
        )

    def project(self, id_or_key: str) -> Project:
        if (project := self.projects.get(self.project_key(id_or_key))) is None:
            raise NotFound(f"No project could be found with key '{id_or_key}'.")
        return project

    def ticket_id(self, ticket: Ticket) -> str:
        """Made of project and number, so that the id of a deleted ticket still tells its key."""
        place = list(self.projects).index(ticket.project) + 1
        return self._ticket_ids.get(ticket.key) or str(place * TICKET_NUMBERS + ticket.number)

    def ticket_key(self, id_or_key: str) -> str:
        if re.fullmatch(r"[0-9]{1,18}", id_or_key):
            if own := self.settings.ids.get("tickets", {}).get(int(id_or_key)):
                return own.upper()
            place, number = divmod(int(id_or_key), TICKET_NUMBERS)
            if 1 <= place <= len(self.projects):
                return f"{list(self.projects)[place - 1]}-{number}"
        return id_or_key.strip().upper()

    def resolution_of(self, ticket: Ticket) -> str | None:
        closed = self.projects[ticket.project].status(ticket.status).stage == "done"
        return (ticket.resolution or PLAIN_RESOLUTION) if closed else None

    def user(self, account_id: str) -> User | None:
        return next(iter(self._tx.find(User, account_id=account_id)), None)
