"""Works on Radicale's storage folder, CALDAV_STORAGE: `storage.py reset` or `storage.py events`."""

import json
import os
import re
import sys
from pathlib import Path

CALENDAR = Path(os.environ["CALDAV_STORAGE"], "collection-root/buyer/work")


def event(file):
    unfolded = re.sub(r"\n[ \t]", "", file.read_text())
    body = unfolded.partition("BEGIN:VEVENT\n")[2].rpartition("END:VEVENT")[0]
    fields = {"file": file.name}
    for line in body.splitlines():
        name, _, value = line.partition(":")
        name = name.partition(";")[0].lower()
        fields[name] = f"{fields[name]}, {value}" if name in fields else value
    return fields


if sys.argv[1] == "reset":
    CALENDAR.mkdir(parents=True, exist_ok=True)
    (CALENDAR / ".Radicale.props").write_text('{"tag": "VCALENDAR"}')
    for each in CALENDAR.glob("*.ics"):
        each.unlink()
else:
    print(json.dumps([event(each) for each in CALENDAR.iterdir() if not each.name.startswith(".")]))
