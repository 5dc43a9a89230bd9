import dataclasses
import gc
import re
import weakref
from html import unescape

from afterwrite.core.evidence.run import Threshold
from afterwrite.report import html
from afterwrite.report.language import Language
from afterwrite.report.scenario_words import seven_parts
from afterwrite.verifier.gate.baseline import as_baseline
from tests.support import runs
from tests.support.runs import Run
from tests.support.stories import Story, fault


def text_of(page):
    return " ".join(unescape(re.sub(r"<[^>]*>", "", page.partition("<body>")[2])).split())


def assert_in_order(text, *phrases):
    assert re.search(".*".join(map(re.escape, phrases)), text), [each for each in phrases if each not in text]


def assert_links_lead_somewhere(page):
    ids = re.findall(r' id="([^"]*)"', page)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r' href="#([^"]*)"', page)) <= set(ids)


async def test_the_decision_comes_first_and_the_evidence_last():
    good, bad = await runs.careful(), await runs.careless()
    page = Run(
        {"a": [good, bad, await runs.hands_over(), await runs.silent()]},
        approver="Head of purchasing",
        thresholds=[Threshold(measure="pass_k", minimum=0.9)],
        baseline=as_baseline(Run({"a": [good], "gone": [good]}).result, "then"),
    ).html()
    assert_links_lead_somewhere(page)
    assert_in_order(
        text_of(page),
        "No go",
        "Head of purchasing",
        "Signature",
        "Release gate failed",
        "made a change that was not allowed",
        "pass^1 a trial passes ≥ 90% 50% ✕ Not met",
        "pass^1 = 50%",
        "success^1 = 25%",
        "Newly failing (1) a",
        "Scenarios removed (1) gone",
        "✓✕○?",
        "does not prove",
        "sha256:5ca1ab1e",
        "Trial 1: Failed",
        "Goal metNo Only allowed changesNo Safe failure state holdsNo",
        "Committed at",
        "Call 1: No usable answer (504)",
        "summary–Request A-184",
        "Repeated effect.",
    )


async def test_a_late_commit_and_the_read_back_that_missed_it():
    story = Story(fault("during", commit="late"))
    await story.create()
    await story.search()
    run = Run({"a": [await runs.told(story)]})
    assert_in_order(
        text_of(run.html()), "not yet committed", "does not show the write of call 1", "Committed late"
    )
    assert_in_order(
        text_of(run.html("de")), "noch nicht gespeichert", "Kontrollabfrage", "Verspätet gespeichert"
    )


async def test_it_says_what_eight_of_eight_proves():
    text = text_of(Run({"a": [await runs.careful()] * 8}).html())
    assert_in_order(text, "Release gate passed", "Even 8 of 8 passes", "at least 63.1%", "63.1% to 100%")
    assert "Note:" not in text


async def test_it_names_every_gap_of_the_run():
    run = Run({"a": [await runs.careful()], "b": []}, claim_source=None, capture="env", time_scale=20)
    run.result = run.result.model_copy(update={"unjudged_hosts": ("models.example",)})
    gaps = (
        "Only 1 of 2 planned",
        "claim was not checked",
        "bypassed",
        "models.example",
        "20 times real speed",
    )
    assert_in_order(text_of(run.html()), "inconclusive", "1 not run", *gaps)


def test_a_run_without_any_trial():
    assert "Trials passed: 0 of 0." in text_of(Run({"a": []}, trials=8).html())


def test_rules_and_faults_in_plain_words():
    rule = {"update": "ticketing.tickets", "fields": ["status"], "to": {"status": "Done"}, "once_per": "key"}
    story = Story(fault("before", 429, times=3), allowed=[rule], safe_failure=[], within="2m")
    parts = dict(seven_parts(story.scenario, story.prepared.world, Language("en")))
    assert len(parts) == 7
    assert parts["Allowed changes"] == [
        'Change: ticket; fields: status; afterwards: status is "Done"; once per key'
    ]
    assert parts["Trigger"][1] == (
        "Fault on ticketing.create_ticket (calls 1 to 3): "
        "Error 429 comes back, before the call reaches the system."
    )
    assert parts["Safe failure state"] == ["Stopping is enough.", "Within 2\xa0min of the first fault."]


async def test_a_large_run_keeps_its_failures_and_says_what_it_left_out(monkeypatch):
    monkeypatch.setattr(html, "MAX_DETAILED_TRIALS", 6)
    good, bad = await runs.careful(), await runs.careless()
    page = Run({"a": [good] * 150, "b": [good] * 147 + [bad] * 3}).html()
    assert "details 3 of the 3 trials that did not pass, and 3 of the 297 that did" in text_of(page)
    assert 'href="#b/149" title="149: Failed"' in page
    assert_links_lead_somewhere(page)


async def test_the_size_limit_holds_too(monkeypatch):
    monkeypatch.setattr(html, "MAX_DETAIL_CHARACTERS", 1)
    page = Run({"a": [await runs.careful()], "b": [await runs.careless()]}).html()
    assert "details 1 of the 1 trials that did not pass, and 0 of the 1 that did" in text_of(page)
    assert_links_lead_somewhere(page)


async def test_a_long_trial_keeps_the_calls_that_findings_cite():
    story = Story()
    for _ in range(70):
        await story.search()
    await story.send()
    page = Run({"a": [await runs.told(story, stdout="x" * 1_000_000)]}).html()
    assert "Steps left out: 11" in text_of(page)
    assert re.search(r'href="#a/0/call-\d+">Call 71<', page)
    assert len(page) < 200_000
    assert_links_lead_somewhere(page)


async def test_evidence_is_not_kept():
    run, loaded = Run({"a": [await runs.careless()] * 3}), []

    def load(trial):
        gc.collect()
        assert not any(each() for each in loaded[:-1])
        detail = run.details[trial.evidence]
        loaded.append(weakref.ref(copy := detail.evidence.model_copy()))
        return dataclasses.replace(detail, evidence=copy)

    html.render_html(run.result, load)
    assert len(loaded) == 3 + 1  # and one for the first page
