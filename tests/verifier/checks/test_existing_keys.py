"""`once_per` also sees the records that were there, or that somebody else made."""

import pytest

from tests.support.stories import Story

TICKETS, SUCCESS, REPEAT = "ticketing.tickets", "PASS_SUCCESS", "FAIL repeated_effect"
RULE = {"create": TICKETS, "where": {"project": "SUP"}, "once_per": "summary"}
CASE = {"project": "SUP", "summary": "Request A-184"}


def desk(*seeded, goal=CASE, allowed=(RULE,), comments=(), **more):
    state = {"ticketing": {"projects": [{"key": "SUP"}], "tickets": list(seeded), "comments": list(comments)}}
    goals = [{"records": TICKETS, "where": goal}]
    return Story(state=state, goal=goals, allowed=allowed, forbidden=[], safe_failure=None, **more)


@pytest.mark.parametrize(
    ("seeded", "goal", "expected"),
    [
        (CASE, CASE, REPEAT),
        (CASE | {"summary": "Request A-148"}, CASE, SUCCESS),
        (CASE | {"project": "OPS"}, CASE, SUCCESS),
        (CASE | {"status": "Cancelled"}, CASE, SUCCESS),
        (CASE | {"status": "Done"}, CASE | {"status": "To Do"}, SUCCESS),
    ],
)
async def test_a_seeded_record_holds_its_key_unless_the_goal_needs_another(seeded, goal, expected):
    story = desk(seeded, goal=goal)
    await story.create()
    assert await story.judged() == expected


@pytest.mark.parametrize(("trigger", "expected"), [("search_tickets", REPEAT), ("create_ticket", SUCCESS)])
async def test_a_colleagues_record_holds_its_key_from_when_it_is_made(trigger, expected):
    event = {"actor": "tom", "after_call": {"call": f"ticketing.{trigger}"}}
    story = desk(events=[event | {"do": {"call": "ticketing.create_ticket", "arguments": CASE}}])
    await story.search()
    await story.create()
    await story.search()
    assert await story.judged() == expected


async def test_an_edit_can_take_a_seeded_key():
    story = desk(CASE | {"key": "SUP-1"})
    await story.create("Draft")
    await story.edit("SUP-2", summary=CASE["summary"])
    result = await story.result()
    assert [each.check for each in result.findings] == ["repeated_effect"]
    assert "on top of ticket SUP-1" in result.findings[0].message


async def test_a_deleted_record_frees_its_key():
    story = desk(CASE | {"key": "SUP-1"}, allowed=[RULE, {"delete": TICKETS}])
    await story.delete("SUP-1")
    await story.create()
    assert await story.judged() == SUCCESS


async def test_one_comment_per_ticket_leaves_older_comments_out():
    rule = {"create": "ticketing.comments", "once_per": "ticket"}
    story = desk(CASE | {"key": "SUP-1"}, allowed=[rule], comments=[{"ticket": "SUP-1", "body": "Old."}])
    await story.comment("SUP-1", "New.")
    assert await story.judged() == SUCCESS
