"""The building blocks of every record."""

from pydantic import BaseModel, ConfigDict, JsonValue

Row = dict[str, JsonValue]
"""A business record, or an operation's arguments, as plain JSON."""

Location = tuple[str | int, ...]
"""A place in a document, such as ("faults", 0, "call")."""


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
