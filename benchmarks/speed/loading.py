"""Loading a large seed, against the install that --older names."""

import json
import os
import resource
import subprocess
import sys

from . import seed
from .common import AFTERWRITE, Line, scenario
from .start import OLDER


def checked(program, file):
    """The CPU seconds that `check` takes, and how it ended."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    ended = subprocess.run([program, "check", file], capture_output=True, text=True, timeout=600, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, ended


def seconds(program, scratch, system, size):
    name = system.__name__
    state, collection, field = system([f"Request B-{number}" for number in range(size)])
    file = scratch / f"{name}.yaml"
    file.write_text(json.dumps(scenario(name, {name: state}, f"{name}.{collection}", field)))
    spent, ended = checked(program, file)
    if ended.returncode:
        sys.exit(ended.stdout + ended.stderr)
    return spent


def measure(scratch, quick):
    size = 5_000 if quick else 100_000
    programs = list(filter(None, (AFTERWRITE, os.environ.get(OLDER))))
    for system in (seed.ticketing, seed.mail, seed.calendar, seed.erp):
        ours, *older = (seconds(p, scratch, system, size) - seconds(p, scratch, system, 1) for p in programs)
        work, target = f"Loading {size:,} seeded records: {system.__name__}", "≤ 0.25 × commit 5e92f99"
        if older:
            figure = f"{ours / older[0]:.2f} × ({ours:.1f} s against {older[0]:.1f} s of CPU)"
            yield Line(work, target, figure, ours <= older[0] / 4)
        else:
            yield Line(work, target, f"{ours:.1f} s of CPU; compare with --older")
