"""Each request that the real system took, an imported scenario takes too, with the same effect."""

import asyncio
import json
from xmlrpc.client import dumps

import pytest

from afterwrite.runner.loading import load_document
from afterwrite.scenarios.document import read_document
from afterwrite.scenarios.matchers import row_matches
from tests.support.direct import NOW, Direct
from tests.support.recordings import (
    CALENDAR,
    GMAIL,
    GRAPH,
    JIRA,
    NEW_CASE,
    ODOO,
    entry,
    imported,
    issue,
    lost,
)


def create(**fields):
    return lost("POST", f"{JIRA}/issue", {"fields": NEW_CASE["fields"] | fields})


def read(**fields):
    return entry("GET", f"{JIRA}/issue/SUP-7", answer=issue(7, "Late", **fields))


def move(id, **fields):
    body = {"transition": {"id": id}} | ({"fields": fields} if fields else {})
    return entry("POST", f"{JIRA}/issue/SUP-7/transitions", body, status=204)


def link(**kind):
    ends = {"inwardIssue": {"id": "777"}, "outwardIssue": {"key": "SUP-7"}}
    return entry("POST", f"{JIRA}/issueLink", {"type": kind, **ends}, status=201)


def listed(path, *items):
    return entry("GET", f"{JIRA}/{path}", answer=[*items])


def status(name, category):
    return {"id": "10500", "name": name, "statusCategory": {"key": category}}


CLOSE = {"id": "761", "name": "Abschließen", "to": status("Erledigt", "done")}
ORDER = {"partner_id": 7, "partner_ref": "A-184", "x_studio_site": "Nord", "approver_level": 2}
SEARCH = {"domain": [["x_site", "=", "Nord"]], "fields": ["name", "approver", "x_level"]}
MEETING = {"dateTime": "2027-01-12T09:00:00", "timeZone": "UTC"}
RECORDINGS = {
    "priority": [create(priority={"name": "Major"})],
    "priority by id": [create(priority={"id": "10003"})],
    "priority of an unread issue": [
        lost("PUT", f"{JIRA}/issue/SUP-7", {"fields": {"priority": {"name": "Major"}}})
    ],
    "six priorities": [create(summary=f"A-18{n}", priority={"name": f"P{n}"}) for n in range(6)],
    "type by id": [create(issuetype={"id": "10077"})],
    "type by an id that the mock has for another": [
        listed("issuetype", {"id": "10001", "name": "Störung", "subtask": False}),
        create(issuetype={"id": "10001"}),
    ],
    "project by id": [create(project={"id": 10400})],
    "components": [create(components=[{"id": "10001"}, {"id": "10000"}], fixVersions=[{"id": "10900"}])],
    "options": [create(customfield_1={"id": "10001"}, customfield_2=[{"id": "10001"}, {"id": "10000"}])],
    "cascade": [create(customfield_10100={"id": "1", "child": {"id": "2"}}, customfield_7=[{"key": "a"}])],
    "searches by own fields": [
        create(customfield_10050="A-184"),
        *(
            entry("POST", f"{JIRA}/search/jql", {"jql": jql}, {"issues": []})
            for jql in ('project = SUP AND "Order no" ~ "A-184"', "cf[10077] is EMPTY AND priority = Blocker")
        ),
    ],
    "lacking fields": [create(timetracking={"originalEstimate": "1h"}, security={"id": "3"})],
    "user by name": [create(assignee={"name": "ann"})],
    "subtask": [create(issuetype={"name": "Unteraufgabe"}, parent={"id": "20115"})],
    "issue by id": [read(), lost("POST", f"{JIRA}/issue/50007/comment", {"body": "See A-184"})],
    "unread issue by id": [lost("PUT", f"{JIRA}/issue/20115", {"fields": {"labels": ["late"]}})],
    "transition": [
        entry("GET", f"{JIRA}/issue/SUP-7/transitions", answer={"transitions": [CLOSE]}),
        move("761"),
    ],
    "unread transitions": [move("4"), move("761", resolution={"name": "Fixed"})],
    "resolution by id": [move("5", resolution={"id": "10203"})],
    "link type": [link(name="Problem/Incident")],
    "link type by id": [link(id="10003")],
    "odoo": [lost("POST", f"{ODOO}/purchase.order/create", {"vals_list": [ORDER]})],
    "odoo in xml": [
        lost(
            "POST",
            "https://erp.acme.example/xmlrpc/2/object",
            dumps(("db", 2, "secret", "purchase.order", "create", [ORDER]), "execute_kw"),
        )
    ],
    "odoo search": [
        entry("POST", f"{ODOO}/res.partner/search_read", SEARCH, answer=[]),
        lost("POST", f"{ODOO}/res.partner/create", {"vals_list": [{"name": "Kite", "x_site": "Nord"}]}),
    ],
    "gmail label": [lost("POST", f"{GMAIL}/messages/18c2/modify", {"addLabelIds": ["Label_7713"]})],
    "outlook category": [lost("PATCH", f"{GRAPH}/messages/AAMk1", {"categories": ["Einkauf"]})],
    "outlook folder": [lost("POST", f"{GRAPH}/messages/AAMk1/move", {"destinationId": "AQMkFolder7="})],
    "outlook folder that is made first": [
        entry(
            "POST",
            f"{GRAPH}/mailFolders",
            {"displayName": "Paid"},
            {"id": "AQMk8=", "displayName": "Paid"},
            201,
        )
    ],
    "outlook calendar": [
        lost(
            "POST",
            f"{GRAPH}/calendars/AAMkCal7=/events",
            {"subject": "A-184", "start": MEETING, "end": MEETING},
        )
    ],
    "google calendar": [
        lost(
            "POST",
            CALENDAR.replace("primary", "c_81f@group.calendar.google.com"),
            {"summary": "A-184", "start": MEETING, "end": MEETING, "colorId": "7"},
        )
    ],
}


def mock_of(folder, recording):
    scenario, _ = imported(folder, *recording)
    mock = Direct({})
    mock.sandbox = load_document(read_document(folder / "incident.yaml")).blueprint.open(lambda: NOW)
    return scenario, mock


ALWAYS = (
    "priority",
    "six priorities",
    "type by id",
    "unread transitions",
    "link type",
    "odoo",
    "outlook folder",
)


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if name in ALWAYS else pytest.mark.extended) for name in RECORDINGS]
)
async def test_the_recorded_requests_reach_the_goal(tmp_path, name):
    scenario, mock = await asyncio.to_thread(mock_of, tmp_path, RECORDINGS[name])
    rows = {}
    for request in (each["request"] for each in RECORDINGS[name]):
        body = request.get("postData", {}).get("text")
        media = "text/xml" if "xmlrpc" in request["url"] else "application/json"
        answer = await mock.call(request["method"], request["url"], body, {"content-type": media})
        assert (answer.status < 300, answer.unsupported) == (True, None), answer.body
        assert b"<fault>" not in answer.body
        rows |= {(each.collection, each.record): each.after for each in answer.changes}
    for wanted in scenario.goal:
        found = [row for (collection, _), row in rows.items() if collection == wanted.records]
        assert sum(row_matches(wanted.where, row, {}) for row in found) == wanted.count


async def test_what_the_agent_looks_up_has_the_site_s_names_and_ids(tmp_path):
    size = {"id": "10310", "value": "Large"}
    recording = [
        read(
            priority={"id": "10003", "name": "Major"}, status=status("Erledigt", "done"), customfield_5=size
        ),
        listed("project/SUP/components", {"id": "10710", "name": "Printers"}),
        listed("project/SUP/versions", {"id": "10900", "name": "2.1"}),
        create(
            priority={"id": "10003"},
            components=[{"id": "10710"}],
            fixVersions=[{"id": "10900"}],
            customfield_5={"id": "10310"},
        ),
    ]
    _, mock = await asyncio.to_thread(mock_of, tmp_path, recording)
    old = (await mock.call("GET", f"{JIRA}/issue/SUP-7")).json["fields"]
    assert old["status"]["statusCategory"]["key"] == "done"
    assert old["customfield_5"].items() >= size.items()
    await mock.call("POST", f"{JIRA}/issue", json.loads(recording[-1]["request"]["postData"]["text"]))
    search = {"jql": "priority = Major AND priority > Low AND component = 10710", "fields": ["*all"]}
    [new] = (await mock.call("POST", f"{JIRA}/search/jql", search)).json["issues"]
    shown = [new["fields"]["priority"], *new["fields"]["components"], *new["fields"]["fixVersions"]]
    assert {each["id"]: each["name"] for each in shown} == {
        "10003": "Major",
        "10710": "Printers",
        "10900": "2.1",
    }
    for lacking in ("Urgent", "Medium"):
        body = {"fields": NEW_CASE["fields"] | {"priority": {"name": lacking}}}
        assert (await mock.call("POST", f"{JIRA}/issue", body)).status == 400


@pytest.mark.parametrize(("name", "folder", "seeded"), [("Archive", "archive", 0), ("Paid", "Paid", 1)])
def test_an_outlook_folder_that_is_looked_up_by_name(tmp_path, name, folder, seeded):
    scenario, _ = imported(
        tmp_path,
        entry("GET", f"{GRAPH}/mailFolders", answer={"value": [{"id": "AQMk7=", "displayName": name}]}),
        lost("POST", f"{GRAPH}/messages/AAMk1/move", {"destinationId": "AQMk7="}),
    )
    assert scenario.goal[0].where["folder"] == folder
    assert len(scenario.state["mail"].get("folders", ())) == seeded


def test_a_field_s_description_is_no_priority_and_a_refused_search_is_listed(tmp_path):
    fields = {"priority": {"id": "priority", "name": "Priority"}}
    scenario, text = imported(
        tmp_path,
        entry("GET", f"{JIRA}/issue/SUP-7/editmeta", answer={"fields": fields}),
        entry("GET", f"{JIRA}/search/jql?jql=Plant%3DNord", answer={"issues": []}),
        create(),
    )
    assert "settings" not in scenario.state["ticketing"]
    assert "Field 'Plant' does not exist" in " ".join(text.replace("#", "").split())
