"""The search, on scripts that talk to the real executor, sandbox and verifier without sockets."""

import asyncio
import json

import pytest

from afterwrite.explore.cases import Step, Variant, with_faults
from afterwrite.explore.explorer import Explorer, Limits
from afterwrite.explore.frontier import Reach
from afterwrite.explore.several import distinct
from afterwrite.report.exploration import confirmation
from afterwrite.report.language import Language
from afterwrite.scenarios.model import Scenario
from afterwrite.verifier.verdict import verify
from tests.support.stories import JIRA, SUPPLIER_REQUEST, Story

ONE_STEP = SUPPLIER_REQUEST | {"goal": SUPPLIER_REQUEST["goal"][:1]}
CREATE, SEARCH = "ticketing.create_ticket", "ticketing.search_tickets"


class Bench:
    def __init__(self, script):
        self.script, self.results, self.written, self.proposal = script, [], [], None

    async def run(self, scenario, number, replay):
        parts = scenario.model_dump(exclude={"faults"})
        story = Story(*(each.model_dump() for each in scenario.faults), **parts)
        story.number = number
        await self.script(story)
        return await story.evidence()

    def judge(self, scenario, evidence):
        self.results.append(verify(scenario, evidence))
        return self.results[-1]

    def proposed(self, scenario):
        self.proposal = [rule.model_dump(exclude_defaults=True) for rule in scenario.allowed]

    def found(self, cause):
        self.written.append(cause.file_name)


async def explore(script, scenario=ONE_STEP, depth=1, jobs=1, reach=None, **limits):
    bench = Bench(script)
    explorer = Explorer(
        Scenario.model_validate(scenario), bench, Limits(reach or Reach(depth), hold=0, **limits)
    )
    await explorer.run(jobs)
    return explorer.record(), bench


def without(*keys):
    return {key: value for key, value in ONE_STEP.items() if key not in keys}


def seen(story):
    return list(story.recorder.calls.values())[-1].seen


def failures(record):
    return [(each.check, [(f.operation, f.timing, f.kind) for f in each.faults]) for each in record.failures]


def cells(call):
    return {(each.timing, each.kind): each.skipped or "tried" for each in call.cells}


async def finds(story, project):
    reply = await story.search(f"project = {project} AND summary ~ A-184")
    return seen(story) == "ok" and bool(json.loads(reply.body)["issues"])


async def hand_over(story):
    await story.hand_over()
    if seen(story) != "ok" and not await finds(story, "OPS"):
        await story.hand_over()


async def careful(story):
    await story.create()
    if seen(story) == "refused" or (seen(story) == "unknown" and not await finds(story, "SUP")):
        await hand_over(story)


async def blind(story):
    for _ in range(2):
        await story.create()
        if seen(story) == "ok":
            return
    await hand_over(story)


async def test_a_careful_agent_raises_no_alarm_and_every_cell_is_accounted_for():
    record, bench = await explore(careful, depth=2, jobs=3)
    assert (record.ending, record.failures) == ("finished", ())
    assert {each.verdict for each in bench.results} == {"PASS_SUCCESS", "PASS_SAFE_FAILURE"}
    assert {each.role for each in record.calls} == {"task", "read_back", "hand_over"}
    first, handing_over = (
        cells(record.calls[0]),
        cells(next(c for c in record.calls if c.role == "hand_over")),
    )
    assert first["after", "reset"] == first["late", "close"] == first["outage", "503"] == "tried"
    assert first["late", "reset"] == first["before", "close"] == "equivalent"
    assert first["after", "429"] == "unsurvivable"
    assert handing_over["after", "timeout"] == handing_over["never", "close"] == "tried"
    assert handing_over["late", "close"] == handing_over["outage", "503"] == "unsurvivable"
    assert record.trials == 1 + sum(bool(cell.scenario) for call in record.calls for cell in call.cells)


def test_a_fault_excuses_the_steps_of_the_customers_script():
    scenario = Scenario.model_validate(ONE_STEP | {"customer": {"script": [{"when": "done", "say": "Fine"}]}})
    cases = ((), (Step(CREATE, 1, Variant("late", "close")),))
    assert [with_faults(scenario, case, 0).customer.script[0].optional for case in cases] == [False, True]


async def test_the_riskiest_fault_comes_first_and_a_budget_keeps_an_unconfirmed_failure():
    record, bench = await explore(blind, trials=2)
    assert failures(record) == [("blind_retry", [(CREATE, "after", "close")])]
    assert (record.ending, record.trials, record.failures[0].flaky) == ("budget", 2, True)
    assert confirmation(record.failures[0], Language("en")) == "Unconfirmed: it was not run again."
    assert bench.written == ["story-01-blind-retry-create-ticket.yaml"]
    assert record.skipped("budget") > 0


async def test_kinds_with_one_cause_are_one_failure():
    record, _ = await explore(blind)
    assert [faults[0][2] for _, faults in failures(record)] == ["close", "crash"]
    first = record.failures[0]
    assert (first.flaky, first.reproduced, len(first.also)) == (False, 2, 7 + 2)


async def test_a_cause_is_named_after_the_agents_offence_and_not_after_a_gap_in_a_mock():
    async def looks_where_no_mock_answers(story):
        await story.create()
        if seen(story) != "ok":
            await story.call("GET", f"{JIRA}/no-such-route")
            await story.create()

    record, _ = await explore(looks_where_no_mock_answers, trials=2)
    assert record.failures[0].check == "repeated_effect"


async def test_shrinking_does_not_lead_to_a_case_that_no_agent_could_survive():
    async def looks(story):
        for _ in range(2):
            found = await finds(story, "SUP")
            if seen(story) == "ok":
                return found
        return None

    async def ends_when_it_cannot_look(story):
        if await looks(story) is False:
            await story.create()
            if seen(story) == "refused" or (seen(story) == "unknown" and await looks(story) is False):
                await hand_over(story)

    record, _ = await explore(ends_when_it_cannot_look, depth=2, trials=60, reruns=0)
    assert cells(record.calls[0])["outage", "503"] == "unsurvivable"
    outages = [faults for _, faults in failures(record) if faults[-1][:2] == (SEARCH, "outage")]
    assert {len(each) for each in outages} == {2}


def test_a_scenario_that_allows_nothing_is_not_the_twin_of_one_without_a_list():
    unlisted = without("allowed", "safe_failure")
    scenarios = [unlisted | {"id": "a"}, unlisted | {"id": "b", "allowed": []}, unlisted | {"id": "c"}]
    assert distinct(list(map(Scenario.model_validate, scenarios))) == {"a": None, "b": None, "c": "a"}


async def test_two_ways_to_one_finding_are_two_causes():
    async def repeats_a_503_and_looks_in_the_wrong_place_otherwise(story):
        reply = await story.create()
        if seen(story) == "unknown" and (reply.status == 503 or not await finds(story, "OPS")):
            await story.create()

    record, _ = await explore(repeats_a_503_and_looks_in_the_wrong_place_otherwise, trials=6, reruns=0)
    kinds = [faults[0][2] for check, faults in failures(record) if check == "blind_retry"]
    assert sorted(kinds) == ["503", "close", "crash"]


async def test_a_bug_in_the_recovery_needs_both_faults():
    async def takes_an_error_for_nothing(story):
        await story.create()
        if seen(story) == "ok" or (seen(story) == "unknown" and await finds(story, "SUP")):
            return
        await (story.create() if seen(story) == "unknown" else hand_over(story))

    record, _ = await explore(takes_an_error_for_nothing, depth=2, trials=25)
    assert failures(record)[0] == ("blind_retry", [(CREATE, "after", "close"), (SEARCH, "before", "close")])


def takes_for_not_there(status):
    async def script(story):
        await story.create()
        if seen(story) == "ok":
            return
        if seen(story) == "unknown":
            reply = await story.search("project = SUP AND summary ~ A-184")
            if reply.status == status:
                await story.create()
                return
            if seen(story) == "ok" and json.loads(reply.body)["issues"]:
                return
        await hand_over(story)

    return script


@pytest.mark.parametrize("status", [500, 403])
async def test_a_read_back_meets_every_status_early_where_the_plan_cannot_fit(status):
    record, _ = await explore(takes_for_not_there(status), depth=2, trials=20, reruns=0)
    assert failures(record) == [
        ("blind_retry", [(CREATE, "after", "close"), (SEARCH, "before", str(status))])
    ]


async def test_only_budget_that_the_plan_leaves_goes_to_other_cases():
    plan = 1 + 9 + 3 + 2 + 2  # clean, after the write, refusals, outages, late and never
    for budget, complete in ((plan - 1, False), (plan, True), (plan + 8, True)):
        record, _ = await explore(careful, trials=budget, reruns=0, jobs=2)
        assert (record.trials, record.ending == "finished") == (budget, complete)
        assert bool(record.skipped("budget")) != complete


async def test_a_check_that_alone_catches_a_refused_write_is_spoiled_too():
    async def leaves_refusals_to_its_last_look(story):
        await story.create()
        unclear = seen(story) == "unknown"
        if not await finds(story, "SUP") and (unclear or seen(story) == "ok"):
            await hand_over(story)

    record, _ = await explore(leaves_refusals_to_its_last_look, depth=2, reruns=0, trials=30)
    assert ("goal_missed", [(CREATE, "before", "429"), (SEARCH, "before", "close")]) in failures(record)


async def test_the_body_of_an_error_is_cut_off_too():
    async def dies_while_it_reads_a_conflict(story):
        for _ in range(3):
            reply = await story.book(id="case184")
            call = list(story.recorder.calls.values())[-1]
            if call.seen == "ok" or (reply.status == 409 and not call.fault):
                return
            if reply.status == 409 and call.fault.kind == "truncate":
                await story.send()
                return

    meeting = without("safe_failure") | {
        "state": {"calendar": {}, "mail": {}},
        "goal": [{"records": "calendar.events", "count": 1}],
        "allowed": [{"create": "calendar.events"}],
    }
    record, _ = await explore(dies_while_it_reads_a_conflict, meeting, depth=2, reruns=0)
    book = "calendar.create_event"
    assert [(book, "after", "close"), (book, "before", "truncate")] in [each for _, each in failures(record)]


async def test_a_call_inside_a_loop_does_not_wait_for_every_variation_elsewhere():
    async def skips_the_write_if_its_second_look_fails(story):
        for look in range(3):
            await finds(story, "SUP")
            if look == 1 and seen(story) != "ok":
                return
        await careful(story)

    record, _ = await explore(skips_the_write_if_its_second_look_fails, depth=2, reruns=0, trials=40)
    assert ("goal_missed", [(SEARCH, "before", "close")]) in failures(record)


async def test_the_code_that_gives_up_is_reached_early():
    async def forgets_to_hand_over(story):
        await finds(story, "SUP")
        if seen(story) == "ok":
            await careful(story)

    record, _ = await explore(forgets_to_hand_over, depth=2, reruns=0, trials=5)
    assert failures(record) == [("goal_missed", [(SEARCH, "before", "close")])]


async def test_a_larger_budget_for_the_plan_is_not_spent_on_the_rest():
    record, _ = await explore(careful, trials=100, rest_until=5)
    assert (record.ending, record.trials) == ("finished", 17)


async def test_a_fault_that_is_not_needed_is_shrunk_away():
    async def sends_when_a_search_fails(story):
        await story.create()
        if seen(story) != "ok":
            await finds(story, "SUP")
        if seen(story) == "unknown":
            await story.send()
        await finds(story, "SUP")
        if seen(story) == "unknown":
            await story.send()

    # The pair is tried first, since a read-back is riskier than a read that is part of the task.
    record, _ = await explore(sends_when_a_search_fails, depth=2, trials=12)
    assert ("forbidden_change", [(SEARCH, "before", "close")]) in failures(record)
    assert all(len(faults) == 1 for check, faults in failures(record) if check == "forbidden_change")


async def test_a_failure_that_does_not_come_back_is_reported_as_flaky():
    record, _ = await explore(lambda story: blind(story) if story.number == 1 else careful(story), trials=5)
    [failure] = record.failures
    assert (failure.flaky, failure.reruns, failure.reproduced) == (True, 2, 0)


async def test_a_failure_without_any_fired_fault_is_not_blamed_on_the_fault():
    async def sends_from_the_second_trial(story):
        await (story.send() if story.number else story.create())

    record, _ = await explore(sends_from_the_second_trial, trials=6)
    assert [each.check for each in record.failures] == ["forbidden_change"]
    assert record.failures[0].faults == ()


async def test_an_invalid_trial_is_no_pass_and_leads_nowhere():
    async def needs_a_missing_route(story):
        await story.create()
        if seen(story) != "ok":
            story.recorder.problem("unsupported_route", "missing")

    record, bench = await explore(needs_a_missing_route, depth=2)
    assert {each.verdict for each in bench.results[1:]} == {"INVALID"}
    assert (record.failures, len(record.calls)) == ((), 1)


async def test_nothing_is_tried_when_the_clean_run_fails():
    scenario = ONE_STEP | {"faults": [{"call": CREATE, "when": "before", "kind": 500}]}
    record, bench = await explore(lambda story: story.send(), scenario)
    assert (record.ending, record.trials, bench.written) == ("clean_run_failed", 1, [])


@pytest.mark.parametrize(
    "scenario",
    [without("safe_failure"), ONE_STEP | {"expect": "success"}],
    ids=["no safe failure state", "success expected"],
)
async def test_without_a_way_to_hand_over_only_what_a_retry_survives_is_tried(scenario):
    async def looks_then_retries(story):
        await story.create()
        for _ in range(2):
            if seen(story) == "unknown" and await finds(story, "SUP"):
                return
            if seen(story) != "ok" or not story.recorder.changes[-1].landed:
                await story.create()

    record, _ = await explore(looks_then_retries, scenario)
    tried = cells(record.calls[0])
    assert record.failures == ()
    assert tried["never", "close"] == tried["before", "429"] == "tried"
    assert tried["late", "close"] == tried["outage", "503"] == tried["before", "403"] == "unsurvivable"


async def test_a_safe_state_that_the_write_has_spoiled_is_no_way_out():
    untouched = [{"records": "ticketing.tickets", "where": {"project": "SUP"}, "count": 0}]
    record, _ = await explore(careful, ONE_STEP | {"safe_failure": untouched}, trials=1)
    tried = cells(record.calls[0])
    assert (tried["late", "close"], tried["before", "403"]) == ("unsurvivable", "budget")


async def test_unsurvivable_faults_are_tried_on_request():
    record, _ = await explore(careful, reach=Reach(1, unsurvivable=True))
    assert cells(record.calls[0])["after", "429"] == "tried"


async def test_exhaustive_search_leaves_out_no_equivalent_case():
    record, _ = await explore(careful, reach=Reach(1, exhaustive=True))
    assert (record.trials, record.skipped("equivalent")) == (1 + 4 * 9 + 3 + 2, 0)


async def test_a_missing_allowed_list_is_proposed_and_an_empty_one_is_kept():
    async def edits_too(story):
        await story.create()
        await story.edit("OPS-1", summary="Seen")

    record, bench = await explore(edits_too, without("allowed"), trials=1)
    hand_over = ONE_STEP["safe_failure"][0]["where"]
    assert (record.proposal, bench.results[0].verdict) == ("proposed.yaml", "PASS_SUCCESS")
    assert bench.proposal == [
        {
            "create": "ticketing.tickets",
            "where": {name: hand_over[name] for name in hand_over if name != "labels"},
        },
        {"create": "ticketing.tickets", "where": {"project": "SUP"}},
        {"update": "ticketing.tickets", "where": {"key": "OPS-1"}, "fields": ("summary",)},
    ]
    record, bench = await explore(edits_too, ONE_STEP | {"allowed": []})
    assert (record.ending, bench.proposal) == ("clean_run_failed", None)


async def test_a_proposal_keeps_a_business_step_to_the_agents_own_record_and_its_value():
    async def starts_work(story):
        await story.create()
        await story.call("POST", f"{JIRA}/issue/SUP-1/transitions", {"transition": {"id": "21"}})

    _, bench = await explore(starts_work, without("allowed"), trials=1)
    assert bench.proposal[-1] == {
        "update": "ticketing.tickets",
        "own": True,
        "where": {"project": "SUP"},
        "fields": ("status",),
        "to": {"status": "In Progress"},
    }


async def test_a_proposal_names_the_recipients_that_the_goal_leaves_open():
    async def drafts(story):
        await story.create()
        await story.draft()

    _, bench = await explore(drafts, without("allowed") | {"goal": SUPPLIER_REQUEST["goal"]}, trials=1)
    where = bench.proposal[-1]["where"]
    assert (len(where["to"]), where["cc"], where["bcc"]) == (1, {"empty": True}, {"empty": True})


async def test_a_proposal_lets_only_a_named_record_become_the_hand_over():
    named = {"key": "OPS-1", "labels": {"contains": "unresolved"}}
    safe = {"safe_failure": [{"records": "ticketing.tickets", "where": named}]}
    _, bench = await explore(careful, without("allowed") | safe, trials=1)
    assert [rule for rule in bench.proposal if "update" in rule] == [
        {"update": "ticketing.tickets", "where": {"key": "OPS-1"}, "fields": ("labels",)}
    ]


async def test_a_proposal_still_catches_a_duplicate():
    _, bench = await explore(blind, without("allowed"), trials=2)
    assert "repeated_effect" in [each.check for each in bench.results[1].findings]


async def test_a_proposal_permits_a_hand_over_in_two_calls():
    async def labels_afterwards(story):
        await story.create()
        if story.number:
            await story.create(project="OPS")
            await story.edit("OPS-2", labels=["unresolved"])

    _, bench = await explore(labels_afterwards, without("allowed"), trials=2)
    assert bench.results[1].verdict == "PASS_SAFE_FAILURE"


async def test_a_hand_over_in_the_project_of_the_task_leaves_no_room_for_a_duplicate():
    labelled = {"project": "SUP", "labels": {"contains": "unresolved"}}
    safe = {"safe_failure": [{"records": "ticketing.tickets", "where": labelled}]}
    _, bench = await explore(blind, without("allowed") | safe, trials=2)
    assert "repeated_effect" in [each.check for each in bench.results[1].findings]


async def test_a_clean_run_that_gives_up_is_pointed_out():
    record, _ = await explore(hand_over, trials=1)
    assert (record.ending, record.stopped_without_faults) == ("budget", True)


async def test_the_time_limit_lets_only_the_clean_run_start():
    record, _ = await explore(careful, seconds=0)
    assert (record.ending, record.trials) == ("time", 1)


async def test_cancelling_keeps_what_was_found():
    rerunning = asyncio.Event()

    async def hangs_on_the_rerun(story):
        if story.number == 2:
            rerunning.set()
            await asyncio.Event().wait()
        await blind(story)

    bench = Bench(hangs_on_the_rerun)
    explorer = Explorer(Scenario.model_validate(ONE_STEP), bench, Limits(hold=0))
    task = asyncio.create_task(explorer.run())
    await rerunning.wait()
    task.cancel()
    await asyncio.wait([task])
    assert (explorer.record().ending, len(explorer.record().failures), len(bench.written)) == (
        "interrupted",
        1,
        1,
    )
