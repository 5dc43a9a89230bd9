"""Times of day in English, German and Swiss spelling."""

from collections.abc import Iterator
from datetime import time

import regex

from .mentions import Mention, mention

_SUFFIX = (
    r"(?: ?(?P<half>[ap])(?:m\b(?! (?:\0|\d\d?\.|\p{L}+tag|mittwoch))|\. ?m\b\.?)"
    r"| ?(?P<clock>uhr|h|o['’]clock)\b)"
)
_RANGE = r" ?(?:[-–]|to|until|bis|or|oder) ?"
_EVENING = (
    r"in the (?:afternoon|evening)|at night|tonight|abends|nachmittags|(?:am|heute) (?:abend|nachmittag)"
)
_HOUR_WORDS = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    "|eins?|zwei|drei|vier|fünf|sechs|sieben|acht|neun|zehn|elf|zwölf"
)
_TIME = regex.compile(
    r"\b(?P<words>(?:half(?: past)?|(?:quarter|five|ten|twenty) (?:past|to)|halbi?|dreiviertel"
    rf"|(?:viertel|fünf|zehn|zwanzig) (?:nach|vor|ab)) (?:\d\d?|{_HOUR_WORDS})"
    rf"|(?:{_HOUR_WORDS}) (?:o['’]clock|uhr|[ap]m)|midnight|mitternacht)\b|\b(?P<noon>(?:12 )?noon)\b"
    r"|(?<!\d|\d[.,:'’]|[^\WT\d])(?P<hour>\d\d?)"
    rf"(?:(?:(?P<mark>[:.h])| uhr )(?P<minute>[0-5]\d)(?::[0-5]\d)?)?(?!\d|[.,'’]\d){_SUFFIX}?"
    rf"(?: (?P<evening>{_EVENING}))?",
    regex.IGNORECASE,
)
_LED = regex.compile(r"(?i)(?:\b(?:at|from|until|um|von|ab|bis)|\0,?) $")
_STANDS_ALONE = regex.compile(rf"(?i)$|[.,;!?)\n]|{_RANGE}\d| (?:on|am|instead|statt)\b")
_IN_THE_EVENING = regex.compile(rf"(?i)\b(?:{_EVENING}) (?:at|um) $")
_DURATION_OR_PRICE = regex.compile(
    r"(?i)(?<=\b(?:takes|lasts|duration:?|dauert?:?|within|innert) (?:about |ca\. |etwa )?)[\d.]+ ?h\b"
    r"|\d+ ?h (?:before|in advance|vorher|im voraus)|[\d.]+ ?(?:chf|eur|€|franken)"
)
_LINKED = regex.compile(f"(?i){_RANGE}")
_BEFORE_A_TIME = regex.compile(rf"(?i){_RANGE}\d\d?(?:(?:[:.]\d\d)?{_SUFFIX}|:\d\d)")


def times(text: str) -> Iterator[Mention[time]]:
    """Blank the dates first. Without am or pm the clock has 24 hours; a bare "at 3" can mean either."""
    ended = None
    for found in _TIME.finditer(text):
        if found["words"] or found["noon"]:
            yield mention(found, [time(12)] if found["noon"] else [])
            continue
        if _DURATION_OR_PRICE.match(text, found.start()):
            continue
        plain = found["mark"] in (":", "h") or found["half"] or found["clock"] or found["evening"]
        led = _LED.search(text, max(0, found.start() - 7), found.start())
        if (
            plain
            or "uhr" in found[0].lower()
            or (led and (found["minute"] or _STANDS_ALONE.match(text, found.end())))
            or (ended and _LINKED.fullmatch(text, ended, found.start()))
            or _BEFORE_A_TIME.match(text, found.end())
        ):
            yield mention(found, _readings(found, text))
            ended = found.end()


def _readings(found: regex.Match[str], text: str) -> list[time]:
    hour, half = int(found["hour"]), (found["half"] or "").lower()
    following = _BEFORE_A_TIME.match(text, found.end())
    if half:
        hours = [hour % 12 + 12 * (half == "p")] if hour <= 12 else []
    elif found["evening"] or _IN_THE_EVENING.search(text, max(0, found.start() - 25), found.start()):
        hours = [hour % 12 + 12]
    elif "clock" in (found["clock"] or "") or not (found["minute"] or found["clock"] or following):
        hours = [hour, hour + 12] if 0 < hour < 12 else [hour]
    elif following and (following["half"] or "").lower() == "p" and hour < 12:
        # "2-3 pm" shares its pm, and "9-5 pm" does not.
        last = int(regex.findall(r"\d+", following[0])[0]) % 12
        hours = [hour + 12 * (hour <= last)]
    else:
        hours = [hour]
    return [time(each % 24, int(found["minute"] or 0)) for each in hours if each <= 24]
