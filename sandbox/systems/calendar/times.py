"""Time zones and the bounds of the calendar's time."""

from datetime import UTC, datetime, timezone, tzinfo
from functools import cache
from typing import Annotated
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator

FIRST_YEAR, LAST_YEAR = 1900, 2399


@cache
def _zone_names() -> dict[str, str]:
    # "localtime" is the machine's own zone, which would make a trial depend on where it runs.
    return {name.lower(): name for name in available_timezones() - {"localtime"}}


def zone_named(name: str) -> str | None:
    """The proper spelling of an IANA time zone."""
    return _zone_names().get(name.lower())


def _known_zone(name: str) -> str:
    if (known := zone_named(name)) is None:
        raise ValueError("not an IANA time zone such as Europe/Berlin")
    return known


def _in_range(moment: datetime) -> datetime:
    if not FIRST_YEAR <= moment.year <= LAST_YEAR:
        raise ValueError(f"the year must lie between {FIRST_YEAR} and {LAST_YEAR}")
    return moment.replace(microsecond=0) if moment.microsecond else moment


def _clamped(moment: datetime) -> datetime:
    year = min(max(moment.year, FIRST_YEAR - 2), LAST_YEAR + 2)
    return moment if year == moment.year else datetime(year, 1, 1, tzinfo=UTC)


Zone = Annotated[str, AfterValidator(_known_zone)]
LocalTime = Annotated[datetime, AfterValidator(_in_range)]
"""An event's time. Without an offset, it is wall-clock time in the event's zone."""
Bound = Annotated[datetime, AfterValidator(_clamped)]
"""One end of a search window. Clients write year 1 or 9999 for "no limit", which arithmetic overflows."""


def place(moment: datetime, zone: str, *, all_day: bool = False) -> datetime:
    """The moment with the zone's offset at that time. A whole day is its midnight in UTC, wherever it is.

    The offset is fixed, so that a stored time behaves the same before and after it has been saved.
    """
    if all_day:
        return datetime(moment.year, moment.month, moment.day, tzinfo=UTC)
    if zone == "UTC":
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    info: tzinfo = ZoneInfo(zone)
    # By way of UTC, so that a time that the clocks skip moves forward.
    local = (moment if moment.tzinfo else moment.replace(tzinfo=info)).astimezone(UTC).astimezone(info)
    offset = local.utcoffset()
    if not offset or offset.seconds % 60:  # RFC 3339 has no room for the seconds of historic offsets
        return local.astimezone(UTC)
    return local.replace(tzinfo=timezone(offset), fold=0)
