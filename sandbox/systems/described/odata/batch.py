"""`$batch`. Each part succeeds or fails by itself, and a change set as a whole."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from hashlib import sha256

from pydantic import JsonValue

from .....core.base.model import Row
from .....core.base.wire import Request, Response
from ....engine.errors import Invalid, Refusal, Unsupported
from ....engine.face import Face, json_body, status_phrase
from ....engine.transaction import Transaction
from ....vendors.google.multipart import Part, parts, split_head

_SHARED = ("authorization", "cookie", "x-csrf-token")


def answer_batch(face: Face, tx: Transaction, request: Request, version: int) -> Response:
    if {"isolation", "odata-isolation"} & request.headers.keys():
        raise Unsupported("The mock does not support Isolation on a batch. A change set is atomic too.")
    if version == 4 and "json" in request.headers.get("content-type", ""):
        return _json_batch(face, tx, request)
    preferences = request.headers.get("prefer", "")
    goes_on = version == 2 or ("continue-on-error" in preferences and "on-error=false" not in preferences)
    answers: list[bytes] = []
    for head, body in parts(request):
        if head.get("content-type", "").startswith("multipart/"):
            members = parts(replace(request, headers=head, body=body))
            reply = face.answer_item(tx, request, partial(_change_set, face, tx, request, members))
        else:
            reply = face.answer_item(tx, _inner(request, body, {}))
        answers.append(_part(head.get("content-id"), reply))
        if reply.status >= 400 and not goes_on:
            break
    return _multipart(202 if version == 2 else 200, "batch", request, answers)


def _change_set(face: Face, tx: Transaction, outer: Request, members: list[Part]) -> Response:
    answers: list[bytes] = []
    created: dict[str, str] = {}
    try:
        with tx.change_set():
            for head, body in members:
                inner = _inner(outer, body, created)
                if inner.method == "GET":
                    raise Invalid("A change set cannot hold a read.")
                reply, name = (
                    face.dispatch(tx, inner),
                    head.get("content-id", inner.headers.get("content-id")),
                )
                created[f"${name}"] = reply.headers.get("location", inner.path)
                answers.append(_part(name, reply))
    except Refusal as refusal:
        return face.refuse(outer, refusal)
    return _multipart(200, "changeset", outer, answers)


def _json_batch(face: Face, tx: Transaction, outer: Request) -> Response:
    if not isinstance(items := json_body(outer).get("requests"), list):
        raise Invalid('A batch must have a list of "requests".')
    answers: list[JsonValue] = []
    for item in items:
        if not isinstance(item, dict) or not isinstance(headers := item.get("headers", {}), dict):
            raise Invalid("Each request of a batch must be an object, and so must its headers.")
        if unknown := item.keys() - {"id", "method", "url", "headers", "body"}:
            raise Unsupported(f'The mock does not support "{min(unknown)}" in a JSON batch.')
        own = {name.lower(): str(value) for name, value in headers.items()}
        body = json.dumps(item["body"]).encode() if "body" in item else b""
        reply = face.answer_item(
            tx, _request(outer, str(item.get("method")), str(item.get("url")), own, body)
        )
        answer: Row = {"id": item.get("id"), "status": reply.status, "headers": {**reply.headers}}
        read: Callable[[bytes], JsonValue] = bytes.decode
        if "json" in reply.headers.get("content-type", ""):
            read = json.loads
        answers.append(answer | ({"body": read(reply.body)} if reply.body else {}))
        if reply.status >= 400 and item is not items[-1] and "continue-on-error" not in str(outer.headers):
            raise Unsupported("Services differ in whether a JSON batch goes on after a request that fails.")
    return Response.json({"responses": answers})


def _inner(outer: Request, data: bytes, created: dict[str, str]) -> Request:
    line, _, rest = data.lstrip().partition(b"\n")
    method, _, address = line.decode(errors="replace").rpartition(" HTTP/")[0].partition(" ")
    if not address:
        raise Invalid("A part of the batch holds no HTTP request.")
    first, slash, further = address.partition("/")
    headers, body = split_head(rest)
    return _request(outer, method, created.get(first, first) + slash + further, headers, body.strip())


def _request(outer: Request, method: str, address: str, headers: dict[str, str], body: bytes) -> Request:
    root, address = outer.path.rstrip("/").rpartition("/")[0], address.removeprefix(outer.origin)
    target = address if address.startswith(f"{root}/") else f"{root}/{address.lstrip('/')}"
    shared = {name: value for name, value in outer.headers.items() if name in _SHARED}
    inner = replace(outer, method=method.upper(), target=target, headers=headers | shared, body=body)
    if inner.path.rstrip("/").lower().endswith(("/$batch", "/%24batch")):
        raise Invalid("A batch cannot hold another batch.")
    return inner


def _part(name: str | None, reply: Response) -> bytes:
    if (media := reply.headers.get("content-type", "")).startswith("multipart/"):
        return f"Content-Type: {media}\r\n\r\n".encode() + reply.body
    lines = ["Content-Type: application/http", "Content-Transfer-Encoding: binary"]
    lines += [f"Content-ID: {name}"] if name else []
    lines += ["", f"HTTP/1.1 {reply.status} {status_phrase(reply.status)}"]
    lines += [f"{header.title()}: {value}" for header, value in reply.headers.items()]
    return "\r\n".join([*lines, f"Content-Length: {len(reply.body)}", "", ""]).encode() + reply.body


def _multipart(status: int, kind: str, request: Request, answers: list[bytes]) -> Response:
    boundary = f"{kind}response_{sha256(request.body).hexdigest()[:32]}"
    body = b"".join(f"--{boundary}\r\n".encode() + each + b"\r\n" for each in answers)
    headers = {"content-type": f"multipart/mixed; boundary={boundary}"}
    return Response(status, headers, body + f"--{boundary}--\r\n".encode())
