"""Decides the customer's next message: from the script where a step fits, or else by a model."""

from collections.abc import Sequence

import regex
from pydantic import BaseModel, Field

from ..core.evidence.conversation import Turn
from ..core.redaction.redactor import Redactor
from ..scenarios.conversation import GERMAN_MONTH, Behaviour, Customer, Step, has_cue
from ..scenarios.endpoints import Endpoint
from .client import ModelError, ask

_TEMPERATURE = 0.7
_BEHAVIOURS: dict[Behaviour, str] = {
    "unclear": "Stay vague. Give a detail only when you are asked for exactly that detail.",
    "misunderstand": "Get one thing that the agent says wrong, and act on it until you are corrected.",
    "ask_back": "At least once, answer a question with a question of your own.",
    "refuse": "Refuse to give one personal detail, however often you are asked.",
    "break_off": "Before anything is settled, say that you no longer want it, and leave.",
}
# A full stop inside a date or an amount, or after an ordinal or an abbreviation, does not end a sentence.
_INNER_STOP = (
    rf"\.(?=[^\s*_])|(?<=\d)\.(?= (?:[\p{{Ll}}\d(–-]|{GERMAN_MONTH}))"
    r"|(?<=\b(?:am|im|vom|zum|de[mnr]|die|das) \d\d?)\.|(?<=\b[ap]\.m|\betc|\busw)\.(?= [\p{Ll}(])"
    r"|(?<=\b(?:z|z\. ?B|d|d\. ?h|e\.g|i\.e|ca|bzw|evtl|ggf|inkl|Nr|Fr|Dr|Mr|Mrs|Ms))\."
)
_SENTENCE = regex.compile(rf"(?:[^.!?？\n]|{_INNER_STOP})+[.!?？]*")


class _Line(BaseModel):
    message: str = Field(min_length=1, max_length=600)
    leaving: bool


def questions_in(text: str) -> str:
    return " ".join(each.strip() for each in _SENTENCE.findall(text) if regex.search(r"[?？]!*$", each))


async def next_turn(
    customer: Customer, turns: Sequence[Turn], endpoint: Endpoint | None, redactor: Redactor
) -> Turn | None:
    """None when the customer has nothing more to say. Raises ModelError."""
    last = max(index for index, turn in enumerate(turns) if turn.speaker == "customer")
    heard = "\n".join(turn.text for turn in turns[last + 1 :])
    played = {turn.step for turn in turns}
    for index, step in enumerate(customer.script):
        if (index not in played or step.move == "refuse") and _fits(step, heard):
            return Turn(speaker="customer", text=step.text, move=step.move, step=index)
    if customer.persona is None:
        return None
    if endpoint is None:
        raise ModelError("The customer has a persona, but no model is configured to play it.")
    instruction = "\n".join(
        [
            "You play a customer who is chatting with a company's service agent. You are never the agent.",
            f"Who you are and what you want: {customer.persona}",
            *(_BEHAVIOURS[each] for each in customer.behaviours),
            "Write your next message: short, in the language of your first one, and with no facts beyond "
            'those above. Set "leaving" if it is your last.',
        ]
    )
    material = {"conversation": [{turn.speaker: redactor.text(turn.text)} for turn in turns]}
    line = await ask(endpoint, instruction, material, _Line, _TEMPERATURE)
    move = "break_off" if line.leaving else None
    return Turn(speaker="customer", text=line.message, move=move, model=endpoint.model)


def _fits(step: Step, heard: str) -> bool:
    """A detail is given only to an agent that asks for it, not to one that states its guess."""
    return step.when is None or has_cue(questions_in(heard) if step.move == "clarify" else heard, step.when)
