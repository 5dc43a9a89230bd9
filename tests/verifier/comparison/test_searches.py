"""Two searches compared by cause. Only a trial can show that a cause went."""

from contextlib import suppress

from afterwrite.explore.explorer import Explorer, Limits
from afterwrite.explore.frontier import Reach
from afterwrite.report.trial_view import TrialDetail
from afterwrite.scenarios.model import Scenario
from afterwrite.verifier.gate.diff import diff
from afterwrite.verifier.gate.exploration import with_exploration
from tests.explore.test_search import ONE_STEP, Bench, blind, careful, seen
from tests.explore.test_world import LABEL, RIVALS, writes_the_list_back
from tests.support.runs import Run
from tests.support.stories import JIRA

ONE_FAULT = Reach(depth=1)


async def searched(script, scenario=ONE_STEP, reach=ONE_FAULT):
    told = {}

    def keep(tried):
        told[tried.scenario.id] = [TrialDetail(tried.scenario, tried.evidence, {})]

    limits = Limits(reach, hold=0, reruns=0)
    explorer = Explorer(Scenario.model_validate(scenario), Bench(script), limits, on_tried=keep)
    await explorer.run()
    result = Run(told).result
    scenarios = [each.model_copy(update={"digest": "same"}) for each in result.scenarios]
    return with_exploration(result.model_copy(update={"scenarios": scenarios}), explorer.record())


def states(comparison, check):
    return {each.state for each in comparison.causes if each.check == check}


async def test_a_cause_goes_with_its_fix_but_not_with_an_invalid_trial():
    async def looks_where_no_mock_answers(story):
        await story.create()
        if seen(story) != "ok":
            await story.call("GET", f"{JIRA}/no-such-route")

    before = "old", await searched(blind)
    mended = diff(before, ("new", await searched(careful)))
    assert (mended.outcome, states(mended, "blind_retry")) == ("no_worse", {"went"})
    unseen = diff(before, ("new", await searched(looks_where_no_mock_answers)))
    assert "went" not in states(unseen, "blind_retry")
    assert (unseen.outcome, [each.kind for each in unseen.cautions]) == ("inconclusive", ["invalid"])


async def test_a_cause_does_not_go_because_the_later_search_left_its_case_out():
    async def labels(story):
        with suppress(KeyError, ValueError):  # its read failed
            await writes_the_list_back(story)

    before, after = await searched(labels, LABEL, RIVALS), await searched(labels, LABEL)
    assert states(diff(("old", before), ("new", after)), "lost_update") == {"untried_after"}


async def test_a_cause_goes_with_the_call_at_which_it_struck():
    async def ends_if_its_first_look_fails(story):
        await story.search()
        if seen(story) == "ok":
            await careful(story)

    before, after = await searched(ends_if_its_first_look_fails), await searched(careful)
    assert states(diff(("old", before), ("new", after)), "goal_missed") == {"went"}
