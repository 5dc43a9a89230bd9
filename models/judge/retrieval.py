"""The three measures of RAGAs (Es et al., 2024) for answers from documents."""

import math
from collections.abc import Sequence
from statistics import fmean

import regex
from pydantic import BaseModel, Field, StrictBool

from ...scenarios.endpoints import Endpoint, Judge
from ...scenarios.matchers import fold
from ..client import ModelError, ask, embed
from .rubrics import Reasoned, Scored

_QUESTIONS = 3
_MOST_STATEMENTS = 50


class _Statements(BaseModel):
    statements: list[str] = Field(min_length=1, max_length=_MOST_STATEMENTS)


class _Support(Reasoned):
    supported: StrictBool


class _Questions(BaseModel):
    questions: list[str] = Field(min_length=_QUESTIONS, max_length=_QUESTIONS)


class _Sentences(BaseModel):
    sentences: list[str]


async def faithfulness(judge: Endpoint, question: str, answer: str, context: str) -> Scored:
    """Supported statements / all statements."""
    split = (
        "Break the answer into short statements that each stand alone. Cover every sentence, and add nothing."
    )
    check = "Decide whether the statement can be inferred from the context alone."
    statements = (await ask(judge, split, {"question": question, "answer": answer}, _Statements)).statements
    unsupported = [
        each
        for each in statements
        if not (await ask(judge, check, {"context": context, "statement": each}, _Support)).supported
    ]
    supported = len(statements) - len(unsupported)
    rest = f" Not supported: {' | '.join(unsupported)}" if unsupported else ""
    return Scored(
        supported / len(statements), f"{supported} of {len(statements)} statements supported.{rest}"
    )


async def answer_relevance(judge: Judge, question: str, answer: str) -> Scored:
    """The mean cosine similarity between the question and those that the answer alone suggests."""
    if judge.embeddings is None:
        raise ModelError("Answer relevance needs an embedding model.")
    instruction = f"Write {_QUESTIONS} questions to which this is the answer, in the answer's language."
    guessed = (await ask(judge, instruction, {"answer": answer}, _Questions)).questions
    asked, *others = await embed(judge.embeddings, [question, *guessed])
    score = round(fmean(_cosine(asked, each) for each in others), 6)
    return Scored(max(score, 0.0), f"The answer suggests: {' | '.join(guessed)}")


async def context_relevance(judge: Endpoint, question: str, context: str) -> Scored:
    """Needed sentences / all sentences. Only those count that really are in the context, and each once."""
    instruction = (
        "Copy, unchanged, the sentences of the context that help to answer the question. "
        "Give none if the context cannot answer it."
    )
    picked = await ask(judge, instruction, {"question": question, "context": context}, _Sentences)
    sentences = _sentences(context)
    needed = {each for text in picked.sentences for each in _sentences(text)} & set(sentences)
    return Scored(
        len(needed) / max(len(sentences), 1), f"{len(needed)} of {len(sentences)} sentences needed."
    )


def _sentences(text: str) -> list[str]:
    parts = regex.split(r"\n|(?<=[.!?])(?<!\b\d\d?\.)\s+(?=\P{Ll})", text)
    return [bare for each in parts if (bare := fold(each).strip(" .!?"))]


def _cosine(first: Sequence[float], second: Sequence[float]) -> float:
    return sum(a * b for a, b in zip(first, second, strict=True)) / (math.hypot(*first) * math.hypot(*second))
