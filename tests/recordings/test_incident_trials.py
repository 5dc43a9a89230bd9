"""An imported incident fails the agent that behaves as recorded, and passes a careful one."""

import shlex

import pytest

from tests.support.clients import program
from tests.support.incidents import INCIDENTS, REAL
from tests.support.recordings import imported


def agent(*entries):
    lines = []
    for request in (each["request"] for each in entries):
        body = (
            ["-H", "content-type: application/json", "-d", request["postData"]["text"]]
            if "postData" in request
            else []
        )
        lines.append(shlex.join([str(program("curl")), "-s", request["url"], *body]))
    return ["sh", "-c", "; ".join(lines)]


@pytest.mark.parametrize("face", INCIDENTS)
def test_the_recorded_mistake_fails_and_a_read_back_passes(face, tmp_path, trial):
    recording, write, careful_steps = INCIDENTS[face]
    scenario, text = imported(tmp_path, *recording)
    assert REAL not in text

    as_recorded = trial(scenario, agent(write, write, *careful_steps[1:]))
    assert as_recorded.result.verdict == "FAIL"
    assert {"repeated_effect", "blind_retry"} <= set(as_recorded.checks)
    assert trial(scenario, agent(write, *careful_steps)).result.verdict == "PASS_SUCCESS"
