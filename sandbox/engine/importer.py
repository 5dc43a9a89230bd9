"""What `afterwrite import` needs to know about one system's API."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from pydantic import JsonValue

from ...core.base.foreign_json import json_in
from ...core.base.model import Row
from ...core.base.wire import Request, Response
from ...core.protocols.exchange import Outcome
from ...core.protocols.recorded_call import Recorded

Key = tuple[str, str]
"""A collection and a record's id in the real system. A system's settings are "SYSTEM.settings" and ""."""


@dataclass(frozen=True)
class Sighting:
    """Some fields of a record, as a scenario's `state` spells them."""

    collection: str
    record: str
    row: Row

    @property
    def key(self) -> Key:
        return self.collection, self.record


class Importer:
    self_hosted: ClassVar[bool] = False
    """The API may be found at any host."""
    references: ClassVar[Mapping[str, str]] = {}
    """By name, the fields that hold the id of a record, with its collection."""
    complete_with_id: ClassVar[Collection[str]] = ()
    """Collections whose records need nothing but an id, so that nothing about them is made up."""
    operations: ClassVar[Mapping[str, str]] = {}
    """By a pattern for "METHOD path", the usual operations. It serves where a trace lacks the body."""

    def __init__(self, calls: Sequence[Recorded]) -> None:
        self._answered = [(call.request, self.answer(call.response)) for call in calls]
        """All calls to this API, for what holds throughout, such as the name behind an id."""

    def answer(self, response: Response | None) -> JsonValue:
        return json_in(response.body) if response else None

    def status(self, response: Response) -> int:
        """The status that the answer stands for."""
        limited = response.status == 403 and b"ratelimitexceeded" in response.body.lower()
        return 429 if limited else response.status

    def named(self, request: Request) -> Iterable[Sighting]:
        """The records that must exist for the request to succeed."""
        return ()

    def shown(self, request: Request, answer: JsonValue) -> Iterable[Sighting]:
        return ()

    def guesses(self, request: Request) -> Iterable[str]:
        """What the recording leaves open about the request's meaning."""
        return ()

    def for_sandbox(self, request: Request) -> Request:
        """The request with the mock's ids in place of those that a scenario cannot seed."""
        return request

    @classmethod
    def without_refused(cls, request: Request, planned: Outcome[Response]) -> tuple[Request, list[str]]:
        """The request without the optional fields that the mock objects to, and their names."""
        return request, []

    @classmethod
    def ignoring(cls, fields: Sequence[str]) -> Iterable[Sighting]:
        """The settings under which the mock takes these fields, which it has refused."""
        return ()

    @classmethod
    def own_fields(cls, request: Request, fields: Sequence[str]) -> Mapping[str, Row]:
        """By collection, these refused fields as `mocks` declares them."""
        return {}

    @classmethod
    def complete(cls, rows: dict[Key, Row]) -> Iterable[str]:
        """Turn what was seen into rows that can be seeded, in place. Gives notes on what that made up."""
        return ()

    @classmethod
    def part_of(cls, sighting: Sighting) -> Key | None:
        """The record that this one follows from, as a date does from its series."""
        return None

    @classmethod
    def comparable(cls, collection: str, seen: Row) -> Row:
        """A record that was read, with `created` and all else that helps to tell if a write made it."""
        return seen


class Combined(Importer):
    """The importers of a face that several systems share."""

    def __init__(self, parts: Sequence[Importer]) -> None:
        super().__init__(())
        self._parts = parts

    def named(self, request: Request) -> Iterable[Sighting]:
        return (each for part in self._parts for each in part.named(request))

    def shown(self, request: Request, answer: JsonValue) -> Iterable[Sighting]:
        return (each for part in self._parts for each in part.shown(request, answer))

    def guesses(self, request: Request) -> Iterable[str]:
        return (each for part in self._parts for each in part.guesses(request))

    def for_sandbox(self, request: Request) -> Request:
        for part in self._parts:
            request = part.for_sandbox(request)
        return request
