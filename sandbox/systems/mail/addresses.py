"""Address lists as people write them. `email.utils` reads them differently from one Python to the next."""

import re
from collections.abc import Iterator

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_ENTRY = re.compile(rf"(?:{_QUOTED}|\([^()]*+\)|[^,;])++")
_GROUP_NAME = re.compile(r'^[^"<@:]*+:')
_NAMED = re.compile(rf'((?:{_QUOTED}|[^<>"])*+)<([^<>]*+)>\s*+(?:\([^()]*+\))?')
_VALID = re.compile(r'[^\s\x00-\x1f@<>(),;:"\\\[\]]++@[\w-]++(?:\.[\w-]++)*+')


def is_address(text: str) -> bool:
    return _VALID.fullmatch(text) is not None


def split_addresses(text: str) -> Iterator[tuple[str, str]]:
    """Each entry's display name and address. A malformed entry is kept whole, for sending to refuse it."""
    if is_address(text):
        yield "", text.lower()
        return
    for entry in _ENTRY.findall(text):
        entry = _GROUP_NAME.sub("", entry).strip()
        if named := _NAMED.fullmatch(entry):
            yield re.sub(r"\\(.)", r"\1", named[1].strip().strip('"')), named[2].strip().lower()
        elif address := re.sub(r"\([^()]*+\)", "", entry).strip():
            yield "", address.lower()
