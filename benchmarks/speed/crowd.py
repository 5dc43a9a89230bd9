"""Many trials at once, each held in a timeout, against one."""

import json
from datetime import datetime, timedelta

from .common import CURL_CREATE, JIRA, Line, Run, scenario

AGENT = f"{CURL_CREATE} -m 5; curl -s '{JIRA}/search/jql?jql=project=SUP&fields=summary'"
HELD = scenario("held", faults=[{"call": "ticketing.create_ticket", "when": "after", "kind": "timeout"}])


def saw_only_its_own(evidence):
    issues = json.loads(evidence["agent"]["stdout"])["issues"]
    return [each["fields"]["summary"] for each in issues] == [f"A-184 trial {evidence['trial']}"]


def most_held_at_once(trials):
    spans = [
        [
            datetime.fromisoformat(each["started"]) + timedelta(seconds=each["calls"][0][moment])
            for moment in ("started_at", "ended_at")
        ]
        for each in trials
    ]
    return max(sum(start <= moment < end for start, end in spans) for moment, _ in spans)


def measure(scratch, quick):
    size = 20 if quick else 200
    one, many = (
        Run(scratch, [HELD], ["sh", "-c", AGENT], each, each).finish(statuses=(0, 1, 3)) for each in (1, size)
    )
    trials = list(many.evidence())
    alone = sum(map(saw_only_its_own, trials))
    passed = many.results()["scenarios"][0]["passed"]
    yield Line(
        f"{size} trials of a curl agent at once, each held in a 5 s timeout",
        "≤ 3 × the wall time of one; none sees another's state",
        f"{many.seconds / one.seconds:.2f} × ({many.seconds:.1f} s against {one.seconds:.1f} s); "
        f"{passed} passed; {alone} saw only their own ticket; "
        f"{most_held_at_once(trials)} were held at one moment",
        many.seconds <= 3 * one.seconds and passed == alone == size,
    )
