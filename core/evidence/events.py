"""What other actors did during a trial, and the requests that went to the agent."""

from collections.abc import Iterable
from typing import Literal

from ..base.model import Frozen
from .calls import Message


class Occurrence(Frozen):
    """One time that an event of the scenario happened. Its changes and pushes carry its `number`."""

    number: int
    index: int
    """The event's place in the scenario's `events`."""
    actor: str
    action: Literal["do", "webhook", "advance"]
    operation: str = ""
    advanced: float = 0.0
    """By how many seconds the clocks jumped."""
    seq: int = 0
    at: float = 0.0


class SentPush(Frozen):
    """A request to the agent's port. It shares the counter of calls and changes."""

    sender: str
    """An actor, or a face such as jira."""
    request: Message
    answer: Message | None = None
    arrived: bool = True
    """False if nobody listened."""
    worker: int | None = None
    """Which one got it, if there were several."""
    attempt: int = 1
    """Above 1, it was sent again for want of an acknowledgement."""
    occurrence: int | None = None
    seq: int = 0
    ended: int = 0
    at: float = 0.0
    ended_at: float = 0.0


def arrived_twice(pushes: Iterable[SentPush]) -> bool:
    bodies = [each.request.body for each in pushes if each.arrived]
    return len(set(bodies)) < len(bodies)
