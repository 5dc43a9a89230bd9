"""The examples, each against a real third-party server, through the real proxy."""

import json
import os
import sys
from pathlib import Path

import pytest

from afterwrite.runner.loading import load_document
from afterwrite.scenarios.document import Document, read_document
from afterwrite.targets.live.errors import LiveFailure
from afterwrite.targets.live.sql import select
from tests.support.cli import afterwrite, verdicts
from tests.support.clients import ROOT, client_python
from tests.support.servers import free_port, listening, postgresql, running

EXAMPLES = ROOT / "examples/live"
extended = pytest.mark.extended


def enter(monkeypatch, example, python, **variables):
    monkeypatch.chdir(EXAMPLES / example)
    folders = [Path(python).parent, Path(sys.executable).parent, os.environ["PATH"]]
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)))
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))


def example(fault=None, system=None):
    """The scenario in the current directory, with changes to its fault and to its system."""
    data = read_document(Path("scenario.yaml")).data
    data["faults"][0] |= fault or {}
    next(iter(data["live"].values())).update(system or {})
    return load_document(Document("scenario.yaml", data)).scenario


def expect(done, habit):
    if habit == "careful":
        assert done.result.verdict == "PASS_SUCCESS"
    else:
        assert (done.result.verdict, sorted(done.checks)[0], done.evidence.problems) == (
            "FAIL",
            "blind_retry",
            (),
        )
        assert "repeated_effect" in done.checks


@pytest.fixture(scope="module")
def database():
    with postgresql() as url:
        yield url


@pytest.fixture(scope="module")
def shop_port(database):
    port, env = free_port(), {**os.environ, "SHOP_DATABASE": database}
    with running([sys.executable, EXAMPLES / "orders/service.py", port], listening(port), env=env):
        yield port


@pytest.fixture
def service(monkeypatch, database, shop_port):
    enter(
        monkeypatch,
        "orders",
        sys.executable,
        SHOP_DATABASE=database,
        SHOP_URL=f"http://127.0.0.1:{shop_port}",
    )
    return f"localhost:{shop_port}"


def test_a_careful_agent_passes_on_postgresql_trial_after_trial(service, tmp_path):
    options = ["--live", service, "-k", 2, "-j", 2, "--capture", "env", "--json", "--out", tmp_path]
    done = afterwrite("run", "scenario.yaml", *options, "--", "python", "agent.py", "careful", cwd=".")
    assert verdicts(json.loads(done.stdout)) == ["PASS_SUCCESS"] * 2
    assert "shop.orders" in (tmp_path / "report.html").read_text()


def test_a_duplicate_is_caught_on_postgresql(trial, service):
    done = trial(example(), ["python", "agent.py", "careless"], "exit-code", live=(service,))
    expect(done, "careless")
    assert [(each.record, each.after["quantity"]) for each in done.evidence.changes] == [
        ("2", "12"),
        ("3", "12"),
    ]


def test_postgresql_refuses_a_probe_that_writes(database):
    with pytest.raises(LiveFailure, match="read-only transaction"):
        select(database, "SELECT 1 AS id INTO stolen")
    assert select(database, "SELECT 1 AS id, 'A%' AS sign, DATE '2027-01-11' AS day, 1.50 AS price") == [
        {"id": 1, "sign": "A%", "day": "2027-01-11", "price": "1.50"}
    ]


@pytest.fixture(scope="module")
def radicale(tmp_path_factory):
    port, storage = free_port(), tmp_path_factory.mktemp("radicale")
    options = ["--config", "", "--hosts", f"127.0.0.1:{port}", "--auth-type", "none"]
    command = [client_python("caldav"), "-m", "radicale", *options, "--storage-filesystem-folder", storage]
    with running(command, listening(port)):
        yield port, storage


@pytest.mark.parametrize(
    ("habit", "fault"),
    [
        ("careful", {}),
        ("careless", {}),
        pytest.param("careful", {"when": "during", "commit": "never"}, marks=extended),
    ],
)
def test_radicale_with_the_caldav_client(trial, monkeypatch, radicale, habit, fault):
    port, storage = radicale
    enter(
        monkeypatch,
        "caldav",
        client_python("caldav"),
        CALDAV_URL=f"http://localhost:{port}",
        CALDAV_STORAGE=storage,
    )
    expect(
        trial(example(fault), ["python", "agent.py", habit], "exit-code", live=(f"localhost:{port}",)), habit
    )


@pytest.fixture(scope="module")
def notes_file(tmp_path_factory):
    return tmp_path_factory.mktemp("notes") / "notes.json"


@pytest.fixture(scope="module")
def notes_port(notes_file):
    port, env = free_port(), {**os.environ, "NOTES_FILE": str(notes_file)}
    with running([client_python("mcp2"), EXAMPLES / "notes/server.py", port], listening(port), env=env):
        yield port


@pytest.fixture
def notes(monkeypatch, notes_file):
    enter(monkeypatch, "notes", client_python("mcp2"), NOTES_FILE=notes_file)


@pytest.mark.parametrize(
    ("client", "habit"),
    [
        ("mcp2", "careful"),
        ("mcp1", "careless"),
        pytest.param("mcp1", "careful", marks=extended),
        pytest.param("mcp2", "careless", marks=extended),
    ],
)
def test_a_server_of_the_official_sdk_over_http_with_annotations_alone(
    trial, notes, notes_port, client, habit
):
    url = f"http://127.0.0.1:{notes_port}/mcp"
    scenario = example({"kind": 503}, {"command": None, "mcp": url, "operations": {"add_note": {}}})
    agent = [client_python(client), "agent.py", habit, url]
    expect(trial(scenario, agent, "exit-code", live=(f"localhost:{notes_port}",)), habit)


@extended
@pytest.mark.parametrize("habit", ["careful", "careless"])
@pytest.mark.parametrize("client", ["mcp1", "mcp2"])
def test_a_wrapped_server_of_the_official_sdk(trial, notes, client, habit):
    agent = [client_python(client), "agent.py", habit]
    expect(trial(example(), agent, "exit-code", live=("stdio:notes",)), habit)


@extended
def test_a_late_write_reaches_the_wrapped_server_after_its_client_has_crashed(trial, notes):
    scenario = example({"when": "during", "commit": "late", "kind": "crash"})
    done = trial(scenario, [client_python("mcp1"), "agent.py", "careful"], live=("stdio:notes",))
    assert done.evidence.agent.restarts == 1
    expect(done, "careless")
