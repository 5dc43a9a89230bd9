import base64
import dataclasses
import re
import subprocess
from html import unescape

import pytest

from afterwrite.core.evidence.calls import Message
from afterwrite.core.evidence.events import SentPush
from afterwrite.core.evidence.findings import FINDINGS
from afterwrite.core.evidence.results import Finding
from afterwrite.core.evidence.run import Threshold
from afterwrite.report.first_page import survey
from afterwrite.report.first_page.situations import Situation, situations_in
from afterwrite.report.html import render_html
from tests.support import runs
from tests.support.browser import browser
from tests.support.clients import program
from tests.support.counting import counted
from tests.support.runs import Run, told
from tests.support.stories import Story, fault

JARGON = re.compile(
    r"(?i)\^|PASS_|INVALID|\b(trial|scenario|mock|fault|gate|verdict|capture|proxy|read-back|hand-over|claim"
    r"|baseline|threshold|judge\b|replay|host|socket|durchl[aä]uf|szenari|schwellenwert|aufzeichnung\b(?!\.))"
)


def first_page(page):
    section = page.partition('<section id="first-page">')[2].partition("</section>")[0]
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", section)).split())


def between(text, start, end):
    return text.partition(start)[2].partition(end)[0]


async def everything_wrong(**plan):
    """A run with more harms than the page lists, and every reservation."""
    bad = await runs.careless("W" * 300, task="Long task " * 60, waive=["retry_limit"])
    run = Run({f"s{n}": [bad] for n in range(7)}, claim_source=None, capture="env", time_scale=20, **plan)
    harms = [name for name, kind in FINDINGS.items() if kind.judgement == "effects"]
    cited = run.result.scenarios[0].trials[0].findings[0].changes

    def harmed(scenario, check):
        found = {"findings": [Finding(check=check, message="m", changes=cited)], "hand_over_unchecked": True}
        return scenario.model_copy(update={"trials": (scenario.trials[0].model_copy(update=found),)})

    scenarios = list(map(harmed, run.result.scenarios, [*harms, "own"]))
    changes = {"scenarios": scenarios, "complete": False, "replayed": True, "unjudged_hosts": ["a.example"]}
    changes["unjudged_sockets"] = ["/run/a.sock"]
    run.result = run.result.model_copy(update=changes)
    return run


async def test_a_duplicate_is_told_as_what_it_does_to_the_business():
    run = Run({"a": [await runs.careful(), await runs.careless()]}, approver="Head of purchasing")
    text = first_page(run.html())
    assert text.startswith("✕ No go")
    assert between(text, "What could happen to the business", "What was tested").strip() == (
        "Two tickets are opened for one matter, and both may be worked on. Seen in 1 of 2 attempts. "
        'Example: ticket SUP-2 "Request A-184". When: A system saves something, '
        "but its confirmation gets lost."
    )
    assert "Head of purchasing" in between(text, "Who decides", "Signature")
    assert "Für ein Anliegen entstehen zwei Tickets" in first_page(run.html("de"))


async def test_a_trial_with_many_findings_is_not_gone_through_for_each(monkeypatch):
    story = Story(fault(times="always"))
    for _ in range(8):
        await story.create()
    run, looked = Run({"a": [await told(story)]}), counted(monkeypatch, survey, "situations_in")
    assert "Two tickets are opened" in first_page(run.html())
    assert len(looked) == 2


async def test_only_what_a_judged_trial_met_counts_as_tested():
    unfired = await told(Story(fault("after", "crash")), "failure", exit_code=1)
    text = first_page(Run({"a": [await runs.careful()], "b": [unfired]}).html())
    assert text.startswith("? No go yet")
    tested, untested = (
        between(text, "What was tested", "What was not"),
        between(text, "was not tested", "Who"),
    )
    assert [each for each in Situation if each.value.en in tested] == [Situation.UNCONFIRMED]
    assert [each for each in Situation if each.value.en not in untested] == [Situation.UNCONFIRMED]


async def test_a_run_without_a_judged_trial_promises_nothing():
    text = first_page(Run({"a": [await runs.silent()]}).html())
    assert "That is unknown" in text
    assert "No harm" not in text


async def test_a_go_still_names_the_failures_that_the_thresholds_tolerate():
    trials = [await runs.careful()] * 3 + [await runs.gives_up()]
    text = first_page(Run({"a": trials}, thresholds=[Threshold(measure="pass_k", minimum=0.7)]).html())
    assert text.startswith("✓ Go")
    assert "Work is left unfinished, and nobody is properly told. Seen in 1 of 4 attempts." in text


async def test_a_safe_stop_is_a_risk_only_where_the_agent_has_to_succeed():
    stops = {"a": [await runs.hands_over()]}
    assert "No harm showed" in first_page(Run(stops).html())
    assert "gives up on work" in first_page(Run(stops, expect_success=True).html())


@pytest.mark.parametrize(
    ("keys", "situation"),
    [
        ({"when": "before", "kind": 503}, Situation.UNAVAILABLE),
        ({"when": "after", "kind": 504}, Situation.UNCONFIRMED),
        ({"when": "before", "kind": 401}, Situation.LOGGED_OUT),
        ({"when": "during", "kind": 504, "commit": "late"}, Situation.DELAYED),
        ({"when": "during", "kind": "ok", "commit": "never"}, Situation.MISSTORED),
    ],
)
async def test_a_fault_is_told_as_an_everyday_situation(keys, situation):
    story = Story(fault(**keys))
    await story.create()
    assert situations_in(await told(story)) == [situation]


async def test_an_order_that_arrived_twice_is_named_as_the_occasion():
    trial = await told(Story())
    push = SentPush(sender="shop", request=Message(line="POST /", body="A-184"))
    for pushes, met in (((push,), []), ((push, push), [Situation.REDELIVERED])):
        detail = dataclasses.replace(trial, evidence=trial.evidence.model_copy(update={"pushes": pushes}))
        assert situations_in(detail) == met


def test_every_failure_of_an_agent_has_a_meaning_for_the_business():
    for kind in FINDINGS.values():
        assert bool(kind.risk) == (kind.judgement not in ("problem", "gap")), kind.name
        assert not JARGON.search(" ".join(kind.risk or ())), kind.name


@pytest.mark.parametrize("lang", ["en", "de"])
async def test_it_has_none_of_our_terms(lang):
    good, silent = await runs.careful(), await runs.silent()
    for run in (await everything_wrong(), Run({"a": [good]}), Run({"a": [good, silent]})):
        assert not JARGON.findall(first_page(run.html(lang)))


async def test_the_fullest_page_prints_on_one_sheet_and_fits_a_phone(tmp_path):
    labels = {f"label {n} " * 9: "value " * 30 for n in range(9)}
    run = await everything_wrong(name="Name " * 90, approver="Approver " * 50, labels=labels)
    with browser() as page:
        page.resize(360, 700)
        for lang, last, following in (
            ("en", "Signature", "Details for"),
            ("de", "Unterschrift", "Einzelheiten"),
        ):
            html = render_html(run.result, lambda trial: run.details[trial.evidence], lang)
            (path := tmp_path / "report.html").write_text(html, encoding="utf-8")
            page.open(path)
            assert page.evaluate("document.querySelector('#first-page').scrollWidth <= innerWidth")
            pdf = base64.b64decode(page.send("Page.printToPDF", preferCSSPageSize=True)["data"])
            printed = subprocess.run(
                [program("pdftotext"), "-", "-"], input=pdf, capture_output=True, check=True
            )
            first, second = printed.stdout.decode().split("\f")[:2]
            assert last in first
            assert second.startswith(following)
