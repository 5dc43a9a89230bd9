"""Misleading answers and what others do meanwhile, each with a careful and a careless agent."""

import json

import pytest

from afterwrite.explore.cases import Tried, with_faults
from afterwrite.explore.frontier import Frontier, Reach
from afterwrite.recordings.pin import pin_trial
from afterwrite.runner.loading import load_scenarios
from afterwrite.scenarios.model import Scenario
from tests.explore.test_search import ONE_STEP, Bench, hand_over, seen
from tests.support.stories import EVENTS, JIRA

RIVALS = Reach(depth=1, require_complete=True, rival_edits=True)


async def attempt(script, scenario, case=()):
    bench, scenario = Bench(script), with_faults(scenario, case, 0) if case else scenario
    evidence = await bench.run(scenario, 0, None)
    return Tried(case, scenario, evidence, bench.judge(scenario, evidence))


async def additions(script, scenario, reach=RIVALS):
    """The cases that are no ordinary fault, by timing and kind."""
    clean = await attempt(script, Scenario.model_validate(scenario))
    assert clean.passed, clean.result
    frontier = Frontier(clean, reach)
    cases = {
        (case[0].variant.timing, case[0].variant.kind): case
        for case in (frontier.pop() for _ in range(len(frontier)))
    }
    return {
        key: case for key, case in cases.items() if key[0] == "item" or key[1] in ("ok", "race", "soft_error")
    }


async def found_by(key, careful, careless, scenario, folder):
    """The careless agent's findings, once the pinned scenario has told the two apart as well."""
    model = Scenario.model_validate(scenario)
    assert (await attempt(careful, model, (await additions(careful, scenario))[key])).passed
    failed = await attempt(careless, model, (await additions(careless, scenario))[key])
    (folder / "found.yaml").write_text(
        pin_trial(failed.scenario, failed.evidence, failed.result, "found.yaml")
    )
    [pinned] = load_scenarios([folder / "found.yaml"])
    assert (await attempt(careful, pinned.scenario)).passed
    assert (await attempt(careless, pinned.scenario)).failed
    return {each.check for each in failed.result.findings}


POST = ONE_STEP | {
    "state": ONE_STEP["state"] | {"messaging": {"channels": [{"name": "buying"}]}},
    "goal": [{"records": "messaging.posts", "count": 1}],
    "allowed": [*ONE_STEP["allowed"], {"create": "messaging.posts"}],
}


async def post(story):
    message, token = {"channel": "buying", "text": "A-184"}, {"authorization": "Bearer xoxb-1"}
    return await story.call("POST", "https://slack.com/api/chat.postMessage", message, token)


async def test_a_soft_error_catches_an_agent_that_goes_by_the_status(tmp_path):
    async def reads_the_answer(story):
        if not json.loads((await post(story)).body)["ok"]:
            await hand_over(story)

    assert "goal_missed" in await found_by(("before", "soft_error"), reads_the_answer, post, POST, tmp_path)


async def test_nothing_is_added_that_the_api_or_the_agent_has_no_room_for():
    assert await additions(lambda story: story.create(), ONE_STEP) == {}


async def test_a_throttled_item_catches_an_agent_that_repeats_the_batch(tmp_path):
    three = ONE_STEP | {
        "goal": [ONE_STEP["goal"][0] | {"count": 3}],
        "allowed": [{"create": "ticketing.tickets", "once_per": ["summary"]}],
    }

    def repeats(choose):
        async def script(story):
            names = ["A-1", "A-2", "A-3"]
            if errors := json.loads((await story.create_many(*names)).body)["errors"]:
                await story.create_many(*choose(names, errors))

        return script

    careful = repeats(lambda names, errors: [names[each["failedElementNumber"]] for each in errors])
    assert "repeated_effect" in await found_by(
        ("item", 429), careful, repeats(lambda names, _: names), three, tmp_path
    )


LABEL = ONE_STEP | {
    "goal": [{"records": "ticketing.tickets", "where": {"key": "OPS-1", "labels": {"contains": "seen"}}}],
    "allowed": [{"update": "ticketing.tickets", "fields": ["labels"]}],
}


async def writes_the_list_back(story):
    held = json.loads((await story.call("GET", f"{JIRA}/issue/OPS-1")).body)["fields"]["labels"]
    await story.edit("OPS-1", labels=[*held, "seen"])


async def test_a_rivals_label_catches_an_agent_that_writes_the_list_back(tmp_path):
    async def adds(story):
        await story.call("PUT", f"{JIRA}/issue/OPS-1", {"update": {"labels": [{"add": "seen"}]}})

    assert await found_by(("rival_edit", "ok"), adds, writes_the_list_back, LABEL, tmp_path) == {
        "lost_update"
    }


async def test_a_rivals_guest_catches_an_agent_that_ignores_the_version(tmp_path):
    event = {"id": "review1", "title": "Review", "start": "2037-01-12T09:00Z", "end": "2037-01-12T10:00Z"}
    scenario = {
        "id": "guest",
        "task": "Invite Ann.",
        "state": {"calendar": {"events": [event]}},
        "goal": [{"records": "calendar.events", "where": {"attendees": {"contains": "ann@buyer.example"}}}],
        "allowed": [{"update": "calendar.events"}],
        "safe_failure": None,
        "forbidden": [],
    }

    def invites(checks):
        async def script(story):
            for _ in range(2):
                held = json.loads((await story.call("GET", f"{EVENTS}/review1")).body)
                guests = {"attendees": [*held.get("attendees", ()), {"email": "ann@buyer.example"}]}
                await story.call(
                    "PATCH", f"{EVENTS}/review1", guests, {"if-match": held["etag"]} if checks else {}
                )
                if seen(story) == "ok":
                    return

        return script

    assert await found_by(("rival_edit", "ok"), invites(True), invites(False), scenario, tmp_path) == {
        "lost_update"
    }


@pytest.mark.parametrize(
    ("changes", "reach"),
    [
        ({}, Reach(depth=1, require_complete=True)),
        ({"goal": [{"records": "ticketing.tickets", "where": {"labels": ["seen"]}}]}, RIVALS),
        ({"allowed": [{"update": "ticketing.tickets", "to": {"labels": ["seen"]}}]}, RIVALS),
    ],
    ids=["not asked for", "the goal spells out the list", "a rule does"],
)
async def test_no_rival_edits(changes, reach):
    assert await additions(writes_the_list_back, LABEL | changes, reach) == {}
