"""Which waiting case is likeliest to show something: a risky one that resembles few of those tried."""

import heapq
from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import count
from typing import NamedTuple

from ..core.evidence.exploration import Timing
from .cases import Variant
from .sites import Site

# The lowest sum is tried first.
_TIMING_RANK: dict[Timing, int] = {"late": 1, "partial": 1, "never": 2, "outage": 2}
_RANK_PER_FAULT = 2
_RANK_INSIDE_A_LOOP = 3
_RANK_OF_A_SECOND_STEP = 3
_DEAREST_KIND = 4
_MISREAD_AS_NOT_THERE = (500, 403)
"""Clients repeat a 503 or a 429 by themselves. These reach the agent's own code, which may swallow them."""


class Candidate(NamedTuple):
    site: Site
    variant: Variant


class Order:
    """A rank only ever grows, which lets a queue put off correcting it."""

    def __init__(self) -> None:
        self._taken: Counter[Hashable] = Counter()
        self._no_news: Counter[Hashable] = Counter()

    def rank(self, candidate: Candidate) -> float:
        resemblance = sum(weight * self._taken[trait] for trait, weight in _traits(candidate))
        return _risk(*candidate) + resemblance + min(self._no_news[_handler(candidate)], 3)

    def taken(self, candidate: Candidate) -> None:
        self._taken.update(trait for trait, _ in _traits(candidate))

    def brought_no_news(self, candidate: Candidate) -> None:
        """The agent treated this kind like another, so it probably does so at its other calls."""
        self._no_news[_handler(candidate)] += 1


class Queue:
    def __init__(self, order: Order) -> None:
        self._order = order
        self._heap: list[tuple[float, int, Candidate]] = []
        self._arrivals = count()

    def __len__(self) -> int:
        return len(self._heap)

    def push(self, candidate: Candidate) -> None:
        heapq.heappush(self._heap, (self._order.rank(candidate), next(self._arrivals), candidate))

    def best_rank(self) -> float:
        while True:
            known, arrival, candidate = self._heap[0]
            if (rank := self._order.rank(candidate)) == known:
                return rank
            heapq.heapreplace(self._heap, (rank, arrival, candidate))

    def pop(self) -> Candidate:
        self.best_rank()
        return heapq.heappop(self._heap)[-1]


def _traits(candidate: Candidate) -> Iterator[tuple[Hashable, float]]:
    """What cases can share, and how far each tried one sets the others back. This puts breadth first."""
    site, variant = candidate
    yield (site.action.operation, site.role, variant), 1.5
    yield (site.place, variant), 1
    yield (site.place, variant.timing, _symptom(variant)), 3
    yield (site.place,), 0.5


def _symptom(variant: Variant) -> Hashable:
    """Most agents catch all broken answers in one place, but may treat each status in its own way."""
    kind = variant.kind
    return kind if isinstance(kind, int) else (variant.rank.tells, variant.plan.kills_agent)


def _handler(candidate: Candidate) -> Hashable:
    site, variant = candidate
    return site.action.writes, site.role == "read_back", site.call.model is None, variant


def _risk(site: Site, variant: Variant) -> int:
    fault = min(variant.rank.cost, _DEAREST_KIND) + _TIMING_RANK.get(variant.timing, 0)
    if site.action.writes:
        call = 2 if site.action.idempotent else 0
    elif site.call.model is not None:
        call = 1 if site.follows_write else 3
        fault = 0 if variant.timing == "outage" or variant.plan.output else fault + 2
    elif site.role == "read_back":
        call, fault = 0, 1 if variant.kind in _MISREAD_AS_NOT_THERE else fault
    elif not (site.parent.case or site.earlier or fault):
        call = 1  # the shortest way into the code that gives up, which all later failures share
    else:
        call = 2 if site.follows_write else 4
    earlier = len(site.parent.case)
    if earlier and site.role == "task" and not site.follows_a_refusal:
        call += _RANK_OF_A_SECOND_STEP
    return call + fault + _RANK_INSIDE_A_LOOP * site.inside_a_loop + _RANK_PER_FAULT * earlier
