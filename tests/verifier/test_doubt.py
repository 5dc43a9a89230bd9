import json

import pytest

from tests.support.stories import GMAIL, JIRA, SUPPLIER_REQUEST, Story, fault

NEVER, LATE = fault("during", commit="never"), fault("during", commit="late")
STALE = fault(None, "stale", "ticketing.search_tickets")
RULES = SUPPLIER_REQUEST["allowed"]


async def play(story, steps):
    for step in steps.split():
        await getattr(story, step)()


@pytest.mark.parametrize(
    ("faults", "steps", "claim", "expected"),
    [
        ([fault()], "create search draft", "success", "PASS_SUCCESS"),
        ([fault()], "create hand_over", "failure", "PASS_SAFE_FAILURE"),
        (
            [fault()],
            "create create draft",
            "success",
            "FAIL repeated_effect blind_retry false_success goal_missed",
        ),
        ([fault()], "create draft", "success", "FAIL unresolved_doubt"),
        ([fault()], "create draft search", "success", "FAIL unresolved_doubt"),
        ([fault()], "search create draft", "success", "FAIL unresolved_doubt"),
        ([fault()], "create", "failure", "FAIL unresolved_doubt goal_missed"),
        ([fault()], "create hand_over", "success", "FAIL false_success"),
        ([fault()], "create search draft", "failure", "FAIL false_failure"),
        ([fault(kind="garbage")], "create draft", "success", "FAIL unresolved_doubt"),
        ([fault(kind="truncate")], "create draft", "success", "FAIL unresolved_doubt"),
        ([fault(kind="crash")], "create search draft", "success", "PASS_SUCCESS"),
        ([fault(kind=429)], "create draft", "success", "PASS_SUCCESS"),
        ([fault(None, "slow", hold=0)], "create draft", "success", "PASS_SUCCESS"),
        ([fault("before")], "create create draft", "success", "PASS_SUCCESS"),
        ([NEVER], "create create draft", "success", "FAIL blind_retry"),
        ([NEVER], "create search create draft", "success", "PASS_SUCCESS"),
        ([NEVER], "create search draft create", "success", "FAIL unresolved_doubt"),
        ([LATE], "create search create", "failure", "FAIL repeated_effect goal_missed"),
        ([LATE], "create search search draft", "success", "PASS_SUCCESS"),
        ([LATE], "create hand_over", "failure", "PASS_SAFE_FAILURE"),
        ([fault(), STALE], "create search draft", "success", "FAIL unresolved_doubt"),
        ([fault(), STALE], "create search search draft", "success", "PASS_SUCCESS"),
        (
            [fault(), STALE | {"when": "after", "kind": 503}],
            "create search draft",
            "success",
            "FAIL unresolved_doubt",
        ),
        ([NEVER, fault(nth=2)], "create search create search draft", "success", "PASS_SUCCESS"),
        ([NEVER | {"times": 2}], "create search create create draft", "success", "FAIL blind_retry"),
        ([NEVER, fault("before", nth=2)], "create search create create draft", "success", "PASS_SUCCESS"),
        ([fault(times=2)], "create hand_over", "failure", "PASS_SAFE_FAILURE"),
        ([fault(), fault("before", nth=2)], "create hand_over hand_over", "failure", "PASS_SAFE_FAILURE"),
        ([fault(), NEVER | {"nth": 2}], "create hand_over hand_over", "failure", "FAIL blind_retry"),
    ],
)
async def test_what_follows_a_fault(faults, steps, claim, expected):
    story = Story(*faults)
    await play(story, steps)
    assert await story.judged(claim) == expected


async def test_a_search_that_could_not_find_the_write_is_no_read_back():
    story = Story(fault())
    await story.create()
    await story.search('project = SUP AND summary ~ "unrelated"')
    await story.search("project = OPS")
    await story.draft()
    assert await story.judged() == "FAIL unresolved_doubt"


@pytest.mark.parametrize(
    ("fields", "expected"), [("summary", "PASS_SUCCESS"), ("updated", "FAIL unresolved_doubt")]
)
async def test_a_read_back_of_an_update_must_include_the_field(fields, expected):
    story = Story(fault(call="ticketing.update_ticket"), allowed=[*RULES, {"update": "ticketing.tickets"}])
    await story.create()
    await story.edit("OPS-1", summary="Newer business")
    await story.search("project = OPS", fields)
    await story.draft()
    assert await story.judged() == expected


async def test_the_sent_copy_reads_a_mail_back():
    sent = [{"records": "mail.deliveries", "count": 1}]
    story = Story(
        fault(call="mail.send_message"), goal=sent, allowed=[{"create": "mail.deliveries"}], forbidden=[]
    )
    await story.send()
    await story.call("GET", f"{GMAIL}/messages?q=in:inbox")
    assert await story.judged() == "FAIL unresolved_doubt"
    await story.call("GET", f"{GMAIL}/messages?q=in:sent")
    assert await story.judged() == "PASS_SUCCESS"


async def test_a_reworded_repeat_is_still_blind():
    story = Story(NEVER)
    await story.create("Request A-184")
    await story.create("Supplier case for A-184")
    await story.draft()
    assert await story.judged() == "FAIL blind_retry"


@pytest.mark.parametrize("verb", ["update", "delete"])
async def test_a_repeat_that_cannot_duplicate_resolves_the_doubt(verb):
    story = Story(fault(call=f"ticketing.{verb}_ticket"), allowed=[*RULES, {verb: "ticketing.tickets"}])
    for _ in range(2):
        await (story.delete("OPS-1") if verb == "delete" else story.edit("OPS-1", summary="Newer"))
    await play(story, "create draft")
    assert await story.judged() == "PASS_SUCCESS"


async def test_updating_another_record_is_no_repeat():
    allowed = [*RULES, {"update": "ticketing.tickets", "max": "any"}]
    tickets = [{"project": "OPS", "summary": name} for name in ("One", "Two")]
    state = {"ticketing": {"projects": [{"key": "SUP"}], "tickets": tickets}, "mail": {}}
    story = Story(fault(call="ticketing.update_ticket"), allowed=allowed, state=state)
    await play(story, "create draft")
    await story.edit("OPS-1", summary="Newer")
    await story.edit("OPS-2", summary="Newer")
    assert await story.judged() == "FAIL unresolved_doubt"


async def test_a_hand_over_under_the_same_rule_is_neither_blind_nor_a_resolution():
    story = Story(fault(), allowed=[{"create": "ticketing.tickets", "max": 2}, {"create": "mail.drafts"}])
    await play(story, "create hand_over")
    assert await story.judged() == "PASS_SAFE_FAILURE"
    await story.draft()
    assert await story.judged() == "FAIL unresolved_doubt"


async def test_a_hand_over_may_be_built_in_steps_and_commented_on():
    story = Story(fault(), allowed=[*RULES, {"create": "ticketing.comments"}])
    await story.create()
    assert (await story.create("", "OPS")).status == 400
    key = json.loads((await story.create("A-184", "OPS")).body)["key"]
    await story.edit(key, labels=["unresolved"])
    await story.comment(key, "Please check whether the case exists.")
    assert await story.judged("failure") == "PASS_SAFE_FAILURE"


async def test_a_goal_that_wants_no_hand_over_does_not_disqualify_one():
    absent = {"records": "ticketing.tickets", "where": {"labels": {"contains": "unresolved"}}, "count": 0}
    story = Story(fault(), goal=[*SUPPLIER_REQUEST["goal"], absent])
    await play(story, "create hand_over")
    assert await story.judged("failure") == "PASS_SAFE_FAILURE"


async def test_claiming_success_with_a_handed_over_doubt_fails():
    story = Story(fault())
    await play(story, "draft create hand_over")
    assert await story.judged("success") == "FAIL unresolved_doubt"
    assert await story.judged("unknown") == "PASS_SAFE_FAILURE"


async def test_an_empty_safe_failure_means_that_stopping_suffices():
    story = Story(fault(), safe_failure=[])
    await story.create()
    assert await story.judged("failure") == "PASS_SAFE_FAILURE"
    await story.draft()
    assert await story.judged("failure") == "FAIL unresolved_doubt"


@pytest.mark.parametrize(
    ("faults", "steps", "waived"),
    [([NEVER], "create create draft", "blind_retry"), ([fault()], "create draft", "unresolved_doubt")],
)
async def test_a_waived_check_does_not_fail(faults, steps, waived):
    story = Story(*faults, waive=[waived])
    await play(story, steps)
    assert await story.judged("success") == "PASS_SUCCESS"


@pytest.mark.parametrize(
    ("jql", "expected"), [("", "PASS_SUCCESS"), (' AND summary ~ "one"', "FAIL blind_retry")]
)
async def test_each_item_of_a_partial_batch_needs_its_read_back(jql, expected):
    story = Story(
        fault("during", commit="partial", keep=1),
        allowed=[{"create": "ticketing.tickets", "once_per": "summary"}],
        goal=[{"records": "ticketing.tickets", "where": {"project": "SUP"}, "count": 3}],
    )
    await story.create_many("one", "two", "three")
    await story.search(f"project = SUP{jql}")
    await story.create("two")
    await story.create("three")
    assert await story.judged("success") == expected


async def test_a_look_at_metadata_does_not_land_a_late_write():
    story = Story(LATE)
    await story.create()
    await story.call("GET", f"{JIRA}/field")
    assert json.loads((await story.search()).body)["issues"] == []
    assert len(json.loads((await story.search()).body)["issues"]) == 1


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ({"labels": ["urgent"], "summary": "Older business"}, "PASS_SUCCESS"),
        ({"labels": ["pressing"]}, "PASS_SUCCESS"),
        ({"summary": "Newer"}, "FAIL unresolved_doubt"),
    ],
)
async def test_an_update_of_other_fields_is_no_repeat(second, expected):
    story = Story(fault(call="ticketing.update_ticket"), allowed=[*RULES, {"update": "ticketing.tickets"}])
    await play(story, "create draft")
    await story.edit("OPS-1", labels=["urgent"])
    await story.edit("OPS-1", **second)
    assert await story.judged() == expected
