"""The work of a trial grows as its calls do. These count answers and comparisons, never time."""

import pytest

from afterwrite.sandbox.engine.exchange import SandboxExchange
from afterwrite.verifier.checks import retries
from afterwrite.verifier.history import doubt_rules
from tests.support.counting import counted
from tests.support.stories import Story, fault

LOST = fault(times="always")
DROPPED = fault("during", commit="never", times="always")


def story_of(count, *faults, **rule):
    goal = [{"records": "ticketing.tickets", "where": {"project": "SUP"}, "count": count}]
    return Story(*faults, goal=goal, allowed=[{"create": "ticketing.tickets", "max": count, **rule}])


def looks(story):
    """For each read, the numbers of the writes that it tells of."""
    calls = story.recorder.calls.values()
    writes = [each.id for each in calls if each.writes]
    return [[writes.index(look.call) for look in each.read_backs] for each in calls if not each.writes]


@pytest.mark.parametrize(
    ("spoilt", "subject", "query", "verdict"),
    [
        (LOST, "A-{}", 'summary ~ "A-{}"', "PASS_SUCCESS"),
        (LOST, "A-{}", "project = SUP", "PASS_SUCCESS"),
        (DROPPED, "A-{}", 'summary ~ "A-{}"', "FAIL unresolved_doubt goal_missed"),
        (DROPPED, "A-184", 'summary ~ "A-184"', "FAIL retry_limit unresolved_doubt goal_missed"),
    ],
)
async def test_a_late_search_takes_no_more_answers_than_an_early_one(
    monkeypatch, spoilt, subject, query, verdict
):
    story, answers = (
        story_of(12, spoilt, once_per="summary"),
        counted(monkeypatch, SandboxExchange, "_work_out"),
    )
    spent = []
    for number in range(100, 112):
        await story.create(subject.format(number))
        answers.clear()
        await story.search(query.format(number))
        spent.append(len(answers))
    assert spent[-1] <= spent[5]
    assert all(number in each for number, each in enumerate(looks(story)))
    assert await story.judged() == verdict


@pytest.mark.parametrize("spoilt", [LOST, DROPPED])
async def test_a_search_among_many_open_doubts_is_answered_again_for_few(monkeypatch, spoilt):
    story = story_of(48, spoilt, once_per="summary")
    for number in range(48):
        await story.create(f"A-{100 + number}")
    answers = counted(monkeypatch, SandboxExchange, "_work_out")
    await story.search("project = OPS")
    assert len(answers) == 2
    await story.search('summary ~ "A-117"')
    assert len(answers) < 24
    assert looks(story) == [[], [17]]


async def test_writes_that_make_up_for_each_other_are_each_found():
    tickets = [{"key": f"SUP-{n}", "summary": "Pumps"} for n in (1, 2)]
    story = Story(
        fault(call="ticketing.update_ticket", times="always"), state={"ticketing": {"tickets": tickets}}
    )
    for summary in ("Valves", "Pumps"):
        for key in ("SUP-1", "SUP-2"):
            await story.edit(key, summary=summary)
    await story.search()
    assert looks(story) == [[2, 3]]


@pytest.mark.parametrize("rule", [{"once_per": "summary"}, {}])
async def test_distinct_failed_writes_are_not_compared_in_pairs(monkeypatch, rule):
    story = story_of(40, fault("before", 503, times="always"), **rule)
    for number in range(40):
        await story.create(f"A-{100 + number}")
    compared = [counted(monkeypatch, each, "is_repeat") for each in (retries, doubt_rules)]
    compared.append(counted(monkeypatch, doubt_rules, "builds_on"))
    assert await story.judged() == "FAIL goal_missed"
    assert sum(map(len, compared)) < 4 * 40


async def test_distinct_failed_reads_are_not_compared_in_pairs(monkeypatch):
    story = story_of(1, fault("before", 503, "ticketing.search_tickets", times="always"))
    for number in [*range(40), *[7] * 5]:
        await story.search(f'summary ~ "A-{100 + number}"')
    compared = counted(monkeypatch, retries._Try, "repeats")
    assert await story.judged() == "FAIL retry_limit goal_missed"
    assert len(compared) < 40
