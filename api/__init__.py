"""The public Python names. They load on first use, since pytest imports this package at every start."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._public import Finding as Finding
    from ._public import RunResult as RunResult
    from ._public import ScenarioResult as ScenarioResult
    from ._public import TrialResult as TrialResult
    from ._public import UserError as UserError
    from ._public import Verdict as Verdict
    from ._public import run as run
    from ._public import verify as verify

__all__ = ["Finding", "RunResult", "ScenarioResult", "TrialResult", "UserError", "Verdict", "run", "verify"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("._public", __name__), name)
