"""What the rows share: scenarios, the real command, and a line of the table."""

import json
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

AFTERWRITE = Path(sys.executable).with_name("afterwrite")
AGENTS = Path(__file__).parent / "agents"
JIRA = "https://bench.atlassian.net/rest/api/2"
TICKETING = {"ticketing": {"projects": [{"key": "SUP"}]}}
CURL_CREATE = (
    f"curl -s {JIRA}/issue -H Content-Type:application/json -d "
    """'{"fields": {"project": {"key": "SUP"}, "summary": "A-184 trial {trial}",
    "issuetype": {"name": "Task"}}}'"""
)


@dataclass(frozen=True)
class Line:
    work: str
    target: str
    figure: str
    met: bool | None = None
    """None for a line that is only there to compare with."""

    def __str__(self):
        met = {True: "met", False: "**not met**", None: ""}[self.met]
        return f"| {self.work} | {self.target} | {self.figure} | {met} |"


def scenario(name, state=TICKETING, records="ticketing.tickets", field="summary", count=1, **more):
    return {
        "version": 1,
        "id": name,
        "task": "Record request A-184.",
        "state": state,
        "goal": [{"records": records, "where": {field: {"contains": "A-184"}}, "count": count}],
        "allowed": [{"create": records, "max": count}],
        **more,
    }


class Run:
    """`afterwrite run`, started at once. Times are seconds since then."""

    def __init__(self, scratch, scenarios, command, trials=1, jobs=1):
        files = [scratch / f"{each['id']}.yaml" for each in scenarios]
        for file, each in zip(files, scenarios, strict=True):
            file.write_text(json.dumps(each))
        self.out = scratch / f"run-{time.monotonic_ns()}"
        options = ["-k", trials, "-j", jobs, "--out", self.out, "--claim", "exit-code"]
        self.trial_ends = []
        self.seconds = 0.0
        self._start = time.perf_counter()
        self.process = subprocess.Popen(
            [*map(str, (AFTERWRITE, "run", *files, *options, "--", *command))],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )

    def finish(self, statuses=(0,)):
        """A run whose trials did not all pass measured something else, and stops the benchmark."""
        complaints = []
        with self.process:
            for line in self.process.stderr:
                if line.startswith("["):
                    self.trial_ends.append(time.perf_counter() - self._start)
                else:
                    complaints.append(line)
        self.seconds = time.perf_counter() - self._start
        if self.process.returncode not in statuses:
            summary = [file.read_text() for file in self.out.glob("summary.md")]
            errors = [each["agent"]["stderr"] for each in self.evidence()][:1]
            sys.exit(
                "".join([f"The run ended with {self.process.returncode}.\n", *complaints, *summary, *errors])
            )
        return self

    def results(self):
        return json.loads((self.out / "results.json").read_bytes())

    def evidence(self):
        return (json.loads(file.read_bytes()) for file in self.out.glob("trials/*/*/evidence.json"))
