"""One request's view of the state. Writes are staged here; the sandbox decides whether they land."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import cache
from typing import TypeVar, cast

from pydantic import ValidationError

from ...core.base.model import Row
from ...core.evidence.calls import Action, Seen
from ...core.evidence.catalog import system_of
from ...core.evidence.changes import Change
from ...core.protocols.misleading import ItemFault
from .additions import AddedField, Additions
from .describe import describe_fields, stamp_fields
from .errors import AlreadyExists, Gone, Invalid, NotFound, Refusal
from .gaps import SystemOff
from .handshakes import Handshakes
from .history import History
from .index import SeedIndex, Sieve, rarest
from .journal import Journal
from .records import Record, Value, WithCustomFields
from .store import Overlay, Store

R = TypeVar("R", bound=Record)
V = TypeVar("V", bound=Value)


class Numbers:
    """The numbers that one request has drawn from the trial's counters.

    A request may be worked out several times, and gets the same numbers each time. As in a real database,
    numbers drawn by a write that never lands are not used again.
    """

    def __init__(self, counters: dict[str, int]) -> None:
        self._counters = counters
        self._drawn: dict[str, list[int]] = {}

    def draw(self, counter: str, turn: int) -> int:
        drawn = self._drawn.setdefault(counter, [])
        if turn == len(drawn):
            self._counters[counter] = self._counters.get(counter, 0) + 1
            drawn.append(self._counters[counter])
        return drawn[turn]

    def for_another_request(self) -> "Numbers":
        return Numbers(self._counters)

    def skip(self, counter: str, number: int) -> None:
        self._counters[counter] = max(self._counters.get(counter, 0), number)


class Transaction:
    def __init__(
        self,
        store: Store,
        overlay: Overlay,
        now: datetime,
        numbers: Numbers,
        *,
        journaled: bool = True,
        history: History | None = None,
    ) -> None:
        self.now = now
        self.clock_gap = timedelta()
        """How far the agent's clock is ahead of the systems', which a scenario's `now` sets."""
        self.handshakes = Handshakes()
        self.actor: str | None = None
        """Who acts, unless it is the agent."""
        self.history = history or History(store, Journal(store), 0)
        self.actions: list[Action] = []
        self.changes: list[Change] = []
        self.item_fault: ItemFault | None = None
        self.spoiled_items: dict[int, Seen] = {}
        self.dropped: list[Change] = []
        """The changes of items that the fault kept from landing."""
        self._store = store
        self._overlay = overlay
        self._numbers = numbers
        self._turns: dict[str, int] = {}
        self._acting = False
        self._journaled = journaled

    @property
    def agent_now(self) -> datetime:
        """For what the agent's code holds against its own clock, such as an expiry."""
        return self.now + self.clock_gap

    def has(self, kind: type[Record]) -> bool:
        """Whether the scenario switched on the system that owns these records."""
        return kind.collection in self._store.types

    def as_of(self, position: int) -> "Transaction":
        """For reading the state at an earlier position of the history. Nothing in it is recorded."""
        overlay = self.history.journal.overlay_at(min(position, self.history.position))
        for (collection, key), since in self.history.supposed.items():
            if since <= position and key in self._overlay.get(collection, {}):
                overlay.setdefault(collection, {})[key] = self._overlay[collection][key]
        return Transaction(self._store, overlay, self.now, Numbers({}), journaled=False, history=self.history)

    def settings(self, kind: type[V]) -> V:
        return cast(V, self._store.settings.get(kind) or kind())

    @property
    def additions(self) -> Additions:
        return self._store.additions

    def custom_fields(self, kind: type[Record]) -> Mapping[str, AddedField]:
        """Those that the scenario adds to this collection."""
        return self.additions.fields.get(kind.collection, {})

    def set_custom_fields(self, record: WithCustomFields, values: Row, *, new: bool = False) -> None:
        """For a face, straight after the operation that wrote the record. It becomes part of that write."""
        declared = self.custom_fields(type(record))
        defaults = {name: each.given.default for name, each in declared.items() if new}
        held = dict(record.custom_fields)
        for name, value in (defaults | values).items():
            try:
                held[name] = declared[name].held(value)
            except ValidationError as error:
                raise Invalid(f"Invalid value for {name}: {error.errors()[0]['msg']}.", field=name) from error
            if held[name] is None and declared[name].given.required:
                raise Invalid(f"{name} is required.", field=name)
        if values:
            arguments = self.actions[-1].arguments | {"custom_fields": values}
            self.actions[-1] = self.actions[-1].model_copy(update={"arguments": arguments})
        if (
            held := {name: value for name, value in held.items() if value is not None}
        ) != record.custom_fields:
            stamps = {
                name: self.now
                for name in stamp_fields(type(record))
                if isinstance(getattr(record, name), datetime)
            }
            self.update(record.model_copy(update={"custom_fields": held, **stamps}))

    def next_number(self, counter: str) -> int:
        """1, 2, 3… per counter, continuing where the seed stopped."""
        turn = self._turns.get(counter, 0)
        self._turns[counter] = turn + 1
        return self._numbers.draw(counter, turn)

    def continue_after(self, counter: str, number: int) -> None:
        """For a seed that gives numbers of its own."""
        self._numbers.skip(counter, number)

    def get(self, kind: type[R], record_id: str | int) -> R | None:
        key = str(record_id)
        touched = self._overlay.get(kind.collection, {})
        record = touched[key] if key in touched else self._seed(kind).get(key)
        return None if record is None else _lender(kind)(record)

    def has_seen(self, kind: type[Record], record_id: str) -> bool:
        """Whether a record has or had this id."""
        return record_id in self._overlay.get(kind.collection, {}) or record_id in self._seed(kind)

    def has_deleted(self, kind: type[Record]) -> bool:
        return None in self._overlay.get(kind.collection, {}).values()

    def require(self, kind: type[R], record_id: str | int) -> R:
        if (record := self.get(kind, record_id)) is None:
            raise NotFound(f"No {kind.noun} {record_id} exists.")
        return record

    def all(self, kind: type[R]) -> Iterator[R]:
        """Oldest first."""
        seed, touched = self._seed(kind), dict(self._overlay.get(kind.collection, {}))
        lend = _lender(kind)
        for key, seeded in seed.items():
            if (record := touched.pop(key, seeded)) is not None:
                yield lend(record)
        yield from (lend(record) for record in touched.values() if record is not None)

    def find(self, kind: type[R], **equal: object) -> list[R]:
        """The records whose fields equal these values, oldest first."""
        wanted = equal.items()
        fewest = min((self.index(kind).equal(k, v) for k, v in wanted), key=len, default=self._seed(kind))
        return [each for each in self.among(kind, fewest) if all(getattr(each, k) == v for k, v in wanted)]

    def select(self, kind: type[R], test: Callable[[R], bool]) -> list[R]:
        """The records that pass a test, oldest first. A Sieve spares it most of a large seed."""
        if not (isinstance(test, Sieve) and test.fragments):
            return [each for each in self.all(kind) if test(each)]
        index, text = self.index(kind), test.text
        fragment = rarest(test.fragments, lambda each: len(index.mentioning(text, each)))
        return [each for each in self.among(kind, index.mentioning(text, fragment)) if test(each)]

    def index(self, kind: type[Record]) -> SeedIndex:
        """It knows the seed alone. Pass its answers to `among`."""
        self._seed(kind)
        return self._store.indexes[kind.collection]

    def among(self, kind: type[R], ids: Iterable[str]) -> list[R]:
        """The records with these ids, and all that this trial has written, oldest first."""
        seed, touched = self._seed(kind), self._overlay.get(kind.collection, {})
        places = self.index(kind).places
        seeded = sorted((key for key in {*ids, *touched} if key in seed), key=places.__getitem__)
        keys = (*seeded, *(key for key in touched if key not in seed))
        records = (touched[key] if key in touched else seed[key] for key in keys)
        lend = _lender(kind)
        return [lend(record) for record in records if record is not None]

    def catch_up(self, wanted: Callable[[Record], bool]) -> None:
        """Let a stale read see these records as they are now. Any other request does so anyway."""
        if self.history.position == self.history.journal.position:
            return
        for collection, records in self.history.journal.overlay().items():
            for key, record in records.items():
                known = record or self._store.seed.get(collection, {}).get(key)
                if known is not None and wanted(known):
                    self._overlay.setdefault(collection, {})[key] = record

    def insert(self, record: R, *, bookkeeping: bool = False, actor: str = "agent") -> R:
        """Name an `actor` for what somebody else does in answer to the request."""
        if self.get(type(record), key := record.record_id) is not None:
            raise AlreadyExists(f"The {record.noun} {key} exists already.")
        self._stage(record, None, record, bookkeeping, actor)
        return record

    def update(self, record: R, *, bookkeeping: bool = False) -> R:
        """Replace the stored record that has this one's id."""
        self._stage(record, self.require(type(record), record.record_id), record, bookkeeping)
        return record

    def update_implied(self, old: R, new: R) -> R:
        """Update a record that need not be stored yet, such as a distant date of an endless series."""
        self._stage(new, old, new, False)
        return new

    def delete(self, record: Record, *, bookkeeping: bool = False) -> None:
        self._stage(record, self.require(type(record), record.record_id), None, bookkeeping)

    @contextmanager
    def acting(self, action: Action) -> Generator[None]:
        """Attribute what happens inside to one operation, and undo it if the system refuses.

        An operation that another one calls is part of its caller.
        """
        if self._acting:
            yield
            return
        self._acting, staged = True, len(self.changes)
        self.actions.append(action)
        try:
            yield
        except Exception as error:
            self._undo(staged)
            if isinstance(error, Refusal):
                self.actions[-1] = action.model_copy(update={"outcome": _outcome(action, error)})
            raise
        finally:
            self._acting = False

    @contextmanager
    def atomic(self) -> Generator[None]:
        """Undo every operation inside if an exception leaves it."""
        staged, acted = len(self.changes), len(self.actions)
        try:
            yield
        except Exception:
            self._undo(staged)
            for index, action in enumerate(self.actions[acted:], acted):
                if action.writes and action.outcome == "done":
                    self.actions[index] = action.model_copy(update={"outcome": "rejected"})
            raise

    @contextmanager
    def change_set(self) -> Generator[None]:
        """Like `atomic`, where the API promises it to its client, who then needs only one read-back."""
        first = len(self.actions)
        with self.atomic():
            yield
        self.actions[first:] = [e.model_copy(update={"change_set": first}) for e in self.actions[first:]]

    def drop_since(self, staged: int) -> None:
        self.dropped += (change.model_copy(update={"landed": False}) for change in self.changes[staged:])
        self._undo(staged)

    def _seed(self, kind: type[Record]) -> Mapping[str, Record]:
        if (collection := kind.collection) not in self._store.types:
            raise SystemOff(system_of(collection))
        return self._store.seed.get(collection, {})

    def _undo(self, keep: int) -> None:
        for change in reversed(self.changes[keep:]):
            self._overlay[change.collection][change.record] = self._store.parse(
                change.collection, change.before
            )
        del self.changes[keep:]

    def _stage(
        self, record: Record, old: Record | None, new: Record | None, bookkeeping: bool, actor: str = "agent"
    ) -> None:
        """Several writes to one record in one operation are one change."""
        collection, key = record.collection, record.record_id
        self._overlay.setdefault(collection, {})[key] = None if new is None else _lender(type(new))(new)
        if not self._journaled:
            return
        before, after = old.row() if old else None, new.row() if new else None
        place, action = len(self.changes), max(len(self.actions) - 1, 0)
        for index in reversed(range(place)):
            earlier = self.changes[index]
            if earlier.action != action:
                break
            if (earlier.collection, earlier.record) == (collection, key):
                place, before = index, self.changes.pop(index).before
                bookkeeping = earlier.bookkeeping and (bookkeeping or earlier.verb == "create")
                break
        if before == after:
            return
        if before is not None and after is not None:
            fields = describe_fields(type(record))
            altered = [name for name in after if after[name] != before[name]]
            continues = any(each.continued_in in altered for each in fields.values())
            bookkeeping |= not continues and all(fields[name].bookkeeping for name in altered)
        change = Change(
            verb="create" if before is None else "delete" if after is None else "update",
            collection=collection,
            record=key,
            before=before,
            after=after,
            bookkeeping=bookkeeping,
            actor=actor,
            action=action,
        )
        self.changes.insert(place, change)


_SANDBOX = __name__.removesuffix("engine.transaction")
"""What the module of every built-in record starts with."""


@cache
def _lender(kind: type[R]) -> Callable[[Record], R]:
    """A plug-in gets copies. Were it to alter a stored list in place, no change would be recorded."""
    ours = kind.__module__.startswith(_SANDBOX)
    if ours or not any(
        each.many or each.kind in ("object", "any") for each in describe_fields(kind).values()
    ):
        return cast("Callable[[Record], R]", _itself)
    return lambda record: cast(R, record.model_copy(deep=True))


def _itself(record: Record) -> Record:
    return record


def _outcome(action: Action, refusal: Refusal) -> str:
    # With a field, it is not the record that is missing but something that the request refers to.
    gone = isinstance(refusal, NotFound | Gone) and action.idempotent and refusal.field is None
    return "already" if gone or isinstance(refusal, AlreadyExists) else "rejected"
