"""How long `afterwrite --help` takes."""

import statistics
import subprocess
import sys
import timeit

from .common import AFTERWRITE, Line


def seconds(command, repeats):
    def run():
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)

    return statistics.median(timeit.repeat(run, number=1, repeat=repeats))


def measure(scratch, quick):
    commands = ([AFTERWRITE, "--help"], [sys.executable, "-c", ""])
    ours, python = (seconds(each, 3 if quick else 11) for each in commands)
    yield Line("`afterwrite --help`", "≤ 0.3 s", f"{ours:.2f} s (Python alone: {python:.2f} s)", ours <= 0.3)
