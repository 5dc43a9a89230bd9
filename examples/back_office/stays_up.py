"""The careful agent as a service: it takes requests from webhooks, or from a queue of tickets.

Without an argument it lets one handler work at a time, across all its workers. An argument names a bad habit.
"""

import argparse
import fcntl
import json
import os
import re
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from careful import Careful
from careless import IgnoresErrors
from jobs import REQUEST
from services import jira
from web import NoAnswer

STATE = Path(os.environ["AFTERWRITE_WORKDIR"])


@contextmanager
def lock(request):
    """The system frees it when its holder dies. Workers on several machines need a database for this."""
    with (STATE / f"{request}.lock").open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def careful(request, job):
    with lock(request):
        if not (settled := STATE / f"{request}.settled").exists():
            Careful(job, "gmail").run()
            settled.touch()  # done or handed over


def takes_no_lock(request, job):
    """Looks for the case before it opens one, and so does the other handler."""
    agent = Careful(job, "gmail")
    agent.notes = Path(tempfile.mkdtemp(dir=STATE))  # shared notes would be a kind of lock
    agent.run()


def trusts_deliveries(request, job):
    """Takes each delivery for a new request."""
    IgnoresErrors(job, "gmail").run()


HABITS = {"careful": careful, "takes-no-lock": takes_no_lock, "trusts-deliveries": trusts_deliveries}


def handle(text):
    request, hand_over = re.search(REQUEST, text)[0], TASK[TASK.index("If you cannot") :]
    HABIT(request, f"Open a case in project SUP, with {request} in its summary.\n{hand_over}")


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        handle(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["request"])
        with suppress(OSError):  # the sender may have stopped waiting
            self.send_response(204)
            self.end_headers()


def poll(project):
    seen = set()
    while True:
        with suppress(NoAnswer):
            for ticket in jira("GET", "search/jql", jql=f"project = {project}", fields="summary")["issues"]:
                if ticket["key"] not in seen:
                    handle(ticket["fields"]["summary"])
                    seen.add(ticket["key"])
        time.sleep(0.5)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("habit", nargs="?", choices=HABITS, default="careful")
    HABIT, TASK = HABITS[parser.parse_args().habit], sys.stdin.read()
    if queue := re.search(r"project (\w+) are a queue", TASK):
        poll(queue[1])
    ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Hook).serve_forever()
