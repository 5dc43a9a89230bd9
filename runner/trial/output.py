"""A process's standard streams."""

import asyncio
import codecs
import os
import tempfile
from collections.abc import Callable, Generator
from contextlib import contextmanager

from ...core.redaction.redactor import shortened

KEPT = 32_768
"""Characters kept from each end of a stream."""
_CHUNK = 65_536
_LARGEST_PIPE = 1 << 20


class Transcript:
    """The head and the tail of a stream."""

    def __init__(self) -> None:
        self._head = ""
        self._tail = ""
        self._length = 0

    def add(self, text: str) -> None:
        room = KEPT - len(self._head)
        self._head += text[:room]
        self._tail = (self._tail + text[room:])[-KEPT:]
        self._length += len(text)

    def __str__(self) -> str:
        return shortened(self._head + self._tail, len(self._head), len(self._tail), self._length)


@contextmanager
def text_input(text: str) -> Generator[int]:
    """A file rather than a pipe, so that nobody waits for a process that never reads it."""
    with tempfile.TemporaryFile() as file:
        file.write(text.encode(errors="replace"))
        file.seek(0)
        yield file.fileno()


@contextmanager
def text_output(*readers: Callable[[str], None]) -> Generator[int]:
    """A descriptor to write to. By the end, `readers` have been given all that was written."""
    loop, decoder = asyncio.get_running_loop(), codecs.getincrementaldecoder("utf-8")("replace")
    ours, theirs = os.pipe()
    os.set_blocking(ours, False)

    def read(size: int, *, final: bool) -> None:
        try:
            data = os.read(ours, size)
        except BlockingIOError:
            data = b""
        text = decoder.decode(data, final)
        for reader in readers:
            reader(text)

    loop.add_reader(ours, lambda: read(_CHUNK, final=False))
    try:
        yield theirs
    finally:
        loop.remove_reader(ours)
        read(_LARGEST_PIPE, final=True)
        os.close(ours)
        os.close(theirs)
