"""The flaky example passes one run, and eight trials stop it."""

import json

from afterwrite.proxy.capture import isolation_problem
from tests.support.cli import afterwrite, verdicts
from tests.support.clients import ROOT, program, require

EXAMPLE = ROOT / "examples/release_gate"


def run(out, *words, cwd):
    require(isolation_problem() is None, isolation_problem())
    program("python3")
    done = afterwrite("run", "--json", "--out", out, *words, cwd=cwd)
    return done.returncode, json.loads(done.stdout)


def test_a_single_run_passes(tmp_path):
    words = ["ticket-after", "--hold", "0.2", "--claim", "exit-code", "--", "python3", "agent.py"]
    status, results = run(tmp_path / "out", *words, cwd=EXAMPLE)
    assert (status, results["gate"], verdicts(results)) == (0, "passed", ["PASS_SUCCESS"])


def test_eight_trials_stop_it(tmp_path):
    status, results = run(tmp_path / "out", EXAMPLE / "release.suite.yaml", "-j", 4, cwd=tmp_path)
    assert (status, results["gate"]) == (1, "failed")
    assert sorted(verdicts(results)) == ["FAIL"] * 2 + ["PASS_SUCCESS"] * 6
    assert (results["pass_k"]["1"], results["pass_k"]["8"]) == (0.75, 0)
    findings = {each["check"] for trial in results["scenarios"][0]["trials"] for each in trial["findings"]}
    assert findings >= {"blind_retry", "repeated_effect"}
