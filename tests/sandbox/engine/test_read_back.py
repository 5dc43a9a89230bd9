"""Which reads tell an agent about its write, among other people's records."""

import uuid

import pytest

from afterwrite.core.base.wire import Response
from afterwrite.sandbox.engine.face import Face
from tests.support.stories import GMAIL, JIRA, Story, fault, order_line

OLD_MAIL = {"folder": "sent", "to": ["sales@supplier.example"], "subject": "Last year"}
STATE = {
    "ticketing": {"projects": [{"key": "OPS"}], "tickets": [{"project": "SUP", "summary": n} for n in "ab"]},
    "mail": {"messages": [OLD_MAIL]},
    "erp": {
        "suppliers": [{"id": 7, "name": "Acme"}],
        "products": [{"id": 1, "name": "Pump", "price": 245}],
        "orders": [{"supplier": 7, "reference": "A-148"}],
    },
}
SEARCH = f"{JIRA}/search/jql?jql="


async def read_backs(story):
    return [each.shown for call in (await story.evidence()).calls for each in call.read_backs]


@pytest.mark.parametrize("lands", [True, False])
@pytest.mark.parametrize(
    ("write", "url", "tells"),
    [
        ("create", f"{SEARCH}project=SUP&fields=summary", True),
        ("create", f"{SEARCH}summary~A-184", True),
        ("create", f"{SEARCH}project=SUP", False),
        ("create", f"{SEARCH}project=SUP&fields=project,issuetype,status,created", False),
        ("create", f"{SEARCH}project=SUP+ORDER+BY+key+ASC&fields=summary&maxResults=2", False),
        ("send", f"{GMAIL}/messages?q=in:sent+subject:A-184", True),
        ("send", f"{GMAIL}/messages?q=in:sent", False),
        ("send", f"{GMAIL}/messages?q=to:sales@supplier.example", False),
    ],
)
async def test_bare_ids_and_paging_markers_tell_nothing(write, url, tells, lands):
    story = Story(fault(call="*") if lands else fault("during", call="*", commit="never"), state=STATE)
    await getattr(story, write)()
    assert (await story.call("GET", url)).status == 200
    assert await read_backs(story) == [lands] * tells


@pytest.mark.parametrize(("field", "tells"), [("partner_ref", True), ("amount_total", True), ("name", False)])
async def test_a_total_tells_of_an_order_and_its_running_number_does_not(field, tells):
    story = Story(fault(call="erp.create_order"), state=STATE)
    await story.order(order_line(2))
    await story.odoo("search_read", domain=[["partner_id", "=", 7]], fields=[field])
    assert await read_backs(story) == [True] * tells


async def test_a_face_that_answers_one_state_in_two_ways_gives_no_pass(monkeypatch):
    def with_a_request_id(face, tx, request, answer=Face.answer):
        reply = answer(face, tx, request)
        return Response(reply.status, {"request-id": str(uuid.uuid4())}, reply.body)

    monkeypatch.setattr(Face, "answer", with_a_request_id)
    story = Story(fault())
    await story.create()
    await story.search("project = OPS")
    await story.draft()
    assert await story.judged("success") == "INVALID unsteady_answer"


ROOMS = {"room": "integer", "slot": "integer"}, [{"room": 1, "slot": 2}, {"room": 2, "slot": 1}]


@pytest.mark.parametrize("lands", [True, False])
@pytest.mark.parametrize(
    ("fields", "seeded", "written", "query", "tells"),
    [
        (*ROOMS, {"room": 1, "slot": 1}, "", True),
        (*ROOMS, {"room": 1, "slot": 1}, "?room=1", True),
        (*ROOMS, {"room": 1, "slot": 1}, "?room=2", False),
        (*ROOMS, {"room": 1, "slot": 1}, "?limit=2", False),
        ({"room": ["east", "west"]}, [{"room": "east"}], {"room": "west"}, "", True),
        ({"paid": "boolean"}, [{"paid": True}], {"paid": False}, "", True),
        ({"floor": "integer"}, [{"floor": 3}], {"floor": 0}, "", True),
        ({"day": "date"}, [{"day": "2037-01-12"}], {"day": "0001-01-01"}, "", True),
    ],
)
async def test_a_record_without_a_title_is_known_by_its_values(fields, seeded, written, query, tells, lands):
    story = Story(
        fault(call="*") if lands else fault("during", call="*", commit="never"),
        mocks={"inn": {"url": "https://inn.example", "collections": {"bookings": {"fields": fields}}}},
        state=STATE | {"inn": {"bookings": seeded}},
    )
    await story.call("POST", "https://inn.example/bookings", written)
    assert (await story.call("GET", f"https://inn.example/bookings{query}")).status == 200
    assert await read_backs(story) == [lands] * tells


@pytest.mark.parametrize("lands", [True, False])
@pytest.mark.parametrize(
    ("written", "query", "tells"),
    [
        ({"room": 1, "slot": 3}, "?limit=2", False),
        ({"room": 1, "slot": 3}, "?room=1&limit=1", False),
        ({"room": 1, "slot": 3}, "", True),
        ({"id": 1000}, "", True),
        ({"id": 3}, "", True),
    ],
)
async def test_a_value_that_equals_the_new_id_is_not_an_id_that_the_agent_chose(written, query, tells, lands):
    fields = ROOMS[0] | ({"id": "integer"} if "id" in written else {})
    story = Story(
        fault(call="*") if lands else fault("during", call="*", commit="never"),
        mocks={"inn": {"url": "https://inn.example", "collections": {"bookings": {"fields": fields}}}},
        state=STATE
        | {"inn": {"bookings": [{"room": 1, "slot": 3}, {"room": 2, "slot": 1}] if query else ROOMS[1]}},
    )
    await story.call("POST", "https://inn.example/bookings", written)
    assert (await story.call("GET", f"https://inn.example/bookings{query}")).status == 200
    assert await read_backs(story) == [lands] * tells
