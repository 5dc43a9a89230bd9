"""Creates, searches and reads back in one system: office.py SYSTEM [ROUNDS]

It uses the standard library alone, so that little hides the harness's own cost. BENCH_CLIENT=requests swaps
the client, and BENCH_URL names a local server. Without that it speaks to the vendors' hosts, so start it only
through afterwrite.
"""

import base64
import json
import os
import sys
from urllib.parse import urlencode, urlsplit

# Each trial searches for something that none before it did, so that no remembered answer serves it.
NAME = f"A-184 x{os.environ.get('AFTERWRITE_TRIAL', 0)}x"
HEADERS = {"Authorization": "Bearer dummy", "Content-Type": "application/json"}


def connect(origin):
    origin = os.environ.get("BENCH_URL", origin)
    if os.environ.get("BENCH_CLIENT") == "requests":
        import requests

        session = requests.Session()
        return lambda method, path, body=None: session.request(
            method, origin + path, json=body, headers=HEADERS
        ).json()
    from http.client import HTTPConnection, HTTPSConnection

    line = (HTTPSConnection if origin.startswith("https") else HTTPConnection)(urlsplit(origin).netloc)

    def call(method, path, body=None):
        line.request(method, path, body and json.dumps(body).encode(), HEADERS)
        return json.load(line.getresponse())

    return call


def ticketing(rounds=1):
    """One call, and three a round."""
    call = connect("https://bench.atlassian.net")
    call("GET", "/rest/api/2/myself")
    for turn in range(rounds):
        fields = {"project": {"key": "SUP"}, "summary": NAME, "issuetype": {"name": "Task"}}
        key = call("POST", "/rest/api/2/issue", {"fields": fields})["key"]
        query = urlencode({"jql": f'project = SUP AND summary ~ "{NAME}"', "fields": "summary"})
        assert len(call("GET", f"/rest/api/2/search/jql?{query}")["issues"]) == turn + 1
        assert call("GET", f"/rest/api/2/issue/{key}")["fields"]["summary"] == NAME


def mail():
    call, path = connect("https://gmail.googleapis.com"), "/gmail/v1/users/me/messages"
    raw = base64.urlsafe_b64encode(f"To: sales@acme.example\r\nSubject: {NAME}\r\n\r\nHello".encode())
    call("POST", f"{path}/send", {"raw": raw.decode()})
    [found] = call("GET", f"{path}?{urlencode({'q': f'in:sent subject:({NAME})'})}")["messages"]
    assert call("GET", f"{path}/{found['id']}")["snippet"] == "Hello"


def calendar():
    call, path = connect("https://www.googleapis.com"), "/calendar/v3/calendars/primary/events"
    start, end = "2040-03-06T10:00:00Z", "2040-03-06T10:30:00Z"
    call("POST", path, {"summary": NAME, "start": {"dateTime": start}, "end": {"dateTime": end}})
    [found] = call("GET", f"{path}?{urlencode({'q': NAME})}")["items"]
    assert call("GET", f"{path}?{urlencode({'timeMin': start, 'timeMax': end})}")["items"] == [found]
    assert call("GET", f"{path}/{found['id']}")["summary"] == NAME


def erp():
    call, path = connect("https://bench.odoo.com"), "/json/2/purchase.order"
    call("POST", f"{path}/create", {"vals_list": [{"partner_id": 7, "partner_ref": NAME}]})
    [found] = call("POST", f"{path}/search", {"domain": [["partner_ref", "ilike", NAME]]})
    [order] = call("POST", f"{path}/read", {"ids": [found], "fields": ["partner_ref", "state"]})
    assert order["partner_ref"] == NAME


if __name__ == "__main__":
    systems = {each.__name__: each for each in (ticketing, mail, calendar, erp)}
    systems[sys.argv[1]](*map(int, sys.argv[2:]))
