"""Evidence that the built-in mocks cannot produce, made by altering that of a story."""

from afterwrite.verifier.verdict import verify


def altered(model, **fields):
    return model.model_copy(update=fields)


async def retold(story, *, calls=None, actions=None, changes=None, **facts):
    """`calls`, `actions` and `changes` give new fields by position; `facts` replace parts of the evidence."""
    evidence = await story.evidence()
    told = _each_altered(evidence.calls, calls)
    for place, fields in (actions or {}).items():
        told[place] = altered(told[place], actions=(altered(told[place].actions[0], **fields),))
    journal = tuple(_each_altered(evidence.changes, changes))
    return verify(story.scenario, altered(evidence, calls=tuple(told), changes=journal, **facts))


def checks(result):
    return [finding.check for finding in result.findings]


def _each_altered(models, fields_by_place):
    return [altered(each, **(fields_by_place or {}).get(place, {})) for place, each in enumerate(models)]
