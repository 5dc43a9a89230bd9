"""Proofs of advice. A proof tells one story twice: with a careless agent, and with it changed as advised."""

from afterwrite.verifier.advice import with_advice
from afterwrite.verifier.verdict import verify


class Proofs(dict):
    """By the name of the advice. Each takes `mended`, and gives a scenario and its evidence."""

    def of(self, *names):
        def add(proof):
            assert self.keys().isdisjoint(names)
            self.update(dict.fromkeys(names, proof))
            return proof

        return add


def advice_in(scenario, evidence):
    """The English texts by their names."""
    findings = with_advice(verify(scenario, evidence), evidence).findings
    return {each.name: each.text for finding in findings for each in finding.advice}


def assert_proven(name, careless, mended):
    before, after = verify(*careless), verify(*mended)
    assert not before.verdict.startswith("PASS")
    assert name in advice_in(*careless), before.findings
    assert after.verdict.startswith("PASS"), after.findings


async def ended(story, claim="unknown", **agent):
    return story.scenario, await story.evidence(claim, **agent)


def only(collection, *also_allowed, **more):
    """The parts of a scenario whose task is to create one such record."""
    allowed = [{"create": each} for each in (collection, *also_allowed)]
    return {"goal": [{"records": collection, "count": 1}], "allowed": allowed, "forbidden": []} | more
