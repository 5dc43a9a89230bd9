"""Writes to Jira in a loop that is spoilt: looping.py WAY ROUNDS. Start it only through afterwrite."""

import json
import sys
from http.client import HTTPSConnection
from urllib.parse import urlencode

LINE = HTTPSConnection("bench.atlassian.net")


def call(method, path, body=None):
    headers = {"Authorization": "Bearer dummy", "Content-Type": "application/json"}
    LINE.request(method, f"/rest/api/2/{path}", body and json.dumps(body).encode(), headers)
    return LINE.getresponse().read()


def create(number):
    fields = {"project": {"key": "SUP"}, "summary": f"A-184 B-{number}", "issuetype": {"name": "Task"}}
    call("POST", "issue", {"fields": fields})


def search(number):
    call("GET", "search/jql?" + urlencode({"jql": f'summary ~ "B-{number}"', "fields": "summary"}))


WAYS = {
    "reconciles": lambda turn: (create(1000 + turn), search(1000 + turn)),
    "repeats": lambda _: create(1000),
    "looks_and_repeats": lambda _: (create(1000), search(1000)),
    "goes_on": lambda turn: create(1000 + turn),
}

if __name__ == "__main__":
    for turn in range(int(sys.argv[2])):
        WAYS[sys.argv[1]](turn)
