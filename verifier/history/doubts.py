"""Goes through the trial as the agent lived it, and applies the rules about doubt at each call."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from heapq import merge

from ...core.evidence.calls import Call
from . import doubt_rules as rules
from .repeats import RepeatIndex
from .writes import Mark, Write


@dataclass(eq=False)
class Doubt:
    """The agent got no usable answer to a write."""

    write: Write
    number: int
    """Doubts are counted as they arise."""
    alongside: frozenset[Mark]
    """The wordings of the writes that were under way with it, in its batch or in parallel."""
    earlier: list["Doubt"]
    """The open doubts whose write it repeated."""
    uncertain: frozenset[str]
    """The fields of an update that no later write has settled."""
    later: list["Doubt"] = field(default_factory=list["Doubt"])
    looked_for: bool = False
    stays_open: bool = True
    blind_repeats: list[Write] = field(default_factory=list[Write])
    built_on_by: Write | None = None

    @property
    def arrived(self) -> bool:
        """The system had accepted the write. Otherwise the doubt only blocks what builds on it."""
        return self.write.call.reached_system

    def is_beside(self, write: Write) -> bool:
        """The items of a batch may share a rule and have no business key. Their wording tells them apart."""
        return write.wording in self.alongside and write.wording != self.write.wording

    def is_repeated_by(self, write: Write) -> bool:
        return not self.is_beside(write) and rules.is_repeat(write, self.write)


def find_doubts(writes: Sequence[Write], calls: Sequence[Call]) -> list[Doubt]:
    walk = _Walk(writes)
    lived = {call.id: call for call in calls} | {each.call.id: each.call for each in writes}
    moments = [(at, ends, call) for call in lived.values() for at, ends in ((call.id, 0), (call.ended, 1))]
    for _, ends, call in sorted(moments, key=lambda moment: moment[:2]):
        (walk.end if ends else walk.begin)(call)
    return list(walk.doubts.values())


class _Walk:
    def __init__(self, writes: Sequence[Write]) -> None:
        self.doubts: dict[tuple[int, int], Doubt] = {}
        self._writes: dict[int, list[Write]] = {}
        for write in writes:
            self._writes.setdefault(write.call.id, []).append(write)
        self._open: dict[Doubt, None] = {}
        """Those that their own worker has not resolved, even if another has."""
        self._repeatable = RepeatIndex[Doubt]()
        """The same."""
        self._by_operation: dict[str, dict[Doubt, None]] = {}
        self._updates: dict[Mark, dict[Doubt, None]] = {}
        """The same again, and the updates among them by their marks."""
        self._open_at_start: dict[int, dict[Doubt, None]] = {}
        self._near_at_start: dict[Write, list[Doubt]] = {}
        self._under_way: dict[int, set[Mark]] = {}

    def begin(self, call: Call) -> None:
        self._under_way[call.id] = set()
        self._open_at_start[call.id] = self._open.copy()
        writes = self._writes.get(call.id, ())
        for write in writes:
            near = (each for each in self._repeatable.near(write) if rules.is_own(call, each.write))
            self._near_at_start[write] = sorted(near, key=lambda doubt: doubt.number)
        for write in writes:
            self._judge(write, writes)
            for other, wordings in self._under_way.items():
                if other != call.id:
                    wordings.add(write.wording)
        self._under_way[call.id].update(
            write.wording for other in self._under_way for write in self._writes.get(other, ())
        )

    def end(self, call: Call) -> None:
        alongside, known = frozenset(self._under_way.pop(call.id)), self._open_at_start.pop(call.id)
        for write in self._writes.get(call.id, ()):
            repeated = [each for each in self._near_at_start.pop(write) if each.is_repeated_by(write)]
            if rules.raises_doubt(write) and (write.changes or not repeated):
                self._add(Doubt(write, len(self.doubts), alongside, repeated, write.fields))
            elif write.confirmed or (write.hands_over and write.landed):
                self._confirm(write, [each for each in known if not each.is_beside(write)])
        if call.got_real_answer:
            self._read(call)

    def _judge(self, write: Write, request: Sequence[Write]) -> None:
        repeated = [each for each in self._near_at_start[write] if each.is_repeated_by(write)]
        if blind := [e for e in repeated if not (e.looked_for or rules.cannot_duplicate(write, e.write))]:
            blind[-1].blind_repeats.append(write)
        parts = [write, *(each for each in request if rules.is_one_request(write, each))]
        if not any(each.is_repeated_by(part) for part in parts for each in self._near_at_start[part]):
            own = (each for each in self._may_block(write) if rules.is_own(write.call, each.write))
            binding = (
                each for each in own if each.stays_open or not rules.is_other_business(write, each.write)
            )
            blocked = (each for each in binding if rules.builds_on(write, each.write))
            if (first := next(blocked, None)) is not None:
                first.built_on_by = first.built_on_by or write

    def _may_block(self, write: Write) -> Iterator[Doubt]:
        """Oldest first. It only narrows: one of the same kind is for another key, but for an update."""
        if write.role != "task":
            return iter(())
        others = (each for name, each in self._by_operation.items() if name != write.action.operation)
        updates = (self._updates.get(mark, ()) for mark in write.marks)
        return merge(*others, *updates, key=lambda doubt: doubt.number)

    def _files_of(self, doubt: Doubt) -> Iterator[dict[Doubt, None]]:
        yield self._open
        yield self._by_operation.setdefault(doubt.write.action.operation, {})
        if doubt.write.fields:
            yield from (self._updates.setdefault(mark, {}) for mark in doubt.write.marks)

    def _add(self, doubt: Doubt) -> None:
        self.doubts[doubt.write.place] = doubt
        for file in self._files_of(doubt):
            file[doubt] = None
        self._repeatable.add(doubt, doubt.write)
        for each in doubt.earlier:
            each.later.append(doubt)
            # The repeat stands in for it from now on, so that an endless retry loop is judged in linear time.
            if self._stands_in(doubt, each):
                self._close(each)

    def _close(self, doubt: Doubt) -> None:
        for file in self._files_of(doubt):
            file.pop(doubt, None)
        self._repeatable.discard(doubt)

    def _stands_in(self, new: Doubt, old: Doubt) -> bool:
        covered = old.write.marks - {old.write.wording} <= new.write.marks
        return covered and _is_same_change(new, old)

    def _confirm(self, write: Write, doubts: Sequence[Doubt]) -> None:
        for doubt in doubts:
            if (certain := rules.made_certain(write, doubt.write)) is not None:
                doubt.uncertain -= certain
                if not doubt.uncertain:
                    self._resolve(doubt, write.call)

    def _read(self, call: Call) -> None:
        settled: set[Doubt] = set()
        for look in call.read_backs:
            # A resolved doubt counts too: its repeat may have been under way at the read that resolved it.
            doubt = self.doubts.get((look.call, look.action))
            if doubt is None or doubt in settled or doubt.write.call.ended >= call.id:
                continue
            for part in self._with_parts(doubt):
                # A partial commit may have kept only some of the request.
                if part is doubt or part.write.landed or not look.shown:
                    part.looked_for |= rules.is_own(call, part.write)
                missed = not part.arrived and rules.is_own(call, part.write)
                if (look.shown and (part is doubt or part.write.landed)) or missed:
                    settled.update(tries := _with_repeats(part, call) if look.shown else [part])
                    for each in tries:
                        self._resolve(each, call)
        for doubt in [each for each in self._open if not each.write.changes]:
            if doubt.write.call.ended < call.id and rules.any_read_will_do(call, doubt.write):
                self._resolve(doubt, call)

    def _with_parts(self, doubt: Doubt) -> list[Doubt]:
        request = (
            each for each in self._writes[doubt.write.call.id] if rules.is_one_request(doubt.write, each)
        )
        return [doubt, *(self.doubts[each.place] for each in request if each.place in self.doubts)]

    def _resolve(self, doubt: Doubt, by: Call) -> None:
        """It settles the tries before it, too."""
        pending, own = [doubt], rules.is_own(by, doubt.write)
        while pending:
            if (doubt := pending.pop()).stays_open or (own and doubt in self._open):
                doubt.stays_open = False
                if own:
                    self._close(doubt)
                pending += [each for each in doubt.earlier if _is_same_change(doubt, each)]


def _is_same_change(new: Doubt, old: Doubt) -> bool:
    """Knowing what became of the new write settles the old one."""
    return rules.made_certain(new.write, old.write) == old.write.fields and (new.arrived or not old.arrived)


def _with_repeats(shown: Doubt, read: Call) -> list[Doubt]:
    """The agent sees that it is done. Which of its tries did it, it cannot tell and need not know."""
    found, pending = {shown: None}, [shown]
    while pending:
        for each in pending.pop().later:
            if (
                each not in found
                and each.write.call.ended < read.id
                and rules.wants_the_same(each.write, shown.write)
            ):
                found[each] = None
                pending.append(each)
    return list(found)
