"""A text as its reader sees it."""

import unicodedata

import regex

_TERMINAL_CODE = regex.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


def unstyled(text: str) -> str:
    """Without a terminal's colours."""
    return _TERMINAL_CODE.sub("", text)


def plain(text: str) -> str:
    """Without Markdown's emphasis, invisible characters, and typographic kinds of space and hyphen."""
    text = unicodedata.normalize("NFKC", unstyled(text).replace("´", "'"))
    text = regex.sub(r"[*`\p{Cf}\0]|(?<!\w)_+|_+(?!\w)", "", text)
    return regex.sub(r"[^\S\n]+", " ", text.replace("‐", "-").replace("—", "–"))
