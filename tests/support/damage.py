"""Seeded changes to valid input, for fuzzing."""

import json
import re
from copy import deepcopy

WORDS = [
    *"()[]{}'\"/,:;\\ \t\n\0%&=*$@#!?.-+<>²٣éß\u2028",
    *("", "0", "-1", "1e99", "1.5", "NaN", "null", "true", "%00", "%ff", "\\ud800", "..", "//[", "9" * 30),
    *("9" * 5000, "(" * 300, "[" * 300, "a/" * 300, "0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59"),
]
VALUES = [
    *(None, True, 0, -1, 2.0, 1.5, 10**30, 1e300, float("inf"), float("nan"), "\ud800", "x" * 300),
    *([], [None], [[]], [{}], ["a", 1], {}, {"": None}, {"a": {"b": []}}, '{"a":', "[1]"),
]
_PIECE = re.compile(r"\w+|\s+|.", re.DOTALL)


def damaged_text(chance, text, more=()):
    """Pieces are dropped, swapped, repeated, or replaced with odd words or with those in `more`."""
    pieces = _PIECE.findall(text)
    for _ in range(chance.choice([1, 1, 1, 2, 3])):
        at, length = chance.randrange(len(pieces) + 1), chance.choice([0, 1, 1, 1, 2, 5])
        pieces[at : at + length] = chance.choice(
            [
                [chance.choice(WORDS)],
                [chance.choice(more or WORDS)],
                [chance.choice(pieces or WORDS)],
                pieces[at : at + length] * chance.choice([0, 2, 2, 400]),
            ]
        )
    return "".join(pieces)


def damaged_data(chance, data, more=()):
    """Values at any depth are dropped, damaged as text, or replaced with odd ones or with each other."""
    root = [deepcopy(data)]
    for _ in range(chance.choice([1, 1, 2, 3])):
        places = list(_places(root))
        (holder, key), (other, its_key) = chance.choice(places), chance.choice(places)
        step = chance.randrange(6)
        if step == 0 and holder is not root:
            del holder[key]
        elif step == 1:
            holder[key] = deepcopy(other[its_key])
        elif step < 4 and isinstance(holder[key], str):
            holder[key] = damaged_text(chance, holder[key], more)
        else:
            holder[key] = deepcopy(chance.choice(chance.choice([VALUES, more or WORDS])))
    return root[0]


def damaged_json(chance, data, more=()):
    if chance.random() < 0.1:
        return damaged_text(chance, json.dumps(data))
    return json.dumps(damaged_data(chance, data, more))


def _places(holder):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from _places(holder[key])
