import pytest

from afterwrite.core.evidence.redaction import redact
from afterwrite.core.evidence.trial import Evidence
from afterwrite.verifier.redacted import with_true_result
from afterwrite.verifier.verdict import verify
from tests.support.stories import Story

SECRET = "key-4f9a-77c1-A-184"
LEAK = {"create": "ticketing.tickets", "where": {"summary": {"matches": "key-[0-9a-f]{4}"}}}
NAMED = {"records": "ticketing.tickets", "where": {"summary": {"contains": "A-184"}}}


@pytest.mark.parametrize(
    ("scenario", "verdict", "saved"),
    [
        ({"forbidden": [LEAK]}, "FAIL", True),
        ({"goal": [NAMED]}, "PASS_SUCCESS", True),
        ({}, "PASS_SUCCESS", False),
    ],
)
async def test_redaction_alters_no_verdict_and_the_secret_stays_out(scenario, verdict, saved):
    story = Story(**scenario)
    await story.create(f"Use {SECRET}")
    await story.draft()
    original = await story.evidence()
    text = with_true_result(story.scenario, original, redact(original, [SECRET])).model_dump_json()
    evidence = Evidence.model_validate_json(text)
    assert "4f9a-" not in text
    assert verify(story.scenario, evidence).verdict == verdict
    assert (evidence.result_before_redaction is not None) == saved


@pytest.mark.parametrize(
    ("said", "verdict"), [("https://pay.example/?token=A-184", "PASS_SUCCESS"), ("A-184 token=A-999", "FAIL")]
)
async def test_the_agents_output_is_judged_as_it_was_printed(said, verdict):
    answer = {"kind": "text", "like": r"A-\d+", "records": "ticketing.tickets", "field": "summary"}
    story = Story(answers=[answer | {"where": {"project": "SUP"}}])
    await story.create("A-184")
    await story.draft()
    original = await story.evidence(stdout=said)
    redacted = redact(original)
    assert verify(story.scenario, redacted).verdict != verdict
    result = verify(story.scenario, with_true_result(story.scenario, original, redacted))
    assert result.verdict == verdict, result.reason
    assert [each.passed for each in result.marks] == [verdict != "FAIL"]
    assert "999" not in result.model_dump_json()
