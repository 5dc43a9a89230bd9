import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support.cli import AFTERWRITE, agent, write_scenario

RELEASED = Path(__file__).parents[1] / "evidence/released/1/run"


def unread(*words, cwd):
    """The exit status, when the reader of both outputs has left."""
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        return subprocess.run([AFTERWRITE, *words], cwd=cwd, stdout=pipe, stderr=pipe, timeout=120).returncode


def test_a_run_that_nobody_reads_is_finished_and_reported(tmp_path):
    write_scenario(tmp_path / "case.yaml")
    assert unread("run", "case.yaml", "-k2", "--out", "run", *agent("create", "search"), cwd=tmp_path) == 0
    assert json.loads((tmp_path / "run/results.json").read_text())["complete"]
    assert (tmp_path / "run/report.html").is_file()


def test_an_error_that_nobody_reads_keeps_its_status(tmp_path):
    assert unread("no-such-command", cwd=tmp_path) == 2


@pytest.mark.extended
def test_outputs_that_are_closed_from_the_start(tmp_path):
    done = subprocess.run(["sh", "-c", '"$0" verify "$1" >&- 2>&-', AFTERWRITE, RELEASED], cwd=tmp_path)
    assert done.returncode == 1
