"""The default search, up to its first finding: in this process, or by the real command."""

import asyncio
import json
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from afterwrite.cli.explore import DEFAULT_BUDGET
from afterwrite.explore.explorer import Explorer, Limits
from afterwrite.verifier.verdict import verify

from .program import Program
from .subjects import ENV, ROOT
from .trial import Trial


class _Found(Exception):
    pass


class _Runner:
    def __init__(self, subject, sources):
        self.verdicts = []
        self._prepared, self._program = subject.prepared, Program(sources)

    async def run(self, scenario, number, replay):
        return await Trial(self._prepared, scenario).run_beside(self._program)

    def judge(self, scenario, evidence):
        result = verify(scenario, evidence)
        self.verdicts.append(str(result.verdict))
        if result.verdict == "FAIL":
            raise _Found
        return result


def search(subject, sources, budget=DEFAULT_BUDGET):
    """The verdict of each trial, beginning with the clean run."""
    runner = _Runner(subject, sources)
    with suppress(_Found):
        asyncio.run(Explorer(subject.prepared.scenario, runner, Limits(trials=budget)).run())
    return runner.verdicts


def search_for_real(subject, sources, budget):
    """The same through the proxy, with the agent as a process in a network of its own."""
    with tempfile.TemporaryDirectory() as folder:
        for name, source in sources.items():
            Path(folder, f"{name}.py").write_text(source)
        options = ["--capture=isolated", "--claim=exit-code", "--jobs=1", f"--budget={budget}", "--out=run"]
        options += [f"--env={name}={value}" for name, value in ENV.items()]
        # The agent answers any 401 or 403 with a new Google login, also in a task without Google's mocks.
        options += ["--ignore-host=oauth2.googleapis.com"]
        agent = [sys.executable, f"{subject.modules[-1]}.py"]
        program = Path(sys.executable).with_name("afterwrite")
        command = [program, "explore", ROOT / subject.scenario, *options, "--json", "--", *agent]
        done = subprocess.run(command, cwd=folder, capture_output=True, timeout=60 + 30 * budget)
    if not done.stdout:
        sys.exit(done.stderr.decode())
    scenarios = sorted(json.loads(done.stdout)["scenarios"], key=lambda each: each["id"])
    return [trial["verdict"] for each in scenarios for trial in each["trials"]]
