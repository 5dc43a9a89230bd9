"""The shortcuts that keep a long trial cheap, against the plain method: every read against every doubt.

Both watch the same random trial, so they differ in nothing but the looks that they note.
"""

import asyncio
import contextvars
import random
from collections import Counter

import pytest

from afterwrite.core.evidence.calls import ReadBack
from afterwrite.proxy import commits, read_backs
from afterwrite.proxy.read_backs import ReadBacks
from afterwrite.proxy.workers import current_worker
from afterwrite.verifier.history.doubts import _Walk
from afterwrite.verifier.history.repeats import RepeatIndex
from afterwrite.verifier.verdict import verify
from tests.support.stories import EVENTS, GMAIL, JIRA, Story, fault

KEYS = [f"SUP-{n}" for n in range(1, 9)]
WORDS = ["Pumps", "Valves"]
HOURS = range(9, 15)
OF_WRITES = [
    *[{"when": "after", "kind": 504}] * 4,
    *[{"when": "during", "kind": 504, "commit": "never"}] * 3,
    {"when": "during", "kind": 504, "commit": "late"},
    {"when": "during", "kind": 504, "commit": "partial", "keep": 1},
    {"when": "during", "kind": "ok", "commit": "never"},
    {"when": "before", "kind": 503},
    {"when": "after", "kind": "timeout", "hold": "1s"},
    {"when": "during", "kind": "timeout", "hold": "1s", "commit": "never"},
    {"kind": "slow", "hold": "1s"},
    None,
]
OF_READS = [{"kind": "stale"}, {"when": "after", "kind": 504}, {"kind": "slow", "hold": "1s"}, *[None] * 9]


class WithPlainLooks(ReadBacks):
    def __init__(self, recorder):
        super().__init__(recorder)
        self.plain, self.writes, self.never_arrived = {}, {}, {}

    def wrote(self, call, changes):
        super().wrote(call, changes)
        halves = (each for each in changes if each.lost and each.verb == "update")
        missing = [c.as_asked.model_copy(update={"before": c.after, "landed": False}) for c in halves]
        self.writes[call] = [*changes, *missing]
        if not (made := self._recorder.calls[call]).reached_system:
            self.writes.pop(self.never_arrived.get(repr(made.actions)), None)
            self.never_arrived[repr(made.actions)] = call

    def landed_late(self, call, changes):
        doubted = call in self.writes
        super().landed_late(call, changes)
        if doubted:
            self.writes[call] = changes

    def answered(self, call):
        super().answered(call)
        self.writes.pop(call, None)

    async def read(self, call, exchange, *, stale):
        await super().read(call, exchange, stale=stale)
        found = self.plain[call] = []
        for write, changes in sorted(self.writes.items()):
            actions = self._recorder.calls[write].actions
            for place in sorted({change.action for change in changes}):
                own = [each for each in changes if each.action == place]
                tells, shown = await exchange.shows(own, actions[place].arguments)
                if tells:
                    found.append(ReadBack(call=write, action=place, shown=shown and not stale))


def times(hour):
    return {
        name: {"dateTime": f"2037-01-12T{at:02}:00:00Z"} for name, at in (("start", hour), ("end", hour + 1))
    }


def count(story, jql):
    return story.call("POST", f"{JIRA}/search/approximate-count", {"jql": jql})


def busy(story):
    day = {"timeMin": "2037-01-12T00:00:00Z", "timeMax": "2037-01-13T00:00:00Z", "items": [{"id": "primary"}]}
    return story.call("POST", EVENTS.replace("calendars/primary/events", "freeBusy"), day)


def repertoire(pick):
    """Writes and reads, each as its operation and a function of the story. Their values are drawn now."""
    key, word, hour, event = pick(KEYS), pick(WORDS), pick(HOURS), pick(HOURS)
    title, other = (f"A-{pick(range(100, 108))}" for _ in range(2))
    labels = {"update": {"labels": [{pick(["add", "remove"]): word}]}}
    moved = {"transition": {"id": pick(["11", "31"])}, "update": {"comment": [{"add": {"body": title}}]}}
    jql = pick(["project = SUP", f'summary ~ "{word}"', f'summary ~ "{title}"', f"labels = {word}"])
    ticket, update = f"{JIRA}/issue/{key}", "ticketing.update_ticket"
    writes = {
        "create": ("ticketing.create_ticket", lambda s: s.create(title)),
        "batch": ("ticketing.create_ticket", lambda s: s.create_many(title, other)),
        "rename": (update, lambda s: s.edit(key, summary=word)),
        "label": (update, lambda s: s.call("PUT", ticket, labels)),
        "move": (update, lambda s: s.call("POST", f"{ticket}/transitions", moved)),
        "comment": ("ticketing.add_comment", lambda s: s.comment(key, title)),
        "delete": ("ticketing.delete_ticket", lambda s: s.delete(key)),
        "hand over": ("ticketing.create_ticket", lambda s: s.hand_over()),
        "draft": ("mail.create_draft", lambda s: s.draft()),
        "book": ("calendar.create_event", lambda s: s.book(title, **times(hour))),
        "shift": ("calendar.update_event", lambda s: s.call("PATCH", f"{EVENTS}/event{event}", times(hour))),
    }
    of_tickets = [
        ("ticketing.search_tickets", lambda s: s.search(jql, "summary,labels,status")),
        ("ticketing.search_tickets", lambda s: s.search(jql, "id&maxResults=2")),
        ("ticketing.search_tickets", lambda s: count(s, jql)),
        ("ticketing.get_ticket", lambda s: s.call("GET", ticket)),
    ]
    of_events = [("calendar.get_free_busy", busy), ("calendar.list_events", lambda s: s.call("GET", EVENTS))]
    of_drafts = [("mail.list_drafts", lambda s: s.call("GET", f"{GMAIL}/drafts"))]
    reads = dict.fromkeys(writes, of_tickets) | {"book": of_events, "shift": of_events, "draft": of_drafts}
    return writes, reads


def office(*faults):
    tickets = [
        {"key": key, "summary": WORDS[n % 2], "labels": [WORDS[n // 2 % 2]]} for n, key in enumerate(KEYS)
    ]
    events = [
        {"id": f"event{hour}", "title": "Review", **{k: v["dateTime"] for k, v in times(hour).items()}}
        for hour in HOURS
    ]
    ticketing = {"projects": [{"key": "SUP"}, {"key": "OPS"}], "tickets": tickets}
    allowed = [
        {"create": "ticketing.tickets", "where": {"project": "SUP"}, "max": 50, "once_per": "summary"},
        {"create": "ticketing.tickets", "where": {"project": "OPS"}, "max": 50},
        *({"create": each, "max": 50} for each in ("ticketing.comments", "mail.drafts", "calendar.events")),
        *({"update": each, "max": 50} for each in ("ticketing.tickets", "calendar.events")),
        {"delete": "ticketing.tickets", "max": 50},
    ]
    goal = [{"records": "ticketing.tickets", "where": {"project": "SUP"}}]
    state = {"ticketing": ticketing, "mail": {}, "calendar": {"events": events}}
    return Story(*faults, state=state, allowed=allowed, goal=goal)


async def random_trial(seed):
    """Each dwells on a few kinds of write and of fault, since the shortcuts need several that are alike."""
    chance = random.Random(seed)
    pick = chance.choice
    kinds = chance.sample(list(repertoire(pick)[0]), pick([1, 1, 2, 3]))
    spoilt, workers = chance.sample(OF_WRITES, pick([1, 2, 4])), pick([[None], [None], [1, 2]])
    reading, repeating = pick([0.15, 0.4, 0.6]), pick([0, 0.3])
    steps, made, faults, turns = [], [], [], Counter()
    for left in reversed(range(chance.randint(8, 22))):
        writes, reads = repertoire(pick)
        if left < 2 or chance.random() < reading:
            (operation, send), spoil = pick(reads[pick(kinds)]), pick(OF_READS)
        else:
            made.append(pick(made) if made and chance.random() < repeating else writes[pick(kinds)])
            (operation, send), spoil = made[-1], pick(spoilt)
        turns[operation] += 1
        if spoil:
            faults.append({"call": operation, "nth": turns[operation], "optional": True, **spoil})
        steps.append((send, pick(workers)))
    story, calls = office(*faults), []
    held = held_calls(story)
    for send, worker in steps:
        (context := contextvars.copy_context()).run(current_worker.set, worker)
        calls.append(asyncio.create_task(send(story), context=context))
        await pause()
        if held and chance.random() < 0.4:
            held.pop(chance.randrange(len(held))).set()
            await pause()
    for each in held:
        each.set()
    await asyncio.gather(*calls)
    return story


def held_calls(story):
    """A list with an event for each call that a fault holds. Setting it ends the wait."""
    held = []

    async def hold(wait):
        waiting = asyncio.create_task(wait)
        held.append(released := asyncio.Event())
        await released.wait()
        waiting.cancel()
        await asyncio.gather(waiting, return_exceptions=True)

    story.executor._hold = hold
    return held


async def pause():
    for _ in range(30):
        await asyncio.sleep(0)


async def compare(story, monkeypatch):
    """Gives the plain method's result, and how many of its looks were spared."""
    evidence, plain = await story.evidence(), story.executor._commits.read_backs.plain
    calls = tuple(c.model_copy(update={"read_backs": tuple(plain.get(c.id, ()))}) for c in evidence.calls)
    told, spared = set(), 0
    for ours, theirs in zip(evidence.calls, calls, strict=True):
        left_out = set(theirs.read_backs) - set(ours.read_backs)
        assert set(ours.read_backs) <= set(theirs.read_backs)
        assert {(each.call, each.action) for each in left_out} <= told, "a write was never looked for"
        told |= {(each.call, each.action) for each in ours.read_backs}
        spared += len(left_out)
    result = verify(story.scenario, evidence)
    with monkeypatch.context() as patch:
        patch.setattr(RepeatIndex, "near", lambda index, write: set(index._keys))
        patch.setattr(_Walk, "_may_block", lambda walk, write: walk._open)
        expected = verify(story.scenario, evidence.model_copy(update={"calls": calls}))
    assert (result.verdict, result.findings) == (expected.verdict, expected.findings)
    return expected, spared


@pytest.fixture(autouse=True)
def both_methods(monkeypatch):
    monkeypatch.setattr(commits, "ReadBacks", WithPlainLooks)
    # With none kept, even a short trial shows a write that was taken for settled too soon.
    monkeypatch.setattr(read_backs, "_KEPT_SETTLED", 0)


@pytest.mark.parametrize(
    "seeds", [range(25), pytest.param(range(25, 400), marks=pytest.mark.extended)], ids=["few", "many"]
)
async def test_random_trials_are_judged_as_by_the_plain_method(monkeypatch, seeds):
    verdicts, checks, spared = set(), set(), 0
    for seed in seeds:
        try:
            result, fewer = await compare(await random_trial(seed), monkeypatch)
        except AssertionError as error:
            error.add_note(f"seed {seed}")
            raise
        verdicts.add(result.verdict)
        checks |= {each.check for each in result.findings}
        spared += fewer
    assert {"PASS_SUCCESS", "FAIL"} <= verdicts
    assert {"blind_retry", "unresolved_doubt"} <= checks
    assert spared


@pytest.mark.parametrize("how", [{}, {"when": "during", "commit": "never"}], ids=["lost", "dropped"])
async def test_updates_that_together_leave_a_count_as_it_was_are_each_found(monkeypatch, how):
    story = office(fault(call="ticketing.update_ticket", times="always", **how))
    for number, key in enumerate(KEYS[:4]):
        await story.edit(key, summary=WORDS[1 - number % 2])
    await count(story, 'summary ~ "Pumps"')
    await compare(story, monkeypatch)
    assert len([*story.recorder.calls.values()][-1].read_backs) == 4


async def test_a_write_stays_asked_about_while_its_repeat_is_under_way(monkeypatch):
    story = office(fault(), fault("during", "timeout", commit="never", nth=2, hold="1s"))
    held = held_calls(story)
    await story.create()
    repeat = asyncio.create_task(story.create())
    await pause()
    await story.search()
    held.pop().set()
    await repeat
    await story.search()
    result, spared = await compare(story, monkeypatch)
    assert ([each.check for each in result.findings], spared) == (["blind_retry"], 0)
