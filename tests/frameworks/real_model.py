"""Runs the example on the OpenAI Agents SDK with a small real model, and prints what the model did."""

from pathlib import Path

from afterwrite.core.evidence.storage import load_trial
from tests.frameworks.measuring import cases, results_of
from tests.support.clients import ROOT, client_python
from tests.support.llama import served_model

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
OUT = ROOT / "runs/frameworks/real-model"
FLAGS = ["--temp", "0", "-n", "96", "--chat-template-file", Path(__file__).with_name("tools.jinja")]


def show(variant, port):
    agent = [client_python("openai_agents"), "with_openai_agents.py", variant]
    for scenario in results_of(["run", "case.yaml", "scenarios"], agent, port, OUT / variant)["scenarios"]:
        [trial] = scenario["trials"]
        _, evidence = load_trial(OUT / variant / trial["evidence"])
        checks = [each["check"] for each in trial["findings"]]
        print(variant, scenario["id"], trial["verdict"], *checks, f"cases: {cases(evidence)}")
        for answer in (call.model for call in evidence.calls if call.model and call.seen == "ok"):
            asked = [f"{each.name} {each.arguments}" for each in answer.tool_calls]
            print("   ", repr(answer.text), *asked, flush=True)


OUT.mkdir(parents=True, exist_ok=True)
with served_model(MODEL, OUT / "model.gguf", *FLAGS) as served:
    show("default", served)
    show("mended", served)
