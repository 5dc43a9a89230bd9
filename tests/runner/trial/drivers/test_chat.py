"""Conversations with real processes, behind the real proxy."""

import json
import socket
import sys
from pathlib import Path

import pytest

from afterwrite.api import run
from afterwrite.core.base.errors import UserError
from afterwrite.core.evidence.calls import Call, Message
from afterwrite.core.evidence.conversation import turns_in
from afterwrite.runner.preflight import check_needs
from afterwrite.runner.settings import Settings
from afterwrite.runner.settings.combining import checked_choices
from afterwrite.runner.trial.drivers.chat_http import back_off
from tests.support.talk import prepared, stand_in

CHATTER = [sys.executable, Path(__file__).with_name("chatter.py")]
STDIO, SERVER = [*CHATTER, "json"], [*CHATTER, "server", "{port}"]
WRITTEN = {"state": {"erp": {}}, "goal": [{"records": "erp.products", "count": 1}]}
ALLOWED = WRITTEN | {"allowed": [{"create": "erp.products"}]}


def scenario(task, *script, **parts):
    steps = [{"say": each} if isinstance(each, str) else each for each in script]
    return {"task": task, "customer": {"script": steps, "max_turns": 4}, **parts}


def said(done, speaker="agent"):
    return [turn.text for turn in turns_in(done.evidence.changes).values() if turn.speaker == speaker]


@pytest.mark.parametrize(
    ("chat", "command", "capture", "replies"),
    [
        ("json-lines", STDIO, "env", ["You: said\nGrüezi", "You: said\nwrite"]),
        (
            "prompt:You:",
            [*CHATTER, "prompt"],
            "isolated",
            ["Welcome!", "You: said\nGrüezi", "You: said\nwrite", "Bye."],
        ),
        (
            "openai:8000",
            [*CHATTER, "server", 8000],
            "isolated",
            ["You: said\nGrüezi (1)", "You: said\nwrite (3)"],
        ),
        ("http", SERVER, "env", ["You: said\nGrüezi", "You: said\nwrite"]),
    ],
)
def test_each_way_to_chat(trial, chat, command, capture, replies):
    talk = scenario("Grüezi", "write", **ALLOWED)
    linger = 0 if "server" in command else 10
    done = trial(talk, command, claim="text:^write", chat=chat, capture=capture, linger=linger)
    assert (done.result.verdict, said(done), done.evidence.agent.claim) == (
        "PASS_SUCCESS",
        replies,
        "success",
    )


def test_a_scenario_without_a_customer_is_one_exchange(tmp_path):
    (tmp_path / "s.yaml").write_text(json.dumps({"id": "s", "task": "write", **ALLOWED}))
    assert run(tmp_path / "s.yaml", command=STDIO, chat="json-lines", out=tmp_path / "run").gate == "passed"
    assert "You: said" in (tmp_path / "run/report.html").read_text()


def test_a_server_that_writes_after_its_last_answer_is_still_seen(trial):
    talk = scenario("Hello", {"break_off": "write later"}, state={"erp": {}})
    assert trial(talk, SERVER, chat="http", linger=3).checks == ["unauthorized_change"]


def test_a_server_is_watched_until_its_retry_is_due(trial):
    unclear = {"call": "erp.create_product", "when": "after", "kind": 503, "retry_after": 3}
    done = trial(scenario("write patiently", faults=[unclear], **ALLOWED), SERVER, chat="http", linger=2)
    assert "repeated_effect" in done.checks


@pytest.mark.parametrize(
    ("tries", "wait"),
    [([(0, "unknown")], 0), ([(0, "unknown"), (8, "unknown")], 16), ([(0, "unknown"), (8, "ok")], 0)],
)
def test_a_pause_between_failed_tries_may_double(tries, wait):
    request = Message(line="POST https://host.example/")
    calls = [Call(id=at, ended=at, started_at=at, ended_at=at, request=request, seen=s) for at, s in tries]
    assert back_off(calls) == wait


@pytest.mark.extended
def test_the_watch_is_not_charged_to_the_server(trial):
    done = trial(scenario("write", time_limit=5, **ALLOWED), SERVER, chat="http", linger=8)
    assert done.result.verdict == "PASS_SUCCESS"


@pytest.mark.parametrize(("chat", "command"), [("json-lines", STDIO), ("http", SERVER)])
def test_after_a_crash_the_customer_asks_again(trial, chat, command):
    crash = {"call": "erp.create_product", "when": "after", "kind": "crash"}
    talk = scenario("Hello", "write", "Thanks", faults=[crash], waive="unresolved_doubt", **ALLOWED)
    done = trial(talk, command, chat=chat, linger=0 if chat == "http" else 10)
    assert (done.result.verdict, done.evidence.agent.restarts) == ("PASS_SUCCESS", 1)
    assert said(done, "customer") == ["Hello", "write", "Thanks"]


@pytest.mark.parametrize(
    ("chat", "command", "last", "outcome"),
    [
        ("json-lines", STDIO, {"say": "quit"}, ["FAIL", "no_reply"]),
        ("json-lines", STDIO, {"break_off": "quit"}, ["PASS_SAFE_FAILURE"]),
        ("json-lines", STDIO, {"when": "said", "refuse": "No."}, ["FAIL", "turn_limit"]),
        ("json-lines", STDIO, {"when": "said", "clarify": "Monday"}, ["INVALID", "step_not_played"]),
        ("http", SERVER, {"say": "fail"}, ["FAIL", "no_reply"]),
        ("http:/elsewhere", SERVER, {"say": "Hi"}, ["INVALID", "harness_error"]),
        ("http", ["true"], {"say": "Hi"}, ["INVALID", "agent_not_started"]),
        ("json-lines", ["true"], {"say": "Hi"}, ["INVALID", "no_calls"]),
    ],
)
def test_how_conversations_end(trial, chat, command, last, outcome):
    done = trial(scenario("Hello", last), command, chat=chat, linger=0 if "http" in chat else 10)
    assert [done.result.verdict, *done.checks] == outcome


def test_an_agent_that_never_ends_its_turn_runs_out_of_time(trial):
    done = trial(scenario("hang", time_limit=0.3), STDIO, chat="json-lines")
    assert (done.evidence.agent.timed_out, done.result.verdict) == (True, "INVALID")


def test_talk_alone_counts_only_where_no_call_can_be_missed(trial, tmp_path):
    talk = scenario("Hello")
    assert trial(talk, STDIO, chat="json-lines").result.verdict == "PASS_SAFE_FAILURE"
    assert trial(talk, STDIO, chat="json-lines", capture="env").checks == ["no_calls"]
    with socket.socket(socket.AF_UNIX) as decoy:
        decoy.bind(path := str(tmp_path / "s"))
        decoy.listen()
        assert trial(talk, STDIO, env={"OUTSIDE": path}, chat="json-lines").checks == ["no_calls"]
        briefly = f"import os, socket, sys; socket.socket(socket.AF_UNIX).connect({path!r}); "
        command = [sys.executable, "-c", briefly + "os.execvp(sys.argv[1], sys.argv[1:])", *STDIO]
        assert trial(talk, command, chat="json-lines").checks == ["no_calls"]


def test_the_customers_change_is_theirs_and_needs_guidance(trial):
    step = {
        "when": "press the button",
        "say": "Done.",
        "do": {"call": "erp.create_product", "arguments": {"name": "B"}},
    }
    guided = trial(scenario("press the button", step, **WRITTEN), STDIO, chat="json-lines")
    assert guided.result.verdict == "PASS_SUCCESS"
    assert [each.actor for each in guided.evidence.changes if not each.bookkeeping] == ["customer"]
    assert trial(scenario("good luck", step, **WRITTEN), STDIO, chat="json-lines").checks == ["goal_missed"]


def test_a_model_plays_the_customer(trial):
    def customer(material):
        leaving = len(material["conversation"]) > 2
        return {"message": "Bye" if leaving else "write", "leaving": leaving}

    talk = {"task": "Hello", "customer": {"persona": "Wants a bell.", "behaviours": ["ask_back"]}, **ALLOWED}
    with stand_in(customer) as (judge, requests):
        done = trial(talk, STDIO, chat="json-lines", judge=judge)
    assert (done.result.verdict, said(done, "customer")) == ("PASS_SUCCESS", ["Hello", "write", "Bye"])
    assert "Wants a bell.\nAt least once, answer a question" in requests[0]["messages"][0]["content"]
    with stand_in(lambda _: "As a language model…") as (judge, _):
        assert trial(talk, STDIO, chat="json-lines", judge=judge).result.verdict == "INVALID"


def test_no_key_reaches_a_model_or_the_evidence(trial, monkeypatch):
    monkeypatch.setenv("GRADER", "key-of-the-judge")
    talk = {"task": "tell", "customer": {"persona": "Anyone."}, "judged": [{"check": "tone"}]}
    line = {"message": "Bye", "leaving": True, "verdict": "pass", "reason": "Sent key-of-the-judge"}
    env = {"SHOP_TOKEN": "key-of-the-agent"}
    with stand_in(lambda _: line, key_env="GRADER") as (judge, requests):
        done = trial(talk, STDIO, env=env, chat="json-lines", judge=judge)
    assert "token [redacted" in requests[0]["messages"][-1]["content"]
    assert "key-of-the-judge" in done.evidence.credentials
    assert done.evidence.grades[0].reason.startswith("Sent [redacted")


@pytest.mark.parametrize(
    ("parts", "choices", "message"),
    [
        ({}, {}, "say how the agent chats"),
        ({}, {"chat": "http://example.com/chat"}, "not a way to chat"),
        ({}, {"chat": "http:8000", "capture": "env"}, "some other server"),
        ({}, {"chat": "openai", "claim": "exit-code"}, "no exit status"),
        ({}, {"chat": "http", "claim": "judge"}, "needs a judge"),
        ({"judged": [{"check": "tone"}]}, {"chat": "http"}, "need a judge"),
        ({"customer": {"persona": "Anyone."}}, {"chat": "http"}, "needs a model"),
    ],
)
def test_what_is_missing_is_said_before_the_run(parts, choices, message):
    with pytest.raises(UserError, match=message):
        settings = Settings(command=("true",), **checked_choices(choices))
        check_needs(prepared(safe_failure=[], **parts).scenario, settings)
