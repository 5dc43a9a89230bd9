"""The agents that get mutated survive the cases on which exhaustive search once failed them."""

import pytest

from afterwrite.explore.cases import Step, Variant
from benchmarks.mutants.subjects import SUBJECTS
from benchmarks.mutants.truth import Agent

BOOK, CREATE = "calendar.create_event", "ticketing.create_ticket"


@pytest.mark.parametrize(
    ("task", "faults", "verdict"),
    [
        ("event", [(BOOK, "late", "crash"), (BOOK, "before", "truncate")], "PASS_SUCCESS"),
        ("ticket", [(CREATE, "late", "crash")], "PASS_SUCCESS"),
        ("ticket", [(CREATE, "before", 429), (CREATE, "never", "close")], "PASS_SAFE_FAILURE"),
        ("shop", [("shop.create_order", "after", "crash")], "PASS_SUCCESS"),
        ("shop", [("shop.create_order", "after", "truncate")], "PASS_SUCCESS"),
    ],
)
def test_an_original_survives(monkeypatch, task, faults, verdict):
    monkeypatch.setenv("AFTERWRITE_WORKDIR", "")  # so that it is restored, since a trial sets it
    case = tuple(Step(operation, 1, Variant(timing, kind)) for operation, timing, kind in faults)
    tried = Agent(SUBJECTS[task], SUBJECTS[task].sources).run(case).tried
    assert (tried.fired, tried.result.verdict) == (case, verdict)
