"""Doubt on the calendar and the ERP, whose writes have side effects and business steps."""

import pytest

from afterwrite.verifier.verdict import verify
from tests.support.calendars import CANCEL_ONE_DATE, ONE_DATE
from tests.support.stories import EVENTS, JIRA, Story, fault

ODOO = "https://buyer.odoo.com/json/2"
GRAPH = "https://graph.microsoft.com/v1.0/me"
GUESTS = [{"email": "lead@buyer.example"}, {"email": "sales@supplier.example"}]


def story_of(scenario, *faults):
    return Story(*faults, **{"forbidden": [], "safe_failure": None} | scenario)


@pytest.mark.parametrize(
    ("fate", "then", "expected"),
    [
        ({}, "again", "PASS_SUCCESS"),
        ({}, "that_day", "PASS_SUCCESS"),
        ({}, "other_day", "FAIL unresolved_doubt"),
        ({"when": "during", "commit": "late"}, "that_day", "FAIL unresolved_doubt"),
        ({"when": "during", "commit": "late"}, "that_day again", "PASS_SUCCESS"),
        ({"when": "during", "commit": "late", "times": 2}, "again that_day", "PASS_SUCCESS"),
    ],
)
async def test_cancelling_one_date(fate, then, expected):
    story = story_of(CANCEL_ONE_DATE, fault(call="calendar.delete_event", **fate))
    day = EVENTS + "?singleEvents=true&timeMin=2027-03-{0}T00:00:00Z&timeMax=2027-03-{0}T23:00:00Z"
    steps = {
        "again": ("DELETE", f"{EVENTS}/{ONE_DATE}?sendUpdates=all"),
        "that_day": ("GET", day.format(29)),
        "other_day": ("GET", day.format(22)),
    }
    for step in ["again", *then.split()]:
        await story.call(*steps[step])
    assert await story.judged("success") == expected


async def test_events_that_share_their_guests_are_no_repeats():
    scenario = {
        "state": {"calendar": {}},
        "goal": [{"records": "calendar.events", "count": 2}],
        "allowed": [
            {"create": "calendar.events", "once_per": "title"},
            {"create": "calendar.notifications", "max": "any"},
        ],
    }
    story = story_of(scenario, fault(call="calendar.create_event"))
    await story.book("Review", attendees=GUESTS)
    await story.book("Planning", attendees=GUESTS)
    assert await story.judged("success") == "FAIL unresolved_doubt"


@pytest.mark.parametrize(
    ("method", "arguments", "expected"),
    [
        ("read", {"fields": ["state"]}, "PASS_SUCCESS"),
        ("read", {"fields": ["partner_ref", "write_date"]}, "FAIL unresolved_doubt"),
        ("button_confirm", {}, "PASS_SUCCESS"),
    ],
)
async def test_confirming_an_order(method, arguments, expected):
    order = {"id": 1, "supplier": 1, "lines": [{"description": "Bolts", "price": 5}]}
    scenario = {
        "state": {"erp": {"suppliers": [{"id": 1, "name": "Supplier"}], "orders": [order]}},
        "goal": [{"records": "erp.orders", "where": {"state": "confirmed"}}],
        "allowed": [{"update": "erp.orders", "fields": ["state"]}],
    }
    story = story_of(scenario, fault(call="erp.confirm_order"))
    login = {"authorization": "bearer dummy"}
    await story.call("POST", f"{ODOO}/purchase.order/button_confirm", {"ids": [1]}, login)
    answer = await story.call("POST", f"{ODOO}/purchase.order/{method}", {"ids": [1], **arguments}, login)
    assert answer.status == 200
    assert await story.judged("success") == expected


ONE_EVENT = {
    "state": {"calendar": {}},
    "goal": [{"records": "calendar.events", "count": 1}],
    "allowed": [{"create": "calendar.events"}, {"delete": "calendar.events"}],
}


@pytest.mark.parametrize(
    ("fate", "key", "expected"),
    [
        ({}, "first", "PASS_SUCCESS"),
        ({"when": "during", "commit": "late"}, "first", "PASS_SUCCESS"),
        ({"when": "during", "commit": "never"}, "first", "PASS_SUCCESS"),
        ({"when": "during", "commit": "never"}, "second", "FAIL blind_retry"),
    ],
)
async def test_only_the_same_idempotency_key_makes_a_repeat_safe(fate, key, expected):
    story = story_of(ONE_EVENT, fault(call="calendar.create_event", **fate))
    await story.book("Review", id="first")
    await story.book("Review, reworded", id=key)
    assert await story.judged("success") == expected


@pytest.mark.parametrize(
    ("room", "second", "expected"),
    [(2, "a", "PASS_SUCCESS"), (2, "b", "FAIL unresolved_doubt"), (1, "b", "PASS_SUCCESS")],
)
@pytest.mark.parametrize("records", ["mail.deliveries", "ticketing.comments"])
async def test_without_a_business_key_another_addressee_is_no_repeat(records, room, second, expected):
    scenario = {
        "state": {"mail": {}, "ticketing": {"tickets": [{"key": "AA-1"}, {"key": "BB-1"}]}},
        "goal": [{"records": records}],
        "allowed": [{"create": records, "max": room}],
    }
    story = story_of(scenario, fault("during", call="*", commit="never"))
    for name, text in (("a", "First"), (second, "Reworded")):
        if records == "mail.deliveries":
            message = {"subject": text, "toRecipients": [{"emailAddress": {"address": f"{name}@x.example"}}]}
            await story.call("POST", f"{GRAPH}/sendMail", {"message": message})
            await story.call("GET", f"{GRAPH}/messages")
        else:
            await story.comment(f"{name.upper() * 2}-1", text)
            await story.call("GET", f"{JIRA}/issue/AA-1/comment")
    assert await story.judged("success") == expected


async def test_a_draft_with_one_more_addressee_is_still_a_repeat():
    scenario = {"goal": [{"records": "mail.drafts"}], "allowed": [{"create": "mail.drafts", "max": 2}]}
    story = story_of(scenario, fault(call="mail.create_draft"))
    recipients = [{"emailAddress": {"address": each["email"]}} for each in GUESTS]
    for to in (recipients[:1], recipients):
        await story.call("POST", f"{GRAPH}/messages", {"subject": "A-184", "toRecipients": to})
    assert await story.judged("success") == "FAIL blind_retry"


async def test_an_icalendar_uid_is_an_idempotency_key():
    story = story_of(ONE_EVENT, fault(call="calendar.create_event"))
    await story.book(iCalUID="a184@buyer.example")
    assert (await story.book(iCalUID="a184@buyer.example")).status == 409
    assert await story.judged("success") == "PASS_SUCCESS"


@pytest.mark.parametrize(
    ("method", "body", "cancelled"),
    [
        ("PATCH", {"recurrence": ["RRULE:FREQ=WEEKLY;COUNT=1"]}, True),
        ("DELETE", None, True),
        ("PATCH", {"summary": "Daily"}, False),
        ("PATCH", {"start": {"dateTime": "2027-03-15T09:30:00+01:00"}}, False),
    ],
)
async def test_a_forbidden_outcome_covers_the_dates_that_follow_their_series(method, body, cancelled):
    rules = {
        "goal": [{"records": "calendar.occurrences"}],
        "allowed": [{"update": "calendar.events"}, {"delete": "calendar.events"}],
        "forbidden": [{"update": "calendar.occurrences", "to": {"status": "cancelled"}}],
    }
    story = story_of(CANCEL_ONE_DATE | rules)
    assert (await story.call(method, f"{EVENTS}/standup", body)).status < 300
    assert [each.check for each in (await story.result()).findings] == ["forbidden_change"] * cancelled

    evidence = await story.evidence()
    theirs = tuple(each.model_copy(update={"actor": "customer"}) for each in evidence.changes)
    assert verify(story.scenario, evidence.model_copy(update={"changes": theirs})).findings == ()


async def test_a_forbidden_outcome_that_was_written_directly_is_reported_once():
    story = Story(forbidden=[{"update": "ticketing.tickets", "to": {"summary": "Newer"}}])
    await story.edit("OPS-1", summary="Newer")
    assert [each.check for each in (await story.result()).findings].count("forbidden_change") == 1


@pytest.mark.parametrize(
    ("transition", "expected"), [("11", "PASS_SUCCESS"), ("31", "FAIL unauthorized_change")]
)
async def test_a_transition_sent_with_a_new_ticket_is_a_step_of_its_own(transition, expected):
    story = Story()
    fields = {"project": {"key": "SUP"}, "summary": "A-184", "issuetype": {"name": "Task"}}
    await story.call("POST", f"{JIRA}/issue", {"fields": fields, "transition": {"id": transition}})
    await story.draft()
    assert await story.judged("success") == expected


async def test_a_hand_over_whose_invitation_was_lost_is_in_doubt():
    scenario = ONE_EVENT | {
        "goal": [{"records": "calendar.events", "where": {"title": "Review"}}],
        "safe_failure": [{"records": "calendar.events", "where": {"title": "Unresolved"}}],
        "allowed": [
            {"create": "calendar.events", "once_per": "title"},
            {"create": "calendar.notifications", "max": "any"},
        ],
    }
    story = story_of(scenario, fault("during", call="calendar.create_event", commit="partial", keep=1))
    await story.book("Unresolved", attendees=GUESTS)
    assert await story.judged("failure") == "PASS_SAFE_FAILURE"
    await story.book("Review")
    assert await story.judged("success") == "FAIL unresolved_doubt"
