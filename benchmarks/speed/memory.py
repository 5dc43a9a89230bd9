"""The peak memory of all the harness's processes, from its start until the reports are written."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

from .common import CURL_CREATE, Line, Run, scenario

JOBS = 4
MEGABYTE = 10**6
AGENT = ["sh", "-c", "exec " + CURL_CREATE.replace("https:", "http:")]


def harness_memory(root):
    """Proportional set size, so that pages which forked workers share count once. Agents do not count."""
    total = 0
    with suppress(psutil.Error):
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                if process.name() not in ("sh", "curl"):
                    total += process.memory_full_info().pss
    return total


def peak(scratch, trials):
    run = Run(scratch, [scenario("many")], AGENT, trials, JOBS)
    root, highest = psutil.Process(run.process.pid), 0
    with ThreadPoolExecutor() as pool:
        finishing = pool.submit(run.finish)
        while not finishing.done():
            highest = max(highest, harness_memory(root))
            time.sleep(0.25 if len(run.trial_ends) < trials - JOBS else 0.01)
        finishing.result()
    return highest / MEGABYTE


def measure(scratch, quick):
    fewer, more = (50, 500) if quick else (1_000, 10_000)
    low, high = peak(scratch, fewer), peak(scratch, more)
    yield Line(
        f"Harness memory in {more:,} trials, {JOBS} jobs",
        f"within 20 % of that in {fewer:,}, and under 300 MB",
        f"{high / low - 1:+.0%} ({high:.0f} MB against {low:.0f} MB)".replace("%", " %"),
        None if quick else high <= 1.2 * low and high < 300,  # a report grows up to 1,000 trials
    )
