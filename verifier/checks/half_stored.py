"""A write in doubt was stored in part, and the agent added the rest without seeing that it is missing."""

from ...core.evidence.changes import Change, left_out
from ...scenarios.matchers import is_empty
from ..history import History
from ..history.doubt_rules import cannot_duplicate, is_own, is_repeat
from ..history.doubts import Doubt
from ..history.fit import is_withdrawn
from ..history.rulebook import Rulebook, among, business_key
from ..history.writes import Write


def blind_completion(doubt: Doubt, history: History) -> Write | None:
    """The first write that would have doubled a part, had all of it been stored."""
    first, rules = doubt.write, history.rules
    if first.call.fault is None or first.call.fault.commit != "partial":
        return None
    missing = left_out([each for each in history.evidence.changes if (each.call, each.action) == first.place])
    looks = [
        (call.ended, look.misses_the_rest)
        for call in history.evidence.calls
        for look in call.read_backs
        if (look.call, look.action) == first.place and call.got_real_answer
    ]
    for write in (each for each in history.writes if each.call.id > first.call.ended):
        if write.subjects & first.subjects and any(
            is_withdrawn(each.after, rules.fields(each)) for each in write.changes
        ):
            return None  # it starts afresh
        # With no look at all, the other rules about doubt apply.
        missed = [misses for ended, misses in looks if ended < write.call.id]
        if not (missed and all(missed) and is_own(write.call, first)) or cannot_duplicate(write, first):
            continue
        whole_again = not write.fields and is_repeat(write, first)
        if not whole_again and any(
            _supplies(each, part, rules) for each in write.changes for part in missing
        ):
            return write
    return None


def _supplies(change: Change, part: Change, rules: Rulebook) -> bool:
    if (change.verb, change.collection) != (part.verb, part.collection):
        return False
    if change.verb != "create":
        lost = list(part.lost) or rules.touched(part)
        return change.record == part.record and any(among(name, lost) for name in rules.touched(change))
    fields, rule = rules.fields(change), rules.first_permitting(change)
    shared = (
        name for name, info in fields.items() if not info.bookkeeping and _is_content(name, change, part)
    )
    names = rule.once_per if rule and rule.once_per else list(shared)
    return business_key(names, change.row, fields) == business_key(names, part.row, fields)


def _is_content(name: str, *changes: Change) -> bool:
    """Both have a value, and it is not the running number that ends each one's id."""
    values = [(each.record, each.row.get(name)) for each in changes]
    numbered = all(record.endswith(str(value)) for record, value in values)
    return not (numbered or any(is_empty(value) for _, value in values))
