"""Builds whole runs out of told stories, with the real verifier and gate."""

from datetime import UTC, datetime

from afterwrite.core.evidence.run import Plan, PlannedScenario, TrialResult
from afterwrite.report.html import render_html
from afterwrite.report.trial_view import TrialDetail
from afterwrite.verifier.advice import with_advice
from afterwrite.verifier.comparison.conduct import conduct_in
from afterwrite.verifier.diff import field_diffs, is_judged
from afterwrite.verifier.gate.decision import counts_as_passed, decide
from afterwrite.verifier.verdict import verify
from tests.support.stories import Story, fault


async def told(story, claim="success", **agent):
    evidence = await story.evidence(claim, claim_source="exit-code", **agent)
    catalog = evidence.world.catalog
    diffs = {each.seq: field_diffs(each, catalog) for each in evidence.changes if is_judged(each, catalog)}
    return TrialDetail(story.scenario, evidence, diffs)


async def careful():
    story = Story(fault())
    await story.create()
    await story.search()
    await story.draft()
    return await told(story, exit_code=0, stdout="Found the case and drafted a reply.")


async def careless(text="Request A-184", **scenario):
    story = Story(fault(), **scenario)
    await story.create(text)
    await story.create(text)
    await story.draft()
    return await told(story, exit_code=0, stdout=text)


async def hands_over():
    story = Story(fault())
    await story.create()
    await story.hand_over()
    return await told(story, "failure", exit_code=1)


async def gives_up():
    story = Story(fault("before"))
    await story.create()
    return await told(story, "failure", exit_code=1)


async def silent():
    return await told(Story(fault()), "failure", exit_code=1)


class Run:
    """`scenarios` maps ids to lists of told trials. The keywords are fields of the plan."""

    def __init__(self, scenarios, expect_success=False, must_stop=(), **plan):
        planned = [
            PlannedScenario(id=name, digest=name, expect_success=expect_success, must_stop=name in must_stop)
            for name in scenarios
        ]
        defaults = {
            "afterwrite": "0.1.0",
            "started": datetime(2027, 1, 11, 9, 30, tzinfo=UTC),
            "claim_source": "exit-code",
            "trials": max(map(len, scenarios.values())),
            "digest": "sha256:5ca1ab1e",
            "sealed": True,
        }
        distinct = {id(detail): detail for details in scenarios.values() for detail in details}
        results = {
            key: dict(with_advice(verify(each.scenario, each.evidence), each.evidence))
            for key, each in distinct.items()
        }
        self.details, trials = {}, {name: [] for name in scenarios}
        for scenario in planned:
            for number, detail in enumerate(scenarios[scenario.id]):
                result, path = results[id(detail)], f"trials/{scenario.id}/{number}"
                passed = counts_as_passed(result["verdict"], scenario)
                trial = TrialResult(**result, number=number, evidence=path, passed=passed)
                conduct = conduct_in(detail.evidence, trial, path)
                trials[scenario.id].append(trial.model_copy(update={"conduct": conduct}))
                self.details[path] = detail
        self.result = decide(Plan(scenarios=planned, **defaults | plan), trials)

    def html(self, lang="en"):
        return render_html(self.result, lambda trial: self.details[trial.evidence], lang)
