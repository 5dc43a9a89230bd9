"""Finds the writes that another may repeat, without comparing it with each of them."""

from collections.abc import Hashable, Iterator
from typing import Generic, TypeVar

from .writes import Mark, Write

T = TypeVar("T", bound=Hashable)


class RepeatIndex(Generic[T]):
    """It only narrows: `is_repeat` still decides, and needs a shared mark and topics that hold each other."""

    def __init__(self) -> None:
        self._filed: dict[Hashable, set[T]] = {}
        self._keys: dict[T, list[Hashable]] = {}

    def add(self, item: T, write: Write) -> None:
        keys = self._keys[item] = []
        for mark in write.marks:
            keys += [mark, *((mark, topic) for topic in write.topics)]
            keys.append((mark, "needs", self._rarest(mark, write)))
        for key in keys:
            self._filed.setdefault(key, set()).add(item)

    def discard(self, item: T) -> None:
        for key in self._keys.pop(item, ()):
            self._filed[key].discard(item)

    def near(self, write: Write) -> set[T]:
        return {item for key in self._keys_for(write) for item in self._filed.get(key, ())}

    def _keys_for(self, write: Write) -> Iterator[Hashable]:
        for mark in write.marks:
            if mark == write.wording or not write.topics:
                yield mark
            else:
                yield mark, self._rarest(mark, write)  # those with all its topics
                yield from ((mark, "needs", each) for each in (None, *write.topics))  # those with no other

    def _rarest(self, mark: Mark, write: Write) -> str | None:
        return min(write.topics, key=lambda topic: len(self._filed.get((mark, topic), ())), default=None)
