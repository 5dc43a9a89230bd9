"""Events must cost in proportion to their number."""

import time

from afterwrite.runner.loading import load_scenarios

from .common import CURL_CREATE, TICKETING, Line, Run, scenario

TRIALS = 3


def chain(count):
    """Each mail is set off by the one before it, and the first by the agent's ticket."""

    def link(number):
        earlier = {"records": "mail.messages", "where": {"subject": f"Mail {number - 1}"}}
        mail = {"from": "sales@acme.example", "subject": f"Mail {number}"}
        return {
            "once": earlier if number else {"records": "ticketing.tickets"},
            "do": {"call": "mail.receive_message", "arguments": mail},
        }

    return scenario(f"chain-{count}", TICKETING | {"mail": {}}, events=[link(n) for n in range(count)])


def cost(scratch, count):
    """The least seconds of a trial, from the end of the one before, and the seconds to load the file."""
    ends = Run(scratch, [chain(count)], ["sh", "-c", CURL_CREATE], TRIALS + 1).finish().trial_ends
    began = time.perf_counter()
    load_scenarios([scratch / f"chain-{count}.yaml"])
    return min(ends[n + 1] - ends[n] for n in range(TRIALS)), time.perf_counter() - began


def measure(scratch, quick):
    few, many = (10, 100) if quick else (100, 1000)
    cost(scratch, 1)  # so that neither pays for the imports
    for work, less, more in zip(("A trial", "Loading"), cost(scratch, few), cost(scratch, many), strict=True):
        figure = f"{more / less:.1f} × ({more * 1000:.0f} ms against {less * 1000:.0f} ms)"
        yield Line(f"{work} with {many:,} chained events, against {few}", "15 ×", figure, more <= 15 * less)
