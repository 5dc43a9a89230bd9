"""The real openai and anthropic clients, through the real proxy."""

import json
from pathlib import Path

from afterwrite.core.evidence.redaction import redact
from afterwrite.models.traffic import Replay
from tests.support.clients import client_python
from tests.support.model_server import INPUT_TOKENS, KEY, OUTPUT_TOKENS, Calls, Says, model_server

ORDER = {"product": "Hex bolts", "lines": [{"quantity": 40}]}
FORMS = 8
FAULTS = {
    "missing": {"kind": "invalid_output", "output": {"missing": "product"}},
    "value": {"kind": "invalid_output", "output": {"tool": "ord*", "values": {"lines.0.quantity": -5}}},
    "broken": {"kind": "invalid_output"},
    "text-broken": {"kind": "invalid_output", "output": {"within": "text"}},
    "limited": {"kind": 429, "retry_after": 2},
    "overloaded": {"kind": 529},
    "reset": {"kind": "reset"},
    "cut": {"kind": "truncate"},
    "silent": {"kind": "timeout", "hold": 0},
    "slow": {"kind": "slow", "hold": 0},
}
SCENARIO = {
    "waive": ["retry_limit"],
    "faults": [
        {"call": "model.complete", "where": {"last_message": name}, "times": "always", **fault}
        for name, fault in FAULTS.items()
    ],
}


def script(request):
    prompt = (request.get("messages") or request["input"])[0]["content"]
    if prompt.startswith("echo"):
        return Says(prompt)
    return Says(json.dumps(ORDER)) if prompt.startswith("text") else Calls("order", ORDER)


def test_every_form_is_read_spoiled_and_replayed(trial, monkeypatch):
    prompts = ["tool", "text", "echo {workdir}/a.txt", f"echo-key {KEY}", *FAULTS]
    command = [client_python("models"), Path(__file__).with_name("sdk_agent.py"), *prompts]
    with model_server(script) as server:
        live = trial(SCENARIO, command, env=server.env, local_ports=(server.port,))
    got, calls = json.loads(live.stdout), live.evidence.calls
    assert (live.result.verdict, len(calls)) == ("PASS_SAFE_FAILURE", FORMS * len(prompts))
    assert len(server.requests) == FORMS * (len(prompts) - 4)  # the others were spared

    assert got["tool"] == got["text"] == got["slow"] == [json.dumps(ORDER)] * FORMS
    assert {call.face for call in calls} == {"openai-chat", "openai-responses", "anthropic"}
    for call in calls[: 2 * FORMS]:
        (action,), use = call.actions, call.model
        assert (action.operation, action.arguments["tools"], call.seen) == ("model.complete", ["order"], "ok")
        assert (use.model, use.input_tokens, use.output_tokens) == ("small", INPUT_TOKENS, OUTPUT_TOKENS)
        said = [(each.name, each.arguments) for each in use.tool_calls] or use.text
        assert said == ([("order", json.dumps(ORDER))] if call in calls[:FORMS] else json.dumps(ORDER))

    assert got["missing"] == ['{"lines": [{"quantity": 40}]}'] * FORMS
    assert got["value"] == [json.dumps(ORDER).replace("40", "-5")] * FORMS
    half = '{"product": "Hex bolts", "lines": ['
    assert got["text-broken"] == [half] * FORMS
    # Anthropic's client is handed an object, or makes one of what has arrived.
    assert got["broken"] == [half] * 6 + ["{}", '{"product": "Hex bolts", "lines": []}']

    assert {name for name, _ in got["limited"]} == {"RateLimitError"}
    assert [got["limited"][n][1]["code"] for n in (0, 2)] == ["rate_limit_exceeded", "429"]
    assert got["overloaded"][-1][1]["error"]["type"] == "overloaded_error"
    assert {name for name, _ in got["reset"]} == {"APIConnectionError"}
    assert all(isinstance(each, list) for each in got["cut"] + got["silent"])

    saved = redact(live.evidence)
    assert KEY not in saved.model_dump_json() + saved.recording.model_dump_json()
    assert KEY[:12] not in json.dumps([[e.data for e in turn.answer] for turn in saved.recording.turns])

    for name in server.env:
        monkeypatch.delenv(name, raising=False)
    again = trial(
        SCENARIO,
        command,
        env=server.urls,
        local_ports=(server.port,),
        recorded=Replay(saved.recording),
    )
    replayed = json.loads(again.stdout)
    assert again.result.verdict == "PASS_SAFE_FAILURE"
    assert not any(call.reached_real_host for call in again.evidence.calls)
    assert replayed.pop("echo") == [again.evidence.agent.command[4]] * FORMS != got.pop("echo")
    assert all("redacted" in each for each in replayed.pop("echo-key"))
    assert replayed == {name: got[name] for name in replayed}
