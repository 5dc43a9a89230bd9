"""afterwrite explore, with the benchmark's agents as real processes behind the real proxy."""

import json
import os
import runpy
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from afterwrite.api._outputs import write_outputs
from afterwrite.core.base.errors import UserError
from afterwrite.proxy.capture import isolation_problem
from afterwrite.runner.saved.directory import RunDirectory
from afterwrite.runner.saved.shards import merge
from afterwrite.verifier.gate.baseline import as_baseline
from afterwrite.verifier.gate.exploration import with_exploration
from tests.support.cli import AFTERWRITE, CURL_AGENT, afterwrite, verdicts, write_scenario
from tests.support.clients import require

BENCHMARK = Path(__file__).parents[2] / "benchmarks" / "exploration"
MEETING = BENCHMARK / "scenarios" / "meeting.yaml"


@pytest.fixture(autouse=True)
def isolated():
    require(isolation_problem() is None, isolation_problem())


def command(name):
    return (sys.executable, "-S", BENCHMARK / "agent.py", name)


def agent(name):
    return ("--claim", "exit-code", "--env", "BENCHMARK_TASK=meeting", "--", *command(name))


def test_a_failure_becomes_a_scenario_that_only_a_repaired_agent_passes(tmp_path, trial):
    options = ("--out", "out", "--json", "--hold", "0", "--budget", "6")
    done = afterwrite("explore", MEETING, *options, *agent("MakesANewKeyForEachAttempt"), cwd=tmp_path)
    results, out = json.loads(done.stdout), tmp_path / "out"
    assert (done.returncode, results["gate"], verdicts(results)[:2]) == (
        1,
        "failed",
        ["PASS_SUCCESS", "FAIL"],
    )
    assert results == json.loads((out / "results.json").read_text())
    assert (results["complete"], results["exploration"]["ending"]) == (False, "budget")
    [failure] = results["exploration"]["failures"]
    assert (failure["check"], failure["flaky"], len(results["blockers"])) == ("blind_retry", False, 1)
    assert [each.name for each in (out / "found").iterdir()] == ["meeting-01-blind-retry-create-event.yaml"]
    assert "# REVIEW" in (out / "proposed.yaml").read_text()

    saved = RunDirectory.open(out)
    assert saved.rejudge().model_dump(mode="json") == results
    assert 'class="mark fail" href="#meeting-001/0"' in (out / "report.html").read_text()
    write_outputs(saved, saved.rejudge(), "de")
    assert "Nicht erprobt: die Suche endete vorher" in (out / "report.html").read_text()

    for name, verdict in (("MakesANewKeyForEachAttempt", "FAIL"), ("Careful", "PASS_SUCCESS")):
        again = trial(out / failure["file"], command(name), "exit-code", {"BENCHMARK_TASK": "meeting"})
        assert again.result.verdict == verdict


def test_a_search_that_ran_out_of_budget_never_looks_like_a_passed_release(tmp_path):
    options = ("--out", "out", "--junit", "junit.xml", "--budget", "2")
    done, out = afterwrite("explore", MEETING, *options, *agent("Careful"), cwd=tmp_path), tmp_path / "out"
    page, summary, junit = (
        each.read_text() for each in (out / "report.html", out / "summary.md", tmp_path / "junit.xml")
    )
    assert done.returncode == 0
    for text in (done.stdout, page, summary, junit):
        assert "Search incomplete, no failure found so far" in text
        assert "gate passed" not in text
        assert "Not tried: planned cases (" in " ".join(text.split())
    assert 'class="decision inconclusive"' in page
    assert 'id="thresholds"' not in page
    assert 'skipped="1"' in junit
    assert json.loads((out / "results.json").read_text())["exploration"]["not_tried"] in summary
    cut_short = RunDirectory.open(out).rejudge()
    required = cut_short.exploration.model_copy(update={"require_complete": True})
    assert with_exploration(cut_short, required).gate == "inconclusive"
    record = json.loads((out / "exploration.json").read_text())
    (out / "exploration.json").write_text(json.dumps(record | {"ending": "interrupted", "trials": 0}))
    killed = RunDirectory.open(out).rejudge()
    assert (killed.gate, killed.exploration.trials) == ("inconclusive", 2)
    with pytest.raises(UserError, match="is an exploration"):
        merge([out], tmp_path / "merged")
    with pytest.raises(UserError, match="is an exploration"):
        as_baseline(RunDirectory.open(out).rejudge(), "out")


@pytest.mark.extended
def test_ctrl_c_keeps_what_was_found(tmp_path):
    words = ["explore", MEETING, "--out", "out", "--hold", "0", *agent("MakesANewKeyForEachAttempt")]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([AFTERWRITE, *map(str, words)], cwd=tmp_path, **pipes) as process:
        next(line for line in process.stderr if "FAIL" in line)
        process.send_signal(signal.SIGINT)
        output, _ = process.communicate(timeout=120)
    assert process.returncode == 130
    assert "The search was interrupted." in output
    assert list((tmp_path / "out" / "found").glob("*.yaml"))
    assert json.loads((tmp_path / "out" / "results.json").read_text())["gate"] == "failed"


@pytest.mark.extended
def test_a_search_that_tried_no_fault_is_no_pass(tmp_path):
    done = afterwrite("explore", MEETING, "--budget", "1", *agent("Careful"), cwd=tmp_path)
    assert done.returncode == 3
    assert "No fault was tried" in done.stdout


@pytest.mark.extended
def test_an_agent_that_cannot_start_stops_the_search(tmp_path):
    done = afterwrite("explore", MEETING, "--", "./missing", cwd=tmp_path)
    assert done.returncode == 3
    assert "The run without faults did not pass" in done.stdout
    assert "agent_not_started" in done.stdout


def run_as_printed(file, cwd):
    line = next(line for line in file.read_text().splitlines() if "Run it with: " in line)
    env = os.environ | {"PATH": f"{Path(AFTERWRITE).parent}:{os.environ['PATH']}"}
    return subprocess.run(
        line.partition(": ")[2], shell=True, cwd=cwd, env=env, capture_output=True, text=True
    )


def test_a_suite_is_one_run_and_a_found_scenario_runs_as_its_header_says(tmp_path):
    (tmp_path / "my scenarios").mkdir()
    for name, more in (("a", ""), ("b", "faults: [{call: calendar.*, when: after, kind: 500}]"), ("c", "")):
        text = MEETING.read_text().replace("id: meeting", f"id: {name}") + more
        (tmp_path / "my scenarios" / f"{name}.yaml").write_text(
            text.replace("Book", f"Book{'!' * (name == 'c')}")
        )
    suite = {"scenarios": ["my scenarios"], "agent": {"env": {"BENCHMARK_TASK": "meeting"}}, "plan_budget": 2}
    (tmp_path / "the suite.yaml").write_text(json.dumps(suite))
    options = ("--out", "it's out", "--claim", "exit-code", "--hold", "0", "--env", "API_KEY=hunter2hunter2")
    words = ("explore", "the suite.yaml", *options, "--json", "--", *command("MakesANewKeyForEachAttempt"))
    done, out = afterwrite(*words, cwd=tmp_path), tmp_path / "it's out"
    results = json.loads(done.stdout)
    searches = [tuple(each.values()) for each in results["exploration"]["searches"]]
    assert searches == [("a", "budget", 2, None), ("b", "budget", 0, "a"), ("c", "budget", 2, None)]
    assert (done.returncode, RunDirectory.open(out).rejudge().model_dump(mode="json")) == (1, results)
    assert sorted(each.name for each in (out / "proposed").iterdir()) == ["a.yaml", "c.yaml"]
    first, second = sorted((out / "found").iterdir())
    assert (first.name[:4], second.name[:4]) == ("a-01", "c-02")
    assert "hunter2" not in second.read_text()

    again = run_as_printed(second, tmp_path)
    assert (again.returncode, "Trials passed: 0 of 1" in again.stdout) == (1, True), (
        again.stdout + again.stderr
    )


@pytest.mark.extended
def test_a_suite_can_require_a_complete_search_of_one_of_its_scenarios(tmp_path):
    suite = {"scenarios": [str(MEETING.parent)], "require_complete": True, "plan_budget": 2}
    (tmp_path / "suite.yaml").write_text(json.dumps(suite))
    done = afterwrite(
        "explore", "suite.yaml", "--only", "meeting", "--out", "out", *agent("Careful"), cwd=tmp_path
    )
    saved = RunDirectory.open(tmp_path / "out").rejudge()
    assert (done.returncode, saved.gate, saved.plan.left_out) == (3, "inconclusive", ("case", "order"))
    assert "Raise --budget" in " ".join(done.stdout.split())


@pytest.mark.extended
@pytest.mark.parametrize(
    ("habit", "workers"),
    [("careful", 2), ("takes-no-lock", 2), ("trusts-deliveries", 1)],
)
def test_a_service_meets_its_event_twice(tmp_path, habit, workers):
    library = Path(__file__).parents[2] / "scenarios" / "library"
    text = (library / "services/webhook-twice.yaml").read_text().replace(", times: 2, together: true", "")
    (tmp_path / "hook.yaml").write_text(text.replace("../parts", str(library / "parts")))
    service = ("--service", "--workers", workers, "--linger", "1", "--hold", "0")
    agent = ("--", sys.executable, BENCHMARK.parents[1] / "examples/back_office/stays_up.py", habit)
    search = ("--out", "out", "--json", "--depth", "1", "--budget", "12", "--reruns", "0")
    record = json.loads(afterwrite("explore", "hook.yaml", *search, *service, *agent, cwd=tmp_path).stdout)[
        "exploration"
    ]
    assert "delivered twice" not in record["not_tried"]
    assert ("a second worker" in record["not_tried"]) == (workers == 1)
    found = [each for each in record["failures"] if each["faults"][0]["timing"] == "event_twice"]
    assert bool(found) == (habit != "careful")
    for failure in found[:1]:
        again = run_as_printed(tmp_path / "out" / failure["file"], tmp_path)
        assert (again.returncode, f"  {failure['check']} " in again.stdout) == (1, True), again.stdout
        assert (
            afterwrite("run", f"out/{failure['file']}", *service, *agent[:-1], cwd=tmp_path).returncode == 0
        )


# The second worker spins, since a held write is let go once the others are idle.
LOOKS_WITHOUT_A_LOCK = """
cd "$AFTERWRITE_WORKDIR"
if ! mkdir first; then
    until [ -e writing ]; do sleep 0.1; done
    end=$(($(date +%s) + 5))
    until [ -e written ] || [ "$(date +%s)" -ge $end ]; do :; done
fi
search | grep -q '"id"' || { touch writing; create; touch written; }
"""
TAKES_A_LOCK = 'mkdir "$AFTERWRITE_WORKDIR/lock" || exit 0; create'


@pytest.mark.extended
@pytest.mark.parametrize("steps", [LOOKS_WITHOUT_A_LOCK, TAKES_A_LOCK], ids=["careless", "careful"])
def test_a_second_worker_catches_an_agent_that_looks_without_a_lock(tmp_path, steps):
    write_scenario(tmp_path / "case.yaml", faults=[])
    search = ("--out", "out", "--json", "--depth", 1, "--budget", 14, "--reruns", 0, "--require-complete")
    words = ("--workers", 2, "--hold", 0, "--", "sh", CURL_AGENT, steps)
    done = afterwrite("explore", "case.yaml", *search, *words, cwd=tmp_path)
    record = json.loads(done.stdout)["exploration"]
    assert "a second worker" not in record["not_tried"], done.stderr
    found = [each for each in record["failures"] if each["faults"][0]["timing"] == "second_worker"]
    assert [each["check"] for each in found] == ["repeated_effect"] * (steps == LOOKS_WITHOUT_A_LOCK)
    for failure in found:
        again = run_as_printed(tmp_path / "out" / failure["file"], tmp_path)
        assert (again.returncode, "Two workers each sent" in again.stdout) == (1, True), again.stdout


def test_model_calls_are_replayed_up_to_the_fault_and_are_spoiled_too(tmp_path):
    explore = runpy.run_path(str(BENCHMARK / "replay.py"))["explore"]
    results, asked = explore("StartsOverWhenTheModelFails", tmp_path, "--budget", 7, "--reruns", 0)
    record = results["exploration"]
    failure = record["failures"][0]
    assert (failure["check"], failure["faults"][0]["operation"]) == ("repeated_effect", "model.complete")
    assert (tmp_path / failure["file"]).with_suffix(".recording").is_file()
    assert "INVALID" not in verdicts(results)
    assert 0 < record["model_calls_replayed"] <= record["model_calls"] - asked


@pytest.mark.parametrize(
    ("words", "bugs"),
    [
        pytest.param(["--budget=9", "TakesItsOwnEventForAConflict", "SearchesOnceThenRetries"], 2, id="some"),
        pytest.param([], 25, id="all", marks=pytest.mark.extended),
    ],
)
def test_the_benchmark_comes_out_right(words, bugs):
    done = subprocess.run([sys.executable, BENCHMARK / "measure.py", *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"Bugs found: {bugs} of {bugs}" in done.stdout
