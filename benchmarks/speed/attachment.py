"""afterwrite's peak memory in a run with one large attachment, above that with a small one."""

import random
import re
import sys
import time
from contextlib import suppress
from pathlib import Path

from .common import AGENTS, Line, Run, scenario

TICKET = {"tickets": [{"key": "SUP-1", "summary": "Pumps"}]}
SENT = {"gmail": "Gmail", "graph": "Graph", "smtp": "SMTP", "jira": "Jira"}
SEEDED = {"from_gmail": "Gmail", "from_graph": "Graph", "from_jira": "Jira"}


def scenario_for(way, file):
    if way.endswith("jira"):
        seeded = {"attachments": [{"ticket": "SUP-1", "path": file.name}]} if way in SEEDED else {}
        return scenario(way, {"ticketing": TICKET | seeded}, "ticketing.attachments", "filename")
    if way in SEEDED:
        mail = {"subject": "A-184", "files": [{"path": file.name}]}
        return scenario(way, {"mail": {"messages": [mail]}}, "mail.messages", "subject")
    return scenario(way, {"mail": {}}, "mail.deliveries", "subject")


def peak(scratch, way, size):
    """The kernel's high-water mark of resident memory, in bytes. It leaves out the agent."""
    file = scratch / "A-184.pdf"
    file.write_bytes(random.Random(0).randbytes(size))
    run = Run(scratch, [scenario_for(way, file)], [sys.executable, AGENTS / "attaching.py", way, file])
    status, most = Path(f"/proc/{run.process.pid}/status"), 0
    while run.process.poll() is None:
        with suppress(OSError):
            most = max([most, *map(int, re.findall(r"VmHWM:\s*(\d+)", status.read_text()))])
        time.sleep(0.01)
    run.finish()
    return most * 1024


def measure(scratch, quick):
    size = 24_000_000
    idle = min(peak(scratch, way, 1_000) for way in ("gmail", "jira"))
    for way, face in list((SENT | SEEDED).items())[: 1 if quick else None]:
        more = peak(scratch, way, size) - idle
        how = f"sent by {face}" if way in SENT else f"seeded by `path` and fetched from {face}"
        figure = f"{more / size:.1f} × ({more / 1e6:.0f} MB above {idle / 1e6:.0f} MB)"
        yield Line(f"Peak memory for {size / 1e6:.0f} MB {how}", "≤ 5 × its size", figure, more <= 5 * size)
