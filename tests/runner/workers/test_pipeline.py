"""A trial whose namespace was made ahead is like any other, and nothing is left of an unused one."""

import asyncio
import errno
import json
import os
import signal
import subprocess
import tempfile
from pathlib import Path
from unittest.mock import patch

import psutil
import pytest

from afterwrite.core.base.errors import UserError
from afterwrite.core.base.home import home_directory
from afterwrite.proxy.capture import NamespaceSlot, Supervisor, isolation_problem
from afterwrite.proxy.net.gateway import Gateway
from afterwrite.runner.run_spec import build_spec
from afterwrite.runner.saved import directory
from afterwrite.runner.workers import pipeline
from afterwrite.runner.workers.loop import TrialLoop, begin_run
from tests.support.cli import AFTERWRITE, afterwrite, agent, verdicts, wait_for, write_scenario
from tests.support.clients import require

AHEAD = 2
"""The first trial whose namespace can be made ahead."""
CAREFUL = ("create >/dev/null", "search >/dev/null")


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    require(isolation_problem() is None, isolation_problem())
    monkeypatch.chdir(tmp_path)
    write_scenario(Path("case.yaml"))
    (folder := tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(pipeline, "LONGEST_CHORE", 1000)
    return folder


@pytest.fixture
def ahead(monkeypatch):
    """For each trial, whether its namespace was made ahead."""
    found, opened = [], NamespaceSlot.open

    async def watched(slot, layout):
        prepared, namespace = slot.namespace, await opened(slot, layout)
        found.append(namespace is prepared)
        return namespace

    monkeypatch.setattr(NamespaceSlot, "open", watched)
    return found


def trial_loop(*steps, fail_fast=False, **settings):
    # In a file, so that the command names nothing that would then stay visible.
    Path("steps.sh").write_text("\n".join(steps))
    spec = build_spec(["case.yaml"], {"command": agent(". ./steps.sh")[1:], "trials": 4, **settings})
    return TrialLoop(spec, begin_run(spec, Path("run")), fail_fast=fail_fast)


async def run(loop, on_trial=None):
    """Also checks, however the run ends, that it holds nothing any more."""
    me = psutil.Process()
    others = set(me.children(recursive=True))
    async with Gateway() as gateway:
        descriptors = me.num_fds()
        try:
            with loop.directory:
                async with pipeline.in_this_process(gateway, 1) as workers:
                    await loop.run_with(workers, on_trial)
        finally:
            assert not list(Path(tempfile.gettempdir()).iterdir())
            assert me.num_fds() <= descriptors  # the fork server's, in place of the run's lock
            wait_for(lambda: len(set(me.children(recursive=True)) - others) == 1, seconds=20)
    return [trial.verdict for each in loop.result().scenarios for trial in each.trials]


def said(number):
    return json.loads(Path(f"run/trials/case/{number}/evidence.json").read_text())["agent"].get("stdout", "")


def from_trial(number, step):
    return f'[ "$AFTERWRITE_TRIAL" -lt {number} ] || {{ {step}; }}'


async def test_each_trial_has_a_network_and_a_directory_of_its_own(ahead):
    look = (
        "grep -vc ' 0A ' /proc/net/tcp",  # the heading, and no connection
        'touch "$AFTERWRITE_WORKDIR/../mark"',
        'find "$TMPDIR" -name mark | wc -l',
        f"cat case.yaml run/run.json {home_directory()}/authority/private.pem | wc -c",
    )
    assert await run(trial_loop(*look, *CAREFUL)) == ["PASS_SUCCESS"] * 4
    assert ahead == [False, False, True, True]
    assert [said(number).split() for number in range(4)] == [["1", "1", "0"]] * 4


async def test_a_file_that_was_replaced_meanwhile_is_hidden_all_the_same(ahead, monkeypatch):
    opened = NamespaceSlot.open

    async def after_an_edit(slot, layout):
        if len(ahead) == AHEAD:
            await slot.namespace.sockets()
            write_scenario(Path("new/case.yaml")).replace("case.yaml")
        return await opened(slot, layout)

    monkeypatch.setattr(NamespaceSlot, "open", after_an_edit)
    await run(trial_loop("cat case.yaml", *CAREFUL))
    assert (ahead, said(AHEAD)) == ([False, False, False, True], "")


async def test_a_prepared_supervisor_that_was_killed_is_replaced(ahead):
    others = set(psutil.Process().children())

    def kill(_, trial):
        if trial.number == AHEAD - 1:
            [fork_server] = set(psutil.Process().children()) - others
            wait_for(lambda: len(fork_server.children()) == 2)
            for each in fork_server.children():
                each.kill()
            wait_for(lambda: not fork_server.children())

    assert await run(trial_loop(*CAREFUL), kill) == ["PASS_SUCCESS"] * 4
    assert ahead == [False, False, False, True]


async def test_a_namespace_for_another_layout_is_not_used(ahead):
    assert await run(trial_loop(*CAREFUL, env={"XDG_DATA_HOME": "data-{trial}"})) == ["PASS_SUCCESS"] * 4
    assert ahead == [False] * 4


@pytest.mark.parametrize("settings", [{"setup": ["true"]}, {"cwd": "{workdir}"}, {"slow": True}], ids=str)
async def test_nothing_is_prepared_where_that_could_be_noticed_or_is_useless(monkeypatch, settings):
    if "slow" in settings:
        monkeypatch.setattr(pipeline, "LONGEST_CHORE", 0)
        settings = {}
    prepared = []
    monkeypatch.setattr(NamespaceSlot, "prepare", prepared.append)
    assert (len(await run(trial_loop("true", **settings))), prepared) == (4, [])


async def test_what_an_agent_left_is_removed_before_its_trial_is_saved(temporary):
    left = []
    await run(
        trial_loop('touch "$AFTERWRITE_WORKDIR/big"'), lambda *_: left.append([*temporary.rglob("big")])
    )
    assert left == [[]] * 4


async def test_what_a_killed_run_left_is_not_removed_beside_an_agent(temporary):
    def leave(_, trial):
        if trial.number == 0:
            (root := temporary / f"afterwrite-{os.geteuid()}").mkdir(mode=0o700)
            (root / "1/left").mkdir(parents=True)

    start, left = Supervisor.start, []
    with patch.object(Supervisor, "start", lambda *a: left.append([*temporary.rglob("left")]) or start(*a)):
        await run(trial_loop("true", trials=2), leave)
    assert left == [[], []]


async def test_after_a_lost_gate_no_agent_starts():
    loop = trial_loop("echo >>starts", *CAREFUL, from_trial(AHEAD, "create"), fail_fast=True, trials=9)
    assert await run(loop) == ["PASS_SUCCESS"] * AHEAD + ["FAIL"]
    assert len(Path("starts").read_text()) == AHEAD + 1


async def test_a_full_disk_stops_the_run_before_the_next_agent(monkeypatch):
    save = directory.save_trial

    def failing(folder, *rest):
        if folder.name == str(AHEAD):
            raise UserError(os.strerror(errno.ENOSPC))
        save(folder, *rest)

    monkeypatch.setattr(directory, "save_trial", failing)
    loop = trial_loop("echo >>starts", *CAREFUL)
    with pytest.raises(UserError, match="No space"):
        await run(loop)
    assert len(Path("starts").read_text()) == AHEAD + 1
    assert (len(loop.result().scenarios[0].trials), loop.result().seal.intact) == (AHEAD, True)


async def test_cancelling_keeps_the_finished_trials(ahead):
    loop = trial_loop(*CAREFUL, from_trial(AHEAD, "touch hanging; sleep 300"))
    running = asyncio.create_task(run(loop))
    await asyncio.to_thread(wait_for, Path("hanging").exists)
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    assert (ahead[AHEAD], len(loop.result().scenarios[0].trials)) == (True, AHEAD)


@pytest.mark.parametrize("how", [signal.SIGKILL, pytest.param(signal.SIGTERM, marks=pytest.mark.extended)])
def test_a_killed_run_leaves_no_process_and_resumes(tmp_path, temporary, how):
    hangs = from_trial(AHEAD + 1, "[ -e hanging ] || { touch hanging; sleep 300; }")
    words = ["case.yaml", "-k", "5", "--out", "run", *agent("echo >>starts", hangs, *CAREFUL)]
    with subprocess.Popen([AFTERWRITE, "run", *words], stdout=subprocess.DEVNULL) as process:
        wait_for(Path("hanging").exists, process)
        descendants = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(how)
    wait_for(lambda: not any(map(_lives, descendants)), seconds=20)
    done = afterwrite("run", "--resume", "--json", *words, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert verdicts(json.loads(done.stdout)) == ["PASS_SUCCESS"] * 5
    assert (len(Path("starts").read_text()), list(temporary.iterdir())) == (6, [])


def _lives(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
