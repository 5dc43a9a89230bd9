"""Bedrock and Vertex AI: their formats without a socket, and their real clients through the real proxy."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from afterwrite.core.base.wire import Request, Response
from afterwrite.core.evidence.calls import Call, Message
from afterwrite.core.evidence.redaction import redact
from afterwrite.models.traffic import ModelTraffic, Replay, event_stream
from afterwrite.scenarios.faults import InvalidOutput
from tests.support.clients import client_python, program
from tests.support.model_server import (
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    Calls,
    Says,
    aws_frame,
    model_server,
    render,
)

ORDER = {"product": "Hex bolts", "quantity": 40}
GOOGLE = "/v1/projects/shop/locations/global/publishers/any/models/small"
PATHS = [
    *(
        f"/model/small/{each}"
        for each in ("converse", "converse-stream", "invoke", "invoke-with-response-stream")
    ),
    *(
        f"{GOOGLE}:{each}"
        for each in ("rawPredict", "streamRawPredict", "generateContent", "streamGenerateContent")
    ),
]
STREAM = {"content-type": event_stream.EVENT_STREAM}


def traffic(replay=None):
    return ModelTraffic((), lambda: 0.0, "/scratch", replay)


def ask(models, path, body=None):
    hello = [{"role": "user", "content": "Hello"}]
    body = body or {"contents" if path.endswith("Content") else "messages": hello}
    return models.prepare(Request("POST", "localhost", path, {}, json.dumps(body).encode()))


def rendered(path, answer):
    status, kind, chunks = render(path, answer, stream=False)
    return Response(status, {"content-type": kind}, b"".join(chunks))


def heard(path, response):
    exchange = ask(traffic(), path)
    exchange.heard(response)
    return exchange


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("answer", [Says(json.dumps(ORDER)), Calls("order", ORDER)])
def test_an_answer_is_read_spoiled_and_replayed(path, answer):
    def said(exchange):
        assert exchange.outage is None
        return [(each.name, each.arguments) for each in exchange.use.tool_calls] or [
            (None, exchange.use.text)
        ]

    live, response = traffic(), rendered(path, answer)
    exchange = ask(live, path)
    exchange.heard(response)
    use = exchange.use
    assert (use.model, use.input_tokens, use.output_tokens) == ("small", INPUT_TOKENS, OUTPUT_TOKENS)
    assert exchange.action.arguments["stream"] == ("stream" in path)
    assert said(exchange) == [(answer.tool, answer.text)]
    spoiled = exchange.spoiled(response, InvalidOutput(missing="product"))
    assert said(heard(path, spoiled)) == [(answer.tool, '{"quantity": 40}')]
    replayed = ask(traffic(Replay(live.recording())), path).recorded(faulted=False)
    assert replayed.headers["content-type"].startswith(response.headers["content-type"])
    assert said(heard(path, replayed)) == [(answer.tool, answer.text)]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/model/titan-embed/invoke", {"inputText": "Hello"}),
        ("/model/small/count-tokens", None),
        (GOOGLE.replace("small", "count-tokens:rawPredict"), {"model": "small", "messages": []}),
        (f"{GOOGLE}:countTokens", {"contents": []}),
    ],
)
def test_embeddings_and_token_counts_are_no_model_calls(path, body):
    assert ask(traffic(), path, body) is None


def test_a_stream_that_fails_or_breaks_off_is_an_outage():
    path = "/model/small/converse-stream"
    begun = aws_frame("messageStart", {"role": "assistant"})
    throttled = begun + aws_frame("throttlingException", {"message": "Wait."}, "exception")
    assert (
        heard(path, Response(200, STREAM, throttled)).outage
        == "its answer ended in an error (throttlingException)"
    )
    assert heard(path, Response(200, STREAM, begun + begun[:20])).outage == "its answer broke off"


@pytest.mark.parametrize(
    ("message", "outage"),
    [("The provided model identifier is invalid.", "it answered 400"), ("Too long.", None)],
)
def test_bedrock_refuses_an_unknown_model_and_a_bad_request_with_the_same_status(message, outage):
    assert heard("/model/small/converse", Response.json({"message": message}, 400)).outage == outage


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.binary(max_size=40), st.integers(0, 60))
def test_a_damaged_frame_ends_the_stream(noise, kept):
    frame = aws_frame("messageStop", {"stopReason": "end_turn"})
    events = list(event_stream.decode(frame + frame[:kept] + noise))
    assert events == [("messageStop", {"messageStop": {"stopReason": "end_turn"}})]


@pytest.mark.parametrize(
    ("host", "route", "line", "local"),
    [
        ("localhost:8000", "model", "POST http://localhost:8000/v1/chat/completions", True),
        ("127.0.0.1", "model", "POST http://127.0.0.1:8000/v1/chat/completions", True),
        ("localhost:8000", "allowed", "POST http://localhost:8000/v1/embeddings", True),
        ("localhost:8000", "allowed", "POST http://localhost:8000/orders", False),
        ("localhost:5432", "allowed", "TCP localhost:5432", False),
        ("api.openai.com", "model", "POST https://api.openai.com/v1/responses", False),
    ],
)
def test_only_a_model_on_loopback_is_local(host, route, line, local):
    call = Call.model_construct(host=host, route=route, request=Message(line=line))
    assert call.asks_local_model == local


def test_a_signed_header_reaches_the_model_as_it_was(trial):
    signing = [
        "--aws-sigv4",
        "aws:amz:eu-west-1:bedrock",
        "--user",
        "dummy:dummy",
        "-H",
        "Accept-Encoding: gzip",
    ]
    with model_server(lambda _: Says("Hello")) as server:
        url = f"http://localhost:{server.port}/model/small/converse"
        done = trial(
            {}, [program("curl"), "-sS", *signing, "-d", '{"messages": []}', url], local_ports=(server.port,)
        )
    assert [call.model.text for call in done.evidence.calls] == ["Hello"]
    assert server.headers[0]["accept-encoding"] == "gzip"


FORMS = 8
FAULTS = {
    "missing": {"kind": "invalid_output", "output": {"missing": "product"}},
    "text-broken": {"kind": "invalid_output"},
    "limited": {"kind": 429},
    "reset": {"kind": "reset"},
}
DUMMY_AWS = {
    "AWS_ACCESS_KEY_ID": "dummy",
    "AWS_SECRET_ACCESS_KEY": "dummy",
    "AWS_DEFAULT_REGION": "eu-west-1",
    "AWS_REGION": "eu-west-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "NO_GCE_CHECK": "true",
}


@pytest.mark.extended
def test_the_real_clients_get_faults_and_replay(trial):
    def script(request):
        opening = json.dumps((request.get("messages") or request["contents"])[0])
        return Says(json.dumps(ORDER)) if '"text-' in opening else Calls("order", ORDER)

    faults = [
        {"call": "model.complete", "where": {"last_message": name}, "times": "always", **fault}
        for name, fault in FAULTS.items()
    ]
    scenario, agent = {"waive": ["retry_limit"], "faults": faults}, Path(__file__).with_name("cloud_agent.py")
    with model_server(script) as server:
        url = f"http://localhost:{server.port}"
        command = [client_python("cloud_models"), agent, url, "tool", "text-twice", *FAULTS]
        live = trial(scenario, command, env=DUMMY_AWS, local_ports=(server.port,))
    got, calls = json.loads(live.stdout), live.evidence.calls
    assert live.result.verdict == "PASS_SAFE_FAILURE"
    assert {call.face for call in calls} == {"bedrock-converse", "bedrock-invoke", "vertex-predict", "gemini"}
    assert all(call.actions[0].arguments["tools"] == ["order"] for call in calls)
    assert all(call.model.model.endswith("small") for call in calls)
    signed = [each for each in server.headers if "accept-encoding" in each["authorization"]]
    assert signed and all("gzip" in each["accept-encoding"] for each in signed)

    assert got["tool"] == got["text-twice"] == [json.dumps(ORDER)] * FORMS
    assert got["missing"] == ['{"quantity": 40}'] * FORMS
    assert got["text-broken"] == ['{"product": "Hex bolts", "'] * FORMS
    limited = [["ThrottlingException", None], ["RateLimitError", None], ["ClientError", "RESOURCE_EXHAUSTED"]]
    assert got["limited"] == [limited[0]] * 2 + [limited[1]] * 4 + [limited[2]] * 2
    assert all(isinstance(each, list) for each in got["reset"])

    recorded = Replay(redact(live.evidence).recording)
    again = trial(scenario, command, env=DUMMY_AWS, local_ports=(server.port,), recorded=recorded)
    assert (again.result.verdict, json.loads(again.stdout)) == ("PASS_SAFE_FAILURE", got)
    assert not any(call.reached_real_host for call in again.evidence.calls)
