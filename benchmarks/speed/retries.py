"""A retry loop under `times: always` that is ten times as long, measured as in `doubts`."""

from .doubts import growth


def measure(scratch, quick):
    few = 20 if quick else 100
    yield growth(scratch, "blind repeats of a lost write", "repeats", {"when": "after"}, few, "FAIL")
    yield growth(scratch, "different writes that all fail", "goes_on", {"when": "before"}, few, "FAIL")
    dropped = {"when": "during", "commit": "never"}
    yield growth(scratch, "repeats, each after a search", "looks_and_repeats", dropped, few // 2, "FAIL")
