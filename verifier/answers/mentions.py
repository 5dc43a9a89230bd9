"""Values as a text states them, and how they compare with the right one."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import regex

from .hedges import hedge_on

V = TypeVar("V", bound=Hashable)


@dataclass(frozen=True)
class Mention(Generic[V]):
    text: str
    start: int
    end: int
    readings: frozenset[V]
    """What it can mean. Empty when it cannot be read."""


@dataclass
class Statement:
    """What one message says about a value."""

    ordered: bool = True
    """Whether the value is of a kind that has a more and a less."""
    right: set[str] = field(default_factory=set[str])
    """The parts of the value that it states, such as "date" and "time"."""
    wrong: list[str] = field(default_factory=list[str])
    ambiguous: list[str] = field(default_factory=list[str])

    def weigh(
        self, text: str, mentions: Iterable[Mention[V]], right: V | None, part: str, also: Iterable[V] = ()
    ) -> None:
        tolerated = set(also)
        for each in mentions:
            if list(each.readings) == [right]:
                self.affirm(text, each.start, each.end, part)
            elif not each.readings or right in each.readings:
                self.ambiguous.append(each.text)
            elif not each.readings <= tolerated:
                self.wrong.append(each.text)

    def affirm(self, text: str, start: int, end: int, part: str) -> None:
        """The right value counts only where it is neither denied nor given as a mere bound."""
        if hedged := hedge_on(text, start, end, ordered=self.ordered):
            self.ambiguous.append(hedged)
        else:
            self.right.add(part)


@dataclass(frozen=True)
class Truth:
    """A record's value, ready to be held against messages."""

    shown: str
    parts: frozenset[str]
    """What a complete answer states."""
    examine: Callable[[str], Statement]


def mention(found: regex.Match[str], readings: Iterable[V]) -> Mention[V]:
    return Mention(found[0].strip(), found.start(), found.end(), frozenset(readings))


def readings_of(mentions: Iterable[Mention[V]]) -> set[V]:
    return {reading for each in mentions for reading in each.readings}


def blanked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """The text with these stretches hidden from further searches, and all else in its place."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = "\0" * (end - start)
    return "".join(characters)
