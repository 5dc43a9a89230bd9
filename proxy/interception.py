"""What the proxy needs to know about one trial."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..evidence.exchange import HttpTarget
from .executor import Executor


@dataclass(frozen=True)
class Interception:
    executor: Executor
    targets: Sequence[HttpTarget]
    allow_hosts: Sequence[str] = ()
    ignore_hosts: Sequence[str] = ()
    """Both add to the built-in lists of model APIs and telemetry."""
