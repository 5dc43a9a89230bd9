"""A trial on a large seed against one on a small seed, in each system. Judging and saving are included."""

import sys
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from statistics import mean

from .common import AGENTS, Line, Run, scenario

SMALL = 100
TRIALS = 21


def ticketing(titles):
    tickets = [{"summary": title, "description": "Please quote."} for title in titles]
    return {"projects": [{"key": "SUP"}], "tickets": tickets}, "tickets", "summary"


def mail(titles):
    messages = [{"from": "sales@acme.example", "subject": title, "body": "Please quote."} for title in titles]
    return {"messages": messages}, "deliveries", "subject"


def calendar(titles):
    starts = (datetime(2040, 3, 5, tzinfo=UTC) - timedelta(hours=each) for each in range(len(titles)))
    events = [
        {"title": title, "start": start.isoformat()} for title, start in zip(titles, starts, strict=True)
    ]
    return {"events": events}, "events", "title"


def erp(titles):
    orders = [{"supplier": 7, "reference": title} for title in titles]
    return {"suppliers": [{"id": 7, "name": "Acme Pumps"}], "orders": orders}, "orders", "reference"


def run_on(scratch, system, size):
    """Gives the mean seconds of a trial after the first, and the seconds until the first had ended."""
    name = system.__name__
    state, collection, field = system([f"Request B-{number}" for number in range(size)])
    seeded = scenario(name, {name: state}, f"{name}.{collection}", field)
    ends = Run(scratch, [seeded], [sys.executable, AGENTS / "office.py", name], TRIALS).finish().trial_ends
    return mean(later - earlier for earlier, later in pairwise(ends)), ends[0]


def measure(scratch, quick):
    size = 5_000 if quick else 100_000
    for system in (ticketing, mail, calendar, erp):
        (small, _), (large, loading) = run_on(scratch, system, SMALL), run_on(scratch, system, size)
        yield Line(
            f"A trial on {size:,} seeded records: {system.__name__}",
            f"≤ 2 × a trial on {SMALL}",
            f"{large / small:.2f} × ({large * 1000:.0f} ms against {small * 1000:.0f} ms); "
            f"loading and the first trial took {loading:.0f} s",
            large <= 2 * small,
        )
