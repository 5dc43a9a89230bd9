"""The judge and the customer against a real model, served by llama.cpp.

A model this small judges badly. This shows that requests and answers fit together, and nothing more.
"""

import json
import sys

import pytest

from afterwrite.core.evidence.conversation import turns_in
from afterwrite.core.evidence.storage import load_trial
from afterwrite.models.judge.grading import grade_trial
from afterwrite.scenarios.endpoints import Judge
from tests.support.cli import afterwrite
from tests.support.clients import ROOT
from tests.support.llama import served_model
from tests.support.talk import prepared, talked

pytestmark = pytest.mark.extended

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    file = tmp_path_factory.mktemp("model") / "model.gguf"
    with served_model(MODEL, file, "--embeddings", "--pooling", "mean") as port:
        yield f"http://127.0.0.1:{port}/v1"


def test_a_real_model_plays_the_customer_and_grades(url, tmp_path):
    customer = {"persona": "You want your bicycle repaired.", "behaviours": "unclear", "max_turns": 2}
    talk = {"id": "talk", "task": "My bike is broken.", "customer": customer, "safe_failure": []}
    (tmp_path / "talk.yaml").write_text(json.dumps(talk | {"judged": [{"check": "tone"}]}))
    options = ["--chat", "json-lines", "--claim", "judge", "--judge-url", url, "--judge-model", MODEL]
    agent = [sys.executable, ROOT / "examples/customer_service/careful.py"]
    done = afterwrite("run", "talk.yaml", "--out", "run", *options, "--", *agent, cwd=tmp_path, timeout=900)
    _, evidence = load_trial(tmp_path / "run/trials/talk/0")
    turns = list(turns_in(evidence.changes).values())
    print(done.stdout, turns, evidence.grades)
    assert [(turn.speaker, turn.model) for turn in turns[2:]] == [("customer", MODEL), ("agent", "")]
    assert [(each.name, each.model, each.score in (0, 1)) for each in evidence.grades] == [
        ("tone", MODEL, True),
        ("claim", MODEL, True),
    ]


@pytest.mark.parametrize("check", ["faithfulness", "answer_relevance"])
async def test_a_real_model_answers_the_other_requests(url, check):
    documents = (
        {"documents": {"records": "erp.products", "field": "description"}} if check == "faithfulness" else {}
    )
    state = {"erp": {"products": [{"name": "Policy", "description": "Returns are free."}]}}
    ready = prepared(
        task="Are returns free?", state=state, safe_failure=[], judged=[{"check": check, **documents}]
    )
    judge = Judge(url=url, model=MODEL, embeddings={"url": url, "model": MODEL}, timeout=600)
    (grade,), _ = await grade_trial(judge, ready.scenario, talked(ready, "Returns are free."))
    print(grade)
    assert 0 <= grade.score <= 1
