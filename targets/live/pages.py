"""What a web page shows to its reader."""

import re
from collections import Counter
from collections.abc import Iterable
from html.parser import HTMLParser

_UNSHOWN = ("script", "style", "template", "textarea", "datalist", "select")
"""A form's contents may be a draft or a choice on offer, so they are no sign of what is stored."""
_WITHIN_A_LINE = ("a", "b", "code", "em", "font", "i", "mark", "small", "span", "strong", "u", "wbr")
_HEADINGS = ("title", "h1")
"""They name the page, so on a search's page they repeat the query."""
_WORD = re.compile(r"\w+")


class Page(HTMLParser):
    def __init__(self, source: str) -> None:
        super().__init__()
        self._open: Counter[str] = Counter()
        self._pieces: list[str] = []
        self._content: list[str] = []
        self._links: list[str] = []
        # The parser gives up on a marked section that it does not know.
        self.feed(source.replace("<![", "<!"))
        self.close()
        self._text = _spaced("".join(self._pieces))
        self._lines = [*filter(None, map(_spaced, "".join(self._content).split("\0")))]

    def count(self, value: str) -> int:
        """As whole words, however the page wraps or highlights them."""
        return _count(value, self._text)

    def states(self, value: str) -> bool:
        """Outside its menus, which offer every status and every name."""
        return bool(_count(value, " ".join(self._lines)))

    def lists(self, value: str, id: str, others: Iterable[str]) -> bool:
        """As an entry, and not in a sentence: as a link, beside its id, or with only its `others` values."""
        if _count(value, "\0".join(map(_spaced, self._links))):
            return True
        own = {*_WORD.findall(" ".join(others).casefold())}
        rests = (line.replace(_spaced(value), " ") for line in self._lines if _count(value, line))
        return any({*_WORD.findall(rest.casefold())} <= own or _count(f"#{id}", rest) for rest in rests)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._open[tag] += 1
        self._links += [""] if tag == "a" else []
        self._part(tag)

    def handle_endtag(self, tag: str) -> None:
        self._open[tag] = max(0, self._open[tag] - 1)
        self._part(tag)

    def handle_data(self, data: str) -> None:
        if self._within(_UNSHOWN):
            return
        self._pieces.append(data)
        if not self._within(("nav", *_HEADINGS)):
            self._content.append(data)
            if self._open["a"]:
                self._links[-1] += data

    def _within(self, tags: Iterable[str]) -> bool:
        return any(self._open[tag] for tag in tags)

    def _part(self, tag: str) -> None:
        if tag not in _WITHIN_A_LINE:
            self._pieces.append(" ")
            self._content.append("\0")


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _count(value: str, text: str) -> int:
    words = _spaced(value)
    return len(re.findall(rf"(?<![\w-]){re.escape(words)}(?![\w-])", text)) if words else 0
