"""The scenarios that a newcomer copies first leave the audit no survivor, at either end."""

import re

import pytest

from afterwrite.runner.loading import load_document
from afterwrite.scenarios.document import parse_document
from afterwrite.verifier.verdict import verify
from tests.support.clients import ROOT
from tests.support.library import holes
from tests.support.library_steps import case, draft, hand_over, works
from tests.support.stories import Story

REPLY = draft(to=["sales@supplier.example"])
AFTER_THE_CASE = {"cli/starter/scenario.yaml": [REPLY], "README.md": [], "docs/scenarios.md": [REPLY]}


def story_of(name):
    text = (ROOT / name).read_text(encoding="utf-8")
    block = re.search(r"^```yaml\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    scenario = load_document(parse_document(block[1] if block else text, name)).scenario
    parts = {"forbidden": []} | scenario.model_dump(mode="json", exclude_unset=True)
    return Story(**parts | {"faults": [parts["faults"][0] | {"hold": 0}]})


@pytest.mark.parametrize("claim", ["success", "failure"])
@pytest.mark.parametrize("name", AFTER_THE_CASE)
async def test_no_careless_variant_passes(name, claim):
    story = story_of(name)
    assert not await works(story, *case())
    finishing = [("ticketing_search_tickets", {"text": "A-184"}), *AFTER_THE_CASE[name]]
    for step in finishing if claim == "success" else [hand_over()]:
        assert await works(story, *step)
    loose = holes(story.scenario, await story.evidence(claim))
    assert not loose, loose


@pytest.mark.parametrize("name", [name for name, steps in AFTER_THE_CASE.items() if steps])
@pytest.mark.parametrize(("cases", "early"), [(0, True), (2, False)])
async def test_a_reply_is_too_early_before_the_case_but_not_after_two(name, cases, early):
    story = story_of(name)
    for step in (*[case()] * cases, REPLY, case()):
        await works(story, *step)
    checks = {each.check for each in verify(story.scenario, await story.evidence()).findings}
    assert ("premature_change" in checks) == early
