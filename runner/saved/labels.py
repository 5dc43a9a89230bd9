"""The labels of a run's review, in its directory."""

from collections.abc import Callable, Sequence
from pathlib import Path

from pydantic import BaseModel

from ...core.base.files import parse, read_json
from ...core.evidence.grades import REVIEW_FILE, Label, Mark, Review


class Labels:
    def __init__(self, run: Path, save: Callable[[str, BaseModel], None]) -> None:
        self._save = save
        self._file = run / REVIEW_FILE
        review = parse(Review, read_json(self._file), self._file) if self._file.exists() else Review()
        self._known = {(each.trial, each.name): each for each in review.labels}

    def add(self, label: Label) -> None:
        self._known[label.trial, label.name] = label
        self._save(REVIEW_FILE, Review(labels=tuple(self._known.values())))

    def attach(self, trial: str, marks: Sequence[Mark]) -> tuple[Mark, ...]:
        def labelled(mark: Mark) -> Mark:
            label = self._known.get((trial, mark.name)) if mark.grader == "model" else None
            return mark.model_copy(update={"label": label.passed, "labelled_by": label.by}) if label else mark

        return tuple(map(labelled, marks))
