import json
from pathlib import Path

import pytest

from afterwrite.core.base.errors import UserError
from afterwrite.runner.saved.directory import RunDirectory
from afterwrite.verifier.gate.diff import diff
from tests.support.cli import afterwrite, agent, write_scenario

RELEASED = Path(__file__).parents[1] / "golden/runs"


def released(name):
    return name, RunDirectory.open(RELEASED / name / "run").to_compare()


def test_a_released_run_is_no_worse_than_itself(tmp_path):
    done = afterwrite("diff", RELEASED / "office/run", RELEASED / "office/run", cwd=tmp_path)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "Nothing got worse.")


def test_a_released_exploration_keeps_its_causes_and_is_not_compared_with_a_run():
    search = released("exploration")
    assert {each.state for each in diff(search, search).causes} == {"stayed"}
    with pytest.raises(UserError, match="exploration is an exploration and office is a run"):
        diff(released("office"), search)


@pytest.mark.extended
def test_explorations_show_the_cause_that_came_and_went(tmp_path):
    write_scenario(tmp_path / "case.yaml", faults=[])
    for out, recovery in (("careful", "search | grep -q '\"id\"' || create"), ("careless", "create")):
        steps = agent(f"create | grep -q SUP-1 || {{ {recovery}; }}")
        afterwrite(
            "explore",
            "case.yaml",
            "--depth",
            1,
            "--budget",
            8,
            "--hold",
            "1s",
            "--out",
            out,
            *steps,
            cwd=tmp_path,
        )
    for order, state in ((("careful", "careless"), "came"), (("careless", "careful"), "went")):
        done = afterwrite("diff", *order, "--json", cwd=tmp_path)
        cause = next(each for each in json.loads(done.stdout)["causes"] if each["state"] == state)
        assert cause["check"] == "blind_retry"
        assert cause["parting"]["worse"]["move"]["name"] == "ticketing.create_ticket"
        assert done.returncode == 1 or state == "went"


@pytest.mark.extended
def test_failed_narrows_down_in_one_directory_and_ends_with_everything(tmp_path):
    for name in ("order", "refund"):
        write_scenario(tmp_path / f"cases/{name}.yaml")
    broken = agent("create", '[ "$AFTERWRITE_SCENARIO" = refund ] && create || search')
    assert afterwrite("run", "cases", "--out", "run", *broken, cwd=tmp_path).returncode == 1
    for left_out in (["order"], []):
        words = "run", "cases", "--failed", "run", "--out", "run", "--json"
        done = afterwrite(*words, *agent("create", "search"), cwd=tmp_path)
        assert (done.returncode, json.loads(done.stdout)["plan"]["left_out"]) == (0, left_out)
