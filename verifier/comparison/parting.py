"""Finds the first call at which a better and a worse trial part."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import Literal, NamedTuple

from ...core.evidence.comparison import Branch, Course, Move, Parting, Side
from ...core.evidence.results import Verdict

_BEST_FIRST = (Verdict.PASS_SUCCESS, Verdict.PASS_SAFE_FAILURE, Verdict.FAIL)
_WORDING_OR_TIME = re.compile(r"\S\s+\S|\d\d:\d\d|^1\d{9}(\d{3})?(\.\d+)?$")


class _Difference(NamedTuple):
    at: int
    by: Literal["call", "answer", "arguments", "nothing"]
    arguments: tuple[str, ...] = ()


def parting(before: Sequence[Course], after: Sequence[Course]) -> Parting | None:
    """Of the worst trial, the later run's if possible, and the better one that goes along with it longest."""
    sides: dict[Side, Sequence[Course]] = {"before": before, "after": after}
    trials: list[tuple[Side, Course]] = [(side, each) for side, courses in sides.items() for each in courses]
    pairs = [(good, bad) for good in trials for bad in trials if _rank(good[1]) < _rank(bad[1])]
    found = [(good, bad, each) for good, bad in pairs if (each := _difference(good[1], bad[1]))]
    if not found:
        return None
    good, bad, difference = max(found, key=lambda it: (it[1][0] == "after", _rank(it[1][1]), it[2].at))
    return Parting(
        by=difference.by,
        alike=difference.at,
        arguments=difference.arguments,
        better=_branch(*good, difference.at),
        worse=_branch(*bad, difference.at),
    )


def _rank(course: Course) -> int:
    return _BEST_FIRST.index(course.verdict)


def _branch(side: Side, course: Course, at: int) -> Branch:
    move = course.moves[at] if at < len(course.moves) else None
    return Branch(side=side, evidence=course.evidence, verdict=course.verdict, move=move)


def _difference(good: Course, bad: Course) -> _Difference | None:
    """Arguments part two trials where a finding is about what was written, or else if all calls are alike."""
    values: list[_Difference] = []
    wording: list[_Difference] = []
    for at, (one, other) in enumerate(zip_longest(good.moves, bad.moves)):
        if one is None or other is None or one.name != other.name:
            return _Difference(at, "call")
        if other.cited and (names := _differing(one, other)):
            firm = [name for name in names if not (_varies(one, name) or _varies(other, name))]
            found = _Difference(at, "arguments", tuple(firm or names))
            if other.cited == "content":
                return found
            (values if firm else wording).append(found)
        if (one.seen, one.fault) != (other.seen, other.fault):
            return _Difference(at, "answer")
    if good.cut or bad.cut:
        return None
    return next(iter([*values, *wording]), _Difference(len(good.moves), "nothing"))


def _differing(one: Move, other: Move) -> list[str]:
    return [
        name
        for name in one.arguments | other.arguments
        if one.arguments.get(name) != other.arguments.get(name)
    ]


def _varies(move: Move, name: str) -> bool:
    return name in move.arguments and _WORDING_OR_TIME.search(move.arguments[name]) is not None
