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
EXPECTED = {"careful": ("PASS_SUCCESS", set()), "careless": ("FAIL", {"repeated_effect"})}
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
    verdict, checks = EXPECTED[result["id"].partition("-")[2]]
    judged = [judgement(each) for each in result["trials"]]
    return sum(each != judged[0] or each[0] != verdict or not checks <= each[1] for each in judged)


def measure(scratch, quick):
    scenarios = [
        scenario(f"{name}-{agent}", faults=[{"call": "ticketing.create_ticket", **fault}])
        for name, fault in FAULTS.items()
        for agent in EXPECTED
    ]
    with busy_cores():
        command = [sys.executable, AGENTS / "steady.py"]
        run = Run(scratch, scenarios, command, 5 if quick else 125, JOBS).finish(statuses=(0, 1, 3))
    wrong = {each["id"]: count for each in run.results()["scenarios"] if (count := differing(each))}
    yield Line(
        f"{len(run.trial_ends):,} repeats of deterministic agents under CPU load",
        "no differing verdict",
        f"{sum(wrong.values())} differed in verdict or findings {wrong or ''}".strip(),
        not wrong,
    )
