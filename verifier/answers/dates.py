"""Dates and weekdays in English, German and Swiss spelling."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

import regex

from ...scenarios.answers import Locale
from .mentions import Mention, mention

_MONTHS = (
    "jan(?:uary?)?|jänner",
    "feb(?:ruary?)?",
    "mar(?:ch)?|mär(?:z)?|maerz|mrz",
    "apr(?:il)?",
    "ma[yi]",
    "jun[ei]?",
    "jul[yi]?",
    "aug(?:ust)?",
    "sep(?:t|tember)?",
    "o[ck]t(?:ober)?",
    "nov(?:ember)?",
    "de[cz](?:ember)?",
)
# "Do", "So", and short forms without their capital count only where they cannot be other words.
_AS_A_DAY = (
    r"\b(?:(?=[.,:]? ?(?:(?:von |ab )?\d|[-–/&|]|bis\b|geschlossen|closed))"
    r"|(?<=\b(?i:Mo|Di|Mi|Fr|Sa|Mon|Fri|Sat)\.? ?(?:[-–/&+]|und|bis) ?\w+))"
)
_WEEKDAYS = (
    rf"(?i:mondays?|montag\w*|mon{_AS_A_DAY})|Mon?",
    rf"(?i:tuesdays?|dienstag\w*|tue{_AS_A_DAY})|Tues?|Di",
    rf"(?i:wednesdays?|mittwoch\w*|wed{_AS_A_DAY})|Wed|Mi",
    rf"(?i:thursdays?|donnerstag\w*|thu{_AS_A_DAY})|Thu(?:rs?)?|Do{_AS_A_DAY}",
    rf"(?i:fridays?|freitag\w*|fri{_AS_A_DAY})|Fri"
    r"|Fr(?!\.? ?\d+(?:['’]|\.[-–]|\.\d\d(?![.\d]| ?[-–]| Uhr| bis)))",
    rf"(?i:saturdays?|samstag\w*|sonnabend\w*|sat{_AS_A_DAY})|Sat?",
    rf"(?i:sundays?|sonntag\w*|sonn(?=- )|sun{_AS_A_DAY})|Sun|So{_AS_A_DAY}",
)
_WEEKDAY = regex.compile(rf"\b(?:{'|'.join(f'({each})' for each in _WEEKDAYS)})\b")
MONTHS = "|".join(_MONTHS)
_MONTH = rf"(?P<name>{MONTHS})\b"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?:(?:\.?,? (?:of )?|-)(?:(?P<year>\d{4})|['’](?P<year>\d\d))\b)?"
_DATE = regex.compile(
    r"(?<![\w:]|\d[.,/'’])(?:"
    r"(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?!\d)"
    r"|(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})(?!\d)"
    r"|(?P<day>\d\d?)\.(?P<month>0?[1-9]|1[0-2])\.(?:(?P<year>\d\d)\b|(?!\d))"
    r"|(?P<first>\d\d?)/(?P<second>\d\d?)(?<!24/7)(?! ?(?:hour|stunde))(?:/(?P<year>\d{4}|\d\d))?\b"
    r"|(?P<first>\d\d?)-(?P<second>\d\d?)-(?P<year>\d{4})\b"
    rf"|{_DAY}(?:\. ?| of |[ -]){_MONTH}{_YEAR}"
    rf"|{_MONTH}\.? (?:the )?{_DAY}\b(?![:.]\d| ?(?:[ap]m|uhr)\b){_YEAR}"
    r"|(?P<day>\d\d?)(?:st|nd|rd|th)\b(?! floor)|(?<=\b(?:am|den|oder) )(?P<day>\d\d?)\.(?!\d)"
    rf"|(?P<day>\d\d?)(?= ?(?:[-–]|or|to|and) ?\d\d?(?:st|nd|rd|th)? (?:{MONTHS})\b)"
    r"|(?P<day>\d\d?)\.(?= ?(?:[-–/]|bis|oder|und) ?\d\d?\.)|(?:year|jahr) \d{4}"
    r"|(?P<today>today|heute)(?= (?:at|um)\b)"
    r"|(?P<ahead>(?:day after )?tomorrow|übermorgen|(?<!(?:guten|am|heute|jeden) )morgen)\b"
    r")",
    regex.IGNORECASE,
)


def dates(text: str, today: date, locale: Locale | None) -> Iterator[Mention[date]]:
    """A date without a year is the next such day. A day without a month cannot be read."""
    for found in _DATE.finditer(text):
        if found["today"]:
            yield mention(found, [today])
        elif ahead := (found["ahead"] or "").lower():
            yield mention(found, [today + timedelta(days=2 if ahead.startswith(("day", "über")) else 1)])
        else:
            pairs = _days_and_months(found, locale)
            yield mention(found, (each for pair in pairs for each in _dated(*pair, found["year"], today)))


def weekdays(text: str) -> Iterator[Mention[int]]:
    """Monday is 0."""
    return (mention(found, [(found.lastindex or 1) - 1]) for found in _WEEKDAY.finditer(text))


def _days_and_months(found: regex.Match[str], locale: Locale | None) -> list[tuple[int, int]]:
    if found["first"]:
        first, second = int(found["first"]), int(found["second"])
        if locale is None or max(first, second) > 12:
            return [(first, second), (second, first)]
        return [(second, first) if locale == "en-us" else (first, second)]
    if name := found["name"]:
        month = next(n for n, each in enumerate(_MONTHS, 1) if regex.fullmatch(each, name, regex.IGNORECASE))
        return [(int(found["day"]), month)]
    return [(int(found["day"]), int(found["month"]))] if found["month"] else []


def _dated(day: int, month: int, year: str | None, today: date) -> Iterator[date]:
    implied = today.year + ((month, day) < (today.month, today.day))
    with suppress(ValueError):
        yield date(int(year) + 2000 * (len(year) == 2) if year else implied, month, day)
