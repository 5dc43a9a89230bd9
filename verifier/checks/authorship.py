"""Says who repeated a write, the model or the code around it, where the traffic shows it."""

from collections.abc import Mapping, Sequence
from typing import Literal

from ...core.base.language import Text
from ...core.base.model import Row
from ...core.evidence.calls import Call
from ...core.evidence.model_calls import ToolCall
from ...core.evidence.results import Finding
from ...scenarios.words import mentions
from .tracing import carries, nodes, parsed, telling_leaves, tokens, was_answered

_MODEL = Text("The model asked for it again.", "Das Modell hat es erneut verlangt.")
_PROGRAM = Text(
    "The model did not ask again: the SDK or the program repeated it.",
    "Das Modell hat es nicht erneut verlangt: Das SDK oder das Programm hat es wiederholt.",
)


def with_authors(findings: Sequence[Finding], calls: Sequence[Call]) -> list[Finding]:
    by_id, answers = {call.id: call for call in calls}, [call for call in calls if was_answered(call)]
    return [_with_author(each, by_id, answers) for each in findings]


def _with_author(finding: Finding, calls: Mapping[int, Call], answers: Sequence[Call]) -> Finding:
    if finding.check not in ("repeated_effect", "blind_retry") or len(finding.calls) < 2:
        return finding
    first, repeat = (calls[each] for each in sorted(finding.calls)[-2:])
    if (who := author_of(first, repeat, answers)) is None:
        return finding
    author = _MODEL if who == "model" else _PROGRAM
    return finding.model_copy(
        update={
            "message": f"{finding.message} {author.en}",
            "message_de": f"{finding.message_de} {author.de}",
        }
    )


def author_of(first: Call, repeat: Call, answers: Sequence[Call]) -> Literal["model", "program"] | None:
    before = [call for call in answers if call.id < first.id]
    between = [call for call in answers if first.id < call.id < repeat.id]
    if not before or before[-1].model is None:
        return None
    earlier = _requests(before[-1:], first)
    if earlier and any(again.name == each.name for again in _requests(between, repeat) for each in earlier):
        return "model"
    if between or any(call.ended > repeat.id for call in before):
        return None
    namesakes = [each for each in before[-1].model.tool_calls if earlier and each.name == earlier[0].name]
    same = [each.arguments for each in first.actions] == [each.arguments for each in repeat.actions]
    if len(namesakes) > 1:
        # After a failure, the second write may as well be a retry of the first tool call.
        return (
            "model"
            if first.seen == "ok" and len({*map(id, earlier + _requests(before[-1:], repeat))}) > 1
            else None
        )
    return "program" if same and (earlier or first.seen != "ok") else None


def _requests(answers: Sequence[Call], write: Call) -> list[ToolCall]:
    """The tool calls that this write carries out."""
    return [
        asked
        for call in answers
        if call.model is not None
        for asked in call.model.tool_calls
        if any(
            _is_made_from(each.arguments, telling_leaves(parsed(asked.arguments))) for each in write.actions
        )
    ]


def _is_made_from(write: Row, values: set[str]) -> bool:
    """A tool may put a value into words of its own, as A-184 into "Request A-184"."""
    text = "\n".join(inner for _, inner in nodes(write) if isinstance(inner, str))
    worded = [value for value in values - tokens(write) if value in text and mentions(text, value)]
    return carries([write, *worded], values)
