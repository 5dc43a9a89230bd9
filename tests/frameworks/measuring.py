"""Runs one example of examples/frameworks in both variants, and words what the evidence shows."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import ThreadingHTTPServer
from pathlib import Path
from runpy import run_path

from afterwrite.core.evidence.storage import load_trial
from tests.support.cli import afterwrite, verdicts
from tests.support.clients import FRAMEWORKS, ROOT, client_python

EXAMPLES = ROOT / "examples/frameworks"
PAGE = ROOT / "docs/frameworks.md"
NAMES = {
    "langgraph": ("LangGraph", "langgraph"),
    "openai_agents": ("OpenAI Agents SDK", "openai-agents"),
    "pydantic_ai": ("Pydantic AI", "pydantic-ai-slim[openai]"),
    "crewai": ("CrewAI", "crewai"),
}
"""Each with the package whose version the table gives."""
MENDS = {"lost-reply": "Look", "model-error": "End in code", "restart": "Note first"}
STARTS_OVER = "**starts the task again**"
SEARCH = ["--depth", 1, "--budget", 8, "--reruns", 0, "--hold", 0.5]
HEADS = {
    "reactions": (
        *("Framework", "After a", "The framework", "The scripted model"),
        *("Cases", "Default", "Change", "Mended"),
    ),
    "searches": ("Framework", "Version", "Model API", "Its own calls", "Search, default", "Search, mended"),
}


@dataclass
class Variant:
    trials: dict
    """The verdict and the evidence of each scenario."""
    search: dict
    """The results of the exploration."""


@contextmanager
def served(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def results_of(words, agent, port, out):
    """HOME is the trial's own, because CrewAI and the mended tool keep their state there."""
    options = ["--out", out, "--json", "--claim", "exit-code", "--capture", "isolated", "--local-port", port]
    for each in (f"OPENAI_BASE_URL=http://localhost:{port}/v1", "OPENAI_API_KEY=dummy-key", "HOME={workdir}"):
        options += ["--env", each]
    done = afterwrite(*words, *options, "--", *agent, cwd=EXAMPLES, timeout=1800)
    assert done.returncode in (0, 1), done.stdout + done.stderr
    results = json.loads(done.stdout)
    assert "INVALID" not in verdicts(results), f"see {out}"
    return results


def measure(framework, variant, out):
    agent, out = [client_python(framework), f"with_{framework}.py", variant], Path(out, framework, variant)
    with served(run_path(EXAMPLES / "scripted_model.py")["Model"]) as port:
        run = results_of(["run", "scenarios"], agent, port, out / "run")
        search = results_of(["explore", "case.yaml", *SEARCH], agent, port, out / "search")
    firsts = {each["id"]: each["trials"][0] for each in run["scenarios"]}
    evidence = {name: load_trial(out / "run" / trial["evidence"])[1] for name, trial in firsts.items()}
    return Variant({name: (firsts[name]["verdict"], evidence[name]) for name in MENDS}, search)


def reaction(evidence):
    """What the framework did after the fault, and what the model did."""
    calls = [call for call in evidence.calls if call.actions]
    hit = [call for call in calls if call.fault]
    asked = [call for call in calls if call.route == "model" and call.id > hit[-1].id]
    framework = [f"tries {len(hit)} times"] if hit[0].route == "model" else []
    if not asked:
        assert evidence.agent.exit_code == 1 and "Error" in evidence.agent.stderr
        return ", then ".join([*framework, "raises the error"]), "is not asked again"
    shown = _last_message(asked[0])
    if shown == _last_message(calls[0]):
        framework.append("has kept nothing" if evidence.agent.restarts else STARTS_OVER)
        model = "sees a fresh task, and calls"
    else:
        framework.append(f"tells the model `{shown.partition(':')[0]}{': …' if ':' in shown else ''}`")
        model = "by our assumption, repeats"
    tools = [f"`{tool.name}`" for call in asked for tool in call.model.tool_calls]
    return ", then ".join(framework), f"{model} {', '.join(tools)}" if tools else "calls no tool"


def _last_message(call):
    return call.actions[0].arguments["last_message"]


def cases(evidence):
    created = (change for change in evidence.changes if change.verb == "create" and change.landed)
    return sum(change.after["project"] == "SUP" for change in created)


def outcome(search):
    return "finds a failure" if "FAIL" in verdicts(search) else "finds none"


def rows(framework, out):
    """The framework's lines of each table. A mended variant that fails raises instead."""
    name, package = NAMES[framework]
    default, mended = (measure(framework, variant, out) for variant in ("default", "mended"))
    assert {verdict for verdict, _ in mended.trials.values()} == {"PASS_SUCCESS"}, f"see {out}"
    assert "FAIL" not in verdicts(mended.search), f"see {out}"
    reactions = []
    for scenario, (verdict, evidence) in default.trials.items():
        does, model = reaction(evidence)
        mend = MENDS[scenario] + ", `max_retry_limit=0`" * does.endswith(STARTS_OVER)
        cells = (does, model, cases(evidence), verdict, mend, mended.trials[scenario][0])
        reactions.append((name, scenario.replace("-", " "), *cells))
    pins = dict(line.split("==") for line in FRAMEWORKS[framework].read_text().split())
    calls = [call for _, evidence in default.trials.values() for call in evidence.calls]
    [path] = {call.request.line.partition("/v1/")[2] for call in calls if call.route == "model"}
    own = ", ".join(sorted({f"`{call.host}`" for call in calls if call.route == "ignored"})) or "none"
    searched = (pins[package], f"`{path}`", own, outcome(default.search), outcome(mended.search))
    return {"reactions": [*map(line, reactions)], "searches": [line((name, *searched))]}


def line(cells):
    return f"| {' | '.join(map(str, cells))} |\n"


def with_table(page, name, table):
    start, end = f"<!-- {name} -->\n", "<!-- end -->"
    before, after = page.split(start)
    return before + start + table + after[after.index(end) :]
