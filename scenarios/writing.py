"""Writes a scenario as YAML that a person would want to edit, and that reads back as the same scenario.

A general YAML emitter cannot promise that, since it quotes by YAML's typing and not by ours.
"""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal

from pydantic import JsonValue

from .model import OwnSystems, Scenario
from .text import printable

WIDTH = 110

_PLAIN = re.compile(r"[^\W\d_][\w.@/+-]*(,? [\w.@/+()-]+)*")
_OTHER_TYPES = frozenset({"true", "false", "null", "yes", "no", "on", "off", "y", "n"})
_ESCAPES = {"\\": "\\\\", '"': '\\"'}


class Unbroken(str):
    """A paragraph of a header that stays on one line, as a command to copy must."""


def dump_scenario(scenario: Scenario, header: Iterable[str] = (), notes: Mapping[str, str] = {}) -> str:
    """`header` paragraphs open the file as comments, and `notes` stand above the top-level key they name."""
    data: dict[str, JsonValue] = scenario.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    data |= {key: data.pop(key) for key in OwnSystems.model_fields if key in data}  # they are long, so last
    lines = [line for paragraph in header for line in _comment(paragraph)]
    if lines:
        lines.append("")
    for key, value in {"version": scenario.version, **data}.items():
        if key in notes:
            lines += _comment(notes[key])
        lines += _entry(
            f"{key}:", value, "", inline=key not in ("state", "faults", "events") and not _has_rows(value)
        )
    return "\n".join(lines) + "\n"


def _comment(paragraph: str) -> list[str]:
    """Whatever the text holds, it stays a comment."""
    text = printable(paragraph)
    if isinstance(paragraph, Unbroken):
        return [f"# {text}"]
    hanging = " " * (len(text) - len(text.lstrip(" -")))
    wrapped = textwrap.wrap(text, WIDTH - 2, subsequent_indent=hanging, break_on_hyphens=False)
    return [f"# {line}" for line in wrapped] or ["#"]


def _has_rows(value: JsonValue) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict | list) for item in value)


def _entry(lead: str, value: JsonValue, indent: str, *, inline: bool = True) -> Iterator[str]:
    """`lead` is a key with its colon, or a dash."""
    inner = f"{indent}  "
    if isinstance(value, str) and _suits_a_block(value):
        yield f"{indent}{lead} |{'' if value.endswith(chr(10)) else '-'}"
        yield from (f"{inner}{line}".rstrip() for line in value.splitlines())
    elif not isinstance(value, dict | list) or not value:
        yield f"{indent}{lead} {_scalar(value, in_brackets=False)}"
    elif inline and len(value) < WIDTH and len(line := f"{indent}{lead} {one_line(value)}") <= WIDTH:
        yield line
    elif lead == "-":
        first, *rest = _block(value, inner)
        yield f"{indent}- {first.lstrip()}"
        yield from rest
    else:
        yield f"{indent}{lead}"
        yield from _block(value, inner)


def _block(value: dict[str, JsonValue] | list[JsonValue], indent: str) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _entry("-", item, indent)
    else:
        for key, item in value.items():
            holds_tables = isinstance(item, dict) and any(map(_has_rows, item.values()))
            yield from _entry(f"{_scalar(key)}:", item, indent, inline=not holds_tables)


def one_line(value: JsonValue) -> str:
    """The value as YAML on one line."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_scalar(key)}: {one_line(item)}" for key, item in value.items()) + "}"
    return "[" + ", ".join(map(one_line, value)) + "]" if isinstance(value, list) else _scalar(value)


def _suits_a_block(text: str) -> bool:
    lines = text.removesuffix("\n").split("\n")
    tidy = all(line.isprintable() and line == line.rstrip() for line in lines)
    return len(lines) > 1 and tidy and lines[0][:1].strip() != "" and lines[-1] != ""


def _scalar(value: JsonValue, *, in_brackets: bool = True) -> str:
    if value is None:
        return "null"
    if isinstance(value, float):
        return f"{Decimal(repr(value)):f}"
    if not isinstance(value, str):
        return str(value).lower()
    if _PLAIN.fullmatch(value) and value.lower() not in _OTHER_TYPES and not (in_brackets and "," in value):
        return value
    return '"' + "".join(_ESCAPES.get(each) or printable(each) for each in value) + '"'
