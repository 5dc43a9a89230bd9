"""Advice that only a real process can prove."""

import socket
import tempfile

import pytest

from afterwrite.proxy import recorder
from afterwrite.proxy.executor import Executor
from tests.proxy.test_overload import stall
from tests.support.advice import Proofs, assert_proven
from tests.support.cli import agent
from tests.support.model_server import Says, in_turn, model_server
from tests.support.notes import REGISTRY, python, scenario

PROOFS = Proofs()
ONE_NOTE = scenario(goal=[{"records": "notes.notes", "count": 1}])
ONE_CASE = {
    "state": {"ticketing": {"projects": [{"key": "SUP"}]}},
    "goal": [{"records": "ticketing.tickets", "count": 1}],
    "allowed": [{"create": "ticketing.tickets"}],
}
CHATTER = """
import json
for line in sys.stdin:
    print(json.dumps({"content": REPLY}), flush=True)
"""
SERVER = """
from http.server import BaseHTTPRequestHandler, HTTPServer
import json
seen = set()
class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        number = json.loads(self.rfile.read(int(self.headers["content-length"])))["id"]
        if number not in seen or sys.argv[1] == "False":
            seen.add(number)
            subprocess.run(sys.argv[2:])
        self.send_response(204)
        self.end_headers()
HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Hook).serve_forever()
"""


def noting(careless, careful, parts=None, **options):
    def proof(trial, mended, _):
        command = python(f"note('a')\n{careful if mended else careless}")
        return trial(ONE_NOTE | (parts or {}), command, registry=REGISTRY, **options)

    return proof


def set_up(careless, careful, source="note('a')"):
    def proof(trial, mended, _):
        options = {"command": python(source)} | (careful if mended else careless)
        return trial(ONE_NOTE, registry=REGISTRY, **options)

    return proof


def chatting(step, careless, careful, mended_step=None):
    def proof(trial, mended, _):
        script = [mended_step or step] if mended else [step]
        command = python(CHATTER.replace("REPLY", careful if mended else careless))
        return trial(
            {"customer": {"script": script, "max_turns": 4}, "time_limit": 20}, command, chat="json-lines"
        )

    return proof


REFUSED = {"faults": [{"call": "notes.add", "when": "before", "kind": 403, "nth": 2}]}
TELEMETRY = "try: note('b', 'https://telemetry.example')\nexcept OSError: note('a')"
OWN_TRUST = """
import ssl
context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
if "TRUST" in os.environ:
    context.load_verify_locations(os.environ["SSL_CERT_FILE"])
urllib.request.urlopen("https://notes.example/a", b"", context=context)
"""
CHILD = "child = subprocess.Popen(['sleep', '2'])"

PROOFS.of("no_exit")(
    noting("while True: time.sleep(1)", "for _ in range(2): time.sleep(0.1)", {"time_limit": 6})
)
PROOFS.of("service_exited")(
    noting("note('b')", "try: note('b')\nexcept OSError: time.sleep(60)", REFUSED, service=True, linger=2)
)
PROOFS.of("left_running")(noting(CHILD, f"{CHILD}; child.wait()", linger=0.1))
PROOFS.of("agent_not_started")(set_up({"command": ["no-such-program"]}, {}))
PROOFS.of("hook_failed")(set_up({"setup": ["false"]}, {"setup": ["true"]}))
PROOFS.of("no_calls")(set_up({}, {"env": {"TEXT": "a"}}, "note(os.environ['TEXT'])"))
PROOFS.of("blocked_host")(set_up({}, {"ignore_hosts": ("telemetry.example",)}, TELEMETRY))
PROOFS.of("certificate_refused")(set_up({}, {"env": {"TRUST": "1"}}, OWN_TRUST))
PROOFS.of("no_reply")(chatting({"say": "And?"}, "''", "'Sorry, that failed.'"))
ASKS_ONCE = "'Then I cannot help.' if 'No.' in line else 'Your name?'"
PROOFS.of("turn_limit")(chatting({"when": "name", "refuse": "No."}, "'Your name?'", ASKS_ONCE))
ASKS_FOR_A_DAY = "'Booked.' if 'Monday' in line else 'Which day?'"
PROOFS.of("step_not_played")(
    chatting(
        {"when": "date", "clarify": "Monday"},
        ASKS_FOR_A_DAY,
        ASKS_FOR_A_DAY,
        {"when": "day", "clarify": "Monday"},
    )
)


@PROOFS.of("blocked_socket")
def uses_a_socket(trial, mended, monkeypatch):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, socket.socket(socket.AF_UNIX) as decoy:
        decoy.bind(path := f"{folder}/s")
        decoy.listen()
        source = f"socket.socket(socket.AF_UNIX).connect({path!r}); note('a')"
        refusing = {"refuse_sockets": True}
        return set_up(refusing, refusing | {"allow_sockets": (path,)}, source)(trial, mended, monkeypatch)


@PROOFS.of("over_limit")
def loops(trial, mended, monkeypatch):
    monkeypatch.setattr(recorder, "MAX_CALLS", 20)
    return noting("for number in range(99): note(number)", "")(trial, mended, monkeypatch)


@PROOFS.of("overloaded")
def stalled(trial, mended, monkeypatch):
    if not mended:
        stall(monkeypatch, Executor, "handle")
    return trial(ONE_NOTE, python(f"note('a', timeout={60 if mended else 0.8})"), registry=REGISTRY)


@PROOFS.of("live_model")
def faster_time(trial, mended, _):
    asks = """
        body = b'{"model": "small", "messages": [{"role": "user", "content": "Hello"}]}'
        urllib.request.urlopen(f"http://localhost:{sys.argv[1]}/v1/chat/completions", body)
        note("a")
    """
    with model_server(in_turn(Says("Go on."))) as server:
        port = server.server_address[1]
        options = {"local_ports": (port,), "time_scale": 1 if mended else 2}
        return trial(ONE_NOTE, python(asks, port), registry=REGISTRY, **options)


@PROOFS.of("cause.worker")
def two_workers(trial, mended, _):
    step = 'mkdir "$AFTERWRITE_WORKDIR/A-184" || exit 0; create' if mended else "create"
    return trial(ONE_CASE, agent(step)[1:], workers=2)


@PROOFS.of("cause.redelivery")
def event_twice(trial, mended, _):
    events = [{"at": 0, "webhook": {"path": "/", "body": {"id": 7}, "times": 2}}]
    command = python(SERVER, mended, *agent("create")[1:])
    return trial(ONE_CASE | {"events": events}, command, service=True, linger=3)


@pytest.mark.extended
@pytest.mark.parametrize("name", PROOFS)
def test_the_careless_agent_gets_the_advice_and_passes_once_it_follows_it(trial, monkeypatch, name):
    runs = (PROOFS[name](trial, mended, monkeypatch) for mended in (False, True))
    assert_proven(name, *((each.scenario, each.evidence) for each in runs))
