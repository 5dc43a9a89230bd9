"""Record, pin and replay, as a user does it."""

import json
import os
import sys

import pytest

from afterwrite.evidence.errors import UserError
from afterwrite.models.traffic import Replay
from afterwrite.proxy.capture import faketime_library
from afterwrite.runner.job import Choices, build_job
from afterwrite.runner.loading import load_scenarios
from tests.support.cli import afterwrite, verdicts, write_scenario
from tests.support.clients import require
from tests.support.library import AGENTS, CACHED_BYTECODE, words_the_case
from tests.support.model_server import KEY, model_server

INCIDENT = "model-error-restarts-workflow"
CAREFUL = [sys.executable, AGENTS / "asks_a_model.py"]
CARELESS = [*CAREFUL, "restarts-the-workflow"]


def test_a_pinned_failure_replays_without_a_model_and_a_repair_runs_live(tmp_path):
    def run(out, path, agent, env, *more):
        words = ["--out", out, "--claim", "exit-code", "--local-port", server.port, *more, "--", *agent]
        done = afterwrite(
            "run",
            path,
            *words,
            cwd=tmp_path,
            env=os.environ | CACHED_BYTECODE | env | {"BACK_OFFICE_TIMEOUT": "600"},
        )
        return done, json.loads((tmp_path / out / "results.json").read_text())

    with model_server(words_the_case) as server:
        done, first = run("first", INCIDENT, CARELESS, server.env)
        assert (verdicts(first), first["replayed"]) == (["FAIL"], False)
        for shown in (done.stdout, (tmp_path / "first/report.html").read_text()):
            assert all(each in shown for each in ("model.complete", "create_ticket {", "11 + 7"))
        afterwrite("pin", f"first/trials/{INCIDENT}/0", "-o", "pins/restart.yaml", cwd=tmp_path)
        assert "--replay" in (tmp_path / "pins/restart.yaml").read_text()
        _, repaired = run("repaired", "pins", CAREFUL, server.env)
        assert (repaired["gate"], repaired["replayed"]) == ("passed", False)
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and KEY in path.read_text()]

    done, again = run(
        "again", "pins", CARELESS, server.urls, "--replay", "pinned", "--junit", "again/junit.xml"
    )
    (before,), (after,) = (results["scenarios"][0]["trials"] for results in (first, again))
    assert [each["message"] for each in after["findings"]] == [each["message"] for each in before["findings"]]
    assert (after["replayed_calls"], again["plan"]["replay"], again["unjudged_hosts"]) == (3, "pinned", [])
    reports = [(tmp_path / "again" / name).read_text() for name in ("report.html", "summary.md", "junit.xml")]
    assert all("were replayed" in each for each in (done.stdout, *reports))

    (tmp_path / "gate.yaml").write_text("scenarios: [pins]\ntrials: 1\n")
    done, gate = run("gate", "gate.yaml", CAREFUL, server.urls, "--replay", "repaired/trials/restart/0")
    assert (verdicts(gate), gate["gate"], done.returncode) == (["PASS_SUCCESS"], "inconclusive", 3)
    assert [each["check"] for each in gate["blockers"]] == ["replayed"]


@pytest.mark.extended
def test_time_may_be_scaled_only_under_replay(trial):

    require(faketime_library(), "libfaketime is not installed")
    (prepared,) = load_scenarios([INCIDENT])
    with model_server(words_the_case) as server:
        env, options = (
            server.env | {"BACK_OFFICE_TIMEOUT": "600"},
            {"local_ports": (server.port,), "time_scale": 5},
        )
        live = trial(prepared.scenario, CAREFUL, env=env, **options)
    again = trial(prepared.scenario, CAREFUL, env=env, replay=Replay(live.evidence.recording), **options)
    assert (live.checks, again.result.verdict) == (["live_model"], "PASS_SUCCESS")


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"replay": "nowhere"}, "nowhere does not exist"),
        ({"replay": "."}, "is not a trial's directory"),
        ({"replay": "pinned"}, r"has no recording \(case.recording\)"),
        ({"replay": "other.yaml"}, "other.recording: is damaged"),
        ({"then_live": True}, "Add --replay"),
    ],
)
def test_a_bad_source_is_explained(tmp_path, monkeypatch, choices, message):
    monkeypatch.chdir(tmp_path)
    write_scenario(tmp_path / "other.yaml").with_suffix(".recording").write_text('{"turns": [1]}')
    with pytest.raises(UserError, match=message):
        build_job([write_scenario(tmp_path / "case.yaml")], Choices(command=["true"], **choices))


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"call": "ticketing.*", "kind": "invalid_output"}, 'goes with "call: model.complete"'),
        ({"kind": 500, "output": {}}, 'goes with "kind: invalid_output"'),
        ({"kind": "invalid_output", "output": {"missing": "a", "replace": "b"}}, "only one of"),
        ({"kind": "invalid_output", "output": {"tool": "a", "within": "text"}}, "does not go with"),
        ({"kind": "invalid_output", "output": {"mising": "a"}}, 'Did you mean "missing"'),
        ({"kind": "stale"}, "not for model calls"),
        ({"kind": 500, "when": "during", "commit": "late"}, "only reads"),
        ({"kind": 500, "where": {"modle": "x"}}, 'Did you mean "model"'),
        ({"call": "*.complete", "kind": 500, "when": "before"}, 'Did you mean "model.complete"'),
    ],
)
def test_the_loader_explains_a_bad_model_fault(tmp_path, fault, message):
    file = write_scenario(tmp_path / "case.yaml", faults=[{"call": "model.complete", **fault}])
    with pytest.raises(UserError, match=message):
        load_scenarios([file])
