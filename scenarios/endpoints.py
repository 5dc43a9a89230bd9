"""Where the judge and the simulated customer find their model."""

import re
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from .spec import AnyCase, Duration, Mistake, Spec

KEY_VARIABLE = "AFTERWRITE_JUDGE_KEY"


def _url(text: str) -> str:
    if not re.fullmatch(r"https?://[^\s/?#]+(/[^\s?#]*)?", text):
        raise ValueError("is not a base URL. Write it up to the version, such as http://localhost:8080/v1")
    if urlsplit(text).username is not None:
        raise Mistake((), 'The URL holds a login. Put the key in the variable that "key_env" names')
    return text.rstrip("/")


def _variable(text: str) -> str:
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", text):
        raise Mistake((), "Give the name of an environment variable in capitals, never the key itself")
    return text


class Endpoint(Spec):
    url: Annotated[str, AfterValidator(_url)]
    """The API's base, such as http://localhost:8080/v1."""
    model: str = Field(min_length=1)
    api: Annotated[Literal["openai", "anthropic"], AnyCase] = "openai"
    key_env: Annotated[str, AfterValidator(_variable)] | None = None
    """The environment variable that holds the key. Without one, no key is sent."""
    timeout: Duration = Field(default=120, gt=0)
    """For one request."""


class Judge(Endpoint):
    key_env: Annotated[str, AfterValidator(_variable)] | None = KEY_VARIABLE
    """The environment variable that holds the key."""
    embeddings: Endpoint | None = None
    """An OpenAI-compatible model for answer relevance."""

    @model_validator(mode="after")
    def _can_embed(self) -> Self:
        if self.embeddings and self.embeddings.api != "openai":
            raise Mistake(("embeddings", "api"), "Embeddings need an OpenAI-compatible endpoint")
        return self


def same_model(first: str, second: str) -> bool:
    """A provider's prefix and a snapshot's date do not make another model."""

    def family(name: str) -> str:
        return re.sub(r"[-@:](\d{8}|\d{4}-\d\d-\d\d|latest)$", "", name.strip().lower().rpartition("/")[2])

    return bool(family(first)) and family(first) == family(second)
