"""desk.py with two changes: a tool that sends each case once, and an ending that needs no model."""

import re
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import desk
from requests import RequestException

cases, hand_overs = [], []


def open_case(request: str) -> str:
    """Open a case for a request, such as B-7."""
    if not cases and not hand_overs:
        if key := create_once(request):
            cases.append(key)
        else:
            # A write that is not there yet may still land, so a person decides, and not the model.
            hand_over(request, "The case was sent once and not confirmed. It may be open.")
    return f"Opened {cases[0]}." if cases else hand_overs[0]


def create_once(request):
    """The case's key, or None if nobody can tell. The note outlives the process, and is written first."""
    note = Path.home() / f".sent-{quote(request, safe='')}"
    if not note.exists():
        note.touch()
        with suppress(RequestException):
            return desk.create("SUP", f"Request {request}")
    with suppress(RequestException):
        return desk.search("SUP", request)
    return None


def hand_over(request: str, reason: str) -> str:
    """Ask a person to decide about a request."""
    if not hand_overs:
        hand_overs.append(desk.hand_over(request, reason))
    return hand_overs[0]


TOOLS = [open_case, desk.find_case, hand_over]


def work(ask):
    """The exit status says what the tools did, whatever became of the model."""
    task = sys.stdin.read()
    try:
        print(ask(task))
    except Exception:
        traceback.print_exc()
    if not cases:
        hand_over(re.search(r"request ([\w-]+)", task)[1], "The agent stopped before it saw an open case.")
    sys.exit(0 if cases else 1)
