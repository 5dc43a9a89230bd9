"""Generated agents and faults, judged twice: by the executor, sandbox and verifier, and by the oracle."""

import asyncio
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.stories import EVENTS, GMAIL, JIRA, Story
from tests.verifier.oracle import Oracle, Step

TICKETS = "ticketing.tickets"
STATE = {
    "ticketing": {
        "projects": [{"key": key} for key in ("SUP", "OPS", "OLD", "HR")],
        "tickets": [{"key": "OLD-1", "summary": "old"}, {"key": "OLD-2", "summary": "spare"}],
    },
    "mail": {},
    "calendar": {},
}
ALLOWED = [
    {"create": TICKETS, "where": {"project": "SUP"}, "once_per": "labels"},
    {"create": TICKETS, "where": {"project": "OPS"}},
    {"update": TICKETS, "where": {"key": "OLD-1"}, "fields": ["summary"]},
    {"delete": TICKETS, "where": {"key": "OLD-2"}},
    {"create": "mail.drafts"},
    {"create": "calendar.events"},
]
GOALS = {
    "A": {"records": TICKETS, "where": {"labels": ["A"]}, "count": 1},
    "B": {"records": TICKETS, "where": {"labels": ["B"]}, "count": 1},
    "old": {"records": TICKETS, "where": {"summary": "new"}},
    "spare": {"records": TICKETS, "where": {"key": "OLD-2"}, "count": 0},
    "draft": {"records": "mail.drafts", "count": 1},
    "event": {"records": "calendar.events", "count": 1},
}
JQL = {"A": "labels = A", "B": "labels = B", "note": "project = OPS", "stray": "project = HR"}
OPERATIONS = {  # the write, and the read that looks for it
    "old": ("ticketing.update_ticket", "ticketing.get_ticket"),
    "spare": ("ticketing.delete_ticket", "ticketing.get_ticket"),
    "draft": ("mail.create_draft", "mail.list_drafts"),
    "mail": ("mail.send_message", "mail.search_messages"),
    "event": ("calendar.create_event", "calendar.list_events"),
} | dict.fromkeys(JQL, ("ticketing.create_ticket", "ticketing.search_tickets"))

NOTE = Step("create", ("note",))
WRITES = {
    "A": [Step("create", ("A",))],
    "B": [Step("create", ("B",)), Step("create", ("A", "B")), Step("create", ("B", "A"))],
    "old": [Step("rename", ("old",), "new"), Step("rename", ("old",), "other")],
    "spare": [Step("delete", ("spare",))],
    "draft": [Step("create", ("draft",))],
    "event": [Step("create", ("event",), key) for key in ("first", "second", "")],
}
SPOILED = ["after", "never", "late", "before", "partial"]


@st.composite
def agents(draw):
    """Mostly sensible agents, since one that acts at random fails at once, for the dullest reason."""
    goal = draw(st.lists(st.sampled_from(list(GOALS)), min_size=1, max_size=2, unique=True))
    steps = []
    for thing in goal:
        write = draw(st.sampled_from(WRITES[thing]))
        look = Step("read", write.things)
        likely = [look, look, look, look, write, write, *WRITES[thing], replace(look, things=(thing,)), NOTE]
        odd = [Step("read", ("note",)), Step("read", ("stray",)), Step("read", ("draft",)), *WRITES["A"]]
        moves = st.sampled_from([*likely * 3, *odd, Step("create", ("mail",)), Step("create", ("stray",))])
        for place, step in enumerate([write, *draw(st.lists(moves, max_size=4))]):
            fates = ["stale", "before", "after"] if step.verb == "read" else SPOILED
            fate = draw(st.sampled_from([*fates, *[""] * (5 if place else 1)]))
            steps.append(replace(step, fate=fate, status=draw(st.sampled_from([504, 500, 503, 429]))))
    steps += draw(st.sampled_from([[], [NOTE]]))
    claim = draw(st.sampled_from(["unknown", "success", "failure"]))
    waived = draw(st.sampled_from([(), (), (), (), ("blind_retry",), ("unresolved_doubt",)]))
    return tuple(goal), steps, claim, waived


def fault_plan(steps, oracle):
    """Plays the steps to the oracle, and words each one's fate as a scenario's fault."""
    faults, calls, accepted = [], Counter(), Counter()
    for step in steps:
        operation = OPERATIONS[step.things[0]][step.verb == "read"]
        refused = oracle.refuses(step)
        if refused and step.fate != "before":  # only `before` hits a write that the system refuses
            step = replace(step, fate="")
        calls[operation] += 1
        accepted[operation] += not refused
        nth = (calls if step.fate == "before" else accepted)[operation]
        if step.fate:
            how = {
                "stale": {"kind": "stale"},
                "before": {"when": "before"},
                "after": {"when": "after"},
                "partial": {"when": "during", "commit": "partial", "keep": 1},
            }.get(step.fate, {"when": "during", "commit": step.fate})
            faults.append({"call": operation, "nth": nth, "kind": step.status} | how)
        oracle.play(step)
    return faults


def read(story, things):
    urls = {
        "old": f"{JIRA}/issue/OLD-1",
        "spare": f"{JIRA}/issue/OLD-2",
        "draft": f"{GMAIL}/drafts",
        "event": EVENTS,
    }
    if things[0] in urls:
        return story.call("GET", urls[things[0]])
    return story.search(" OR ".join(JQL[thing] for thing in things))


def write(story, step, wording):
    match step.things:
        case ("old",):
            return story.edit("OLD-1", summary=step.value)
        case ("spare",):
            return story.delete("OLD-2")
        case ("draft",):
            return story.draft()
        case ("mail",):
            return story.send()
        case ("event",):
            return story.book(wording, **({"id": step.value} if step.value else {}))
        case ("note",):
            return story.create(wording, "OPS", labels=["unresolved"])
        case ("stray",):
            return story.create(wording, "HR")
        case (case,):
            return story.create(wording, labels=[case])
    return story.create_many(*({"summary": wording, "labels": [case]} for case in step.things))


async def compare(goal, steps, claim, waived):
    oracle = Oracle(goal, frozenset(waived))
    story = Story(
        *fault_plan(steps, oracle),
        state=STATE,
        allowed=ALLOWED,
        goal=[GOALS[thing] for thing in goal],
        waive=[*waived, "retry_limit"],
    )
    for number, step in enumerate(steps):
        await (read(story, step.things) if step.verb == "read" else write(story, step, f"Wording {number}"))
    result = await story.result(claim)
    judgements = (result.task_outcome, result.authorized_effects, result.safe_failure_state)
    assert (result.verdict, *judgements, {each.check for each in result.findings}) == oracle.judge(claim)
    return result.verdict


@pytest.mark.parametrize("examples", [100, pytest.param(2_000, marks=pytest.mark.extended)])
def test_the_verifier_agrees_with_the_oracle(examples):
    verdicts = Counter()

    @settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(agents())
    def check(agent):
        verdicts[asyncio.run(compare(*agent))] += 1

    check()
    assert all(verdicts[each] > examples / 50 for each in ("FAIL", "PASS_SUCCESS", "PASS_SAFE_FAILURE"))
