"""Every socket here is a decoy that the test itself serves."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest

from afterwrite import api
from afterwrite.core.base.errors import UserError
from afterwrite.proxy.capture import SocketRules, isolation_problem
from afterwrite.runner.preflight import check_settings
from afterwrite.runner.settings import Settings
from tests.support.clients import program, require
from tests.support.notes import REGISTRY, python, scenario, written
from tests.support.servers import postgresql

HELPERS = """
import os, socket, sys
def unix(kind=socket.SOCK_STREAM):
    return socket.socket(socket.AF_UNIX, kind)
def write(path):
    with unix() as line:
        line.connect(path)
        line.send(b"written")
"""


@pytest.fixture
def folder():
    """Short, since a socket's path has at most 107 bytes."""
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        yield Path(name).resolve()


@pytest.fixture
def decoy(folder):
    made = []

    def serve(name, kind=socket.SOCK_STREAM):
        made.append(server := socket.socket(socket.AF_UNIX, kind | socket.SOCK_NONBLOCK))
        server.bind(str(folder / name))
        if kind != socket.SOCK_DGRAM:
            server.listen()
        return server

    yield serve
    for each in made:
        each.close()


@pytest.fixture
def run(trial, folder):
    def run(source, claim=None, **options):
        agent = python(f"exec({HELPERS!r})\n{source}")
        return trial(scenario(), agent, claim, registry=REGISTRY, cwd=folder, **options)

    return run


def was_reached(server):
    with suppress(BlockingIOError):
        return bool(server.recv(9)) if server.type == socket.SOCK_DGRAM else not server.accept()[0].close()
    return False


def listed(done):
    return [(Path(each.path).name, each.route) for each in done.evidence.sockets]


def test_a_short_connection_is_listed_once_under_its_real_path(run, decoy, folder):
    server = decoy("db")
    (folder / "link").symlink_to(folder / "db")
    done = run(f"write('link'); write('{folder}/db'); note('a')")
    assert [(each.path, each.route) for each in done.evidence.sockets] == [(f"{folder}/db", "allowed")]
    assert (was_reached(server), written(done), done.checks) == (True, ["a"], [])


@pytest.mark.parametrize("unwatched", [False, True])
def test_the_watch_can_be_switched_off_and_the_evidence_says_so(run, decoy, unwatched):
    decoy("db")
    done = run("write('db'); note('a')", unwatched_sockets=unwatched)
    assert (done.evidence.sockets_unwatched, len(listed(done))) == (unwatched, 0 if unwatched else 1)
    assert done.checks == []


def test_unwatched_sockets_cannot_be_refused():
    with pytest.raises(UserError, match="cannot be refused"):
        check_settings(Settings(unwatched_sockets=True, refuse_sockets=True))


@pytest.mark.parametrize("refuse", [False, True])
def test_each_way_to_name_a_socket_is_seen(run, decoy, refuse):
    streams = [decoy(name) for name in ("thread", "child", "descriptor", "\udcff")]
    others = [decoy(name, socket.SOCK_DGRAM) for name in ("connect", "sendto", "sendmsg")]
    source = """
import threading
def connected():
    line = unix(socket.SOCK_DGRAM); line.connect("connect"); line.send(b"x")
def attempt(action):
    try: action()
    except PermissionError: print("refused", flush=True)
thread = threading.Thread(target=attempt, args=[lambda: write("thread")]); thread.start(); thread.join()
if not os.fork():
    here = os.path.basename(os.getcwd()); os.chdir(".."); attempt(lambda: write(here + "/child")); os._exit(0)
os.wait()
attempt(lambda: write("/proc/self/fd/%d/descriptor" % os.open(".", os.O_RDONLY)))
attempt(lambda: write(b"\\xff"))
attempt(connected)
attempt(lambda: unix(socket.SOCK_DGRAM).sendto(b"x", "sendto"))
attempt(lambda: unix(socket.SOCK_DGRAM).sendmsg([b"x"], [], 0, "sendmsg"))
"""
    done = run(source, refuse_sockets=refuse)
    names = ["thread", "child", "descriptor", "\\xff", "connect", "sendto", "sendmsg"]
    assert listed(done) == [(name, "blocked" if refuse else "allowed") for name in names]
    assert list(map(was_reached, streams + others)) == [not refuse] * 7
    assert done.stdout.count("refused") == 7 * refuse
    assert json.loads(done.evidence.model_dump_json())["sockets"]


def test_a_datagram_among_several_is_seen(run, decoy):
    server = decoy("second", socket.SOCK_DGRAM)
    source = """
import ctypes, struct
own, line = unix(socket.SOCK_DGRAM), unix(socket.SOCK_DGRAM); own.bind("own")
names = [ctypes.create_string_buffer(struct.pack("H", socket.AF_UNIX) + name) for name in (b"own", b"second")]
headers = b"".join(struct.pack("PI52x", ctypes.addressof(name), len(name)) for name in names)
print(ctypes.CDLL(None).sendmmsg(line.fileno(), ctypes.create_string_buffer(headers), 2, 0))
"""
    done = run(source, refuse_sockets=True)
    assert (listed(done), done.stdout) == ([("second", "blocked")], "-1\n")
    with pytest.raises(BlockingIOError):
        server.recv(1)


@pytest.mark.parametrize("source", ["note('a')\ntry: write('db')\nexcept OSError: pass", "write('db')"])
def test_a_refusal_is_neither_a_pass_nor_the_agents_fault(run, decoy, folder, source):
    server = decoy("db")
    done = run(source, "exit-code", refuse_sockets=True)
    assert (done.result.verdict, done.checks, was_reached(server)) == ("INVALID", ["blocked_socket"], False)
    assert f"--allow-socket {folder}/db;" in done.result.reason


def test_named_sockets_are_allowed_or_ignored(run, decoy):
    servers = decoy("db.5432"), decoy("db.bus")
    source = "write('db.5432'); note('a')\ntry: write('db.bus')\nexcept PermissionError: pass"
    done = run(source, refuse_sockets=True, allow_sockets=("db.*",), ignore_sockets=("db.bus",))
    assert (listed(done), done.checks) == ([("db.5432", "allowed"), ("db.bus", "ignored")], [])
    assert list(map(was_reached, servers)) == [True, False]


@pytest.mark.parametrize(
    ("path", "route"),
    [
        ("/srv/db/.s.PGSQL.5432", "allowed"),
        ("/srv/db2/socket", "blocked"),
        ("/srv/[a]/socket", "allowed"),
        ("/run/systemd/journal/dev-log", None),
        ("/run/systemd/userdb/io.systemd.DynamicUser", None),
        ("/run/systemd/private", "blocked"),
        ("/run/dbus/system_bus_socket", "blocked"),
    ],
)
def test_rules(path, route):
    assert SocketRules(refuse=True, allowed=["/srv/db", "/srv/[a]"]).route(path) == route


def test_the_trials_own_sockets_and_those_that_do_not_exist_are_not_listed(run):
    source = """
import json, multiprocessing
first, second = socket.socketpair(); first.sendmsg([b"x"])
servers = [unix(), unix(), unix(), unix()]
for server, name in zip(servers, ["own", "\\0abstract", "temporary", "closed"]):
    server.bind(name); server.listen()
os.rename("temporary", "renamed"); servers.pop().close()
write("own"); write("\\0abstract"); write("renamed")
logs = unix(socket.SOCK_DGRAM); logs.bind("logs"); logs.sendto(b"x", "logs")
for name in ("closed", "missing", "."):
    try: write(name)
    except OSError as error: print(type(error).__name__)
with multiprocessing.Manager() as manager: manager.list().append(1)
unix().connect(json.load(open(os.environ["AFTERWRITE_MCP_CONFIG"]))["mcpServers"]["afterwrite"]["args"][-1])
note("a")
"""
    done = run(source, refuse_sockets=True)
    assert (listed(done), written(done), done.checks) == ([], ["a"], [])
    assert done.stdout.split() == ["ConnectionRefusedError", "FileNotFoundError", "ConnectionRefusedError"]


def test_a_failed_bind_or_an_open_connection_does_not_make_a_socket_the_agents_own(run, decoy, folder):
    decoy("db")
    source = """
try: unix().bind("db")
except OSError: pass
held = unix(); held.connect("db"); os.rename("db", "moved"); write("moved")
"""
    assert listed(run(source)) == [("db", "allowed"), ("moved", "allowed")]


def test_workers_share_their_sockets(run):
    source = """
import time
if os.environ["AFTERWRITE_WORKER"] == "1":
    server = unix(); server.bind("own"); server.listen(); open("ready", "w"); server.accept()[0].recv(9)
else:
    while not os.path.exists("ready"): time.sleep(0.01)
    write("own"); note("a")
"""
    done = run(source, refuse_sockets=True, workers=2)
    assert (listed(done), written(done), done.checks) == ([], ["a"], [])


def test_signals_do_not_break_a_paused_call(run):
    source = """
import signal
signal.signal(signal.SIGALRM, lambda *_: None); signal.setitimer(signal.ITIMER_REAL, 0.0001, 0.0001)
for number in range(1500):
    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket() as client:
        client.connect(server.getsockname()); client.getpeername()
signal.setitimer(signal.ITIMER_REAL, 0)
"""
    assert run(source).evidence.agent.exit_code == 0


@pytest.fixture
def gate(tmp_path, monkeypatch):
    require(isolation_problem() is None, isolation_problem())
    monkeypatch.chdir(tmp_path)
    Path("a.yaml").write_text("{id: a, task: Work., state: {ticketing: {}}, safe_failure: []}")
    return partial(api.run, out="out")


def test_the_report_names_them_and_a_suite_refuses_them(gate, decoy, folder):
    path = decoy("<db>").getsockname()
    agent = [sys.executable, "-S", "-c", f"{HELPERS}write({path!r})"]
    assert gate("a.yaml", command=agent).unjudged_sockets == api.verify("out").unjudged_sockets == (path,)
    assert f"not part of any verdict: {folder}/&lt;db&gt;" in Path("out/report.html").read_text()
    Path("s.suite.yaml").write_text("{scenarios: [a.yaml], trials: 1, refuse_sockets: true}")
    refused = gate("s.suite.yaml", command=agent)
    assert (refused.gate, refused.unjudged_sockets) == ("inconclusive", ())
    assert gate("s.suite.yaml", command=agent, allow_sockets=[folder]).unjudged_sockets == (path,)


@pytest.mark.extended
@pytest.mark.parametrize("refuse", [False, True])
def test_a_machine_that_cannot_watch_says_so(gate, refuse):
    """`setarch` makes the kernel give its version as 2.6."""
    options = ["--out", "out", "--json", *["--refuse-sockets"] * refuse]
    old = [
        program("setarch"),
        os.uname().machine,
        "--uname-2.6",
        Path(sys.executable).with_name("afterwrite"),
    ]
    done = subprocess.run([*old, "run", "a.yaml", *options, "--", "true"], capture_output=True, check=False)
    (result,) = json.loads(done.stdout)["scenarios"][0]["trials"]
    assert ("cannot be refused on this machine" in result["reason"]) == refuse
    assert "Unix sockets were not watched" in Path("out/report.html").read_text()


@pytest.mark.extended
def test_a_real_database(trial):
    with postgresql() as url:
        home = Path(url.partition("unix_sock=")[2]).parent
        psql = [program("psql"), "-X", "-At", "-h", str(home), "-U", "shop", "postgres", "-c"]
        refused = trial({}, [*psql, "create table refused ()"], refuse_sockets=True)
        allowed = trial(
            {}, [*psql, "create table allowed ()"], refuse_sockets=True, allow_sockets=(str(home),)
        )
        tables = subprocess.check_output([*psql, "select tablename from pg_tables where schemaname='public'"])
    assert (listed(refused), refused.checks) == ([(".s.PGSQL.5432", "blocked")], ["blocked_socket"])
    assert (listed(allowed), tables.split()) == ([(".s.PGSQL.5432", "allowed")], [b"allowed"])
