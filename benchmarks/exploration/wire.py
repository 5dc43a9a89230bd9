"""The benchmark agents' HTTP client. It never repeats a request: each agent decides that.

It speaks to the vendors' hosts, so start the agents only through afterwrite. It is plain HTTP on a socket,
since the benchmark starts thousands of processes, and loading TLS would cost more than all else they do.
"""

import json
import socket


class Trouble(Exception):
    """`how` is a status, or one of "closed", "reset", "truncated" and "garbage"."""

    def __init__(self, how, headers=()):
        super().__init__(how)
        self.how, self.headers = how, dict(headers)

    @property
    def refused(self):
        return isinstance(self.how, int) and self.how < 500


def call(method, host, path, body=None, port=80):
    payload = b"" if body is None else json.dumps(body).encode()
    authority = host if port == 80 else f"{host}:{port}"
    head = (
        f"{method} {path} HTTP/1.1\r\nHost: {authority}\r\nAuthorization: Bearer dummy\r\n"
        f"Connection: close\r\nContent-Type: application/json\r\nContent-Length: {len(payload)}\r\n\r\n"
    )
    try:
        with socket.create_connection((host.encode(), port)) as line, line.makefile("rb") as answer:
            line.sendall(head.encode() + payload)
            return _read(answer)
    except ConnectionError:
        raise Trouble("reset") from None


def _take(answer, length):
    if len(data := answer.read(length)) < length:
        raise Trouble("truncated")
    return data


def _chunks(answer):
    while True:
        if not (size := answer.readline()).endswith(b"\n"):
            raise Trouble("truncated")
        if not (chunk := _take(answer, int(size, 16) + 2)[:-2]):
            return
        yield chunk


def _read(answer):
    if not (first := answer.readline()).endswith(b"\n"):
        raise Trouble("closed")
    headers = {}
    while line := answer.readline().decode().strip():
        name, _, value = line.partition(":")
        headers[name.lower()] = value.strip()
    chunked = "transfer-encoding" in headers
    body = b"".join(_chunks(answer)) if chunked else _take(answer, int(headers.get("content-length", 0)))
    if (status := int(first.split()[1])) >= 400:
        raise Trouble(status, headers)
    try:
        return json.loads(body)
    except ValueError:
        raise Trouble("garbage") from None
