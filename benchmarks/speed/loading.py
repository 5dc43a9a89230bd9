"""Loading a large seed, against the install that --older names."""

import json
import os
import resource
import subprocess
import sys
from functools import partial

from . import seed
from .common import AFTERWRITE, Line, scenario
from .start import OLDER


def checked(program, file):
    """The CPU seconds that `check` takes, and how it ended."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    ended = subprocess.run([program, "check", file], capture_output=True, text=True, timeout=600, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, ended


def as_yaml(written):
    """The seed in blocks, as people write it. Its values need no quotes."""
    [(system, state)] = written.pop("state").items()
    lines = [*(f"{key}: {json.dumps(value)}" for key, value in written.items()), "state:", f"  {system}:"]
    for collection, rows in state.items():
        lines.append(f"    {collection}:")
        lines += ("      - " + "\n        ".join(f"{k}: {v}" for k, v in row.items()) for row in rows)
    return "\n".join([*lines, ""])


FORMS = {"JSON": json.dumps, "YAML": as_yaml}


def seconds(program, scratch, system, form, size):
    name = system.__name__
    state, collection, field = system([f"Request B-{number}" for number in range(size)])
    file = scratch / f"{name}.yaml"
    file.write_text(FORMS[form](scenario(name, {name: state}, f"{name}.{collection}", field)))
    spent, ended = checked(program, file)
    if ended.returncode:
        sys.exit(ended.stdout + ended.stderr)
    return spent


def measure(scratch, quick):
    size = 5_000 if quick else 100_000
    programs = list(filter(None, (AFTERWRITE, os.environ.get(OLDER))))
    systems = (seed.ticketing, seed.mail, seed.calendar, seed.erp)
    for system, form in (*((each, "JSON") for each in systems), (seed.ticketing, "YAML")):
        cost = partial(seconds, scratch=scratch, system=system, form=form)
        ours, *older = (cost(each, size=size) - cost(each, size=1) for each in programs)
        work, target = (
            f"Loading {size:,} seeded records: {system.__name__}, {form}",
            "≤ 0.25 × commit 5e92f99",
        )
        if older:
            figure = f"{ours / older[0]:.2f} × ({ours:.1f} s against {older[0]:.1f} s of CPU)"
            yield Line(work, target, figure, ours <= older[0] / 4)
        else:
            yield Line(work, target, f"{ours:.1f} s of CPU; compare with --older")
