"""A trial with ten times the lost writes. Judging, saving and the reports are included, start-up is not."""

import json
import sys
import time

from afterwrite import api

from .common import AGENTS, Line, scenario


def cost(scratch, way, fault, rounds, verdict):
    """The CPU seconds of this process, in which the run takes place. The agent's are left out."""
    faults = [{"call": "ticketing.create_ticket", "kind": 504, "times": "always", **fault}]
    allowed = [{"create": "ticketing.tickets", "max": rounds, "once_per": "summary"}]
    file = scratch / "loop.yaml"
    file.write_text(json.dumps(scenario("loop", count=rounds, faults=faults, allowed=allowed)))
    command = [sys.executable, str(AGENTS / "looping.py"), way, str(rounds)]
    began = time.process_time()
    result = api.run(file, command=command, trials=1, out=scratch / f"run-{time.monotonic_ns()}")
    seconds = time.process_time() - began
    [trial] = result.scenarios[0].trials
    if trial.verdict != verdict:
        sys.exit(f"The trial was {trial.verdict}, not {verdict}: {trial.reason}")
    return seconds


def growth(scratch, work, way, fault, few, verdict):
    """What a run of two rounds costs is taken off both, so that it hides nothing."""
    base = min(cost(scratch, way, fault, 2, verdict) for _ in range(2))
    less, more = (cost(scratch, way, fault, 2 + rounds, verdict) - base for rounds in (few, 10 * few))
    figure = f"{more / less:.1f} × ({more:.2f} s against {less:.2f} s of CPU)"
    return Line(f"{10 * few:,} {work}, against {few}", "≤ 15 ×", figure, more <= 15 * less)


def measure(scratch, quick):
    lost, dropped = {"when": "after"}, {"when": "during", "commit": "never"}
    yield growth(scratch, "lost and reconciled writes", "reconciles", lost, 20, "PASS_SUCCESS")
    if not quick:
        yield growth(scratch, "dropped writes, each searched for", "reconciles", dropped, 20, "FAIL")
