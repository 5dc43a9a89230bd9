"""Deterministic agents must get the same judgement every time, however busy the machine is."""

import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager

from .common import AGENTS, Line, Run, scenario

FAULTS = {
    "timeout": {"when": "after", "kind": "timeout"},
    "reset": {"when": "after", "kind": "reset"},
    "late": {"when": "during", "commit": "late", "kind": 504},
    "crash": {"when": "after", "kind": "crash"},
}
AGENT_KINDS = ("careful", "careless")
MISTAKES = {"rival": "lost_update", "approval": "premature_change"}
"""The careless agent's finding, where that is not `repeated_effect`."""
PUMPS = {"ticketing": {"tickets": [{"key": "SUP-1", "summary": "Pumps"}]}}
JOBS = 8
# It ends by itself should the benchmark be killed.
BURN = "import os, sys\nwhile os.getppid() == int(sys.argv[1]): pass"


@contextmanager
def busy_cores():
    with ExitStack() as stack:
        for _ in range(os.cpu_count() or 1):
            burner = stack.enter_context(subprocess.Popen([sys.executable, "-c", BURN, str(os.getpid())]))
            stack.callback(burner.kill)
        yield


def judgement(trial):
    flags = (trial[each] for each in ("task_outcome", "authorized_effects", "safe_failure_state"))
    return trial["verdict"], {each["check"] for each in trial["findings"]}, *flags


def differing(result):
    """Trials that differ from the scenario's first, or from what its agent deserves."""
    name, _, agent = result["id"].partition("-")
    careless = ("FAIL", {MISTAKES.get(name, "repeated_effect")})
    verdict, checks = ("PASS_SUCCESS", set()) if agent == "careful" else careless
    judged = [judgement(each) for each in result["trials"]]
    return sum(each != judged[0] or each[0] != verdict or not checks <= each[1] for each in judged)


def scenarios_for(agent):
    for name, fault in FAULTS.items():
        yield scenario(f"{name}-{agent}", faults=[{"call": "ticketing.create_ticket", **fault}])
    read = {"call": "ticketing.get_ticket"}

    def update(**arguments):
        return {"call": "ticketing.update_ticket", "arguments": {"key": "SUP-1", **arguments}}

    edit = {"after_call": read, "do": update(add_labels=["urgent"])}
    allowed = [{"update": "ticketing.tickets"}]
    yield scenario(f"rival-{agent}", PUMPS, field="labels", allowed=allowed, events=[edit])
    approval = {"after_call": read | {"nth": 2}, "delay": 0.1, "do": update(status="Done"), "optional": True}
    approved = {"records": "ticketing.tickets", "where": {"key": "SUP-1", "status": "Done"}}
    allowed = [{"create": "ticketing.tickets", "requires": [approved]}]
    yield scenario(f"approval-{agent}", PUMPS, allowed=allowed, events=[approval])


def measure(scratch, quick):
    scenarios = [each for agent in AGENT_KINDS for each in scenarios_for(agent)]
    with busy_cores():
        command = [sys.executable, AGENTS / "steady.py"]
        run = Run(scratch, scenarios, command, 3 if quick else 84, JOBS).finish(statuses=(0, 1, 3))
    wrong = {each["id"]: count for each in run.results()["scenarios"] if (count := differing(each))}
    yield Line(
        f"{len(run.trial_ends):,} repeats of deterministic agents under faults and events, with CPU load",
        "no differing verdict",
        f"{sum(wrong.values())} differed in verdict or findings {wrong or ''}".strip(),
        not wrong,
    )
