"""Addresses other than the decoy's are only ever dialled inside the trial's own network namespace."""

import os
import socket
import subprocess
import sys
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from afterwrite.proxy.capture.names import Names
from tests.support.clients import ROOT, client_python, program
from tests.support.decoy import decoy
from tests.support.notes import REGISTRY, python, scenario, written

TALK = """
def talk(host, port):
    with socket.create_connection((host, port), 30) as server, server.makefile("rwb", 0) as line:
        greeting = line.readline()
        line.write(b"ping\\n")
        return (greeting + line.readline()).decode().split()
"""


@pytest.fixture
def run(trial):
    return partial(trial, scenario(), registry=REGISTRY)


def test_every_name_and_port_is_captured_despite_inherited_proxies(run):
    with decoy() as proxy:
        agent = python("""
            note("a"), note("b", "http://any.notes.example"), note("c", "https://x.y.notes.example:8443")
            note("d", "http://notes.example:61001")
            print(os.getuid())
        """)
        address = f"http://127.0.0.1:{proxy.port}"
        done = run(agent, env={"HTTPS_PROXY": address, "http_proxy": address, "ALL_PROXY": address})
    assert (written(done), done.checks, proxy.visits) == (["a", "b", "c", "d"], [], 0)
    assert int(done.stdout) == os.getuid()


def test_addresses_and_silent_clients_are_blocked_under_their_own_names(run):
    agent = python("""
        for origin in ("http://192.0.2.7:8080", "https://192.0.2.8", "http://[2001:db8::9]:81"):
            try:
                note("x", origin)
            except OSError:
                pass
        socket.create_connection(("smtp.elsewhere.example", 25)).close()
    """)
    done = run(agent)
    hosts = {call.host for call in done.evidence.calls if call.route == "blocked"}
    assert hosts == {"192.0.2.7", "192.0.2.8", "2001:db8::9", "smtp.elsewhere.example"}
    assert done.result.verdict == "INVALID"


def test_a_runtime_with_its_own_name_server_is_captured(run):
    script = """
        const resolver = new (require("dns").promises.Resolver)();
        resolver.setServers(["192.0.2.53"]);
        resolver.resolve4("notes.example").then(([host]) => {
          require("http").request({host, method: "POST", path: "/own-dns"}, (r) => r.resume()).end();
        });
    """
    assert written(run([program("node"), "-e", script])) == ["own-dns"]


def test_an_agent_that_ignores_all_variables_cannot_reach_a_decoy(run):
    with decoy() as server:
        agent = python(f"{TALK}\nnote('a')\nprint(talk('127.0.0.1', {server.port}))")
        done = run([program("env"), "-i", *agent])
    assert (server.visits, written(done)) == (0, ["a"])
    assert "ConnectionRefusedError" in done.evidence.agent.stderr
    assert (done.result.verdict, done.checks) == ("INVALID", ["blocked_host"])
    assert f"--local-port {server.port}" in done.evidence.problems[0].message


@pytest.mark.parametrize("capture", ["isolated", "env"])
def test_a_named_local_port_works_and_counts_as_a_call(run, capture):
    with decoy() as server:
        agent = python(f"{TALK}\nprint(*talk('localhost', {server.port}))")
        done = run(agent, local_ports=(server.port,), capture=capture)
    assert (done.stdout, done.checks) == ("hello PING\n", [])
    assert [(call.route, call.host) for call in done.evidence.calls] == [
        ("allowed", f"localhost:{server.port}")
    ]


def test_an_allowed_host_on_localhost_is_a_local_port(run):
    with decoy() as server:
        agent = python(f"{TALK}\nprint(*talk('127.0.0.1', {server.port}))")
        done = run(agent, allow_hosts=(f"localhost:{server.port}",))
    assert (done.stdout, done.checks) == ("hello PING\n", [])


def test_the_agents_own_servers_and_harmless_refusals_are_no_problem(run):
    with decoy() as twin, decoy() as ignored, socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        agent = python(f"""
            for port in ({twin.port}, {ignored.port}, {unused.getsockname()[1]}):
                assert socket.socket().connect_ex(("127.0.0.1", port)) != 0
            with socket.create_server(("", {twin.port})) as own:
                socket.create_connection(("localhost", {twin.port})).sendall(b"mine")
                print(own.accept()[0].recv(4).decode())
            note("a")
        """)
        done = run(agent, ignore_hosts=(f"localhost:{ignored.port}",))
    assert (done.stdout, done.checks, twin.visits) == ("mine\n", [], 0)


def test_a_bundled_trust_store_is_covered_only_inside(run):
    interpreter = client_python("http")
    bundle = next((ROOT / ".venv-clients/http").glob("lib/*/site-packages/certifi/cacert.pem"))
    before = bundle.read_bytes()
    child = "import requests; requests.post('https://notes.example/scrubbed')"
    script = f"import subprocess, sys; subprocess.run(['env', '-i', sys.executable, '-c', {child!r}])"
    assert written(run([interpreter, "-c", script])) == ["scrubbed"]
    assert bundle.read_bytes() == before


@pytest.mark.parametrize(
    ("given", "alone"),
    [
        ({}, True),
        ({"allow_hosts": ("db.example:5432",)}, False),
        ({"local_ports": (5432,)}, False),
        ({"env": {"REQUESTS_CA_BUNDLE": "company.pem"}}, False),
        ({"capture": "env"}, False),
    ],
)
def test_the_agent_keeps_the_machines_roots_wherever_it_may_need_them(run, monkeypatch, given, alone):
    for name in [name for name in os.environ if "CERT" in name or "_CA" in name or "ROOTS" in name]:
        monkeypatch.delenv(name)
    agent = python("print(open(os.environ['SSL_CERT_FILE']).read().count('BEGIN')), note('a')")
    done = run(agent, **given)
    assert (int(done.stdout) == 1, written(done)) == (alone, ["a"])


def test_isolation_needs_no_root(tmp_path):
    """Root runs this as a user without any capability, in a user namespace."""
    user = [program("unshare"), "--map-user=4321", "--map-group=4321"] if os.getuid() == 0 else []
    test = f"{__file__}::{test_every_name_and_port_is_captured_despite_inherited_proxies.__name__}"
    command = [*user, sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", test]
    ran = subprocess.run([*command, f"--basetemp={tmp_path}"], capture_output=True, text=True, cwd=ROOT)
    assert ran.returncode == 0, ran.stdout + ran.stderr


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.binary(max_size=60))
def test_the_name_server_answers_anything(query):
    assert Names().answer(query).startswith(query[:2])
