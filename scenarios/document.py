"""A YAML or JSON file as plain data that knows the line of each of its values."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import JsonValue

from ..core.base.errors import ContentError, UserError
from ..core.base.model import Location
from .parsing import Places, parse_yaml
from .text import printable, read_text

MAX_MISTAKES = 50


@dataclass(frozen=True, eq=False)
class Document:
    name: str
    data: JsonValue
    places: Places = field(default_factory=Places)
    """Empty for data that came from no file."""
    fragments: tuple[str, ...] = ()
    """The files that were merged into it."""

    def line(self, location: Location) -> int | None:
        """The line of a value, or of the nearest one around it that exists."""
        lines = (self.places.line(container, key) for container, key, _ in self._steps(location))
        return [self.places.first, *lines][-1]

    def home(self, location: Location) -> Path:
        """The directory to which a path that was written there is relative."""
        return Path(self._origin(location)[0]).parent

    def is_blank(self, location: Location) -> bool:
        """Nothing was written there, not even `null`."""
        steps = list(self._steps(location))
        return len(steps) == len(location) > 0 and self.places.is_blank(*steps[-1][:2])

    def describe(self, location: Location, message: str) -> str:
        """`file:line: path: message`"""
        line = self.line(location)
        name, location = self._origin(location)
        path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in location)
        parts = (name if line is None else f"{name}:{line}", path.removeprefix(".")[:200], message)
        return printable(": ".join(part for part in parts if part).strip())

    def refusal(self, mistakes: Iterable[ContentError]) -> UserError:
        """All mistakes as one error, in the file's order."""
        ordered = sorted(mistakes, key=lambda e: (self._origin(e.location)[0], self.line(e.location) or 0))
        lines = list(dict.fromkeys(self.describe(each.location, each.message) for each in ordered))
        if len(lines) > MAX_MISTAKES:
            lines[MAX_MISTAKES:] = [f"{self.name}: and more; these are the first {MAX_MISTAKES} mistakes."]
        return UserError("\n".join(lines))

    def _origin(self, location: Location) -> tuple[str, Location]:
        """The file in which a value was written, which may be a fragment, and its place there."""
        name, place = self.name, list(location)
        for depth, (container, key, _) in enumerate(self._steps(location)):
            name, place[depth] = self.places.origins.get((id(container), key), (name, key))
        return name, tuple(place)

    def _steps(self, location: Location) -> Iterator[tuple[JsonValue, str | int, JsonValue]]:
        value = self.data
        for part in location:
            container = value
            if isinstance(container, dict) and part in container:
                value = container[str(part)]
            elif isinstance(container, list) and isinstance(part, int) and part < len(container):
                value = container[part]
            else:
                return
            yield container, part, value


def read_document(path: Path) -> Document:
    """Raises UserError for a file that is unreadable, malformed or beyond the limits."""
    return parse_document(read_text(path), str(path))


def parse_document(text: str, name: str) -> Document:
    return Document(name, *parse_yaml(text, name))
