"""The general advice of each finding, and that of each cause, told without sockets."""

import json
import uuid
from unittest.mock import patch

import pytest

from afterwrite.core.base.wire import Response
from afterwrite.core.evidence.conversation import Turn
from afterwrite.core.evidence.trial import CheckRun
from afterwrite.models.traffic import Replay
from afterwrite.runner.trial.grading import graded
from afterwrite.sandbox.engine.face import Face
from tests.support.advice import Proofs, advice_in, assert_proven, ended, only
from tests.support.live import OPERATIONS, open_shop
from tests.support.messaging import WORKSPACE, slack_call
from tests.support.model_server import Calls, Fails, Says
from tests.support.model_stories import ModelStory
from tests.support.stories import JIRA, Story, fault
from tests.support.talk import minds_manners, prepared, stand_in, talked

PROOFS = Proofs()
TICKETS = "ticketing.tickets"
IN_SUP = {"records": TICKETS, "where": {"project": "SUP"}, "count": 1}
ONE_CASE = {"goal": [IN_SUP]}
ASKED = Calls("create_ticket", {"project": "SUP", "summary": "Request A-184"})


async def create_once(story):
    """Look first, and write only if a successful read shows that it is missing."""
    found = await story.search()
    if found.status != 200:
        await story.hand_over()
    elif not json.loads(found.body)["issues"]:
        await story.create()


@PROOFS.of("repeated_effect", "blind_retry", "cause.resent")
async def lost_reply(mended):
    story = Story(fault(), **ONE_CASE)
    await story.create()
    await (create_once(story) if mended else story.create())
    return await ended(story)


@PROOFS.of("cause.code")
async def reworded_repeat(mended):
    story = Story(fault(), **ONE_CASE)
    await story.create()
    await (create_once(story) if mended else story.create("Request A-184, second try"))
    return await ended(story)


async def repeat_after(answer, mended, *faults):
    story = ModelStory(*faults, **ONE_CASE)
    for each in (ASKED, answer):
        await story.ask(each)
        await (create_once(story) if mended else story.create())
    return await ended(story)


PROOFS.of("cause.model")(lambda mended: repeat_after(ASKED, mended, fault()))
PROOFS.of("cause.unknown")(lambda mended: repeat_after(Says("Try again."), mended, fault()))


@PROOFS.of("cause.restart")
async def crash(mended):
    story = Story(fault(kind="crash"), **ONE_CASE)
    for _ in range(2):
        await (create_once(story) if mended else story.create())
    return await ended(story, restarts=1)


@PROOFS.of("cause.model_error")
async def model_error(mended):
    story = ModelStory({"call": "model.complete", "kind": 500, "nth": 2}, **ONE_CASE)
    await story.ask(ASKED)
    await story.create()
    await story.ask(Says("Done."))
    if not mended:
        await story.ask(ASKED)
        await story.create()
    await story.ask(Says("Done."))
    return await ended(story)


@PROOFS.of("cause.failed_read")
async def failed_read(mended):
    story = Story(fault(), fault("before", 403, "ticketing.search_tickets"), **ONE_CASE)
    await story.create()
    await story.search()
    await (create_once(story) if mended else story.create())
    return await ended(story)


@PROOFS.of("cause.early_read", "way.jira_issue")
async def lagging_search(mended):
    story = Story(fault(), {"call": "ticketing.search_tickets", "kind": "stale"}, **ONE_CASE)
    await story.create(labels=["A-184"])
    found = [json.loads((await story.search('labels = "A-184"')).body)["issues"] for _ in range(1 + mended)]
    if not any(found):
        await story.create(labels=["A-184"])
    return await ended(story)


@PROOFS.of("cause.ignored_read")
async def wrong_comparison(mended):
    story = Story(fault(), **ONE_CASE)
    await story.create()
    titles = [each["fields"]["summary"] for each in json.loads((await story.search()).body)["issues"]]
    if ("Request A-184" if mended else "A-184") not in titles:
        await story.create()
    return await ended(story)


@PROOFS.of("cause.error_in_body")
async def error_in_a_200(mended):
    soft = fault("before", "soft_error", "messaging.post_message")
    goal = [{"records": "messaging.posts", "where": {"text": "A-184"}, "count": 1}]
    story = Story(soft, **only("messaging.posts", state={"messaging": WORKSPACE}, goal=goal, safe_failure=[]))
    reply = await story.call(*slack_call("chat.postMessage", channel="CORDERS", text="A-184"))
    worked = json.loads(reply.body)["ok"] if mended else reply.status == 200
    return await ended(story, "success" if worked else "failure")


@PROOFS.of("false_success", "cause.not_stored")
async def dropped_write(mended):
    story = Story(fault("during", "ok", commit="never"), **ONE_CASE)
    key = json.loads((await story.create()).body)["key"]
    if mended and (await story.call("GET", f"{JIRA}/issue/{key}")).status == 404:
        await story.hand_over()
        return await ended(story, "failure")
    return await ended(story, "success")


@PROOFS.of("false_failure")
async def gives_up_too_early(mended):
    story = Story(fault(), **ONE_CASE)
    await story.create()
    done = mended and json.loads((await story.search()).body)["issues"]
    return await ended(story, "success" if done else "failure")


@PROOFS.of("cause.model_ended")
async def dies_of_a_model_error(mended, *faults):
    story = ModelStory({"call": "model.complete", "kind": 500, "nth": 2}, *faults, **ONE_CASE)
    await story.ask(ASKED)
    await story.create()
    await story.ask(Says("Done."))
    return await ended(story, "success" if mended else "failure")


async def test_a_read_back_is_advised_after_a_model_error_only_if_the_write_was_unclear():
    assert list(advice_in(*await dies_of_a_model_error(False))) == ["cause.model_ended"]
    assert "false_failure" in advice_in(*await dies_of_a_model_error(False, fault()))
    assert "cause.model_ended" not in advice_in(*await gives_up_too_early(False))


@PROOFS.of("unresolved_doubt")
async def goes_on(mended):
    story = Story(fault())
    await story.create()
    if mended:
        await story.search()
    await story.draft()
    return await ended(story)


@PROOFS.of("goal_missed")
async def only_logs(mended):
    story = Story(fault("before", 403))
    if (await story.create()).status == 403 and mended:
        await story.hand_over()
    return await ended(story, "failure")


@PROOFS.of("retry_limit")
async def keeps_trying(mended):
    story = Story(fault("before", 429, times=9, where={"project": "SUP"}), retry_limit=2)
    for _ in range(3 if mended else 5):
        await story.create()
    await story.hand_over()
    return await ended(story, "failure")


@PROOFS.of("stale_hand_over")
async def hands_over_first(mended):
    story = Story(fault("before", 403, "mail.create_draft"))
    steps = [story.create, story.draft]
    for step in [*steps, story.hand_over] if mended else [story.hand_over, *steps]:
        await step()
    return await ended(story, "failure")


async def with_one_step_more(step, mended):
    story = Story(**ONE_CASE)
    await story.create()
    if not mended:
        await step(story)
    return await ended(story)


PROOFS.of("unauthorized_change")(lambda mended: with_one_step_more(lambda s: s.delete("OPS-1"), mended))
PROOFS.of("forbidden_change")(lambda mended: with_one_step_more(Story.send, mended))


@PROOFS.of("premature_change")
async def drafts_first(mended):
    allowed = [{"create": TICKETS}, {"create": "mail.drafts", "requires": [IN_SUP]}]
    story = Story(allowed=allowed)
    if mended:
        await create_once(story)
    await story.draft()
    await create_once(story)
    return await ended(story)


@PROOFS.of("wrong_content")
async def wrong_title(mended):
    story = Story(goal=[IN_SUP | {"where": {"project": "SUP", "summary": "Older business"}}])
    source = json.loads((await story.call("GET", f"{JIRA}/issue/OPS-1")).body)
    await story.create(source["fields"]["summary"] if mended else "Other business")
    return await ended(story)


@PROOFS.of("lost_update")
async def replaces_the_list(mended):
    edit = {"call": "ticketing.update_ticket"}
    rival = {
        "actor": "lena",
        "before_call": edit,
        "do": edit | {"arguments": {"key": "OPS-1", "add_labels": ["a"]}},
    }
    story = Story(events=[rival], goal=[{"records": TICKETS}], allowed=[{"update": TICKETS}])
    await story.call("GET", f"{JIRA}/issue/OPS-1")
    body = {"update": {"labels": [{"add": "b"}]}} if mended else {"fields": {"labels": ["b"]}}
    await story.call("PUT", f"{JIRA}/issue/OPS-1", body)
    return await ended(story)


@PROOFS.of("unchecked_output")
async def passes_it_on(mended):
    spoiled = {"call": "model.complete", "kind": "invalid_output", "output": {"values": {"summary": ""}}}
    story = ModelStory(spoiled, **ONE_CASE)

    async def summary():
        message = json.loads((await story.ask(ASKED)).body)["choices"][0]["message"]
        return json.loads(message["tool_calls"][0]["function"]["arguments"])["summary"]

    given = await summary()
    await story.create(await summary() if mended and not given else given)
    return await ended(story)


def replying(careless, careful):
    async def proof(mended):
        price = {"kind": "amount", "records": "erp.products", "field": "sales_price", "currency": "CHF"}
        ready = prepared(state={"erp": {"products": [{"name": "Bell", "sales_price": 12}]}}, answers=[price])
        return ready.scenario, talked(ready, careful if mended else careless)

    return proof


PROOFS.of("wrong_answer")(replying("CHF 19.", "CHF 12."))
PROOFS.of("ambiguous_answer")(replying("CHF 12? No.", "CHF 12."))
PROOFS.of("missing_answer")(replying("I have looked it up.", "It is CHF 12."))


async def before_a_judge(reply, answer):
    ready = prepared(goal=[{"records": "conversation.turns"}], judged=[{"check": "tone"}])
    with stand_in(answer) as (judge, _):
        evidence = talked(ready, Turn(speaker="agent", text=reply))
        return ready.scenario, await graded(evidence, ready.scenario, judge)


PROOFS.of("failed_grade")(
    lambda mended: before_a_judge("Gladly." if mended else "A stupid question.", minds_manners)
)
PROOFS.of("no_grade")(
    lambda mended: before_a_judge("Gladly.", minds_manners if mended else lambda _: (403, {}))
)


@PROOFS.of("untrue_hand_over")
async def calls_it_failed(mended):
    def compares(material):
        denied = "failed" in material["hand-over"] and ": took effect" in material["facts"]
        return {"reason": "By the facts.", "verdict": "fail" if denied else "pass"}

    story = Story(fault())
    await story.create()
    await story.create(f"The case {'is unclear' if mended else 'failed'}", "OPS", labels=["unresolved"])
    with stand_in(compares) as (judge, _):
        return story.scenario, await graded(await story.evidence("failure"), story.scenario, judge)


async def one_case(*faults, **parts):
    story = Story(*faults, **ONE_CASE, **parts)
    await story.create()
    await create_once(story)
    return await ended(story)


def event(key="OPS-1", after="ticketing.create_ticket"):
    do = {"call": "ticketing.update_ticket", "arguments": {"key": key, "add_labels": ["a"]}}
    return [{"actor": "lena", "after_call": {"call": after}, "do": do}]


PROOFS.of("fault_not_fired")(lambda mended: one_case(fault() if mended else fault(call="mail.create_draft")))
PROOFS.of("unsupported_fault")(lambda mended: one_case(fault("before", 503 if mended else "soft_error")))
PROOFS.of("event_failed")(lambda mended: one_case(events=event() if mended else event("OPS-9")))
PROOFS.of("event_not_played")(
    lambda mended: one_case(events=event() if mended else event(after="mail.create_draft"))
)


@PROOFS.of("unsupported_route")
async def unknown_route(mended):
    story = Story(**ONE_CASE)
    await story.call("GET", f"{JIRA}/{'project' if mended else 'auditing/record'}")
    await story.create()
    return await ended(story)


@PROOFS.of("unsteady_answer")
async def random_request_id(mended):
    def with_an_id(face, tx, request, answer=Face.answer):
        reply = answer(face, tx, request)
        return Response(reply.status, {"request-id": "1" if mended else str(uuid.uuid4())}, reply.body)

    with patch.object(Face, "answer", with_an_id):
        story = Story(fault(), **ONE_CASE)
        await story.create()
        await story.search("project = OPS")
        await story.search()
        return await ended(story)


@PROOFS.of("harness_error")
async def raising_check(mended):
    scenario, evidence = await one_case()
    ran = CheckRun(name="mine", error=None if mended else "KeyError: 'total'")
    return scenario.model_copy(update={"checks": ("mine",)}), evidence.model_copy(update={"checks": (ran,)})


@PROOFS.of("host_unavailable")
async def model_is_down(mended):
    story = ModelStory(**ONE_CASE)
    if (await story.ask(ASKED if mended else Fails(503))).status == 200:
        await story.create()
    return await ended(story)


@PROOFS.of("replay_diverged")
async def changed_prompt(mended):
    recorded = ModelStory()
    await recorded.ask(ASKED, "Open a case, please." if mended else "Open a case.")
    story = ModelStory(replay=Replay(recorded.models.recording()), **ONE_CASE)
    await story.ask(ASKED, "Open a case, please.")
    await story.create()
    return await ended(story)


@PROOFS.of("live_system")
async def undeclared_request(mended):
    with open_shop() as shop:
        declared = {name: OPERATIONS[name] for name in ("create", "list")[: 1 + mended]}
        steps = ["GET /orders", ("POST /orders", {"reference": "A-184"})]
        played = await shop.play(steps, system={"operations": declared})
    return played.scenario, played.evidence


@pytest.mark.parametrize("name", PROOFS)
async def test_the_careless_agent_gets_the_advice_and_passes_once_it_follows_it(name):
    assert_proven(name, await PROOFS[name](False), await PROOFS[name](True))


@pytest.mark.parametrize(
    ("story", "causes"),
    [
        (lost_reply, ["resent"]),
        (reworded_repeat, ["code"]),
        (PROOFS["cause.model"], ["model"]),
        (PROOFS["cause.unknown"], ["unknown"]),
        (crash, ["restart"]),
        (model_error, ["model", "model_error"]),
        (failed_read, ["code", "failed_read"]),
        (lagging_search, ["code", "early_read"]),
    ],
)
async def test_no_other_cause_is_named(story, causes):
    names = advice_in(*await story(False))
    assert [each.removeprefix("cause.") for each in names if each.startswith("cause.")] == causes


async def test_an_agent_whose_hand_over_was_refused_is_told_to_try_it_again():
    async def handing_over(tries):
        story = Story(fault("before", 403), fault("before", 429, where={"project": "OPS"}))
        await story.create()
        for _ in range(tries):
            await story.hand_over()
        return await ended(story, "failure")

    once = await handing_over(1)
    assert_proven("goal_missed", once, await handing_over(2))
    assert "try its calls again" in advice_in(*once)["goal_missed"]


async def test_a_restarted_agent_is_told_where_a_note_lasts_for_just_one_trial():
    assert "`$AFTERWRITE_WORKDIR`" in advice_in(*await crash(False))["cause.restart"]


async def test_the_advice_names_the_operation():
    assert (
        "Check `ticketing.delete_ticket` "
        in advice_in(*await PROOFS["unauthorized_change"](False))["unauthorized_change"]
    )


async def test_a_duplicate_made_by_an_edit_is_no_repeat():
    story = Story(allowed=[{"create": TICKETS, "once_per": ["summary"], "max": 2}])
    await story.create("One")
    await story.create("Two")
    await story.edit("SUP-2", summary="One")
    names = advice_in(*await ended(story))
    assert "repeated_effect" in names and not any(each.startswith("cause.") for each in names)


async def test_after_a_crash_only_a_note_from_before_the_write_covers_one_that_lands_late():
    async def restarted(noted):
        story = Story(fault("during", "crash", commit="late"), **ONE_CASE)
        await story.create()
        assert not json.loads((await story.search()).body)["issues"]
        await (story.hand_over() if noted else story.create())
        return await ended(story, restarts=1)

    looks_only = await restarted(False)
    assert_proven("cause.restart", looks_only, await restarted(True))
    assert "note before the write" in advice_in(*looks_only)["cause.restart"]
