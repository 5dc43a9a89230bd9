"""What SECURITY.md promises. Everything here is aimed at the test's own trials and servers."""

import asyncio
import base64
import json
import sys
from pathlib import Path

import pytest

from afterwrite.core.redaction.places import secrets_in_request
from afterwrite.proxy.capture import isolation_problem
from afterwrite.runner.loading.prepared import prepare
from afterwrite.runner.settings import TOKEN_VARIABLE, Settings
from afterwrite.runner.trial.lifecycle import run_trial
from afterwrite.runner.workers.background import with_gateway
from afterwrite.scenarios.model import Scenario
from tests.support.cli import afterwrite, write_scenario
from tests.support.clients import require
from tests.support.decoy import decoy
from tests.support.direct import request
from tests.support.notes import REGISTRY, python, scenario

# Each says where its trial listens, and stays until the other has tried that.
WAITING = """
import json
def publish(name, value):
    with open(f"{sys.argv[1]}/{name}.new", "w") as file:
        json.dump(value, file)
    os.rename(file.name, f"{sys.argv[1]}/{name}")
def receive(name):
    while not os.path.exists(f"{sys.argv[1]}/{name}"):
        time.sleep(0.01)
    return json.load(open(f"{sys.argv[1]}/{name}"))
"""
NEIGHBOUR = """
publish("neighbour", json.loads(os.environ["AFTERWRITE_CAPTURE"])["fixed"]["http_proxy"])
receive("done")
"""
VISITOR = """
try:
    proxy = receive("neighbour")
    print("given" if any(proxy in value for value in os.environ.values()) else "not given")
    note("own")
    through = urllib.request.build_opener(urllib.request.ProxyHandler({"http": proxy}))
    through.open("http://notes.example/x", b"")
finally:
    publish("done", True)
"""


@pytest.mark.parametrize(("capture", "reached"), [("isolated", []), ("env", ["x"])])
def test_another_trials_port_is_never_given_and_only_isolation_bars_it(tmp_path, capture, reached):
    require(capture == "env" or isolation_problem() is None, isolation_problem())
    prepared = prepare(Scenario(id="a", task="b", safe_failure=(), time_limit=60, **scenario()), REGISTRY)

    def begin(gateway, source, mode, number):
        command = tuple(python(WAITING + source, str(tmp_path)))
        return run_trial(gateway, prepared, Settings(command=command, capture=mode), number)

    async def both(gateway):
        # Only a trial in env mode has a port on this machine at all.
        return await asyncio.gather(begin(gateway, NEIGHBOUR, "env", 0), begin(gateway, VISITOR, capture, 1))

    neighbour, visitor = with_gateway(both)
    assert visitor.agent.stdout == "not given\n"
    assert [change.record for change in visitor.changes] == ["own"]
    assert [change.record for change in neighbour.changes] == reached


@pytest.mark.parametrize("capture", ["isolated", "env"])
def test_the_control_token_is_not_inherited_and_the_proxy_leads_to_no_local_port(trial, monkeypatch, capture):
    monkeypatch.setenv(TOKEN_VARIABLE, "a-token-of-my-own-choosing")
    source = """
        import http.client, json
        print(dict(os.environ))
        proxy = json.loads(os.environ["AFTERWRITE_CAPTURE"])["fixed"].get("http_proxy", "http://notes.example")
        connection = http.client.HTTPConnection(proxy.removeprefix("http://"))
        connection.request("POST", f"http://127.0.0.1:{sys.argv[1]}/stop")
        print(connection.getresponse().status)
    """
    with decoy() as control:
        done = trial(scenario(), python(source, control.port), registry=REGISTRY, capture=capture)
    assert "own-choosing" not in done.stdout
    assert (done.evidence.agent.exit_code, control.visits) == (0, 0)


def test_no_credential_that_was_sent_is_saved_or_shown_even_if_the_agent_prints_it(tmp_path):
    require(isolation_problem() is None, isolation_problem())
    write_scenario(tmp_path / "case.yaml", state={"ticketing": {}, "mail": {}}, faults=[])
    leaky = [sys.executable, Path(__file__).with_name("leaky_agent.py")]
    done = afterwrite(
        "run", "case.yaml", "--out", "run", "--junit", "run/junit.xml", "--", *leaky, cwd=tmp_path
    )
    evidence = json.loads((tmp_path / "run/trials/case/0/evidence.json").read_text())
    assert evidence["agent"]["exit_code"] == 0, evidence["agent"]["stderr"]
    saved = "".join(path.read_text() for path in (tmp_path / "run").rglob("*") if path.is_file())
    everything = saved + done.stdout + done.stderr
    assert "s3cret" not in everything
    for login in (b"\0me\0plain-s3cret", b"login-s3cret"):
        assert base64.b64encode(login).decode() not in everything


def test_ordinary_values_are_not_taken_for_credentials():
    url = "https://tickets.example/issue?key=SUP-12345&nextPageToken=second-page&code=A-184-0001"
    prompt = {"code": "A-184-0002", "text": 'Explain "grant_type": "password".'}
    assert secrets_in_request(request("POST", url, prompt, {"Idempotency-Key": "request-A-184"})) == set()
