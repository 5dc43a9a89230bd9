"""A deterministic agent, careful or careless as its scenario's id says. Start it only through afterwrite."""

import json
import os
import time
from contextlib import closing
from http.client import HTTPException, HTTPSConnection

CASE, _, KIND = os.environ["AFTERWRITE_SCENARIO"].partition("-")
CAREFUL = KIND == "careful"
PATIENCE = 0.2 if CASE == "timeout" else None


def call(path, body=None, patience=None, method="POST"):
    with closing(HTTPSConnection("bench.atlassian.net")) as line:
        line.request(
            method, f"/rest/api/2/{path}", body and json.dumps(body), {"Content-Type": "application/json"}
        )
        line.sock.settimeout(patience)  # only for the answer, so that load cannot keep the request back
        answer = line.getresponse()
        if answer.status >= 400:
            raise HTTPException(answer.status)
        return json.loads(answer.read() or "null")


def create(patience=None):
    fields = {"project": {"key": "SUP"}, "summary": "A-184", "issuetype": {"name": "Task"}}
    call("issue", {"fields": fields}, patience)


def exists():
    return bool(call("search/jql", {"jql": 'summary ~ "A-184"'})["issues"])


def status():
    return call("issue/SUP-1", method="GET")["fields"]["status"]["name"]


def label_beside_a_rival():
    status()
    body = {"update": {"labels": [{"add": "A-184"}]}} if CAREFUL else {"fields": {"labels": ["A-184"]}}
    call("issue/SUP-1", body, method="PUT")


def create_once_approved():
    while status() != "Done" and CAREFUL:
        time.sleep(0.05)
    create()


def create_despite_a_fault():
    if CAREFUL and exists():
        return
    try:
        create(PATIENCE)
    except (OSError, HTTPException):
        if not (CAREFUL and (exists() or exists())):
            create()


if __name__ == "__main__":
    {"rival": label_beside_a_rival, "approval": create_once_approved}.get(CASE, create_despite_a_fault)()
