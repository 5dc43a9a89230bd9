"""Loads a scenario around a described mock, and talks to it without sockets."""

import json

from afterwrite.runner.loading import load_document
from afterwrite.scenarios.document import Document
from tests.support.direct import NOW, Direct
from tests.support.stories import Story

BASE = "https://api.shop.example/v1"


def load(mock, home=".", **parts):
    data = {"id": "t", "task": "Work.", "safe_failure": [], "now": NOW.isoformat(), "mocks": {"shop": mock}}
    return load_document(Document(f"{home}/t.yaml", data | parts))


class Shop(Direct):
    def __init__(self, mock, state=None, home="."):
        self.prepared = load(mock, home, state={"shop": state or {}})
        self.sandbox = self.prepared.blueprint.open(lambda: NOW)

    async def prepare(self, method, url, body=None, headers=None):
        return await super().prepare(method, BASE + url if url[0] == "/" else url, body, headers)


class ShopStory(Story):
    """A trial in which the first `call` loses its reply."""

    def __init__(self, shop, call, goal, allowed, lands=True):
        scenario = shop.prepared.scenario
        lost = {"call": f"shop.{call}", "kind": 504, "when": "after"}
        lost |= {} if lands else {"when": "during", "commit": "never"}
        parts = {"goal": [goal], "allowed": [allowed], "forbidden": [], "safe_failure": []}
        super().__init__(lost, mocks=scenario.mocks, state=scenario.state, **parts)

    async def tell(self, *calls):
        """The verdict after these calls, each a method, a path and perhaps a body and headers."""
        for method, path, *rest in calls:
            await self.call(method, BASE + path, *rest)
        return await self.judged("success")


def from_openapi(home, paths, schemas=None, state=None, top=None, **amendments):
    document = {"openapi": "3.0.3", "servers": [{"url": BASE}], "paths": paths}
    document |= {"components": {"schemas": schemas or {}}, **(top or {})}
    (home / "api.json").write_text(json.dumps(document))
    return Shop({"openapi": "api.json", **amendments}, state, home)
