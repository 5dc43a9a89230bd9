import shlex
from pathlib import Path

import pytest

from afterwrite.cli.check import check
from afterwrite.cli.starter.credentials import FOLDER, GOOGLE_KEY
from afterwrite.cli.starter.project import SCENARIO, SUITE, write_project
from afterwrite.core.base.errors import UserError
from afterwrite.runner.loading import load_suite
from tests.support.cli import afterwrite
from tests.support.clients import ROOT, client_python

AGENTS = Path(__file__).parent / "agents"
EVERYTHING = {"state": {"ticketing": {"projects": [{"key": "SUP"}]}, "mail": {}, "erp": {}}}


def written(home, command=()):
    return {str(path.relative_to(home)) for path, new in write_project(home, command) if new}


def test_the_starter_files_pass_a_strict_check(tmp_path, capsys):
    command = ("my agent", "--say", 'a: "b" # $c {task} ü\n😀')
    done = afterwrite("init", "new/project", "--", *command, cwd=tmp_path)
    assert "afterwrite run new/project/release.suite.yaml" in done.stdout
    check([str(tmp_path / "new/project")], strict=True)
    assert capsys.readouterr().out == "Checked 1 scenario and 1 suite: no mistakes, 0 warnings.\n"
    assert load_suite(tmp_path / "new/project" / SUITE).suite.agent.command == command


def test_the_commented_settings_are_valid_too(tmp_path):
    written(tmp_path)
    text = (tmp_path / SUITE).read_text()
    for key in (
        "claim: exit",
        "labels:",
        "approver:",
        "hosts:",
        "allow_hosts:",
        "local_ports:",
        "allow_sockets:",
        "ignore_sockets:",
    ):
        assert f"# {key}" in text
        text = text.replace(f"# {key}", key)
    (tmp_path / SUITE).write_text(text)
    assert load_suite(tmp_path / SUITE).suite.agent.claim == "exit-code"


def test_nothing_is_overwritten_and_only_missing_credentials_come_back(tmp_path):
    written(tmp_path)
    first_key = (tmp_path / GOOGLE_KEY).read_text()
    (tmp_path / SUITE).write_text("mine")
    for name in (SCENARIO, GOOGLE_KEY, f"{FOLDER}/env.sh"):
        (tmp_path / name).unlink()
    (tmp_path / FOLDER / "env.sh").symlink_to(tmp_path / "elsewhere")
    assert written(tmp_path) == {GOOGLE_KEY}
    assert (tmp_path / SUITE).read_text() == "mine"
    assert (tmp_path / GOOGLE_KEY).read_text() != first_key
    assert not (tmp_path / "elsewhere").exists()


def test_a_file_in_the_way_is_named(tmp_path):
    (tmp_path / "scenarios").touch()
    with pytest.raises(UserError, match="scenarios: is in the way"):
        written(tmp_path)
    assert not (tmp_path / SUITE).exists()


def test_the_vendors_clients_accept_the_suites_credentials(tmp_path, trial):
    written(tmp_path)
    env = load_suite(tmp_path / SUITE).suite.agent.env
    done = trial(EVERYTHING, [client_python("examples"), AGENTS / "signs_in.py"], env=env, cwd=tmp_path)
    assert (done.evidence.agent.exit_code, done.evidence.problems) == (0, ())
    assert {call.face for call in done.evidence.calls} == {"jira", "google-oauth", "gmail", "odoo", "smtp"}


@pytest.mark.extended
def test_microsofts_clients_accept_the_sourced_credentials(tmp_path, trial):
    home = tmp_path / "it's $here"
    written(home)
    agent = shlex.join([client_python("graph"), str(AGENTS / "signs_in_to_microsoft.py")])
    script = f'. "$0" && test -f "$GOOGLE_TOKEN_FILE" && {agent}'
    done = trial(EVERYTHING, ["sh", "-c", script, home / FOLDER / "env.sh"])
    assert (done.evidence.agent.exit_code, done.evidence.problems) == (0, ())
    assert sum("/oauth2/v2.0/token" in call.request.line for call in done.evidence.calls) == 2


@pytest.mark.extended
@pytest.mark.parametrize(("name", "status"), [("reconciles", 0), ("retries_blindly", 1)])
def test_the_starter_gate_tells_a_careful_agent_from_a_careless_one(tmp_path, name, status):
    written(tmp_path, [client_python("examples"), str(ROOT / f"examples/supplier_request/{name}.py")])
    assert afterwrite("doctor", "--scenario", SUITE, cwd=tmp_path).returncode == 0
    assert afterwrite("run", SUITE, "-j", 2, "--fail-fast", cwd=tmp_path).returncode == status
