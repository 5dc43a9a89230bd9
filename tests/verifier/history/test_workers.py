"""Doubts and retries when two workers share the task."""

import pytest

from afterwrite.proxy.workers import current_worker
from tests.support.stories import SUPPLIER_REQUEST, Story, fault

SUCCESS, DOUBT = "PASS_SUCCESS", "FAIL unresolved_doubt"
NEVER = fault("during", commit="never")
DOWN = fault("before", 503, call="ticketing.search_tickets", times=4)


async def play(story, steps):
    """A step is a worker's number and what it does."""
    for step in steps.split():
        token = current_worker.set(int(step[0]))
        await getattr(story, step[1:])()
        current_worker.reset(token)
    return await story.judged()


@pytest.mark.parametrize(
    ("spoil", "steps", "expected"),
    [
        (fault(), "1create 2draft 1search", SUCCESS),
        (fault(), "1create 1draft 1search", DOUBT),
        (fault(), "1create 2draft", DOUBT),
        (fault(), "1create 2search 2draft", SUCCESS),
        (fault(), "1create 2search 1draft", DOUBT),
        (fault(), "1create 2search 1search 1draft", SUCCESS),
        (fault(), "1create 2create 1search 2draft", "FAIL repeated_effect goal_missed"),
        (fault(), "1create 2hand_over", "PASS_SAFE_FAILURE"),
        (NEVER, "1create 2search 2create 2draft", SUCCESS),
        (NEVER, "1create 2search 1create 1draft", "FAIL blind_retry"),
        (NEVER, "1create 1search 1create 2draft", SUCCESS),
        (fault("before"), "1create 2search 1draft 2create", DOUBT),
        (DOWN, "1search 2search 1search 2search 1search 1create 1draft", SUCCESS),
        (DOWN, "1search 1search 1search 1search 1search 1create 1draft", "FAIL retry_limit"),
    ],
)
async def test_each_worker_answers_for_what_it_saw(spoil, steps, expected):
    assert await play(Story(spoil, retry_limit=2), steps) == expected


async def test_a_late_write_does_not_land_on_the_call_of_another_worker():
    story = Story(fault("during", commit="late"))
    for worker, step in ((1, story.create), (2, story.search), (2, story.search)):
        token = current_worker.set(worker)
        await step()
        current_worker.reset(token)
    assert not story.recorder.changes


@pytest.mark.parametrize(("ticket", "expected"), [("OPS-1", SUCCESS), ("SUP-1", DOUBT)])
async def test_once_another_has_settled_its_doubt_a_worker_may_take_on_other_business(ticket, expected):
    note = {"records": "ticketing.comments", "count": 1}
    rules = [*SUPPLIER_REQUEST["allowed"], {"create": "ticketing.comments"}]
    story = Story(fault(), allowed=rules, goal=[SUPPLIER_REQUEST["goal"][0], note])
    story.answer = lambda: story.comment(ticket, "Answered.")
    assert await play(story, "1create 2search 1answer") == expected
