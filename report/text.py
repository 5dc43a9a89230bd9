"""Makes text from agents and records safe to look at."""

import regex

_INVISIBLE = regex.compile(r"(?![\n\t])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Noncharacter_Code_Point}]")


def visible(text: str) -> str:
    """Spells out the characters that could hide or reorder text, steer a terminal, or break XML."""
    if text.isprintable():
        return text
    return _INVISIBLE.sub(lambda found: f"[U+{ord(found[0]):04X}]", text.replace("\r\n", "\n"))


def clip(text: str, limit: int) -> str:
    """Cuts out the middle, since a program's last words matter as much as its first."""
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]} […] {text[-half:]}"
