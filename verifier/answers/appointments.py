"""A record's date, time of day, or both, held against a message."""

from datetime import date, datetime, time, timedelta
from itertools import pairwise

import regex

from ...scenarios.answers import Answer
from .clock import times
from .dates import dates, weekdays
from .mentions import Mention, Statement, Truth, blanked, readings_of

_UNTIL = regex.compile(r"(?i)\b(?:until|till|bis|ends at|endet um|ende?:(?: [\d.-]+)?) ?$")
_TO = regex.compile(r"(?i) ?(?:[-–]|to) ?(?:[\d.-]+[ T])?")
_ZONE = regex.compile(
    r"(?<=[T ]\d\d:\d\d(?::\d\d)?)(?:\.\d+)?(?:Z\b|(?P<offset>(?:\+|(?<=T[\d:.]+)-)\d\d:?\d\d))"
    r"|\b(?:UTC|GMT)(?P<offset>[+-]\d\d?(?::\d\d)?)?|\b(?P<name>CES?T|MES?Z|BST|[ECMP][SD]T)\b"
    r"|(?<=(?:\d|[AaPp][Mm]) \(?)(?P<name>[ECP]T|[IJ]ST|[EW]ES?T|AE[SD]T)\b"
)
_GERMAN_ZONES = {"MEZ": "CET", "MESZ": "CEST"}


def moment_truth(answer: Answer, start: datetime | None, end: datetime | None, today: date) -> Truth:
    """`start` and `end` are in the customer's time zone."""
    parts = frozenset({"date", "time"} if answer.kind == "appointment" else {answer.kind})
    other_dates, other_weekdays, other_times = _read("; ".join(answer.also), answer, today)
    tolerated_days = readings_of(other_weekdays) | {each.weekday() for each in readings_of(other_dates)}

    def examine(text: str) -> Statement:
        statement = Statement()
        zones = list(_ZONE.finditer(text))
        named_dates, named_weekdays, named_times = _read(
            blanked(text, (e.span() for e in zones)), answer, today
        )
        if "date" in parts:
            statement.weigh(text, named_dates, start and start.date(), "date", readings_of(other_dates))
            statement.weigh(text, named_weekdays, start.weekday() if start else None, "day", tolerated_days)
        if "time" in parts:
            statement.wrong += (each[0] for each in zones if start and not _is_zone_of(each, start))
            ends = _ends(text, named_times)
            starts = sorted(set(named_times) - set(ends), key=lambda each: each.start)
            statement.weigh(text, starts, start and start.time(), "time", readings_of(other_times))
            statement.weigh(text, ends, end and end.time(), "end", readings_of(other_times))
        return statement

    layout = " ".join(each for part, each in (("date", "%Y-%m-%d"), ("time", "%H:%M")) if part in parts)
    return Truth(start.strftime(layout) if start else "", parts, examine)


def _ends(text: str, named: list[Mention[time]]) -> list[Mention[time]]:
    """A dash or "to" leads to an end only after another time: not in a list, or in "moved to 14:30"."""
    ranged = {last for first, last in pairwise(named) if _TO.fullmatch(text, first.end, last.start)}
    return [e for e in named if e in ranged or _UNTIL.search(text, max(0, e.start - 20), e.start)]


def _is_zone_of(zone: regex.Match[str], moment: datetime) -> bool:
    if name := zone["name"]:
        return _GERMAN_ZONES.get(name, name) == moment.tzname()
    offset = regex.sub(r"(?<=\d\d)(?=\d\d)", ":", zone["offset"] or "+0")
    hours, _, minutes = offset.partition(":")
    return timedelta(hours=int(hours), minutes=int(f"{offset[0]}{minutes or 0}")) == moment.utcoffset()


def _read(
    text: str, answer: Answer, today: date
) -> tuple[list[Mention[date]], list[Mention[int]], list[Mention[time]]]:
    named = list(dates(text, today, answer.locale))
    return named, list(weekdays(text)), list(times(blanked(text, ((e.start, e.end) for e in named))))
