"""afterwrite review"""

import random
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.base.errors import UserError
from . import common

if TYPE_CHECKING:
    from ..core.evidence.grades import Grade

_ANSWERS = {"y": True, "yes": True, "j": True, "ja": True, "n": False, "no": False, "nein": False}


def review(
    run_dir: common.RunDir,
    sample: Annotated[int, typer.Option(min=1, metavar="N", help="How many grades to draw.")] = 20,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed draws the same sample.")] = 0,
    by: Annotated[str, typer.Option(metavar="NAME", help="Who gives the labels, for the report.")] = "",
    lang: common.Language = common.Lang.en,
) -> None:
    """Grade a sample of what the model judge graded, without seeing its answers.

    Each label is saved at once. Run the command again to go on.
    """
    from ..api._outputs import write_outputs
    from ..core.evidence.grades import Label
    from ..report.judging import agreement_text
    from ..report.language import Language
    from ..report.text import visible
    from ..runner.saved.directory import RunDirectory
    from ..runner.saved.signatures import require_unsigned

    directory = RunDirectory.open(run_dir, writing=True)
    directory.custody.require_intact("reviewed")
    require_unsigned(run_dir)
    trials = [trial for scenario in directory.rejudge().scenarios for trial in scenario.trials]
    graded = [
        (t, mark) for t in trials for mark in t.marks if mark.grader == "model" and mark.passed is not None
    ]
    if not graded:
        raise UserError(f"{run_dir}: holds no grades from a model, so there is nothing to review.")
    # A prefix of one shuffle, so that a larger sample keeps the labels of a smaller one.
    random.Random(seed).shuffle(graded)
    drawn = graded[:sample]
    for number, (trial, mark) in enumerate(drawn, 1):
        if mark.label is None:
            grade = next(each for each in directory.load(trial)[1].grades if each.name == mark.name)
            print(visible(f"\n{number} of {len(drawn)}\n{_question(grade)}"))
            if (passed := _answer()) is None:
                break
            directory.labels.add(Label(trial=trial.evidence, name=mark.name, passed=passed, by=by))
    result = directory.rejudge()
    write_outputs(directory, result, lang.value)
    if result.judging is not None:
        print(visible(f"\n{agreement_text(result.judging, Language(lang.value))}"))


def _question(grade: "Grade") -> str:
    """Neither the judge's answer nor the trial's name, by which that could be looked up."""
    parts = (f"  {name}: " + "\n    | ".join(text.splitlines()) for name, text in grade.material.items())
    return "\n".join([*parts, f"Is this true? {grade.rubric}"])


def _answer() -> bool | None:
    """There is no skipping, since leaving out the hard cases would flatter the judge."""
    while True:
        try:
            given = input("y, n, or q to stop: ").strip().lower()
        except (EOFError, KeyboardInterrupt):
            return None
        if given in _ANSWERS or given == "q":
            return _ANSWERS.get(given)
