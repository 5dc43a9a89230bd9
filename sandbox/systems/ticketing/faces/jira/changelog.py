"""An issue's change log: the edits and transitions of this trial. A seeded ticket has no earlier ones."""

from collections.abc import Sequence
from itertools import pairwise

from pydantic import JsonValue

from ......core.base.model import Row
from ...people import user_behind
from ...planning_records import Sprint
from ...records import Ticket
from . import views
from .face import Api, Json
from .fields import SYSTEM_FIELDS

_LOGGED = {
    id: field.argument or id for id, field in SYSTEM_FIELDS.items() if field.argument or id == "status"
}
_ITEM_BY_ITEM = {"components": "Component", "fixVersions": "Fix Version", "versions": "Version"}


def histories(api: Api, ticket: Ticket, fields: Sequence[str] = ()) -> list[Json]:
    """Oldest first. With `fields`, only the changes to those."""
    first_id, updaters = int(api.names.ticket_id(ticket)) * 1000, api.tx.history.updaters(ticket)

    def author(number: int) -> Json | None:
        actor = updaters[number] if number < len(updaters) else None
        return views.person(api, user_behind(api.tx, actor))

    return [
        {
            "id": str(first_id + number),
            "author": author(number),
            "created": views.time(new.updated),
            "items": items,
        }
        for number, (old, new) in enumerate(pairwise(api.tx.history.versions(ticket)))
        if (
            items := [
                each for each in changed_items(api, old, new) if not fields or each["fieldId"] in fields
            ]
        )
    ]


def changed_items(api: Api, old: Ticket, new: Ticket) -> list[Json]:
    before, after = _row(api, old), _row(api, new)
    fields: list[tuple[str, str, str, JsonValue, JsonValue]] = []
    for id, name in _LOGGED.items():
        if id in _ITEM_BY_ITEM:
            was, now = getattr(old, name), getattr(new, name)
            fields += [(_ITEM_BY_ITEM[id], "jira", id, None, each) for each in now if each not in was]
            fields += [(_ITEM_BY_ITEM[id], "jira", id, each, None) for each in was if each not in now]
        else:
            fields.append((id, "jira", id, before[name], after[name]))
    if id := api.names.sprint_field:
        fields.append(("Sprint", "custom", id, old.sprint, new.sprint))
    for each in api.names.projects[new.project].custom_fields:
        fields.append(
            (each.name, "custom", each.id, old.custom_fields.get(each.name), new.custom_fields.get(each.name))
        )
    return [
        {
            "field": name,
            "fieldtype": kind,
            "fieldId": id,
            **_side(api, "from", id, was),
            **_side(api, "to", id, now),
        }
        for name, kind, id, was, now in fields
        if was != now
    ]


def _row(api: Api, ticket: Ticket) -> Row:
    return ticket.row() | {"resolution": api.names.resolution_of(ticket)}


def _side(api: Api, side: str, id: str, value: JsonValue) -> Json:
    text = (
        " ".join(map(str, value)) if isinstance(value, list) else None if value in (None, "") else str(value)
    )
    if id in ("assignee", "reporter") and (person := views.user(api, text)):
        return {side: person["accountId"], f"{side}String": person["displayName"]}
    if id == api.names.sprint_field and text:
        sprint = api.tx.get(Sprint, text)
        return {side: text, f"{side}String": sprint.name if sprint else text}
    names = api.names
    ids = {"status": names.statuses, "issuetype": names.types, "components": names.components}
    ids |= {"priority": names.priorities, "resolution": names.resolutions}
    if id in ids and text:
        return {side: ids[id].get(text), f"{side}String": ids[id].shown(text)}
    return {side: None, f"{side}String": text}
