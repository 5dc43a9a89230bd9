"""What a short command must not import. The times themselves are a row of the benchmarks."""

import os
import subprocess
import sys

import pytest

from tests.support.cli import afterwrite, agent, write_scenario

NEVER = (
    "sqlalchemy",
    "deepdiff",
    "chardet",
    "afterwrite.verifier.answers.dates",
    "afterwrite.sandbox.systems.erp.records",
)
LISTING = (
    "import atexit, sys, afterwrite.cli.main as it; atexit.register(lambda: print(*sys.modules)); it.main()"
)


@pytest.mark.parametrize(
    ("words", "needless"),
    [
        (["check", "case.yaml"], (*NEVER, "mitmproxy", "aiohttp", "lark")),
        (["run", "case.yaml", *agent("create", "search")], NEVER),
    ],
    ids=["check", "run"],
)
def test_a_command_imports_only_what_its_scenario_needs(tmp_path, words, needless):
    write_scenario(tmp_path / "case.yaml")
    modules = subprocess.check_output(
        [sys.executable, "-c", LISTING, *words], cwd=tmp_path, text=True
    ).split()
    assert "afterwrite.sandbox.systems.ticketing.records" in modules
    assert [name for name in needless if name in modules] == []


def test_no_face_is_imported_while_the_agent_waits(tmp_path):
    write_scenario(tmp_path / "case.yaml")
    env = os.environ | {"AFTERWRITE_LOG": "info", "PYTHONPROFILEIMPORTTIME": "1"}
    log = afterwrite("run", "case.yaml", *agent("create", "search"), cwd=tmp_path, env=env).stderr
    before, after = log.split("agent_starting")
    assert (".faces.jira." in before, ".faces.jira." in after) == (True, False)


def test_a_collection_keeps_the_low_threshold_that_trials_need():
    program = """
import gc, sys
from afterwrite.cli.main import main
sys.argv[1:] = ["--version"]
try: main()
except SystemExit: pass
gc.set_threshold(2000); gc.collect(); print(gc.get_threshold()[0])
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout.split()[-1] == "2000"
