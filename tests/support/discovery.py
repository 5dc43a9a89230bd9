"""Checks answers against the discovery documents that Google ships in its Python client."""

import json
import re
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import jsonschema

from tests.support.clients import client_python

_PATTERNS = {
    "int64": r"^-?\d+$",
    "uint64": r"^\d+$",
    "byte": r"^[A-Za-z0-9_-]*={0,2}$",
    "date": r"^\d{4}-\d\d-\d\d$",
    "date-time": r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$",
}


@cache
def discovery(name):
    """`name` is "gmail.v1" or "calendar.v3"."""
    home = Path(client_python("examples")).parents[1]
    pattern = f"lib/*/site-packages/googleapiclient/discovery_cache/documents/{name}.json"
    return Discovery(json.loads(next(home.glob(pattern)).read_text()))


class Discovery:
    def __init__(self, document):
        self.document = document
        self.methods = list(_methods(document))
        self._schemas = {name: _strict(schema) for name, schema in document["schemas"].items()}

    def method(self, verb, url):
        """The documented method behind a request. A literal path wins over one with more variables."""
        path = urlsplit(url).path.removeprefix("/upload").removeprefix("/" + self.document["servicePath"])
        found = [
            each
            for each in self.methods
            if each["httpMethod"] == verb and re.fullmatch(re.sub(r"\{.*?\}", "[^/]+", each["path"]), path)
        ]
        assert found, f"{verb} {url} is not in the discovery document"
        return min(found, key=lambda each: each["path"].count("{"))

    def validate(self, schema, value):
        """Unknown keys, nulls, and wrong types or formats fail."""
        root = {"$ref": f"#/$defs/{schema}", "$defs": self._schemas}
        jsonschema.Draft202012Validator(root).validate(value)

    def check(self, verb, url, answer):
        """Validate a successful answer from `Direct.call` against the method's response schema."""
        schema = self.method(verb, url).get("response", {}).get("$ref")
        if schema and answer.status != 204:
            self.validate(schema, answer.json)
        else:
            assert not answer.body


def _methods(resource):
    yield from resource.get("methods", {}).values()
    for child in resource.get("resources", {}).values():
        yield from _methods(child)


def _strict(schema):
    if "$ref" in schema:
        return {"$ref": f"#/$defs/{schema['$ref']}"}
    result = {key: schema[key] for key in ("type", "enum") if schema.get(key, "any") != "any"}
    if schema.get("format") in _PATTERNS:
        result["pattern"] = _PATTERNS[schema["format"]]
    if "items" in schema:
        result["items"] = _strict(schema["items"])
    if schema["type"] == "object":
        result["properties"] = {name: _strict(each) for name, each in schema.get("properties", {}).items()}
        more = schema.get("additionalProperties")
        result["additionalProperties"] = _strict(more) if more else False
    return result
