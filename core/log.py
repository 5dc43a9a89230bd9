"""Diagnostic events on standard error: `log.debug("fault_fired", call=3)`. AFTERWRITE_LOG sets the level.

structlog's global configuration is left alone, since it belongs to the program that calls `afterwrite.api`.
structlog is imported with the first event that is shown.
"""

import logging
import os
import sys
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

from .redaction.places import secrets_in
from .redaction.redactor import Redactor

LEVEL_VARIABLE = "AFTERWRITE_LOG"
_LEVELS = logging.getLevelNamesMapping()

Secrets = Callable[[], Iterable[str]]
_context: ContextVar[tuple[Mapping[str, object], Secrets]] = ContextVar("afterwrite_log")


@contextmanager
def log_context(secrets: Secrets, **fields: object) -> Generator[None]:
    """Events inside carry `fields` and hide `secrets`. So do those of tasks and servers started inside."""
    token = _context.set((fields, secrets))
    try:
        yield
    finally:
        _context.reset(token)


def _emit(level: str, event: str, /, **fields: object) -> None:
    if _LEVELS[level.upper()] < _LEVELS.get(os.environ.get(LEVEL_VARIABLE, "").upper(), logging.WARNING):
        return
    import structlog

    processors: list[Any] = [
        _with_context_and_no_secret,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper("iso"),
        # Quoted, so that an agent's control characters do not reach the terminal.
        structlog.dev.ConsoleRenderer(colors=False, repr_native_str=True, sort_keys=False),
    ]
    logger = structlog.BoundLogger(structlog.WriteLogger(sys.stderr), processors, {})
    getattr(logger, level)(event, **fields)


def _with_context_and_no_secret(
    _logger: object, _level: str, event: Mapping[str, object]
) -> dict[str, object]:
    fields, secrets = _context.get(({}, set[str]))
    redactor = Redactor({*secrets(), *secrets_in(sys.argv, os.environ)})
    return {
        name: value if isinstance(value, int | float | None) else redactor.text(str(value))
        for name, value in {**fields, **event}.items()
    }


class _Log:
    debug = staticmethod(partial(_emit, "debug"))
    info = staticmethod(partial(_emit, "info"))
    warning = staticmethod(partial(_emit, "warning"))
    error = staticmethod(partial(_emit, "error"))


log = _Log()
