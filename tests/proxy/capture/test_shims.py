import sys
from functools import partial
from pathlib import Path

import pytest

from tests.support.clients import client_python, program
from tests.support.notes import REGISTRY, python, scenario, written

OLD_PYTHONS = [
    *Path.home().glob(".pyenv/versions/2.7*/bin/python"),
    *Path.home().glob(".pyenv/versions/3.6*/bin/python"),
]


@pytest.fixture
def run(trial):
    return partial(trial, scenario(), registry=REGISTRY, capture="env")


def test_python_clients_connect_without_a_proxy(run):
    script = """
import asyncio, http.client, os, urllib.request, aiohttp, httplib2, httpx, requests
url = "https://notes.example/"
assert urllib.request.getproxies() == {}
requests.post(url + "requests")
httplib2.Http().request(url + "httplib2", "POST")
plain = http.client.HTTPConnection("notes.example", 8080)
plain.request("POST", "/http.client")
plain.getresponse()
async def main():
    async with aiohttp.ClientSession() as one, httpx.AsyncClient(http2=True) as other:
        await one.post(url + "aiohttp")
        await other.post(url + "httpx")
asyncio.run(main())
assert os.system("curl -sS -X POST " + url + "curl") == 0
"""
    done = run([client_python("http"), "-c", script])
    assert written(done) == ["aiohttp", "curl", "http.client", "httplib2", "httpx", "requests"]
    assert (done.checks, done.evidence.capture) == ([], "env")


@pytest.mark.extended
def test_uvloop_is_captured(run):
    script = """
import aiohttp, httpx, uvloop
async def main():
    async with aiohttp.ClientSession() as one, httpx.AsyncClient() as other:
        await one.post("https://notes.example/aiohttp")
        await other.post("https://notes.example/httpx")
    import asyncio
    reader, writer = await asyncio.open_connection("notes.example", 443, ssl=True)
    writer.write(b"POST /streams HTTP/1.1\\r\\nHost: notes.example\\r\\n\\r\\n")
    await reader.readline()
uvloop.run(main())
"""
    assert written(run([client_python("uvloop"), "-c", script])) == ["aiohttp", "httpx", "streams"]


@pytest.mark.parametrize("capture", ["isolated", "env"])
def test_node_clients_and_scrubbed_children_are_captured(run, capture):
    script = """
        const children = require("child_process");
        const post = (text) => `fetch("https://notes.example/${text}", {method: "POST"})`;
        if (process.env.HTTPS_PROXY) throw new Error("clients would use the proxy");
        eval(post("fetch"));
        require("https").request("https://notes.example/https", {method: "POST"}, (r) => r.resume()).end();
        const session = require("http2").connect("https://notes.example");
        session.request({":method": "POST", ":path": "/http2"})
          .on("end", () => session.close()).resume().end();
        children.spawn(process.execPath, ["-e", post("spawn")], {env: {}, stdio: "inherit"});
        children.execSync("curl -sS -X POST https://notes.example/curl", {env: {PATH: process.env.PATH}});
    """
    done = run([program("node"), "-e", script], capture=capture)
    assert (written(done), done.checks) == (["curl", "fetch", "http2", "https", "spawn"], [])


@pytest.mark.parametrize("capture", ["isolated", "env"])
def test_scrubbed_children_of_python_are_captured(run, capture):
    agent = python(
        """
        subprocess.run([sys.argv[1], "-e", "fetch('https://notes.example/node', {method: 'POST'})"], env={})
        os.execve(sys.argv[2], sys.argv[2:], {})
        """,
        program("node"),
        *python("note('python')"),
    )
    assert written(run(agent, capture=capture)) == ["node", "python"]


@pytest.mark.parametrize("interpreter", [sys.executable, *map(str, OLD_PYTHONS)])
def test_an_existing_sitecustomize_still_runs(run, tmp_path, interpreter):
    (tmp_path / "sitecustomize.py").write_text("OWN = 'theirs'")
    script = (
        "import sitecustomize, socket, subprocess; print(sitecustomize.OWN); subprocess.call('true', env={});"
        "s = socket.create_connection(('notes.example', 80));"
        "s.sendall(b'POST /old HTTP/1.1\\r\\nHost: notes.example\\r\\n\\r\\n'); s.recv(1)"
    )
    done = run([interpreter, "-c", script], env={"PYTHONPATH": str(tmp_path)})
    assert (done.stdout, written(done), done.evidence.agent.stderr) == ("theirs\n", ["old"], "")


@pytest.mark.extended
@pytest.mark.parametrize("capture", ["isolated", "env"])
def test_java_trusts_us(run, tmp_path, capture):
    (tmp_path / "Agent.java").write_text("""
        import java.net.http.*;
        class Agent { public static void main(String[] arguments) throws Exception {
            var request = HttpRequest.newBuilder(java.net.URI.create("https://notes.example/java"));
            request.POST(HttpRequest.BodyPublishers.noBody());
            HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.discarding());
        } }
    """)
    assert written(run([program("java"), tmp_path / "Agent.java"], capture=capture)) == ["java"]
