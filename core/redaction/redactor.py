"""Takes credentials out of texts: known ones by their value, and others by their place."""

import hashlib
import re
from bisect import bisect_right
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate

from .places import (
    LOGIN,
    LOGIN_FLAG,
    NAMES,
    SHORTEST_SECRET,
    SIGNATURE,
    URL_PASSWORD,
    is_ordinary,
    secrets_in,
)
from .spellings import MANY, MOST_GROWTH, WINDOW, Finder, Span, spelling

REDACTED = "[redacted]"

_MARKED = re.compile(r"\[redacted:[0-9a-f]{3}\]")
_CUT = re.compile(r"""(\n?\[[\d,]+ characters left out\]\n?)|(… \(\d+ more bytes\))|…(?=["'»]|\Z)""")
_EDGE = 4
"""So much of a secret is recognised beside a cut. A bare ellipsis may be anybody's, and takes twice that."""

_NAME = f"(?:{NAMES})"
_START = r"(?:\b|(?<=\\n))"
"""Of a word, also after an escaped line break, as in a client's debug output."""
_NO_VARIABLE = r"(?!\$\{|\$[A-Z_]+\b)"
_PRIVATE_KEY = r"()-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(?:-----END [A-Z ]*PRIVATE KEY-----)?"
_BY_NAME = (
    rf'({_NAME}"\s{{0,3}}:\s{{0,3}}"){_NO_VARIABLE}(?:[^"\\]|\\.)+',
    rf"({_NAME}'\s{{0,3}}:\s{{0,3}}')(?:[^'\\]|\\.)+",
    rf'({_NAME}\\"\s{{0,3}}:\s{{0,3}}\\")(?:[^"\\]|\\\\\\.|\\[^"])+',
    rf"(<(?:\w+:)?{_NAME}>|<name>{_NAME}</name>\s*<value>(?:<string>)?)[^<]+",
    rf"""({_NAME}=){_NO_VARIABLE}(?!\[redacted\][;|)])[^&\s"']+""",
    rf"""({_NAME}(?:: | ?= ?)\\?(["']))(?=[^\s"'$])(?:(?!\2)[^\\\n]|\\[^"']){{1,500}}(?=\\?\2)""",
    rf'(\bname="\w{{0,20}}{_NAME}"(?:\r\n|\\r\\n){{2}})(?:(?!\\r\\n)[^\r\n])+',
    rf"""({_START}cookie: ?)[^\s="']+=(?:[^\r\n"'\\]|(?<==)"[^"\s]*")*""",
    rf"""({_START}(?:authorization: ?(?:bearer|basic|token) |x-[\w-]{{0,40}}{_NAME}: ?))"""
    rf"""{_NO_VARIABLE}[^\s"'\\]+""",
)
_BY_PLACE: dict[re.Pattern[str], tuple[re.Pattern[str], ...]] = {
    re.compile(hint): tuple(re.compile(each, flags) for each in patterns)
    for hint, flags, patterns in (
        ("-----begin", 0, [_PRIVATE_KEY]),
        ("bearer |basic ", 0, [r"(\b(?:Bearer|bearer|Basic) )(?=[\w.~+/=-]{0,200}[\d=_.-])[\w.~+/=-]{8,}"]),
        (NAMES, re.IGNORECASE, _BY_NAME),
        ("key=|sig=|signature=|hmac=|auth=", re.IGNORECASE, [rf"""([?&]key=|{SIGNATURE})[^&\s"'\\<]+"""]),
        (
            r"sk-|ya29\.|atatt|xox|gh._|aiza|eyj",
            0,
            [r"()\b(?:sk-|ya29\.|ATATT|xox[bp]-|gh[pos]_|AIza|eyJ[\w-]{8,200}\.eyJ)[\w.=-]{16,}"],
        ),
        ("@", 0, [URL_PASSWORD.pattern]),
        ("curl ", 0, [rf"""((?<=\s){LOGIN_FLAG}[= ]?["']?{LOGIN})(?![|;]){_NO_VARIABLE}[^\s"']+"""]),
    )
}
"""Each first group stays. The hints are for lower-case text, and spare most texts the slower patterns."""


def shortened(text: str, head: int = 0, tail: int = 0, length: int | None = None) -> str:
    """Marks the cut, so that a part of a secret beside it is found. `length` is that of the whole."""
    omitted = (len(text) if length is None else length) - head - tail
    if omitted <= 0:
        return text
    return f"{text[:head]}\n[{omitted:,} characters left out]\n{text[len(text) - tail :]}"


def unmarked(text: str) -> str:
    """Without what tells one secret from another, for what must stay the same when a key is replaced."""
    return _MARKED.sub(REDACTED, text)


def is_redacted(text: str) -> bool:
    return REDACTED in unmarked(text)


class PublicText:
    """For many trials of one scenario: a large seed is searched only once for each secret."""

    def __init__(self, *texts: str) -> None:
        def holds(part: str) -> bool:
            return any(part in each for each in texts)

        self._holds = lru_cache(maxsize=1024)(holds)

    def __contains__(self, part: object, /) -> bool:
        return isinstance(part, str) and self._holds(part)


class Redactor:
    """`public` is text that is saved anyway, the scenario's. A value found there is judged, so it stays."""

    def __init__(self, secrets: Iterable[str], public: Container[str] = "") -> None:
        private = {each for each in secrets if not (is_ordinary(each) or each in public or is_redacted(each))}
        self._known = {each for each in private if len(each) >= SHORTEST_SECRET}
        self._short = private - self._known
        self._finder = Finder(self._known)
        self._by_edge: dict[int, tuple[_Edges, _Edges]] = {}

    def text(self, text: str) -> str:
        """For text that is only shown: known secrets go, and whatever looks like a credential."""
        return by_place(self.known(text))

    def known(self, text: str) -> str:
        return self.by_value([text]).get(text, text)

    def command(self, words: Sequence[str]) -> tuple[str, ...]:
        """Short and ordinary secrets go from their own words. It reads the same whatever they are."""
        redactor = Redactor(self._known | secrets_in(words, {}))
        hidden = redactor.by_value(words)
        shown = [hidden.get(word, word) for word in words]
        for at in range(len(words)):
            own = secrets_in(words[max(at - 1, 0) : at + 1], {}) - redactor._known
            for secret in sorted(each for each in own if not is_redacted(each)):
                whole = rf"(?<![^\s:=\"']){spelling(secret).pattern}(?![^\s@&;|)\"'])"
                shown[at] = re.sub(whole, REDACTED, shown[at])
        return tuple(by_place(unmarked(word)) for word in shown)

    def pairs(self, pairs: Mapping[str, str]) -> dict[str, str]:
        """Variables or labels, as in a command."""
        return {name: self.command([f"{name}={text}"])[0].partition("=")[2] for name, text in pairs.items()}

    def without_short(self, body: str) -> str:
        """Those go only where they are a whole JSON or XML value."""
        for secret in self._short:
            if secret in body or not (secret.isascii() and secret.isalnum()):
                body = re.sub(f'(?<=[">]){spelling(secret).pattern}(?=["<])', REDACTED, body)
        return body

    def by_value(self, texts: Iterable[str]) -> dict[str, str]:
        """What is left of each text that holds a known secret. Different secrets stay different."""
        spans: dict[str, list[Span]] = {}
        for batch in _batches(texts) if self._known else ():
            starts = [0, *accumulate(len(text) + 1 for text in batch)]
            for start, end, secret in self._finder.spans("\0".join(batch)):
                at = bisect_right(starts, start) - 1
                spans.setdefault(batch[at], []).append(Span(start - starts[at], end - starts[at], secret))
            for text in batch:
                if ("…" in text or "left out]" in text) and (halves := list(self._beside_cuts(text))):
                    spans.setdefault(text, []).extend(halves)
        return {text: _replaced(text, found) for text, found in spans.items()}

    def _beside_cuts(self, text: str) -> Iterator[Span]:
        """From a secret's beginning up to a cut, and from a cut up to a secret's end."""
        for cut in _CUT.finditer(text):
            edge = _EDGE if cut.lastindex and len(self._known) <= MANY else 2 * _EDGE
            heads, tails = self._edges(edge)
            start, end = cut.span()
            before = max(start - heads.reach, 0)
            for at, _, secret in heads.spans(text[before:start]):
                if start - before - at <= MOST_GROWTH * len(secret):
                    yield Span(before + at, start, secret)
            for _, at, secret in tails.spans(text[end : end + tails.reach]) if cut[1] else ():
                if at <= MOST_GROWTH * len(secret):
                    yield Span(end, end + at, secret)

    def _edges(self, length: int) -> tuple["_Edges", "_Edges"]:
        if length not in self._by_edge:
            parts = slice(length), slice(-length, None)
            self._by_edge[length] = _Edges(self._known, parts[0]), _Edges(self._known, parts[1])
        return self._by_edge[length]


class _Edges:
    """Finds secrets by one of their ends."""

    def __init__(self, secrets: Iterable[str], part: slice) -> None:
        self._whole = {each[part]: each for each in sorted(secrets, key=lambda each: (len(each), each))}
        self._finder = Finder(self._whole)
        self.reach = MOST_GROWTH * max(map(len, self._whole.values()))

    def spans(self, text: str) -> Iterator[Span]:
        return (Span(start, end, self._whole[edge]) for start, end, edge in self._finder.spans(text))


def by_place(text: str) -> str:
    lower = text.lower()
    for hint, patterns in _BY_PLACE.items():
        for pattern in patterns if hint.search(lower) else ():
            text = pattern.sub(rf"\1{REDACTED}", text)
    return text


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    """Searching many short texts as one is far quicker. A long one stays alone, so that it is not copied."""
    batch, size = list[str](), 0
    for text in (each for each in texts if len(each) >= SHORTEST_SECRET):
        if batch and size + len(text) > WINDOW:
            yield batch
            batch, size = [], 0
        batch.append(text)
        size += len(text)
    yield batch


def _replaced(text: str, spans: Iterable[Span]) -> str:
    parts, done = list[str](), 0
    for start, end, secret in sorted(spans, key=lambda each: (each.start, -each.end, each.secret)):
        if start >= done:
            # Too short to confirm a guess at the secret, long enough to tell a trial's few secrets apart.
            mark = hashlib.sha256(secret.encode(errors="replace")).hexdigest()[:3]
            parts += (text[done:start], f"[redacted:{mark}]")
        done = max(done, end)
    return "".join((*parts, text[done:]))
