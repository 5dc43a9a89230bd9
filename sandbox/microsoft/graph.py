"""The Graph face with the routes of every system."""

from ...evidence.base import Row
from ...evidence.wire import Request, Response
from ..calendar.access import user as calendar_user
from ..calendar.graph import calendars, events
from ..mail.graph import reading, writing
from ..mail.records import Message, own_address
from ..transaction import Transaction
from .face import GRAPH, USER, named_user
from .odata import single

__all__ = ["GRAPH", "calendars", "events", "reading", "writing"]


@GRAPH.route("GET", USER, params=["$select"], source="sdk")
def profile(tx: Transaction, request: Request, user: str) -> Response:
    address = named_user(user) or (own_address(tx) if tx.has(Message) else calendar_user(tx))
    body: Row = dict.fromkeys(("id", "mail", "userPrincipalName", "displayName"), address)
    return single(request, body)
