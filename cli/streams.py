"""Outputs that outlive their reader, so that `| head` costs no report and no exit status.

Standard error is redacted as it is written, because errors quote what they were given.
"""

import errno
import io
import os
import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Any, cast

_READER_GONE = (errno.EPIPE, errno.ECONNRESET, errno.EIO)
"""Of a pipe, a socket and a terminal."""


class _Output(io.FileIO):
    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in _READER_GONE:
                raise
            _discard(self.fileno())
            return super().write(data)


class _Redacted(io.TextIOWrapper):
    def write(self, text: str, /) -> int:
        if isinstance(cast(object, text), str):  # click writes bytes to learn what kind of stream this is
            text = _redactor(tuple(os.environ.items()))(text)
        return super().write(text)


@lru_cache(maxsize=1)
def _redactor(variables: tuple[tuple[str, str], ...]) -> Callable[[str], str]:
    """A plug-in may add variables, as from a .env file."""
    from ..core.redaction.places import secrets_in
    from ..core.redaction.redactor import Redactor

    return Redactor(secrets_in(sys.argv, dict(variables))).text


def outlive_readers() -> None:
    for number, name in ((1, "stdout"), (2, "stderr")):
        stream: io.TextIOWrapper | None = getattr(sys, name)
        if stream is None:  # closed from the start, so the next file to be opened would take its number
            _discard(number)
        raw = _Output(number, "w", closefd=False)
        wrapper = (_Redacted if name == "stderr" else io.TextIOWrapper)(
            io.BufferedWriter(raw),
            encoding=stream.encoding if stream else "utf-8",
            errors=stream.errors if stream else "replace",
            line_buffering=bool(stream and (stream.line_buffering or stream.write_through)),
        )
        setattr(sys, name, wrapper)


def _discard(number: int) -> None:
    """Also for the processes that inherit it from here on."""
    null = os.open(os.devnull, os.O_WRONLY)
    if null != number:
        os.dup2(null, number)
        os.close(null)
    os.set_inheritable(number, True)
