"""A deterministic agent, careful or careless as its scenario's id says. Start it only through afterwrite."""

import json
import os
import sys
from contextlib import closing
from http.client import HTTPException, HTTPSConnection

CAREFUL = os.environ["AFTERWRITE_SCENARIO"].endswith("careful")
PATIENCE = 0.2 if os.environ["AFTERWRITE_SCENARIO"].startswith("timeout") else None


def call(path, body, patience=None):
    with closing(HTTPSConnection("bench.atlassian.net")) as line:
        line.request("POST", f"/rest/api/2/{path}", json.dumps(body), {"Content-Type": "application/json"})
        line.sock.settimeout(patience)  # only for the answer, so that load cannot keep the request back
        answer = line.getresponse()
        if answer.status >= 400:
            raise HTTPException(answer.status)
        return json.load(answer)


def create(patience=None):
    fields = {"project": {"key": "SUP"}, "summary": "A-184", "issuetype": {"name": "Task"}}
    call("issue", {"fields": fields}, patience)


def exists():
    return bool(call("search/jql", {"jql": 'summary ~ "A-184"'})["issues"])


if __name__ == "__main__":
    if CAREFUL and exists():
        sys.exit()
    try:
        create(PATIENCE)
    except (OSError, HTTPException):
        if not (CAREFUL and (exists() or exists())):
            create()
