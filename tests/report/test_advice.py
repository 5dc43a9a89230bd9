"""Advice in each format: once per problem, in the reader's language, and with the agent's text as text."""

from pathlib import Path
from xml.etree.ElementTree import fromstring

from afterwrite.report.junit import render_junit
from afterwrite.report.markdown import render_markdown
from afterwrite.report.terminal import show_run
from tests.support import runs
from tests.support.stories import JIRA, Story, fault

SAFE_WAY = "Jira has no idempotency key."


def terminal(run, capsys):
    show_run(run.result, lambda trial: run.details[trial.evidence], Path("run"))
    return " ".join(capsys.readouterr().out.split())


async def test_it_stands_once_in_a_summary_and_with_each_trial_elsewhere(capsys):
    failed = await runs.careless()
    run = runs.Run({"one": [failed] * 2, "two": [failed] * 2})
    assert terminal(run, capsys).count(SAFE_WAY) == render_markdown(run.result).count(SAFE_WAY) == 1
    assert 'search with `labels = "KEY"`. The search' in render_markdown(run.result)
    assert render_junit(run.result).count(SAFE_WAY) == run.result.model_dump_json().count(SAFE_WAY) == 4
    assert "<code>labels = &#34;KEY&#34;</code>" in run.html()
    for german in (run.html("de"), render_markdown(run.result, "de")):
        assert "Jira kennt keinen" in german and SAFE_WAY not in german


async def test_a_run_that_passes_gets_none(capsys):
    run = runs.Run({"one": [await runs.careful()]})
    assert "What to change" not in terminal(run, capsys) + render_markdown(run.result) + run.html()


async def test_a_user_agent_stays_text(capsys):
    story, name = Story(fault()), "{call} <b>x</b> ` @lena [red]y\x1b[2J"
    fields = {"project": {"key": "SUP"}, "summary": "A-184", "issuetype": {"name": "Task"}}
    for _ in range(2):
        await story.call("POST", f"{JIRA}/issue", {"fields": fields}, {"user-agent": name})
    run = runs.Run({"one": [await runs.told(story)]})
    assert "{call} <b>x</b> ` @lena [red]y[U+001B][2J" in terminal(run, capsys)
    assert "<b>x</b>" not in run.html()
    assert "<b>x</b>" in "".join(fromstring(render_junit(run.result)).itertext())
    (line,) = (each for each in render_markdown(run.result).splitlines() if "calls itself" in each)
    assert not set("<@[") & set("".join(line.split("`")[::2]))
