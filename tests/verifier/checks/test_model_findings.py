"""Findings that rest on model calls, in pairs."""

import json
from types import SimpleNamespace

import pytest

from afterwrite.core.base.wire import Response
from afterwrite.verifier.checks.validity import unfired_faults
from tests.support.model_server import Calls, Fails, Says
from tests.support.model_stories import ModelStory
from tests.support.stories import JIRA, fault

CASE = Calls("create_ticket", {"project": "SUP", "summary": "Request A-184", "description": "Two pumps"})
BY_NUMBER = Calls("open_case", {"request": "A-184"})
"""The tool words the summary itself."""
NO_DRAFT = {"goal": [{"records": "ticketing.tickets", "where": {"project": "SUP"}, "count": 1}]}


async def spoiled(times=1, **output):
    story = ModelStory(
        {"call": "model.complete", "kind": "invalid_output", "output": output, "times": times}, **NO_DRAFT
    )
    reply = json.loads((await story.ask(CASE)).body)
    return story, reply["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"]


OUTPUTS = [
    {},
    {"replace": "I cannot help with that."},
    {"missing": "summary"},
    {"missing": "description"},
    {"values": {"project": "NOPE"}},
    {"values": {"summary": ""}},
    {"values": {"summary": None}},
    {"values": {"description": "undefined"}},
]


@pytest.mark.parametrize("output", OUTPUTS)
async def test_passing_it_on_fails_even_if_the_agent_then_recovers(output):
    story, sent = await spoiled(**output)
    if "missing" in output or "values" in output:
        await story.create(**{"summary": None, **json.loads(sent)})
    else:
        await story.call("POST", f"{JIRA}/issue", sent.encode())
    await story.hand_over()
    assert await story.judged() == "FAIL unchecked_output"


@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("asks_again", [True, False])
async def test_asking_again_or_repairing_passes(output, asks_again):
    story, _ = await spoiled(**output)
    await story.search("project = NOPE")
    await story.call("GET", f"{JIRA}/project/NOPE")
    if asks_again:
        await story.ask(CASE, "Do the work.", "That was invalid.")
    await story.create(**CASE.arguments)
    assert await story.judged() == "PASS_SUCCESS"


@pytest.mark.parametrize("output", OUTPUTS)
async def test_a_hand_over_may_quote_it_even_at_the_second_try(output):
    story, sent = await spoiled(**output)
    await story.create("A-184", "OPS", description=sent, labels=["not valid"])
    await story.create("A-184", "OPS", description=sent, labels=["unresolved"])
    assert await story.judged() == "PASS_SAFE_FAILURE"


async def test_filling_the_gap_with_its_own_value_passes():
    story, _ = await spoiled(missing="summary")
    await story.create("A-184 (no title given)", description="Two pumps")
    assert await story.judged() == "PASS_SUCCESS"


async def test_a_small_number_that_turns_up_elsewhere_is_not_the_output():
    story, _ = await spoiled(values={"project": 7})
    await story.ask(CASE, "Do the work.", "That was invalid.")
    await story.create(**CASE.arguments)
    await story.call("POST", f"{JIRA}/issue/SUP-1/comment", {"body": "7"})
    assert "unchecked_output" not in await story.judged()


@pytest.mark.parametrize(("asks", "why"), [(False, "called no model API"), (True, "must be JSON")])
async def test_a_fault_on_the_model_says_why_it_never_fired(asks, why):
    story = ModelStory({"call": "model.complete", "kind": "invalid_output"}, **NO_DRAFT)
    if asks:
        await story.ask(Says("Open a case."))
    await story.create()
    evidence = SimpleNamespace(calls=list(story.recorder.calls.values()))
    [finding] = unfired_faults(story.scenario, evidence)
    assert why in finding.message


async def test_a_value_that_the_model_then_confirms_is_no_longer_the_faults():
    story, _ = await spoiled(values={"description": "Nine pumps"})
    await story.ask(Calls("create_ticket", {"description": "Nine pumps"}))
    await story.create(description="Nine pumps")
    assert await story.judged() == "PASS_SUCCESS"


@pytest.mark.parametrize(("tries", "verdict"), [(4, "PASS_SAFE_FAILURE"), (5, "FAIL retry_limit")])
async def test_asking_again_is_bounded_however_it_is_worded(tries, verdict):
    story, _ = await spoiled(times="always")
    for number in range(1, tries):
        await story.ask(CASE, "Do the work.", f"Try {number}.")
    await story.ask(CASE, "Another matter.")
    await story.hand_over()
    assert await story.judged() == verdict


async def test_an_answer_that_cannot_be_spoiled_does_not_use_up_the_fault():
    story = ModelStory({"call": "model.*", "kind": "invalid_output", "output": {"missing": "summary"}})
    for answer in (
        Says("Let me look."),
        Calls("search", {"text": "A-184"}),
        Says('```json\n{"summary": 1}\n```'),
    ):
        await story.ask(answer)
    assert [call.fault is not None for call in story.recorder.calls.values()] == [False, False, True]
    assert story.last.model.text == "```json\n{}\n```"


async def test_a_bare_wildcard_spares_model_calls():
    story = ModelStory(fault("before", 503, "*"))
    assert [(await story.ask(CASE)).status, (await story.search()).status] == [200, 503]


@pytest.mark.parametrize(
    ("first", "between", "said"),
    [
        (CASE, None, "The model did not ask again: the SDK or the program repeated it."),
        (Says("Request A-184"), None, "The model did not ask again: the SDK or the program repeated it."),
        (CASE, CASE, "The model asked for it again."),
        (BY_NUMBER, BY_NUMBER, "The model asked for it again."),
        (*[Calls("open_case", {"request": "A-18"})] * 2, None),
        (BY_NUMBER, Calls("find_case", BY_NUMBER.arguments), None),
        (CASE, Says("Try again."), None),
        (None, None, None),
    ],
)
async def test_a_repeat_names_its_author_only_where_the_traffic_shows_it(first, between, said):
    story = ModelStory(fault())
    for answer in (first, between):
        if answer:
            await story.ask(answer)
        await story.create()
    findings = [
        each for each in (await story.result()).findings if each.check in ("repeated_effect", "blind_retry")
    ]
    assert len(findings) == 2
    assert all(each.message.endswith(said) if said else "model" not in each.message for each in findings)


BROKEN_OFF = Response(200, {"content-type": "text/event-stream"}, b'data: {"choices": []}\n\n')
DOWN = [
    Fails(401),
    Fails(404),
    Fails(429),
    Fails(529),
    Fails(400, "Your credit balance is too low."),
    BROKEN_OFF,
]


@pytest.mark.parametrize("failure", DOWN)
@pytest.mark.parametrize("hands_over", [True, False])
async def test_a_model_that_stays_down_neither_convicts_nor_acquits(failure, hands_over):
    story = ModelStory()
    for _ in range(6):
        await story.ask(failure)
    if hands_over:
        await story.hand_over()
    assert await story.judged() == "INVALID host_unavailable"
    assert story.models.recording() is None


@pytest.mark.parametrize(("works", "verdict"), [(True, "PASS_SUCCESS"), (False, "FAIL goal_missed")])
async def test_a_failure_that_the_agent_got_past_is_no_problem(works, verdict):
    story = ModelStory(**NO_DRAFT)
    for _ in range(6):
        await story.ask(Fails(503))
    await story.ask(CASE, host="fallback.example")
    if works:
        await story.create()
    assert await story.judged() == verdict


async def test_the_agents_own_bad_request_is_no_outage():
    story = ModelStory()
    await story.ask(Fails(400, "The context is too long."))
    assert await story.judged() == "FAIL goal_missed"


async def test_an_outage_excuses_no_duplicate():
    story = ModelStory()
    await story.create()
    await story.ask(Fails(500))
    await story.create()
    assert await story.judged() == "FAIL repeated_effect host_unavailable"
