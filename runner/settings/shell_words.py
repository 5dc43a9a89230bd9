"""A caller's choices as words for a POSIX shell: on one line, and without their secrets."""

import os
import re
import shlex
from collections.abc import Collection, Iterator, Mapping

from ...core.redaction.redactor import REDACTED, Redactor
from .combining import Choices
from .model import LISTS, OPTIONS


def shell_words(choices: Choices, secrets: Collection[str]) -> str:
    """A secret is read from the variable that held it. Where that is not set, a dummy suits the mocks."""
    variables: dict[str, str] = {**os.environ, **(choices.get("env") or {})}
    words = list(_words(choices))
    redacted = Redactor(secrets).command(words)
    return " ".join(_spelled(*pair, variables) for pair in zip(words, redacted, strict=True))


def _words(choices: Choices) -> Iterator[str]:
    for name, value in choices.items():
        option = OPTIONS[name]
        if not option.flags or value is None or value is False:
            continue
        flag = option.flags[-1]
        if option.kind == "switch":
            yield flag
        elif option.kind == "command":
            yield from (flag, shlex.join(value))
        elif option.kind == "pairs":
            yield from (word for key, each in value.items() for word in (flag, f"{key}={each}"))
        else:
            yield from (
                word for each in (value if option.kind in LISTS else [value]) for word in (flag, str(each))
            )
    if command := choices.get("command"):
        yield from ("--", *command)


def _spelled(word: str, redacted: str, variables: Mapping[str, str]) -> str:
    public = redacted.split(REDACTED)
    found = re.fullmatch("(.*?)".join(map(re.escape, public)), word, re.DOTALL)
    if found is None or len(public) == 1:
        return _quoted(redacted)
    hidden = [_reference(each, variables) for each in found.groups()]
    return "".join(
        (part and _quoted(part)) + after for part, after in zip(public, [*hidden, ""], strict=True)
    )


def _reference(secret: str, variables: Mapping[str, str]) -> str:
    if secret == REDACTED or os.path.isfile(secret):  # noqa: PTH113 (Path.is_file raises for a long name)
        return _quoted(secret)  # only the name of a file with credentials
    names = (
        name for name, value in variables.items() if value == secret and re.fullmatch(r"(?a)(?!\d)\w+", name)
    )
    return f'"${{{next(names, "SECRET")}:-dummy}}"'


def _quoted(text: str) -> str:
    if text.isprintable():
        return shlex.quote(text)
    escaped = (
        each
        if each.isprintable() and each != "\\"
        else "".join(f"\\0{byte:03o}" for byte in os.fsencode(each))
        for each in text
    )
    return f'"$(printf %b {shlex.quote("".join(escaped))})"'
