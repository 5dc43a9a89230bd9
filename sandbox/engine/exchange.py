"""One request to the sandbox: worked out first, so that a fault can decide what becomes of it."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Generic

from ...core.base.model import Row
from ...core.evidence.changes import Change
from ...core.protocols.exchange import Dialect, Key, Outcome, Reply
from ...core.protocols.misleading import ItemFault
from .errors import Unsupported
from .gaps import explained
from .half_stored import without
from .history import History, MadeUpState
from .journal import Journal
from .read_back import Read
from .store import Overlay, Store
from .transaction import Numbers, Transaction

_JUMP = timedelta(seconds=1)


class SandboxExchange(Generic[Reply]):
    def __init__(
        self,
        store: Store,
        journal: Journal,
        clock: Callable[[], datetime],
        numbers: Numbers,
        dialect: Dialect[Reply],
        answer: Callable[[Transaction], Reply],
        answer_unsupported: Callable[[str], Reply],
    ) -> None:
        self.dialect = dialect
        self._store = store
        self._journal = journal
        self._clock, self._now = clock, clock()
        self._numbers = numbers
        self._answer = answer
        self._answer_unsupported = answer_unsupported
        self._item_fault: ItemFault | None = None
        self._position = journal.position
        self.planned = self._current = self._work_out(journal.overlay())

    def catch_up(self) -> bool:
        jumped = self._clock() - self._now >= _JUMP
        if not jumped and self._position == self._journal.position:
            return False
        self._now, self._position = self._clock(), self._journal.position
        self.planned = self._current = self._work_out(self._journal.overlay())
        return True

    def shown_updates(self, updates: Mapping[int, Sequence[Change]]) -> list[int]:
        return self._read().shown_updates(updates)

    def may_show(self, writes: Mapping[Key, Sequence[Change]]) -> list[Key]:
        return self._read().may_show(writes) if writes else []

    async def commit(self, keep: int | None = None) -> Outcome[Reply]:
        return await self.commit_without((), keep)

    async def commit_without(self, fields: Sequence[str], keep: int | None) -> Outcome[Reply]:
        # A late write meets the state as it is when it lands, so idempotency keys still hold.
        outcome = self._refresh()
        cut = _cut(outcome.changes, keep)
        kept = [without(change, fields, self._store) for change in outcome.changes[:cut]]
        self._journal.append([change for change in kept if change.landed])
        dropped = (change.model_copy(update={"landed": False}) for change in outcome.changes[cut:])
        return replace(outcome, changes=(*kept, *dropped))

    async def commit_copy(self) -> Outcome[Reply]:
        return await self._variant(self._numbers.for_another_request(), None).commit()

    def by_item(self, fault: ItemFault) -> "SandboxExchange[Reply] | None":
        variant = self._variant(self._numbers, fault)
        return variant if variant.planned.items else None

    async def stale(self) -> Outcome[Reply]:
        return self._work_out(self._journal.overlay_at(0), position=0)

    async def shows(self, write: Sequence[Change], arguments: Row | None = None) -> tuple[bool, bool]:
        return self._read().shows(write, arguments or {})

    def _read(self) -> Read[Reply]:
        return Read(self._store, self._journal, self._work_out, self._refresh().reply, self.dialect.face)

    def _variant(self, numbers: Numbers, item_fault: ItemFault | None) -> "SandboxExchange[Reply]":
        variant = copy(self)
        variant._numbers, variant._item_fault, variant._position = numbers, item_fault, self._journal.position
        variant.planned = variant._current = variant._work_out(self._journal.overlay())
        return variant

    def _refresh(self) -> Outcome[Reply]:
        if self._position != self._journal.position:
            self._position, self._current = self._journal.position, self._work_out(self._journal.overlay())
        return self._current

    def _work_out(self, overlay: Overlay, position: int | None = None) -> Outcome[Reply]:
        supposed = overlay.supposed if isinstance(overlay, MadeUpState) else {}
        history = History(
            self._store, self._journal, self._journal.position if position is None else position, supposed
        )
        tx = Transaction(self._store, overlay, self._now, self._numbers, history=history)
        tx.item_fault = self._item_fault
        try:
            with tx.atomic():
                reply = self._answer(tx)
        except Unsupported as gap:
            return Outcome(self._answer_unsupported(str(gap)), unsupported=explained(gap))
        changes = sorted((*tx.changes, *tx.dropped), key=lambda change: change.action)
        return Outcome(reply, tuple(tx.actions), tuple(changes), items=tx.spoiled_items)


def _cut(changes: Sequence[Change], keep: int | None) -> int:
    """Where a partial commit stops. Bookkeeping and others' answers stay with the change before them."""
    judged = [
        index for index, change in enumerate(changes) if not change.bookkeeping and change.actor == "agent"
    ]
    return len(changes) if keep is None or keep >= len(judged) else judged[keep]
