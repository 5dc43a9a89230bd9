"""A small shop of the test's own on loopback, and a way to call it without an agent's process."""

import asyncio
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

from afterwrite.core.base.wire import Request
from afterwrite.core.evidence.trial import AgentRun
from afterwrite.core.protocols.http_messages import request_message
from afterwrite.runner.loading import load_document
from afterwrite.runner.settings import Settings
from afterwrite.runner.trial.environment import open_environment
from afterwrite.scenarios.document import Document
from afterwrite.verifier.verdict import verify

OPERATIONS = {
    "create": {"request": "POST /orders", "creates": "orders", "idempotency_key": "Idempotency-Key"},
    "list": {"request": "GET /orders", "reads": "orders", "ignores": "page"},
    "get": {"request": "GET /orders/{id}", "reads": "orders", "record": "{id}"},
    "update": {"request": "PATCH /orders/{id}", "updates": "orders", "record": "{id}"},
    "confirm": {"request": "POST /orders/{id}/confirm", "updates": "orders", "record": "{id}"},
    "delete": {"request": "DELETE /orders/{id}", "deletes": "orders", "record": "{id}"},
    "login": {"request": "POST /login", "reads": []},
}
PROBE = {"http": {"url": "/proof"}, "fields": ["reference", "state"]}


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        shop, url = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if url.path != "/proof":
            shop.requests.append(f"{self.command} {url.path}")
        query = dict(parse_qsl(url.query))
        special = shop.special.get(f"{self.command} {url.path}")
        answer = (
            special(query)
            if special
            else self.usual(url.path.split("/")[1:], query, json.loads(body or "{}"))
        )
        if answer is None:
            return
        status, value, *headers = answer
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(value if isinstance(value, bytes) else json.dumps(value).encode())

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def usual(self, path, query, body):
        shop = self.server
        match self.command, *path:
            case "GET", "proof":
                return 200, list(shop.orders.values())
            case "GET", "orders":
                page = int(query.pop("page", 1))
                found = [o for o in shop.orders.values() if all(o.get(k) == v for k, v in query.items())]
                return 200, {"page": page, "items": found[2 * page - 2 : 2 * page]}
            case "POST", "orders":
                key = self.headers.get("idempotency-key") or object()
                if "reference" in body and key not in shop.keys:
                    shop.keys[key] = shop.add(**body)
                return (201, shop.keys[key]) if "reference" in body else (422, {})
            case method, "orders", number, *action if number in shop.orders:
                order = shop.orders.pop(number) if method == "DELETE" else shop.orders[number]
                order |= {"state": "confirmed"} if action else body
                return 200, order
        return 404, {}

    def log_message(self, *_):
        pass


class Shop(ThreadingHTTPServer):
    """It lists two orders a page. `special` replaces the answers to single requests."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.port = self.server_address[1]
        self.name, self.url = f"localhost:{self.port}", f"http://127.0.0.1:{self.port}"
        self.orders, self.keys, self.special, self.requests, self._numbers = (
            {},
            {},
            {},
            [],
            iter(range(1, 999)),
        )
        self.add(reference="A-170")

    def add(self, **fields):
        number = next(self._numbers)
        self.orders[str(number)] = {"id": number, "state": "open", **fields}
        return self.orders[str(number)]

    def scenario(self, *, system=None, operations=None, probe=None, **parts):
        live = {"url": self.url, "setup": "true", "operations": OPERATIONS | (operations or {})}
        return {
            "id": "live",
            "task": "Order A-184.",
            "live": {"shop": live | (system or {})},
            "proof": {"shop.orders": PROBE | (probe or {})},
            "goal": [{"records": "shop.orders", "where": {"reference": "A-184"}, "count": 1}],
            "allowed": [{"create": "shop.orders"}],
            **parts,
        }

    async def play(self, steps, **parts):
        """A step is "METHOD PATH", that with a body and headers, or a function that acts behind the proxy."""
        prepared = load_document(Document("live.yaml", self.scenario(**parts)))
        statuses = []
        async with open_environment(prepared, Settings(live=(self.name,)), 0) as environment:
            await environment.begin()
            for step in steps:
                if callable(step):
                    step()
                else:
                    statuses.append(
                        (await self.call(environment, *([step] if isinstance(step, str) else step))).status
                    )
            await environment.settle()
            evidence = environment.evidence(AgentRun())
        result = verify(prepared.scenario, evidence)
        outcome = " ".join([result.verdict, *sorted({each.check for each in result.findings})])
        return SimpleNamespace(
            outcome=outcome, scenario=prepared.scenario, result=result, evidence=evidence, statuses=statuses
        )

    async def call(self, environment, line, body=None, headers=None, gone=None):
        method, target = line.split()
        content = body if isinstance(body, bytes) else b"" if body is None else json.dumps(body).encode()
        request = Request(method, "localhost", target, headers or {}, content, "http", self.port)
        exchange = await environment.interception.live["localhost", self.port].prepare(request)
        executor = environment.interception.executor
        return (
            await executor.handle(exchange, request_message(request), "shop", gone or asyncio.Event())
        ).reply


@contextmanager
def open_shop(tls=None):
    with Shop() as shop:
        if tls:
            shop.socket, shop.url = tls.wrap_socket(shop.socket, server_side=True), f"https://{shop.name}"
        threading.Thread(target=shop.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield shop
        finally:
            shop.shutdown()
