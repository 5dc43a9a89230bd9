"""What must never reach a live system, and what must never reach the evidence."""

import json
import re
import sys

import pytest

from afterwrite.api import run
from afterwrite.core.base.errors import UserError
from afterwrite.proxy.net.authority import Authority
from afterwrite.runner.loading import load_document
from afterwrite.runner.run_spec import build_spec
from afterwrite.runner.settings import Settings
from afterwrite.runner.trial.environment import open_environment
from afterwrite.runner.workers import open_workers
from afterwrite.scenarios.document import Document
from tests.support.cli import afterwrite
from tests.support.clients import program
from tests.support.live import OPERATIONS, open_shop

CREATE = ("POST /orders", {"reference": "A-184"})


def saved(shop, tmp_path, **parts):
    (tmp_path / "live.yaml").write_text(json.dumps(shop.scenario(**parts)))
    return tmp_path / "live.yaml"


@pytest.mark.parametrize("agreed", [(), ("*",), ("localhost",), ("localhost:1",), ("shop",)])
async def test_a_scenario_alone_starts_nothing(shop, tmp_path, agreed):
    file = saved(shop, tmp_path, system={"setup": ["touch", str(tmp_path / "ran")]}, allow_hosts="localhost")
    with pytest.raises(UserError, match=f"--live {shop.name}"):
        build_spec([file], {"command": ["true"], "live": agreed, "allow_hosts": [shop.name]})
    with pytest.raises(UserError, match="Nothing was started"):
        async with open_environment(
            load_document(Document("x", json.loads(file.read_text()))), Settings(live=agreed), 0
        ):
            pass
    assert not (tmp_path / "ran").exists()


def test_a_suite_can_name_the_host(shop, tmp_path):
    suite = {"scenarios": saved(shop, tmp_path).name, "live": f"127.0.0.1:{shop.port}"}
    (tmp_path / "suite.yaml").write_text(json.dumps(suite))
    assert build_spec([tmp_path / "suite.yaml"], {"command": ["true"]}).settings.live == (suite["live"],)


async def test_a_cluster_is_refused(shop):
    scenarios = [load_document(Document("live.yaml", shop.scenario()))]
    with pytest.raises(UserError, match="without --cluster"):
        async with open_workers(scenarios, 1, 1, shop.name):
            pass


def test_an_unset_variable_is_refused_before_anything_starts(shop, tmp_path):
    with pytest.raises(UserError, match="variable NO_SUCH_SHOP, which is not set"):
        build_spec([saved(shop, tmp_path, system={"url": "${NO_SUCH_SHOP}"})], {"command": ["true"]})


@pytest.mark.parametrize(
    "step",
    [
        "POST /admin",
        "PUT /orders/1",
        "GET /orders/1/lines",
        "GET /orders/..",
        "GET /orders/%2e%2e%2fadmin",
        "GET /orders/1?_method=DELETE",
        ("GET /orders/1", None, {"x-http-method-override": "DELETE"}),
    ],
)
async def test_an_undeclared_request_is_not_passed_on(shop, step):
    done = await shop.play([step])
    assert (done.outcome, done.statuses, shop.requests) == ("INVALID live_system", [501], [])


async def test_operations_are_told_apart_by_their_bodies(shop):
    narrow = {"create": OPERATIONS["create"] | {"where": {"reference": {"matches": "^A-"}}}}
    assert (await shop.play([CREATE, ("POST /orders", {"reference": "B"})], operations=narrow)).statuses == [
        201,
        501,
    ]


async def test_a_write_whose_connection_breaks_is_sent_once(shop):
    shop.special["DELETE /orders/1"] = lambda _: None
    assert (await shop.play(["DELETE /orders/1"])).outcome == "INVALID live_system"
    assert shop.requests == ["DELETE /orders/1"]


async def test_no_write_is_sent_while_the_probe_fails(shop):
    done = await shop.play([lambda: shop.special.update({"GET /proof": lambda _: (500, {})}), CREATE])
    assert (done.outcome, shop.requests) == ("INVALID live_system", [])


async def test_the_reset_runs_even_when_the_set_up_fails(shop, tmp_path):
    with pytest.raises(UserError, match="false ended with status 1"):
        await shop.play([], system={"setup": "false", "reset": ["touch", str(tmp_path / "reset")]})
    assert (tmp_path / "reset").exists()


async def test_a_failed_reset_is_invalid(shop):
    assert (await shop.play([CREATE], system={"reset": "false"})).outcome == "INVALID live_system"


def test_secrets_stay_out_of_everything_that_is_saved(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("PROOF_ACCESS", "probe-0001-value")
    shop.orders["1"] |= {
        "note": "probe-0001-value and agent-0002-value",
        "password_hash": "stored-0003-value",
    }
    shop.special["POST /login"] = lambda _: (200, {}, ("set-cookie", "a=1"), ("set-cookie", "b=2"))
    probe = {"http": {"url": "/proof", "headers": {"X-Access": "${PROOF_ACCESS}"}}}
    (tmp_path / "agent.sh").write_text(
        f"""{program("curl")} -si {shop.url}/login -d '{{"password": "typed-0004-value"}}'
        curl -s {shop.url}/orders -H 'Authorization: Bearer agent-0002-value' -d '{{"reference": "A-184"}}'"""
    )
    out, command = tmp_path / "run", ["sh", tmp_path / "agent.sh"]
    result = run(saved(shop, tmp_path, probe=probe), command=command, live=[shop.name], out=out)
    assert result.gate == "passed"
    text = "".join(file.read_text() for file in out.rglob("*") if file.is_file())
    assert not re.findall(r"\w+-000\d-value", text)
    evidence = json.loads(next(out.rglob("evidence.json")).read_text())
    assert evidence["agent"]["stdout"].count("set-cookie: ") == 2 and "a=1" not in evidence["agent"]["stdout"]


async def test_variables_that_are_used_as_credentials_count_as_such(shop, monkeypatch):
    monkeypatch.setenv("ONE", "first-value")
    monkeypatch.setenv("TWO", "second-value")
    system = {"setup": "true --password ${ONE}", "reset": ["true", "psql postgresql://a:$THREE@db/x"]}
    done = await shop.play([], system=system, probe={"http": {"url": "/proof?api_key=${TWO}"}})
    assert {"first-value", "second-value"} <= done.evidence.credentials


async def test_a_certificate_is_checked(tmp_path, monkeypatch):
    authority = Authority(tmp_path)
    with open_shop(authority.server_context("localhost")) as shop:
        with pytest.raises(UserError, match="certificate verify failed"):
            await shop.play([CREATE])
        monkeypatch.setenv("SSL_CERT_FILE", str(authority.certificate))
        assert (await shop.play([CREATE])).outcome == "PASS_SUCCESS"


def test_a_named_host_is_judged_even_if_allowed_and_is_reached_through_the_outer_proxy(
    shop, trial, monkeypatch
):
    host = "staging.shop.example"
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", shop.url)  # the shop serves whole URLs too
    scenario = shop.scenario(system={"url": f"http://{host}"}, allow_hosts=host)
    command = [program("curl"), f"http://{host}/orders", "-d", '{"reference": "A-184"}']
    assert trial(scenario, command, live=(host,)).result.verdict == "PASS_SUCCESS"
    assert shop.requests == ["POST /orders"]


def operation(**declared):
    return {"operations": {"other": declared}}


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"faults": [{"call": "shop.*", "kind": "stale"}]}, "answers only from its present state"),
        (
            {
                "faults": [
                    {"call": "shop.create", "kind": 504, "when": "during", "commit": "partial", "keep": 1}
                ]
            },
            "whole or not at all",
        ),
        ({"forbidden": [{"create": "shop.orders", "where": {"stat": "x"}}]}, 'Did you mean "state"?'),
        ({"state": {"shop": {"orders": []}}}, "shop is a live system"),
        ({"proof": {}}, "has no probe"),
        ({"system": {"setup": None}}, 'Give "setup" or "reset"'),
        (operation(request="POST /x"), "Say what it does"),
        (operation(request="/x"), "is not a request"),
        (operation(request="POST /x", creates="order"), 'Did you mean "orders"?'),
        (operation(request="POST /x", updates="orders"), 'needs "record"'),
        (operation(request="POST /x", creates="orders", sets={"stat": 1}), 'Did you mean "state"?'),
        (
            {"probe": {"http": {"url": "/proof", "headers": {"Authorization": "Bearer x"}}}},
            "must not stand here",
        ),
        (
            {"probe": {"http": None, "sql": {"url": "postgresql://a:b@db/x", "query": "SELECT 1"}}},
            "A password",
        ),
        ({"system": {"setup": "psql postgresql://a:b@db/x -f fixtures.sql"}}, "A password"),
        ({"system": {"env": {"DATABASE": "postgresql://a:b@db/x"}}}, "A credential"),
        ({"probe": {"http": {"url": "/proof?api_key=abc"}}}, "A password"),
        (
            {"probe": {"http": None, "sql": {"url": "sqlite://", "query": "SELECT 1; DROP x"}}},
            "not one SELECT",
        ),
    ],
)
def test_mistakes_are_refused_with_the_reason(shop, parts, message):
    with pytest.raises(UserError, match=re.escape(message)):
        load_document(Document("live.yaml", shop.scenario(**parts)))


def test_wrapping_a_command_that_no_trial_declares_starts_nothing(tmp_path):
    done = afterwrite("mcp", "--wrap", "--", sys.executable, "-c", "open('ran', 'w')", cwd=tmp_path)
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
