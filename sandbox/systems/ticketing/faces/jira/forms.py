"""Reads a multipart/form-data body."""

import re
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import Message
from itertools import pairwise

from ......core.base.bulk import Bytes, lifted
from ......core.base.wire import Request


def form_parts(request: Request) -> list[tuple[Message, Bytes]]:
    """Each part with its content. A long one goes past `email`, which would hold it many times over."""
    head = f"Content-Type: {request.headers.get('content-type', '')}\r\n\r\n".encode(errors="replace")
    frame, bulk = lifted(request.body, _contents(head, request.body))
    found = list(_parts(head + frame, bulk))
    return list(_parts(head + request.body, {})) if bulk else found


def _parts(data: bytes, bulk: dict[str, memoryview]) -> Iterator[tuple[Message, Bytes]]:
    """It takes out of `bulk` what it finds the place of."""
    for part in message_from_bytes(data, policy=policy.HTTP).iter_parts():
        if isinstance(content := part.get_payload(decode=True), bytes):
            as_sent = str(part.get("content-transfer-encoding", "binary")).lower() in ("binary", "8bit")
            yield part, bulk.pop(content.decode("latin-1"), content) if as_sent else content


def _contents(head: bytes, body: bytes) -> Iterator[tuple[int, int]]:
    delimiter = f"--{message_from_bytes(head).get_boundary()}".encode(errors="replace")
    for first, following in pairwise(each.start() for each in re.finditer(re.escape(delimiter), body)):
        if (start := body.find(b"\r\n\r\n", first, following)) >= 0 and body.endswith(b"\r\n", 0, following):
            yield start + 4, following - 2
