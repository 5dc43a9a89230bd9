"""What holds for all advice."""

import re

from afterwrite.core.evidence.findings import FINDINGS
from afterwrite.sandbox.builtin import BUILTIN
from afterwrite.verifier.advice import CAUSES, HTTP_CLIENTS, KEY
from tests.support.advice import advice_in, ended
from tests.support.stories import Story, fault
from tests.verifier.advice import test_clients, test_findings, test_processes, test_safe_ways

HINTS = [*(hint for system in BUILTIN.catalog.systems for hint in system.hints), *HTTP_CLIENTS, KEY]
TEXTS = {
    **{name: kind.advice for name, kind in FINDINGS.items()},
    **{f"cause.{name}": text for name, text in CAUSES.items()},
    **{f"{'client' if each.user_agent else 'way'}.{each.name}": each.text for each in HINTS},
}


def test_no_advice_lacks_its_proof():
    proven = {*test_findings.PROOFS, *test_safe_ways.PROOFS, *test_processes.PROOFS}
    assert proven | {name for name, *_ in test_clients.PROOFS} == {*TEXTS, "client.unknown"}


def test_both_languages_name_the_same_settings():
    def settings(text):
        return set(re.findall("`(.*?)`", text.replace("NUMMER", "KEY")))

    assert [name for name, text in TEXTS.items() if settings(text.en) != settings(text.de)] == []


def test_a_hint_names_a_face_and_operations_of_its_system():
    for system in BUILTIN.catalog.systems:
        for hint in system.hints:
            assert hint.face in system.faces
            assert set(hint.operations) <= {each.name for each in system.operations}


async def test_a_run_without_hints_gets_the_general_advice():
    story = Story(fault())
    for _ in range(2):
        await story.create()
    scenario, evidence = await ended(story)
    bare = [each.model_copy(update={"hints": ()}) for each in evidence.world.catalog.systems]
    world = evidence.world.model_copy(update={"catalog": type(evidence.world.catalog)(systems=bare)})
    released = advice_in(scenario, evidence.model_copy(update={"world": world}))
    assert advice_in(scenario, evidence).keys() - released.keys() == {"way.jira_issue"}
    assert "blind_retry" in released
