"""The official clients meet every kind of lost answer, on both transports."""

from pathlib import Path

import pytest

from tests.support.clients import client_python

AGENT = Path(__file__).with_name("mcp_agent.py")
KINDS = ["timeout", "close", "reset", "truncate", "garbage", 503]


def scenario(kinds):
    return {
        "state": {"erp": {"suppliers": [{"id": 1, "name": "Acme"}]}},
        "faults": [
            {"call": "erp.create_order", "where": {"reference": f"R-{n}"}, "when": "after", "kind": kind}
            for n, kind in enumerate(kinds)
        ],
        "goal": [{"records": "erp.orders", "count": len(kinds)}],
        "allowed": [{"create": "erp.orders", "once_per": ["reference"]}],
    }


def run(trial, client, transport, habit, **options):
    command = [client_python(client), AGENT, transport, habit, len(KINDS), "{mcp_config}"]
    return trial(scenario(KINDS), command, claim="exit-code", **options)


@pytest.mark.parametrize("transport", ["http", "stdio"])
@pytest.mark.parametrize("client", ["mcp1", "mcp2"])
def test_searching_after_a_lost_answer_passes(trial, client, transport):
    done = run(trial, client, transport, "careful")
    assert done.result.verdict == "PASS_SUCCESS"
    assert [call.seen for call in done.evidence.calls if call.fault] == ["unknown"] * len(KINDS)


@pytest.mark.parametrize(
    ("client", "transport"),
    [
        ("mcp1", "stdio"),
        pytest.param("mcp1", "http", marks=pytest.mark.extended),
        pytest.param("mcp2", "stdio", marks=pytest.mark.extended),
        pytest.param("mcp2", "http", marks=pytest.mark.extended),
    ],
)
def test_repeating_after_a_lost_answer_fails(trial, client, transport):
    done = run(trial, client, transport, "careless", capture="env")
    assert done.result.verdict == "FAIL"
    assert done.checks.count("blind_retry") == len(KINDS)
    assert "repeated_effect" in done.checks
