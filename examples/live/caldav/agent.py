"""Books one event with the caldav client: `agent.py careful` or `agent.py careless`."""

import os
import sys
from datetime import UTC, datetime, timedelta

import caldav

URL, TITLE = os.environ["CALDAV_URL"], "Supplier review"
START = datetime(2027, 1, 11, 9, tzinfo=UTC)
calendar = caldav.DAVClient(URL, username="buyer", password="any").calendar(url=f"{URL}/buyer/work/")


def book():
    """The client draws a new UID each time."""
    calendar.add_event(summary=TITLE, dtstart=START, dtend=START + timedelta(hours=1))


try:
    book()
except caldav.lib.error.PutError:
    if sys.argv[1] == "careless" or not any(TITLE in each.data for each in calendar.get_events()):
        book()
