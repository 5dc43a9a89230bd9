from afterwrite.report.timeline import Gap, abridge, timeline
from tests.support.stories import Story, fault


async def rows(story):
    return [
        " ".join(["sends"] * step.begins + [each.fate for each in step.effects] + ["ends"] * step.ends)
        for step in timeline(await story.evidence())
    ]


async def test_an_undisturbed_call_is_one_row():
    story = Story()
    await story.create()
    await story.search()
    assert await rows(story) == ["sends committed ends", "sends ends"]


async def test_the_commit_stands_before_the_lost_reply():
    story = Story(fault("after"))
    await story.create()
    assert await rows(story) == ["sends committed", "ends"]


async def test_a_late_commit_stands_after_the_read_that_missed_it():
    story = Story(fault("during", commit="late"))
    await story.create()
    await story.search()
    assert await rows(story) == ["sends", "ends", "sends ends", "late"]


async def test_a_lost_write_differs_from_one_that_never_arrived():
    story = Story(fault("before"), fault("during", commit="never", call="mail.create_draft"))
    await story.create()
    await story.draft()
    assert await rows(story) == ["sends never_arrived", "ends", "sends dropped", "ends"]


async def test_a_partial_commit_shows_both_parts():
    story = Story(fault("during", commit="partial", keep=1))
    await story.create_many("One", "Two")
    assert await rows(story) == ["sends committed dropped", "ends"]


async def test_abridging_keeps_what_is_cited_and_counts_the_rest():
    story = Story()
    for _ in range(4):
        await story.search()
    await story.create()
    await story.search()
    steps = timeline(await story.evidence())
    assert abridge(steps, 2, calls={steps[2].call.id}) == [Gap(2), steps[2], Gap(1), steps[4], Gap(1)]
    assert abridge(steps, 6) == steps
