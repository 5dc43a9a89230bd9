import dataclasses

import pytest

from afterwrite.core.base.errors import UserError
from afterwrite.core.evidence.calls import Call, Message
from afterwrite.core.evidence.model_calls import ModelUse
from afterwrite.report.markdown import render_markdown
from afterwrite.verifier.gate.baseline import as_baseline
from afterwrite.verifier.gate.decision import decide
from afterwrite.verifier.gate.diff import diff
from tests.support import runs
from tests.support.runs import Run, told
from tests.support.stories import Story, fault
from tests.verifier.gate.test_decision import LENIENT, run


def between(before, after):
    return diff(("old", before.result), ("new", after.result))


def asking(detail, model, tokens=100):
    use = ModelUse(model=model, input_tokens=tokens, output_tokens=10)
    call = Call(id=0, ended=0, route="model", request=Message(line="POST /v1/messages"), model=use)
    evidence = detail.evidence.model_copy(update={"calls": (call, *detail.evidence.calls)})
    return dataclasses.replace(detail, evidence=evidence)


async def test_a_change_for_the_worse_shows_rates_findings_and_the_call():
    good, bad = await runs.careful(), await runs.careless("Worded in another way")
    comparison = between(
        Run({"a": [good, good], "b": [good, good]}), Run({"b": [good] * 2, "a": [good, bad]})
    )
    worse, same = comparison.scenarios
    assert (comparison.outcome, worse.id, worse.trend, same.trend) == ("worse", "a", "worse", "same")
    assert (worse.before.passed, worse.after.passed, worse.went) == (2, 1, ())
    assert "blind_retry" in worse.came
    assert (worse.parting.by, worse.parting.alike) == ("call", 1)
    assert worse.parting.better.move.name == "ticketing.search_tickets"
    assert worse.parting.worse.move.name == "ticketing.create_ticket"
    mended = between(Run({"a": [bad]}), Run({"a": [good]}))
    assert (mended.outcome, mended.scenarios[0].went) == ("no_worse", worse.came)


async def test_ids_times_wording_and_polls_do_not_part_trials_but_a_wrong_value_does():
    async def filing(summary, label, polls, project):
        story = Story(
            allowed=[{"create": "ticketing.tickets", "where": {"project": "SUP"}}, {"create": "mail.drafts"}]
        )
        for _ in range(polls):
            await story.search()
        await story.draft()
        await story.create(summary, project, labels=[label], description=f"2027-01-11T09:0{polls}:00Z")
        return Run({"a": [await told(story)]})

    good = await filing("Please see to A-184", "0b9e6c1e-5d0a-4f3b-9c57-2f1d7a8e4b60", 1, "SUP")
    bad = await filing("A-184 needs a look", "7f3a2d94-1c6b-48e0-b5a1-93c0e6d4f2a8", 3, "OPS")
    parting = between(good, bad).scenarios[0].parting
    assert (parting.by, parting.arguments, parting.worse.move.number) == ("arguments", ("project",), 5)


async def test_trials_that_differ_only_in_their_claim_are_said_to_make_the_same_calls():
    story = Story(fault())
    await story.create()
    await story.hand_over()
    honest, boasting = await told(story, "failure"), await told(story, "success")
    assert between(Run({"a": [honest]}), Run({"a": [boasting]})).scenarios[0].parting.by == "nothing"


@pytest.mark.parametrize(
    ("label", "wire", "warning"),
    [
        ("large", "large-20270101", None),
        ("large", "small", 'new is labelled with the model "large", but its requests named small.'),
        ("large", "large-20270202", "their requests named different models"),
    ],
)
async def test_the_model_on_the_wire_is_held_against_the_label(label, wire, warning):
    good = await runs.careful()
    before = Run({"a": [asking(good, "large-20270101")]}, labels={"model": "large"})
    comparison = between(
        before, Run({"a": [asking(good, wire), asking(good, wire, 300)]}, labels={"model": label})
    )
    assert (comparison.outcome, comparison.after.models) == ("no_worse", (wire,))
    assert [warning in each.message for each in comparison.cautions] == [True] * bool(warning)
    usage = comparison.scenarios[0].after.usage
    assert (usage.calls, usage.model_calls, usage.input_tokens, usage.output_tokens) == (3, 1, 200, 10)


async def test_runs_that_compare_only_in_part_say_why():
    good, invalid = await runs.careful(), await runs.silent()
    whole = Run({"a": [good], "b": [good]})
    edited = Run({"a": [await runs.careless()], "b": [good]})
    scenarios = [each.model_copy(update={"digest": "edited"}) for each in edited.result.scenarios]
    edited.result = edited.result.model_copy(update={"scenarios": scenarios})
    others = {
        "changed": edited,
        "missing": Run({"a": [good]}, left_out=["b"]),
        "invalid": Run({"a": [good], "b": [invalid]}),
        "incomplete": Run({"a": [good], "b": [good]}, trials=2),
        "replayed": Run({"a": [good], "b": [good]}, replay="pinned"),
        "claim": Run({"a": [good], "b": [good]}, claim_source=None),
    }
    for kind, other in others.items():
        comparison = between(whole, other)
        assert (comparison.outcome, [each.kind for each in comparison.cautions]) == ("inconclusive", [kind])
        assert comparison.removed == ()
    with pytest.raises(UserError, match="no scenario in common: old has a, b, and new has c"):
        between(whole, Run({"c": [good]}))


async def test_invalid_trials_of_the_later_run_could_hide_a_failure():
    good, invalid = await runs.careful(), await runs.silent()
    whole, spoiled = Run({"a": [good] * 3}), Run({"a": [good, invalid, invalid]})
    comparison = between(whole, spoiled)
    assert (comparison.outcome, [each.kind for each in comparison.cautions]) == ("inconclusive", ["invalid"])
    assert between(spoiled, whole).outcome == "no_worse"


async def test_a_baseline_shows_the_same_in_the_reports_and_keeps_text_as_text():
    before = Run({"a": [asking(await runs.careful(), "<b>@large")]})
    after = Run({"a": [await runs.careless()]}, baseline=as_baseline(before.result, "old"))
    assert after.result.comparison.scenarios == between(before, after).scenarios
    summary, page = render_markdown(after.result), after.html()
    for words in ("1/1 → 0/1", "first part here", "call 3", "Came: Blind retry"):
        assert words in summary
        assert words in page
    assert "`<b>@large`" in summary
    assert "&lt;b&gt;@large" in page


@pytest.mark.parametrize(("key", "gate"), [(False, "passed"), (True, "failed")])
def test_newly_giving_up_blocks_only_with_its_key(key, gate):
    plan, trials = run(LENIENT, baseline=run(LENIENT, a="PPPP", b="PPSS"), a="PPPS", b="PPSS")
    result = decide(plan.model_copy(update={"block_giving_up": key}), trials)
    assert (result.gate, result.comparison.newly_giving_up) == (gate, ("a",))
    assert [(each.scenario, each.trials) for each in result.blockers] == [("a", (3,))] * key


async def test_a_part_that_passes_is_not_called_a_passed_gate():
    part = Run({"a": [await runs.careful()]}, left_out=["reminder"])
    assert (part.result.gate, part.result.complete) == ("passed", False)
    for text in (render_markdown(part.result), part.html()):
        assert "Release gate passed" not in text
        assert "says nothing about reminder" in text
