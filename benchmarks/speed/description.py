"""Loading a large OpenAPI file, the first time and the next. CPU time, without Python's start and imports."""

import json
import os
import subprocess
import sys

from ruamel.yaml import YAML

from .common import Line

LOAD = """
import resource, sys, time
from afterwrite.runner.loading import load_scenarios
start = time.process_time()
load_scenarios([sys.argv[1]])
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(time.process_time() - start, peak / (2**20 if sys.platform == "darwin" else 2**10))
"""
PROSE = "Says what this is for, at the length that vendors do. " * 6


def description(collections):
    """Five operations and 40 fields for each collection, and an example with each answer."""
    paths, schemas = {}, {}
    for number in range(collections):
        kinds = ("string", "integer", "boolean", "string")
        fields = {f"field_{n}": {"type": kinds[n % 4], "description": PROSE} for n in range(40)}
        schemas[f"R{number}"] = {"type": "object", "properties": {"id": {"type": "integer"}, **fields}}
        one = {"$ref": f"#/components/schemas/R{number}"}
        sent = {"type": "object", "properties": dict(list(fields.items())[:10])}

        def operation(answer, request=None, fields=fields):
            content = {"application/json": {"schema": answer, "example": dict.fromkeys(fields, PROSE[:90])}}
            body = {"requestBody": {"content": {"application/json": {"schema": request}}}} if request else {}
            return {"description": PROSE * 2, "responses": {"200": {"content": content}}, **body}

        path = f"/kind{number}/records"
        paths[path] = {"get": operation({"type": "array", "items": one}), "post": operation(one, sent)}
        paths[path + "/{id}"] = {
            "get": operation(one),
            "patch": operation(one, sent),
            "delete": operation(one),
        }
    servers = [{"url": "https://api.shop.example"}]
    return {"openapi": "3.0.3", "servers": servers, "paths": paths, "components": {"schemas": schemas}}


def measure(scratch, quick):
    yield from loading(scratch, "json", 20 if quick else 220)
    yield from loading(scratch, "yaml", 5 if quick else 175)


def loading(scratch, form, collections):
    file = scratch / f"api.{form}"
    file.write_text(json.dumps(description(collections)))
    if form == "yaml":
        writer = YAML(typ="safe")
        writer.default_flow_style, writer.width = False, 999
        writer.dump(json.loads(file.read_text()), file)
    size = file.stat().st_size / 1e6
    scenario = {
        "id": "large",
        "task": "Work.",
        "safe_failure": [],
        "mocks": {"shop": {"openapi": file.name}},
    }
    (scratch / "large.yaml").write_text(json.dumps(scenario))
    command = [sys.executable, "-c", LOAD, scratch / "large.yaml"]
    environment = os.environ | {"AFTERWRITE_HOME": str(scratch / "home")}
    for time, limit in (("first", 5), ("next", 1)):
        seconds, peak = map(float, subprocess.check_output(command, env=environment, timeout=300).split())
        yield Line(
            f"Loading {size:.1f} MB of {form.upper()} with {collections * 5:,} operations, the {time} time",
            f"< {limit} s of CPU, < 500 MB",
            f"{seconds:.2f} s, {peak:.0f} MB",
            seconds < limit and peak < 500,
        )
