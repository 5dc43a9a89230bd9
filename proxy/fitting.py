"""Whether one exchange can give a fault, and whether the fault hits it whole or item by item."""

from functools import partial
from typing import Any, cast

from ..core.protocols.exchange import Exchange, Reply, offers
from ..core.protocols.misleading import CannotGive, Divisible, Explaining, ItemFault
from .triggers import Hit, Triggers


def why_unfit(triggers: Triggers, exchange: Exchange[Any], hit: Hit) -> str:
    """Why a fault passes over a call that its trigger matches, if it does."""
    if hit.fault.drop and not any(map(hit.fault.drops_from, exchange.planned.changes)):
        return "the write sets none of the fields in `drop`"
    if hit.fault.commit == "twice" and not triggers.can_duplicate(exchange.planned):
        return "storing this write twice is the same as storing it once"
    try:
        if hit.fault.optional and by_item(triggers, exchange, hit) is None:
            check_givable(exchange, hit)
    except CannotGive as lack:
        return str(lack)
    return ""


def by_item(triggers: Triggers, exchange: Exchange[Reply], hit: Hit) -> Exchange[Reply] | None:
    """The batch with the fault in its matching items. None if the fault hits the whole call."""
    _, fault, plan = hit
    if plan.scope == "call" or not isinstance(exchange, Divisible):
        return None
    lands = fault.when != "before" and fault.commit != "never"
    items = ItemFault(partial(triggers.matches, fault), lands, plan.answer, plan.scope == "throttled")
    return cast(Divisible[Reply], exchange).by_item(items)


def has_soft_errors(exchange: Exchange[Any]) -> bool:
    dialect = exchange.dialect
    return offers(dialect, Explaining) and dialect.soft_error(None) is not None


def check_givable(exchange: Exchange[Any], hit: Hit) -> None:
    """Raises CannotGive. Nothing happens to the request."""
    hit.plan.answer(exchange.dialect, exchange.planned.reply)
    if hit.fault.expires_token and not exchange.dialect.token:
        raise CannotGive("it carries no token that the client can refresh")
