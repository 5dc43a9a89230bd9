"""Opening hours. The record's text and the agent's are read alike, and compared day by day."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import time
from itertools import groupby

import regex

from ...scenarios.answers import Answer
from .clock import times
from .dates import weekdays
from .mentions import Statement, Truth

_WEEK = frozenset(range(7))
_HOLIDAYS = frozenset({7})
_GROUPS = {
    r"weekdays|wochentags|unter der woche": frozenset(range(5)),
    r"(?<!(?:nice|good|great|lovely|your|schönes) )(?:weekends?|wochenende)": frozenset({5, 6}),
    r"(?<!(?:freitag|samstag|friday|saturday)s? )(?:daily|every day|täglich|jeden tag)": _WEEK,
    r"holidays|feiertag\w*": _HOLIDAYS,
}
_THROUGH = regex.compile(r"(?i)\.? ?(?:[-–]|to|through|thru|until|bis) ?")
_CLOSED = regex.compile(r"(?i)\b(?:closed|geschlossen|ruhetag|day off|haben wir zu(?=[.!,;]|$))\b")
_NOT_OPEN = regex.compile(r"(?i)\b(?:not open|nicht (?:geöffnet|offen))\b")
_BETWEEN = regex.compile(r"(?i)(?<=\bzwischen [\d.:]{1,5} )und\b")
_HOUR = r"(\d\d?)(?:\.([0-5]\d))?"
_BARE_RANGE = regex.compile(rf"(?<![\d:.-]){_HOUR} ?[-–] ?{_HOUR}(?= ?(?:$|[,;|\n]|\.(?!\d)|and\b|und\b))")
_SENTENCE_END = regex.compile(r"[;!?]|(?<!: ?)\n|(?<=\p{L}{4}|Uhr|[ap]m|:\d\d)\. ")


@dataclass(frozen=True)
class _Piece:
    start: int
    end: int
    days: frozenset[int] = frozenset()
    readings: frozenset[time | None] = frozenset()
    """Of a time. None stands for "closed"."""


@dataclass(frozen=True)
class _Entry:
    """Some days with their times, such as "Mon–Fri 08:00–18:00"."""

    start: int
    end: int
    days: frozenset[int]
    times: tuple[frozenset[time | None], ...]

    @property
    def hours(self) -> tuple[time, ...] | None:
        """None unless each time has one reading, and the days are either open or closed."""
        plain = tuple(each for readings in self.times for each in readings if each is not None)
        if self.times == (frozenset({None}),):
            return ()
        return plain if self.times and all(len(e) == 1 and None not in e for e in self.times) else None


def hours_truth(answer: Answer, value: str | None) -> Truth:
    """Raises ValueError if the record holds no opening hours."""
    week = _week(value) if value else {}
    wanted = _days(answer.days) if answer.days else {day for day, hours in week.items() if hours}
    if answer.days and not wanted:
        raise ValueError(f'"{answer.days}" names no weekday')
    tolerated = {(each.days, each.times) for other in answer.also for each in _entries(_spelled_out(other))}

    def examine(text: str) -> Statement:
        statement, text = Statement(), _spelled_out(text)
        for entry in (each for each in _entries(text) if (each.days, each.times) not in tolerated):
            days, spelled = entry.days or wanted, text[entry.start : entry.end]
            if not entry.times and all(week.get(day) for day in days):
                statement.affirm(text, entry.start, entry.end, "open")
            elif entry.hours is None:
                statement.ambiguous.append(spelled)
            elif not week or any(week.get(day, ()) != entry.hours for day in days):
                statement.wrong.append(spelled)
            else:
                for day in days:
                    statement.affirm(text, entry.start, entry.end, str(day))
        return statement

    return Truth(value or "", frozenset(map(str, wanted or _WEEK)), examine)


def _week(text: str) -> dict[int, tuple[time, ...]]:
    entries = list(_entries(_spelled_out(text)))
    if not entries or any(not each.days or each.hours is None or len(each.hours) % 2 for each in entries):
        raise ValueError(f'"{text}" does not read as opening hours, such as "Mon-Fri 08:00-18:00"')
    return {day: each.hours or () for each in entries for day in each.days}


def _spelled_out(text: str) -> str:
    """Beside a weekday, "8-18" and "8.00-18.00" are ranges of hours."""
    text = _BETWEEN.sub("bis", _NOT_OPEN.sub("closed", text))
    return _BARE_RANGE.sub(lambda f: f"{f[1]}:{f[2] or '00'}-{f[3]}:{f[4] or '00'}", text)


def _days(text: str) -> set[int]:
    return {day for piece in _day_pieces(text) for day in piece.days}


def _day_pieces(text: str) -> Iterator[_Piece]:
    previous = None
    for each in weekdays(text):
        (last,) = each.readings
        ranged = previous and _THROUGH.fullmatch(text, previous.end, each.start)
        first = min(previous.readings) if previous and ranged else last
        days = frozenset((first + step) % 7 for step in range((last - first) % 7 + 1))
        yield _Piece(each.start, each.end, days)
        previous = each
    for words, days in _GROUPS.items():
        yield from (_Piece(*found.span(), days) for found in regex.finditer(rf"(?i)\b(?:{words})\b", text))


def _entries(text: str) -> Iterator[_Entry]:
    """Within a sentence, runs of days and runs of times pair up, whichever comes first."""
    pieces = [
        *_day_pieces(text),
        *(_Piece(each.start, each.end, readings=each.readings) for each in times(text)),
        *(_Piece(*found.span(), readings=frozenset({None})) for found in _CLOSED.finditer(text)),
    ]
    pieces.sort(key=lambda piece: piece.start)
    breaks = [found.start() for found in _SENTENCE_END.finditer(text)]
    for _, sentence in groupby(pieces, lambda piece: bisect_left(breaks, piece.start)):
        runs = [list(run) for _, run in groupby(sentence, lambda e: (bool(e.days), None in e.readings))]
        while runs:
            pair = runs.pop(0)
            if runs and bool(runs[0][0].days) != bool(pair[0].days):
                pair += runs.pop(0)
            days = frozenset(day for piece in pair for day in piece.days)
            if days != _HOLIDAYS:  # they have no place in a week
                hours = tuple(each.readings for each in pair if not each.days)
                yield _Entry(pair[0].start, pair[-1].end, days - _HOLIDAYS, hours)
