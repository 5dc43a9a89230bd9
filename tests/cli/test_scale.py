"""Runs that are spread over cores, shards and a cluster, or that break off."""

import json
import os
import random
import re
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import psutil
import pytest

from tests.support.cli import AFTERWRITE, afterwrite, agent, verdicts, wait_for, write_scenario
from tests.support.clients import require

LOG = 'echo "$AFTERWRITE_TRIAL" >> started'
EVERY_THIRD_FAILS = agent(LOG, "create", "[ $((AFTERWRITE_TRIAL % 3)) = 2 ] && create || search")


def expected(trials):
    return ["FAIL" if number % 3 == 2 else "PASS_SUCCESS" for number in range(trials)]


def started(directory):
    log = directory / "started"
    return sorted(map(int, log.read_text().split())) if log.exists() else []


@pytest.fixture
def here(tmp_path):
    write_scenario(tmp_path / "case.yaml")
    return tmp_path


@contextmanager
def running(*words, cwd, **options):
    with subprocess.Popen([*map(str, words)], cwd=cwd, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def kill(process):
    """Kills one process without warning, and waits for its descendants to go by themselves."""
    descendants = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    wait_for(lambda: not any(_alive(each) for each in descendants))


def _alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_shards_merge_into_the_whole_run(here):
    words = ["run", "case.yaml", "-k", 5]
    statuses = [
        afterwrite(*words, "--shard", f"{i}/2", "--out", i, *EVERY_THIRD_FAILS, cwd=here).returncode
        for i in (1, 2)
    ]
    assert (statuses, started(here)) == ([1, 3], [0, 1, 2, 3, 4])
    merged = afterwrite("merge", 2, 1, "--out", "all", "--json", cwd=here)
    results = json.loads(merged.stdout)
    assert (merged.returncode, results["complete"], verdicts(results)) == (1, True, expected(5))
    twice = afterwrite("merge", "all", 2, cwd=here)
    assert (twice.returncode, "Give each --shard once" in twice.stderr) == (2, True)


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.extended) for n in range(1, 20))])
def test_after_kill_9_no_agent_runs_and_resume_finishes_the_rest(here, seed):
    words = ["run", "case.yaml", "-k", 20, "-j", 3, "--out", "run", "--json"]
    chance = random.Random(seed)
    with running(AFTERWRITE, *words, *EVERY_THIRD_FAILS, cwd=here, stderr=subprocess.DEVNULL) as process:
        enough = chance.randint(4, 12)
        wait_for(lambda: len(started(here)) >= enough, process)
        time.sleep(chance.random() / 10)
        kill(process)
    kept = {int(path.parent.name) for path in here.glob("run/trials/case/*/evidence.json")}
    assert len(kept) >= enough - 3
    (here / "started").unlink()

    changed = afterwrite(
        "run",
        write_scenario(here / "other/case.yaml", task="?"),
        *words[2:],
        "--resume",
        *EVERY_THIRD_FAILS,
        cwd=here,
    )
    assert (changed.returncode, "the scenarios differ: case" in changed.stderr) == (2, True)
    changed = afterwrite(*words, "--resume", "--env", "MODEL=another", *EVERY_THIRD_FAILS, cwd=here)
    assert (changed.returncode, "these differ: env." in changed.stderr) == (2, True)
    rotated = ("--env", "API_KEY=another-key")
    results = json.loads(afterwrite(*words, "--resume", *rotated, *EVERY_THIRD_FAILS, cwd=here).stdout)
    assert verdicts(results) == expected(20)
    assert started(here) == sorted(set(range(20)) - kept)


def test_jobs_use_a_second_core_and_survive_its_worker(here):
    require(sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1, "needs Linux and two cores")
    held = agent(LOG, "while [ ! -e go ]; do sleep 0.05; done", *EVERY_THIRD_FAILS[4:])
    words = [AFTERWRITE, "run", "case.yaml", "-k", 16, "-j", 2, "--json", *held]
    with running(*words, cwd=here, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        wait_for(lambda: len(started(here)) == 2, process)
        ours = psutil.Process(process.pid)
        (worker,) = (each for each in ours.children() if each.cmdline() == ours.cmdline())
        kill(worker)
        (here / "go").touch()
        results = json.loads(process.communicate(timeout=120)[0])
    assert verdicts(results) == expected(16)
    assert len(started(here)) == 17


def test_a_full_disk_loses_no_finished_trial(here):
    require(sys.platform == "linux", "needs a mount namespace")
    (here / "disk").mkdir()
    script = 'mount -t tmpfs -o size=400k none disk && "$@"; status=$?; cp -r disk/run kept; exit $status'
    words = [AFTERWRITE, "run", "case.yaml", "-k", "200", "--capture", "env", "--out", "disk/run"]
    loud = agent("create", "search", "yes | head -c 20000")
    done = subprocess.run(
        ["unshare", "-rm", "sh", "-c", script, "-", *words, *loud], cwd=here, capture_output=True, text=True
    )
    assert (done.returncode, "No space left" in done.stderr, "Traceback" in done.stderr) == (2, True, False)
    finished = done.stderr.count("PASS_SUCCESS")
    results = json.loads(afterwrite("verify", "kept", "--json", cwd=here).stdout)
    assert finished > 0
    assert (results["gate"], verdicts(results)) == ("inconclusive", ["PASS_SUCCESS"] * finished)


def test_a_cluster_loses_and_doubles_no_trial_when_a_worker_dies(here):
    dask, quiet = [sys.executable, "-m", "dask"], {"cwd": here, "stderr": subprocess.DEVNULL}
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    held = agent(
        LOG, 'while [ "$AFTERWRITE_TRIAL" -ge 4 ] && [ ! -e go ]; do sleep 0.05; done', *EVERY_THIRD_FAILS[4:]
    )
    with ExitStack() as stack:
        contact = here / "scheduler.json"
        stack.enter_context(
            running(*dask, "scheduler", *local, "--port", 0, "--scheduler-file", contact, **quiet)
        )
        address = wait_for(lambda: contact.exists() and re.search(r"tcp://[\d.:]+", contact.read_text()))[0]
        worker = [*dask, "worker", address, *local, "--nthreads", 1, "--no-nanny", "--local-directory", here]
        workers = [stack.enter_context(running(*worker, **quiet)) for _ in range(2)]
        words = [
            AFTERWRITE,
            "run",
            "case.yaml",
            "-k",
            9,
            "-j",
            2,
            "--cluster",
            address,
            "--out",
            "run",
            "--json",
            *held,
        ]
        client = stack.enter_context(running(*words, stdout=subprocess.PIPE, **quiet))
        wait_for(lambda: len(started(here)) == 6, client)
        kill(workers[0])
        (here / "go").touch()
        results = json.loads(client.communicate(timeout=120)[0])
        once_more = agent("create | grep -q SUP- || create")
        explored = afterwrite(
            "explore", "case.yaml", "--cluster", address, "--budget", 8, "--out", "x", *once_more, cwd=here
        )
    assert (explored.returncode, any(here.glob("x/found/*.yaml"))) == (1, True)
    assert (client.returncode, verdicts(results)) == (1, expected(9))
    assert len(started(here)) == 10
    assert json.loads(afterwrite("verify", "run", "--json", cwd=here).stdout) == results
