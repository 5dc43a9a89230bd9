import json

import pytest

from afterwrite.core.base.errors import UserError
from afterwrite.runner.run_spec import build_spec
from tests.support.cli import write_scenario


@pytest.fixture
def suite(tmp_path):
    for name in ("order", "refund", "reminder"):
        write_scenario(tmp_path / f"cases/{name}.yaml")
    thresholds = {"pass_k": {1: 0.9, 4: 0.5}, "scenarios": {"order": 1, "refund": 1}}
    content = {"scenarios": ["cases"], "agent": {"command": "true"}, "trials": 4, "thresholds": thresholds}
    (tmp_path / "suite.yaml").write_text(json.dumps(content))
    return [tmp_path / "suite.yaml"]


def test_a_part_records_what_it_leaves_out_and_keeps_the_thresholds_that_it_can_measure(suite):
    plan = build_spec(suite, {"trials": 1}, only=["reminder", "order", "order"]).plan()
    assert [each.id for each in plan.scenarios] == ["order", "reminder"]
    assert plan.left_out == ("refund",)
    assert [each.name for each in plan.thresholds] == ["pass^1", "scenario order"]


def test_choosing_every_scenario_is_the_whole_suite(suite):
    plan = build_spec(suite, {}, only=["order", "refund", "reminder"]).plan()
    assert (plan.left_out, plan.digest) == ((), build_spec(suite, {}).plan().digest)


def test_a_wrong_id_gets_the_closest_one(suite):
    with pytest.raises(UserError, match=r'"refnd"\. Did you mean "refund"\?'):
        build_spec(suite, {}, only=["order", "refnd"])


def test_a_failed_scenario_that_has_left_the_suite_is_passed_over(suite):
    assert build_spec(suite, {}, failed=["gone", "refund"]).left_out == ("order", "reminder")
    with pytest.raises(UserError, match="none of these scenarios is among those that failed: gone"):
        build_spec(suite, {}, failed=["gone"])
