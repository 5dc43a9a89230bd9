"""Runs the installed command as a user would."""

import json
import subprocess
import sys
import time
from pathlib import Path

AFTERWRITE = str(Path(sys.executable).with_name("afterwrite"))
SCENARIO = "supplier-request-lost-reply"
CURL_AGENT = str(Path(__file__).with_name("curl_agent.sh"))


def afterwrite(*words, cwd, env=None, timeout=300):
    done = subprocess.run(
        [AFTERWRITE, *map(str, words)], cwd=cwd, env=env, capture_output=True, text=True, timeout=timeout
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def write_scenario(path, **changes):
    """A ticket to open, whose creation is answered with 504. JSON is YAML too."""
    scenario = {
        "version": 1,
        "id": path.name.partition(".")[0],
        "task": "Open a case.",
        "state": {"ticketing": {"projects": [{"key": "SUP"}]}},
        "faults": [{"call": "ticketing.create_ticket", "when": "after", "kind": 504}],
        "goal": [{"records": "ticketing.tickets", "count": 1}],
        "allowed": [{"create": "ticketing.tickets"}],
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(scenario | changes, indent=1))
    return path


def agent(*steps):
    """The words from "--" on, for an agent that takes these steps."""
    return ["--", "sh", CURL_AGENT, *steps]


def verdicts(results):
    return [trial["verdict"] for scenario in results["scenarios"] for trial in scenario["trials"]]


def wait_for(condition, process=None, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert process is None or process.poll() is None, "the process ended first"
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value
