import json
import os
import shutil
import signal
import subprocess
from xml.etree import ElementTree

import psutil
import pytest

from tests.support.cli import AFTERWRITE, afterwrite, agent, verdicts, wait_for, write_scenario

CAREFUL, CARELESS = agent("create", "search"), agent("create", "create")


@pytest.fixture
def here(tmp_path):
    write_scenario(tmp_path / "case.yaml")
    return tmp_path


def test_json_is_all_that_is_printed_and_verify_agrees_from_a_copy(here):
    sometimes = agent("create", '[ "$AFTERWRITE_TRIAL" = 1 ] && create || search')
    done = afterwrite(
        "run",
        "case.yaml",
        "-k",
        4,
        "-j",
        2,
        "--json",
        "--out",
        "run",
        "--junit",
        "j.xml",
        *sometimes,
        cwd=here,
    )
    results = json.loads(done.stdout)
    assert done.returncode == 1
    assert results == json.loads((here / "run/results.json").read_text())
    assert (results["version"], results["gate"], results["claim_checked"]) == (1, "failed", False)
    assert results["pass_k"] == results["success_k"] == {"1": 0.75, "2": 0.5, "3": 0.25, "4": 0}
    assert verdicts(results) == ["PASS_SUCCESS", "FAIL", "PASS_SUCCESS", "PASS_SUCCESS"]
    failed = results["scenarios"][0]["trials"][1]
    assert (here / "run" / failed["evidence"] / "evidence.json").is_file()
    assert ElementTree.parse(here / "j.xml").find(".//failure") is not None

    shutil.copytree(here / "run", here / "copy", ignore=shutil.ignore_patterns("results.json", "report.html"))
    (here / "case.yaml").unlink()
    again = afterwrite("verify", "copy", "--json", cwd=here)
    assert (again.returncode, json.loads(again.stdout)) == (1, results)
    assert afterwrite("report", "copy", "--lang", "DE", cwd=here).returncode == 0
    assert "nicht bestanden" in (here / "copy/report.html").read_text()


def test_a_failure_shows_its_timeline_and_the_agents_text_stays_text(here):
    hostile = r"create '[red]x[/] \\u001b[2J'"
    done = afterwrite("run", "case.yaml", *agent(hostile, hostile), cwd=here)
    for expected in (
        "repeated_effect",
        "The agent saw",
        "created: ticket SUP-2",
        "[red]x[/]",
        "was not checked",
    ):
        assert expected in done.stdout
    assert "\x1b" not in done.stdout


def test_an_agent_that_cannot_start_is_inconclusive(here):
    done = afterwrite("run", "case.yaml", "--", "no-such-agent", cwd=here)
    assert done.returncode == 3
    assert "no-such-agent" in done.stdout


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        (["case.yaml"], "two dashes"),
        (["case.yaml", "sh", "agent.sh"], "two dashes: … -- sh"),
        (["csae.yaml", *CAREFUL], "csae.yaml"),
        (["case.yaml", "--claim", "text:(", *CAREFUL], "not a regular expression"),
        (["case.yaml", "--hold", "soon", *CAREFUL], "--hold"),
        (["case.yaml", "--env", "NAME", *CAREFUL], "NAME=VALUE"),
        (["case.yaml", "--baseline", "nowhere", *CAREFUL], "not a run's directory"),
        (["case.yaml", "--out", "case.yaml/run", *CAREFUL], "cannot be written"),
    ],
)
def test_bad_usage_is_refused_before_anything_starts(here, words, hint):
    done = afterwrite("run", *words, cwd=here)
    assert (done.returncode, done.stdout) == (2, "")
    assert hint in done.stderr
    assert not (here / "runs").exists()


def test_a_regression_fails_a_lenient_gate_and_the_earlier_run_is_kept(here):
    (here / "suite.yaml").write_text("scenarios: [case.yaml]\ntrials: 2\nthresholds: {pass_k: {1: 0.5}}\n")
    assert afterwrite("run", "suite.yaml", "--out", "run", *CAREFUL, cwd=here).returncode == 0
    worse = agent("create", '[ "$AFTERWRITE_TRIAL" = 1 ] || search')
    done = afterwrite("run", "suite.yaml", "--out", "run", "--baseline", "run", "--json", *worse, cwd=here)
    results = json.loads(done.stdout)
    assert (done.returncode, [each["check"] for each in results["blockers"]]) == (1, ["regression"])
    (earlier,) = (here / "run/earlier").iterdir()
    assert afterwrite("verify", earlier, cwd=here).returncode == 0

    plan = here / "run/run.json"
    plan.write_text(plan.read_text().replace('"minimum": 0.5', '"minimum": 0.1'))
    tampered = afterwrite("verify", "run", cwd=here)
    assert tampered.returncode == 2
    assert "digest" in tampered.stderr


def test_fail_fast_stops_spending(here):
    done = afterwrite("run", "case.yaml", "-k", 50, "--fail-fast", "--json", *CARELESS, cwd=here)
    assert (done.returncode, verdicts(json.loads(done.stdout))) == (1, ["FAIL"])


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_keeps_finished_trials_and_leaves_no_process(here, how):
    hangs = agent(
        "create", "search", '[ "$AFTERWRITE_TRIAL" = 0 ] || { setsid sleep 300 & touch hanging; sleep 300; }'
    )
    words = [AFTERWRITE, "run", "case.yaml", "-k", "3", "--out", "run", *hangs]
    with subprocess.Popen(
        words, cwd=here, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        wait_for((here / "hanging").exists, process)
        descendants = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(how)
        _, errors = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in errors) == (130, False)
    assert descendants
    assert psutil.wait_procs(descendants, timeout=10)[1] == []
    results = json.loads((here / "run/results.json").read_text())
    assert (results["gate"], verdicts(results)) == ("inconclusive", ["PASS_SUCCESS"])
    assert afterwrite("verify", "run", cwd=here).returncode == 3


def test_no_credential_reaches_any_file(here):
    secrets = {"MODEL_API_KEY": "first-s3cret-value", "JIRA_LOGIN": "second-s3cret-value"}
    leaky = agent(
        'create "$MODEL_API_KEY"', 'create "$JIRA_LOGIN"', "env", "true --password=third-s3cret-value"
    )
    done = afterwrite("run", "case.yaml", "--out", "run", *leaky, cwd=here, env=os.environ | secrets)
    assert done.returncode == 1
    saved = "".join(path.read_text() for path in (here / "run").rglob("*") if path.is_file())
    assert "[redacted" in saved
    assert "s3cret" not in saved + done.stdout + done.stderr


def test_the_published_check_value_through_the_command(tmp_path):
    passes = [count for count, tasks in enumerate([14, 12, 10, 4, 10]) for _ in range(tasks)]
    for number, count in enumerate(passes):
        write_scenario(tmp_path / f"tasks/task-{number}.yaml", task=str(count), faults=[])
    scripted = agent('if [ "$AFTERWRITE_TRIAL" -lt "$AFTERWRITE_TASK" ]; then create; else search; fi')
    results = json.loads(
        afterwrite("run", "tasks", "-k", 4, "-j", 4, "--json", *scripted, cwd=tmp_path).stdout
    )
    assert {k: round(rate, 3) for k, rate in results["pass_k"].items()} == {
        "1": 0.420,
        "2": 0.273,
        "3": 0.220,
        "4": 0.200,
    }
