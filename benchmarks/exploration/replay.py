"""Counts the model calls that replay saves an exploration. From the repository's root:

PYTHONPATH=. python benchmarks/exploration/replay.py [OPTION OF EXPLORE...]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.model_server import Calls, Says, model_server

HOME = Path(__file__).parent
STEPS = ("Case", "Draft")


def script(request):
    done = len(request["messages"]) - 1
    return Calls("perform", {"step": STEPS[done]}) if done < len(STEPS) else Says("Done.")


def explore(agent, out, *options):
    """The exploration's record, and how many requests the model really got."""
    with model_server(script) as server:
        words = [
            *(sys.executable, "-m", "afterwrite.cli", "explore", HOME / "scenarios" / "case.yaml", "--json"),
            *("--out", out, "--hold", 0, "--claim", "exit-code", "--local-port", server.port, *options),
            *("--env", "BENCHMARK_TASK=case", "--env", f"BENCHMARK_MODEL_PORT={server.port}"),
            *("--", sys.executable, "-S", HOME / "model_driven.py", agent),
        ]
        done = subprocess.run(list(map(str, words)), stdout=subprocess.PIPE, check=False)
        return json.loads(done.stdout), len(server.requests)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as out:
        results, asked = explore("ModelDriven", out, *sys.argv[1:])
    record = results["exploration"]
    calls, saved = record["model_calls"], record["model_calls_replayed"]
    print(f"Gate: {results['gate']}. Ending: {record['ending']}. Trials: {record['trials']}.")
    print(f"Model calls: {calls}; replayed: {saved}; met by a fault: {calls - saved - asked}; live: {asked}.")
    print(f"Saved: {saved / (saved + asked):.1%} of the calls that would have reached the model.")
