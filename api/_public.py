"""What `afterwrite run` and `afterwrite verify` do, as functions."""

from collections.abc import Mapping, Sequence
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Any, Literal

from ..core.base.errors import UserError as UserError
from ..core.evidence.results import Finding as Finding
from ..core.evidence.results import Verdict as Verdict
from ..core.evidence.run import RunResult as RunResult
from ..core.evidence.run import ScenarioResult as ScenarioResult
from ..core.evidence.run import TrialResult as TrialResult
from ..runner.run_spec import build_spec
from ..runner.saved.directory import RunDirectory
from ..runner.settings import OPTIONS, Kind
from ..runner.workers.background import with_gateway
from ..runner.workers.loop import TrialLoop, begin_run
from ._outputs import write_outputs

_GIVEN_AS: dict[Kind, Any] = {
    "text": str | Path | None,
    "switch": bool,
    "count": int | None,
    "factor": float | None,
    "duration": float | None,
    "command": Sequence[str | Path],
    "directory": str | Path | None,
    "capture": Literal["isolated", "env"] | None,
    "judge": Mapping[str, Any] | None,
    "endpoint": Mapping[str, Any] | None,
    "names": Sequence[str | Path],
    "hosts": Sequence[str],
    "ports": Sequence[int],
    "pairs": Mapping[str, str],
}


def run(
    *paths: str | Path,
    jobs: int = 1,
    out: str | Path | None = None,
    baseline: str | Path | None = None,
    fail_fast: bool = False,
    lang: Literal["en", "de"] = "en",
    **settings: Any,
) -> RunResult:
    """Run scenarios or a suite, and save the run in `out`. Bad usage or a bad file raises UserError.

    Every setting of a run is a keyword, such as `command`, `claim` or `trials`.
    """
    if unknown := [name for name in settings if name not in OPTIONS]:
        raise TypeError(f"run() got an unexpected keyword argument {unknown[0]!r}")
    if not isinstance(jobs, int | float) or jobs < 1:  # pyright: ignore[reportUnnecessaryIsInstance]
        raise UserError(f"jobs is {jobs!r}, but must be a number, at least 1.")
    spec = build_spec(paths, settings)
    with begin_run(spec, _path(out), _path(baseline)) as directory:
        loop = TrialLoop(spec, directory, fail_fast=fail_fast, builds_on=[_path(baseline)])
        try:
            with_gateway(lambda gateway: loop.run(gateway, jobs))
        finally:
            result = loop.result()
            write_outputs(directory, result, lang)
    return result


def _naming_the_settings(open_ended: Signature) -> Signature:
    """So that `help` and notebooks show the keywords."""
    paths, *own, _ = open_ended.parameters.values()
    keywords = (
        Parameter(
            name,
            Parameter.KEYWORD_ONLY,
            default=False if option.kind == "switch" else option.unset,
            annotation=_GIVEN_AS[option.kind],
        )
        for name, option in OPTIONS.items()
    )
    return open_ended.replace(parameters=[paths, *keywords, *own])


vars(run)["__signature__"] = _naming_the_settings(signature(run))


def verify(run_dir: str | Path) -> RunResult:
    """Judge a saved run again, from its evidence alone."""
    return RunDirectory.open(Path(run_dir)).rejudge()


def _path(given: str | Path | None) -> Path | None:
    return None if given is None else Path(given)
