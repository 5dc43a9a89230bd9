"""What an operation's parameters mean. One that is left out here is a gap when an agent uses it."""

import re
from collections.abc import Mapping
from typing import Any

from .....core.protocols.rest_mocks import MockField, Role
from ....engine.names import snake
from .routes import ApiRoute
from .schemas import Schema

_ROLES: dict[Role, str] = {
    "limit": "limit per_page page_size size max_results page_limit count top first",
    "offset": "offset skip start_at page_offset",
    "page": "page page_number",
    "cursor": "cursor page_token next_token next_page_token starting_after page_cursor page_after "
    "marker after",
    "fields": "fields opt_fields select properties columns attributes field_mask",
}
_ROLE_OF: dict[str, Role] = {name: role for role, names in _ROLES.items() for name in names.split()}
_NO_EQUALITY = re.compile(
    r"partial|substring|prefix|wildcard|fuzzy|operator|expression|syntax|regex|(start|begin)(s|ing) with"
    r"|\bcontain(s|ing)?\b|\blike\b|or (after|before|later|earlier)|(greater|less) than|`\*`",
    re.IGNORECASE,
)
_NEWEST = re.compile(r"(most recent|newest|latest)[^.]{0,60}first|reverse.chronological", re.IGNORECASE)


def selector(route: ApiRoute) -> dict[Role, str]:
    parameters = route.parameters("query")
    return {role: name for role, name in _roles(route, parameters).items() if role == "fields"}


def conditions(route: ApiRoute) -> tuple[str, ...]:
    return tuple(name for name in route.declared("header") if re.match("if-|prefer$", name.lower()))


def speaks_of_keys(name: str, prose: str) -> bool:
    return "idempoten" in f"{name} {prose}".lower()


def of_list(route: ApiRoute, fields: Mapping[str, MockField], posted: Schema | None = None) -> dict[str, Any]:
    parameters = route.parameters("query") | (posted.properties if posted else {})
    plain = {
        snake(name): name
        for name, each in fields.items()
        if each.type != "object" and not each.same_as and not each.link
    }
    roles = _roles(route, {name: each for name, each in parameters.items() if plain.get(snake(name)) != name})
    filters: dict[str, str] = {}
    for param, schema in parameters.items():
        name = plain.get(snake(param).removeprefix("filter_"))
        if name is None or param in roles.values() or not re.fullmatch(r"[\w.\[\]-]+", param):
            continue
        # A value such as "all" means something else than a match, and so does a parameter of another type.
        asked, held = schema.field(0), fields[name]
        if asked.type == "object" or {"all", "any"} & set(asked.choices) or schema.options:
            continue
        if held.stamp or _NO_EQUALITY.search(_prose(route, param, schema)):
            continue
        if not held.choices or set(asked.choices) <= set(held.choices):
            filters[param] = name
    # Not a flag: `starred=false` may well mean that nothing is filtered.
    usual = {param: parameters[param]["default"].value for param in filters}
    defaults = {param: each for param, each in usual.items() if each in fields[filters[param]].choices}
    size = parameters[roles["limit"]]["default"].number if "limit" in roles else None
    first = parameters[roles["page"]] if "page" in roles else None
    can_go_on = bool(roles.keys() & {"offset", "page", "cursor"})
    descending = any(each["default"].text.lower() in ("desc", "descending") for each in parameters.values())
    return {
        "params": roles,
        "filters": filters,
        "defaults": defaults,
        "order": "newest" if descending or _NEWEST.search(route.prose) else None,
        "page_size": int(size) if size and size >= 1 and can_go_on else None,
        "first_page": 0 if first and _counts_from_zero(first) else 1,
    }


def _counts_from_zero(page: Schema) -> bool:
    default = page["default"].number
    return (page["minimum"].number if default is None else default) == 0


def _prose(route: ApiRoute, name: str, schema: Schema) -> str:
    declared = route.declared("query").get(name)
    return f"{declared['description'].text if declared else ''} {schema['description'].text}"


def _roles(route: ApiRoute, parameters: Mapping[str, Schema]) -> dict[Role, str]:
    found: dict[Role, str] = {}
    for name, schema in parameters.items():
        if (role := _ROLE_OF.get(snake(name))) is None:
            continue
        if name == "after" and not re.search("cursor|pag(e|ing)", _prose(route, name, schema), re.IGNORECASE):
            continue  # it may be a time
        if role != "fields" and schema.type == "boolean":
            continue
        opaque = role in ("offset", "page") and schema.type == "string"
        found.setdefault("cursor" if opaque else role, name)
    return found
