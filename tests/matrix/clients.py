"""Sends every cell's request with its client, as installed by default, and prints how each one ended.

Usage: clients.py BASE_URL CELL...   A cell is CLIENT/FAULT/fresh or CLIENT/FAULT/reused.
"""

import asyncio
import http.client
import json
import subprocess
import sys
import urllib.error
import urllib.request
import xmlrpc.client
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import aiohttp
import httplib2
import httpx
import requests
import urllib3

HERE = Path(__file__).parent
HEADERS = {"Content-Type": "application/json", "Authorization": "Bearer dummy", "User-Agent": "an-sdk/1"}


def plan(base, cell):
    """The cell's requests as (method, URL, body, timeout). The last one meets the fault."""
    _, fault, connection = cell.split("/")
    issues, fields = f"{base}/rest/api/2/issue", {"summary": cell}
    if fault == "truncate-empty":
        method, url = "PUT", f"{issues}/SUP-1"
    else:
        method, url = "POST", issues
        fields |= {"project": {"key": "SUP"}, "issuetype": {"name": "Task"}}
    faulty = (method, url, json.dumps({"fields": fields}), 4 if fault == "timeout" else 120)
    return [("GET", f"{issues}/SUP-1", None, 120), faulty] if connection == "reused" else [faulty]


def with_requests(steps, retries=0):
    with requests.Session() as session:
        if retries:
            session.mount("https://", requests.adapters.HTTPAdapter(max_retries=urllib3.Retry(total=retries)))
        for method, url, body, timeout in steps:
            answer = session.request(method, url, data=body, headers=HEADERS, timeout=timeout)
    return answer.status_code


def with_httpx(steps, http2=False):
    with httpx.Client(http2=http2) as client:
        for method, url, body, timeout in steps:
            answer = client.request(method, url, content=body, headers=HEADERS, timeout=timeout)
    return answer.status_code


def with_aiohttp(steps):
    async def send():
        async with aiohttp.ClientSession(headers=HEADERS) as session:
            for method, url, body, timeout in steps:
                limit = aiohttp.ClientTimeout(sock_read=timeout)
                async with session.request(method, url, data=body, timeout=limit) as answer:
                    await answer.read()
        return answer.status

    return asyncio.run(send())


def with_urllib(steps):
    for method, url, body, timeout in steps:
        request = urllib.request.Request(url, body and body.encode(), HEADERS, method=method)
        try:
            with urllib.request.urlopen(request, timeout=timeout) as answer:
                answer.read()
        except urllib.error.HTTPError as error:
            return error.code
    return answer.status


def with_httplib2(steps):
    client = httplib2.Http(timeout=steps[-1][3])
    for method, url, body, _ in steps:
        answer, _ = client.request(url, method, body, HEADERS)
    return answer.status


class JsonTransport(xmlrpc.client.SafeTransport):
    """xmlrpc.client's own connections and retries, with a payload that the mock understands."""

    def send_request(self, host, handler, request_body, debug):
        method, body, timeout = request_body
        connection: http.client.HTTPConnection = self.make_connection(host)
        connection.request(method, handler, body, HEADERS)
        connection.sock.settimeout(timeout)
        return connection

    def parse_response(self, response):
        response.read()
        return response.status


def with_xmlrpc(steps):
    transport = JsonTransport()
    for method, url, body, timeout in steps:
        try:
            status = transport.request(urlsplit(url).netloc, urlsplit(url).path, (method, body, timeout))
        except xmlrpc.client.ProtocolError as error:
            status = error.errcode
    return status


def with_curl(steps, version):
    command = ["curl"]
    for method, url, body, timeout in steps:
        command += [version, "-s", "-o", "/dev/null", "-w", "%{http_code}", "-m", str(timeout), "-X", method]
        command += [word for header in HEADERS.items() for word in ("-H", ": ".join(header))]
        command += [*(["-d", body] if body else []), url, "--next"]
    done = subprocess.run(command[:-1], capture_output=True, text=True)
    return f"exit {done.returncode}" if done.returncode else done.stdout[-3:]


CLIENTS = {
    "requests": with_requests,
    "requests+Retry": partial(with_requests, retries=3),
    "httpx": with_httpx,
    "httpx+h2": partial(with_httpx, http2=True),
    "aiohttp": with_aiohttp,
    "urllib": with_urllib,
    "httplib2": with_httplib2,
    "xmlrpc.client": with_xmlrpc,
    "curl": partial(with_curl, version="--http1.1"),
    "curl+h2": partial(with_curl, version="--http2"),
}
PROGRAMS = {
    ("fetch", "axios"): ["node", HERE / "clients.cjs"],
    ("java", "java+h2"): ["java", "-XX:TieredStopAtLevel=1", HERE / "Clients.java"],
}


def attempt(base, cell):
    try:
        return str(CLIENTS[cell.split("/")[0]](plan(base, cell)))
    except Exception as error:
        return type(error).__name__


def in_program(command, base, cells):
    """The program reads a request a line, and prints a cell and its ending a line, all separated by tabs."""
    lines = [
        "\t".join(str(part or "") for part in (cell, *step)) for cell in cells for step in plan(base, cell)
    ]
    done = subprocess.run(command, input="\n".join(lines), stdout=subprocess.PIPE, text=True, check=True)
    return dict(line.split("\t") for line in done.stdout.splitlines())


def main(base, *cells):
    ours = [cell for cell in cells if cell.split("/")[0] in CLIENTS]
    endings = {}
    with ThreadPoolExecutor() as programs:
        running = [
            programs.submit(in_program, command, base, theirs)
            for names, command in PROGRAMS.items()
            if (theirs := [cell for cell in cells if cell.split("/")[0] in names])
        ]
        # Those with a short timeout run apart from the rest, so that they time out for no other reason.
        for timing_out in (False, True):
            batch = [cell for cell in ours if ("/timeout/" in cell) == timing_out]
            with ThreadPoolExecutor(8) as pool:
                endings |= zip(batch, pool.map(partial(attempt, base), batch), strict=True)
    for program in running:
        endings |= program.result()
    print(json.dumps(endings))


if __name__ == "__main__":
    main(*sys.argv[1:])
