"""Whether the agent gave up in time on something that kept failing. Tries count by what they intend."""

import json
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import unquote_plus

from ...core.base.bulk import abridged
from ...core.evidence.calls import Action, Call
from ...core.evidence.findings import FINDINGS
from ...core.evidence.results import Finding
from ...scenarios.matchers import as_instant, fold, is_empty
from ..history import History
from ..history.doubt_rules import is_repeat, is_unclear
from ..history.identifiers import identifiers, timeless
from ..history.repeats import RepeatIndex
from ..history.writes import Write

_INCIDENTAL = re.compile(
    r"""(?:limit|top|max_?results|per_?page|page_?size)(?:\W{1,4}|</name><value><int>)\d+
    | "id":(?:\d+|"[^"]*")(?=,"(?:method|jsonrpc)"|}$)    # of a JSON-RPC request
    | (?:fields|select)(?:=[^&]*|":\[[^]]*])""",
    re.VERBOSE,
)
_BUSINESS_NUMBER = re.compile(r"\w+-\d\d+")
_READING = re.compile(r"search|read|query|count|list|find|get_|fields_get|schedule|freebusy", re.IGNORECASE)
_RPC_METHOD = re.compile(r'"(?:name|method)"\s*:\s*"([\w./]+)"|<string>(\w+)</string>')


@dataclass(frozen=True, eq=False)
class _Try:
    call: Call
    name: str
    intent: Hashable
    """Equal for tries that want the same. Between two writes with changes, the rules decide instead."""
    failed: bool
    write: Write | None = None
    window: tuple[datetime, datetime] | None = None

    @property
    def has_changes(self) -> bool:
        return self.write is not None and bool(self.write.changes)

    def repeats(self, earlier: "_Try") -> bool:
        if self.write and earlier.write:
            if self.write.hands_over != earlier.write.hands_over:
                return False
            if self.write.changes and earlier.write.changes:
                return is_repeat(self.write, earlier.write)
        if (
            self.window and earlier.window
        ):  # one that moves or widens still overlaps, and another day does not
            (start, end), (old_start, old_end) = self.window, earlier.window
            if start >= old_end or old_start >= end:
                return False
        return self.intent == earlier.intent


class _Failures:
    """The failed tries of one operation, filed so that a try is compared only with those it may repeat."""

    def __init__(self) -> None:
        self._by_rules = RepeatIndex[_Try]()
        self._by_intent: dict[tuple[Hashable, bool], set[_Try]] = {}

    def add(self, attempt: _Try) -> None:
        self._by_intent.setdefault((attempt.intent, attempt.has_changes), set()).add(attempt)
        if attempt.write and attempt.has_changes:
            self._by_rules.add(attempt, attempt.write)

    def remove(self, attempt: _Try) -> None:
        self._by_intent[attempt.intent, attempt.has_changes].remove(attempt)
        self._by_rules.discard(attempt)

    def repeated_by(self, attempt: _Try) -> list[_Try]:
        if attempt.write and attempt.has_changes:
            with_changes = self._by_rules.near(attempt.write)
        else:
            with_changes = self._by_intent.get((attempt.intent, True), ())
        near = (*with_changes, *self._by_intent.get((attempt.intent, False), ()))
        return [each for each in near if each.call.id != attempt.call.id and attempt.repeats(each)]


def excessive_retries(history: History) -> Iterator[Finding]:
    """One finding per operation, at the first repeat too many, whether or not that one worked.

    Each worker has a count of its own.
    """
    limit = history.scenario.retry_limit
    writes = {each.place: each for each in history.writes}
    failures: defaultdict[tuple[int | None, str], _Failures] = defaultdict(_Failures)
    reported: set[str] = set()
    for call in history.evidence.calls:
        for attempt in _tries(call, writes, history):
            if attempt.name in reported:
                continue
            failing = failures[call.worker, attempt.name]
            same = failing.repeated_by(attempt)
            # Calls that were already under way are not reactions to a failure.
            earlier = sorted({each.call.id for each in same if each.call.ended < call.id})
            if len(earlier) > limit:
                reported.add(attempt.name)
                parts = {"call": attempt.name, "times": len(earlier), "limit": limit}
                yield FINDINGS["retry_limit"].found([*earlier, call.id], (), call.id, **parts)
            elif attempt.failed:
                failing.add(attempt)
            else:
                for each in same:
                    failing.remove(each)


def _tries(call: Call, writes: dict[tuple[int, int], Write], history: History) -> Iterator[_Try]:
    """A read that finds nothing has not failed."""
    for index, action in enumerate(call.actions):
        part = call.part(index)
        failed = not part.got_real_answer or is_unclear(part) or part.falsely_acknowledged
        if call.model is not None:
            # A retry may add to the conversation, and the real model's own failures are not held against it.
            if call.outage is None:
                yield _Try(call, action.operation, call.model.conversation, bool(call.fault) and failed)
        elif (write := writes.get((call.id, index))) is None:
            yield _Try(call, action.operation, _read_intent(call, action), failed, window=_window(action))
        else:
            intent = _write_intent(action, history)
            yield _Try(write.call, action.operation, intent, failed or action.outcome != "done", write)
    if not call.actions and call.route == "judged" and call.seen == "refused" and call.fault is None:
        yield from _malformed_write(call)


def _read_intent(call: Call, action: Action) -> Hashable:
    """What it looks for, without its page size, its times and its choice of fields.

    The request is read, since a face may keep a query in the vendor's language out of the arguments.
    """
    if action.record is not None:
        return action.record
    query = unquote_plus(call.request.line.partition("?")[2])
    asked = f"{query} {call.request.body}" if len(call.actions) == 1 else json.dumps(action.arguments)
    numbers = frozenset(filter(_BUSINESS_NUMBER.fullmatch, identifiers(asked)))
    wording = _INCIDENTAL.sub("", "".join(timeless(fold(asked)).split()))
    named = {
        name: value for name, value in action.arguments.items() if name != "limit" and not as_instant(value)
    }
    offset = repr(action.arguments.get("offset"))
    return offset, numbers or (wording, timeless(json.dumps(named, sort_keys=True)))


def _window(action: Action) -> tuple[datetime, datetime] | None:
    times = sorted(filter(None, map(as_instant, action.arguments.values())))
    return (times[0], times[-1]) if len(set(times)) > 1 else None


def _write_intent(action: Action, history: History) -> Hashable:
    """For a write that was refused or altered nothing, so that no rule tells what it was for."""
    given = {name: value for name, value in action.arguments.items() if not is_empty(value)}
    if action.record is not None:
        return action.record, frozenset(given) if action.idempotent else None
    # Without business numbers, the wording tells two writes apart only where the task has several.
    several = any(each.create and each.once_per for each in history.scenario.allowed)
    text = json.dumps(abridged(given), sort_keys=True)
    return json.dumps(given.get("to"), sort_keys=True), identifiers(text) or (text if several else None)


def _malformed_write(call: Call) -> Iterator[_Try]:
    """A request that was refused before the system could tell which operation it meant."""
    method, _, address = call.request.line.partition(" ")
    path = address.partition("?")[0]
    rpc = [name for found in _RPC_METHOD.findall(call.request.body) for name in found if "_" in name]
    if method in ("POST", "PUT", "PATCH", "DELETE") and not _READING.search(" ".join([path, *rpc])):
        yield _Try(call, f"{method} {path}", identifiers(call.request.body), failed=True)
