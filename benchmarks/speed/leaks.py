"""Counts what trials could leave behind: early in a long run, late in it, and after it. Linux only."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil

from .caps import adopt_orphans
from .common import CURL_CREATE, Line, Run, scenario

SEARCH = "curl -s 'https://bench.atlassian.net/rest/api/2/search/jql?jql=project=SUP&fields=summary'"
AGENT = f"""
case $AFTERWRITE_SCENARIO in
  crashes) {SEARCH} | grep -q A-184 || {CURL_CREATE};;
  gives-up) {CURL_CREATE} -m 0.3; {SEARCH};;
  hangs) {CURL_CREATE}; setsid sleep 60 & sleep 60;;
  *) {CURL_CREATE};;
esac
"""
_AFTER = {"call": "ticketing.create_ticket", "when": "after"}
SCENARIOS = (
    scenario("ends"),
    scenario("crashes", faults=[_AFTER | {"kind": "crash"}]),
    scenario("gives-up", faults=[_AFTER | {"kind": "timeout"}]),
    scenario("hangs", time_limit=0.3),
)
_NAMESPACES = ("net:", "mnt:", "user:", "pid:")
_KERNEL = "network namespaces in the kernel"


def links(folder):
    found = []
    with suppress(OSError):
        for each in folder.iterdir():
            with suppress(OSError):
                found.append(str(each.readlink()))
    return found


def census(temporary):
    """Of this process's descendants, among which orphans stay. Mounts are the machine's."""
    family = [Path(f"/proc/{each.pid}") for each in psutil.Process().children(recursive=True)]
    descriptors = [link for each in family for link in links(each / "fd")]
    held = {*descriptors, *(link for each in family for link in links(each / "ns"))}
    foreign = held - set(links(Path("/proc/self/ns")))
    counts = {
        "processes": len(family),
        "namespaces": sum(each.startswith(_NAMESPACES) for each in foreign),
        "mounts": len(Path("/proc/self/mountinfo").read_bytes().splitlines()),
        "descriptors": len(descriptors),
        "temporary files": len(list(temporary.iterdir())),
    }
    with suppress(OSError, StopIteration):  # only root may read this; it also shows those not yet freed
        slabs = (line.split() for line in Path("/proc/slabinfo").read_text().splitlines())
        counts[_KERNEL] = int(next(each[1] for each in slabs if each[0] == "net_namespace"))
    return counts


def measure(scratch, quick):
    """One job prepares namespaces ahead, and several use worker processes."""
    adopt_orphans()
    for jobs, total in ((1, 40), (2, 40)) if quick else ((1, 1_000), (2, 400)):
        (folder := scratch / str(jobs)).mkdir()
        yield from count(folder, jobs, total, 0.05 if quick else 0.25)


def count(scratch, jobs, total, pause):
    (temporary := scratch / "tmp").mkdir()
    os.environ["TMPDIR"] = str(temporary)
    before, early, late = census(temporary), [], []
    run = Run(scratch, SCENARIOS, ["sh", "-c", AGENT], total // len(SCENARIOS), jobs)
    with ThreadPoolExecutor() as pool:
        finishing = pool.submit(run.finish, statuses=(0, 1, 3))
        while not finishing.done():
            done = len(run.trial_ends) / total
            if window := [each for each, start in ((early, 0.1), (late, 0.7)) if start <= done < start + 0.2]:
                window[0].append(census(temporary))
            time.sleep(pause)
        finishing.result()
    time.sleep(1)
    psutil.wait_procs(psutil.Process().children(), timeout=0)  # those that have ended, and that we adopted
    after = census(temporary)
    for name, idle in before.items():
        first, last = (max(each[name] for each in window) for window in (early, late))
        yield Line(
            f"{name.capitalize()} over {len(run.trial_ends):,} trials with -j {jobs}, some of which crash",
            "no growth, and none left",
            f"at most {first} early and {last} late; {after[name] - idle} left afterwards",
            None if name == _KERNEL else last <= 1.25 * first + 2 and after[name] <= idle,
        )
