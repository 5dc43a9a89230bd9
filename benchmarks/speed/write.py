"""One write through afterwrite, through a bare mitmproxy, and to WireMock. All servers are on loopback."""

import json
import shutil
import socket
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress

from aiohttp import web

from .common import AFTERWRITE, AGENTS, Line, Run, scenario

WIREMOCK = "3.13.2"
ANSWER = {"id": "1000001", "key": "SUP-1", "self": "https://bench.atlassian.net/rest/api/2/issue/1000001"}
WRITER = [sys.executable, AGENTS / "writer.py"]
WARM_UP = 50
JAVA_WARM_UP = 5000


@contextmanager
def server(*command):
    """`{port}` in the command becomes a free one. Gives the address once it listens."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    words = [str(word).replace("{port}", str(port)) for word in command]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield f"127.0.0.1:{port}"
        finally:
            process.terminate()


def wiremock_command(scratch):
    install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", scratch, f"wiremock@{WIREMOCK}"]
    if not (shutil.which("npm") and shutil.which("java")) or subprocess.run(install).returncode:
        return None
    stub = {"request": {"method": "POST", "url": "/rest/api/2/issue"}, "response": {"status": 201}}
    stub["response"]["jsonBody"] = ANSWER
    (scratch / "mappings").mkdir()
    (scratch / "mappings/create.json").write_text(json.dumps(stub))
    jar = next(scratch.glob("node_modules/wiremock/**/*.jar"))
    return ["java", "-jar", jar, "--bind-address", "127.0.0.1", "--port", "{port}", "--root-dir", scratch]


def seconds_at(address, count, warm_up=WARM_UP):
    return float(subprocess.check_output([*WRITER, address, str(warm_up), str(count)]))


def seconds_through_afterwrite(scratch, count):
    command = [*WRITER, "bench.atlassian.net", WARM_UP, count]
    [evidence] = Run(scratch, [scenario("writes", count=WARM_UP + count)], command).finish().evidence()
    return float(evidence["agent"]["stdout"])


def measure(scratch, quick):
    count, rounds = (100, 1) if quick else (300, 3)
    with ExitStack() as stack:
        static = stack.enter_context(server(sys.executable, "-m", __name__, "{port}"))
        mitmdump = [AFTERWRITE.with_name("mitmdump"), "-q", "--set", f"confdir={scratch}"]
        mode = f"reverse:http://{static}@127.0.0.1:{{port}}"
        proxy = stack.enter_context(server(*mitmdump, "--mode", mode))
        pairs = [
            (seconds_through_afterwrite(scratch, count), seconds_at(proxy, count)) for _ in range(rounds)
        ]
    ours, bare = map(statistics.median, zip(*pairs, strict=True))
    yield Line(
        "One write through proxy, mock and journal",
        "≤ 0.7 × a bare mitmproxy and a static handler",
        f"{ours / bare:.2f} × ({ours * 1000:.2f} ms against {bare * 1000:.2f} ms)",
        ours <= 0.7 * bare,
    )
    figure = "not measured: needs npm and Java"
    if quick:
        return
    if command := wiremock_command(scratch):
        with server(*command) as address:
            figure = f"{seconds_at(address, count, JAVA_WARM_UP) * 1000:.2f} ms"
    yield Line(f"The same write to a WireMock {WIREMOCK} stub, with no proxy and no state", "", figure)


async def _static(request):
    await request.read()
    return web.json_response(ANSWER, status=201)


if __name__ == "__main__":
    application = web.Application()
    application.router.add_post("/rest/api/2/issue", _static)
    web.run_app(application, host="127.0.0.1", port=int(sys.argv[1]), access_log=None)
