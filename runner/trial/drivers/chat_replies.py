"""Finds the reply in what an agent sent. What cannot be read as the customer would see it is refused."""

import json
from email.message import Message

from pydantic import JsonValue

from ....core.base.errors import UserError
from ....core.evidence.conversation import Turn
from ....core.redaction.redactor import shortened
from ....scenarios.matchers import lookup

# "message" is last, since beside another key it holds a status or the customer's words.
_REPLY_KEYS = ("reply", "response", "answer", "content", "text", "output", "message")
_STREAMS = ("text/event-stream", "application/x-ndjson")


def text_of(content: JsonValue) -> str | None:
    """A text, or a list of blocks as the model APIs have them."""
    if isinstance(content, list):
        return "\n".join(_texts_in(lookup(content, "text"))) or None
    return content if isinstance(content, str) else None


def agents_turn(text: str, reply: JsonValue) -> Turn:
    """`reply` is the JSON around the text, which may name the model and the retrieved passages."""
    model, contexts = (_texts_in(lookup(reply, key)) for key in ("model", "contexts"))
    return Turn(speaker="agent", text=text, model="".join(model), contexts=tuple(contexts))


def served_turn(answer: bytes, content_type: str, *, openai: bool) -> Turn:
    """Raises UserError."""
    text = _decoded(answer, content_type)
    try:
        body: JsonValue = json.loads(text)
    except (ValueError, RecursionError):
        body = text
    items = body if isinstance(body, list) else [body]
    if openai:
        choices = lookup(body, "choices")
        found = (
            [text_of(lookup(choices[0], "message.content"))] if isinstance(choices, list) and choices else []
        )
    elif isinstance(body, dict | list):
        found = [_reply_in(each) for each in items]
    else:
        found = [body if isinstance(body, str) else text]
    if not (said := [each for each in found if each is not None]):
        keys = "choices[0].message.content" if openai else ", ".join(_REPLY_KEYS)
        raise UserError(f"The agent's answer holds no reply ({keys}): {shortened(text, head=200)}")
    return agents_turn("\n".join(said), body)


def _decoded(answer: bytes, content_type: str) -> str:
    header = Message()
    header["content-type"] = content_type
    if header.get_content_type() in _STREAMS:
        raise UserError(
            f"The agent streams its reply ({content_type}). Name a path that answers in one piece."
        )
    try:
        return answer.decode(header.get_content_charset("utf-8"), errors="replace")
    except LookupError:
        return answer.decode(errors="replace")


def _reply_in(item: JsonValue) -> str | None:
    contents = [item.get(key) for key in _REPLY_KEYS] if isinstance(item, dict) else [item]
    return next((text for each in contents if (text := text_of(each)) is not None), None)


def _texts_in(value: JsonValue) -> list[str]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]
