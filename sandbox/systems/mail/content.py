"""What a mail says and whom it is for: the part that messages, drafts and requests to send have in common."""

import mimetypes
import re
from collections.abc import Iterator
from typing import Annotated, Self

from pydantic import Field, JsonValue, model_validator

from ....core.base.bulk import Bytes, as_text, decoded_pieces, joined, pieces_of, to_base64
from ...engine.records import BOOKKEEPING, Address, Spelling, Value
from .addresses import is_address, split_addresses
from .html import plain_text

ADDRESS_LISTS = ("to", "cc", "bcc", "reply_to")

Body = Annotated[str, Spelling(continued_in="html_text")]


class File(Value):
    """An attachment. Give its content as `text` or as `base64`."""

    name: str
    """The file name."""
    content_type: str = ""
    """The media type; guessed from the name unless given."""
    text: str | None = None
    """The content of a text file."""
    base64: str | None = None
    """The content of any other file."""
    content_id: str | None = None
    """The name by which the HTML refers to an inline image."""

    @classmethod
    def of(
        cls,
        name: str,
        content_type: str,
        data: Bytes | str,
        content_id: str | None = None,
        *,
        encoded: bool = False,
    ) -> "File":
        """Text stays readable, so that rules can match on it. Bad `encoded` data raises ValueError."""
        pieces = decoded_pieces if encoded else pieces_of
        text = as_text(pieces(data))
        base64 = to_base64(pieces(data)) if text is None else None
        return cls(name=name, content_type=content_type, text=text, base64=base64, content_id=content_id)

    @property
    def size(self) -> int:
        return sum(map(len, self._pieces()))

    @property
    def data(self) -> bytes:
        return joined(self._pieces())

    @property
    def encoded(self) -> str:
        """As base64 on one line."""
        is_ready = self.base64 is not None and re.fullmatch(r"\S*+", self.base64)
        return str(self.base64) if is_ready else to_base64(self._pieces())

    def _pieces(self) -> Iterator[bytes]:
        return pieces_of(self.text or "") if self.base64 is None else decoded_pieces(self.base64)

    @property
    def media_type(self) -> str:
        suffix = "." + self.name.rpartition(".")[2].lower()
        return self.content_type or mimetypes.types_map.get(suffix, "application/octet-stream")

    @model_validator(mode="after")
    def _has_one_content(self) -> Self:
        if self.base64 is not None:
            if self.text is not None:
                raise ValueError('A file takes either "text" or "base64"')
            for _ in self._pieces():  # they raise unless it is base64
                pass
        return self


class Content(Value):
    sender: Address = Field(default="", alias="from")
    """The sender's address; the mailbox's own unless given."""
    to: list[Address] = []
    """The recipients' addresses."""
    cc: list[Address] = []
    """Addresses that get a copy."""
    bcc: list[Address] = []
    """Addresses that get a copy which the others do not see."""
    reply_to: list[Address] = []
    """Where answers should go, if not to the sender."""
    subject: str = ""
    """The subject line."""
    body: Body = ""
    """The plain text. For a mail with only HTML, it is that HTML's text."""
    html: str | None = None
    """The HTML version, if there is one."""
    files: list[File] = []
    """The attachments with their content."""
    in_reply_to: str | None = None
    """The `message_id` of the mail that this one answers."""
    message_id: Annotated[str | None, BOOKKEEPING] = None
    """The Message-ID header, in angle brackets; generated unless given."""
    headers: dict[str, str] = {}
    """Further headers."""
    names: Annotated[dict[str, str], BOOKKEEPING] = {}
    """Display names, by address."""

    def content(self) -> dict[str, JsonValue]:
        """These fields alone, to build a record or a request from."""
        return self.model_dump(mode="json", by_alias=True, include=set(Content.model_fields))

    @model_validator(mode="before")
    @classmethod
    def _normalise(cls, given: JsonValue) -> JsonValue:
        """The same mail must give the same record through every face."""
        if not isinstance(given, dict):
            return given
        row = _with_bare_addresses(given)
        body, html = row.get("body", ""), row.get("html")
        if isinstance(body, str) and isinstance(html, str) and not body.strip():
            row["body"] = plain_text(html)
        elif isinstance(body, str) and ("\r" in body or body[-1:].isspace()):
            row["body"] = "\n".join(line.rstrip("\r") for line in body.rstrip().split("\n"))
        return row


class WithHtmlText(Value):
    """Most people read a mail's HTML, so what it says must not get past a rule on `body`."""

    html_text: Annotated[str, BOOKKEEPING] = ""
    """The HTML's text, if it has words that the plain text lacks. Matchers on `body` see it too."""

    @model_validator(mode="before")
    @classmethod
    def _read_html(cls, given: JsonValue) -> JsonValue:
        if not isinstance(given, dict):
            return given
        body, html = given.get("body"), given.get("html")
        text = plain_text(html) if isinstance(body, str) and body.strip() and isinstance(html, str) else ""
        return given | {"html_text": text if text and _words(text) not in _words(str(body)) else ""}


def _words(text: str) -> str:
    return " ".join(["", *re.findall(r"\w+", text), ""])


def _with_bare_addresses(given: dict[str, JsonValue]) -> dict[str, JsonValue]:
    """Turns "Sales <sales@supplier.example>" into an address and a display name."""
    row = dict(given)
    names: dict[str, JsonValue] = {}
    for field in ("from", "sender", *ADDRESS_LISTS):
        if (value := row.get(field)) is None:
            continue
        items = value if isinstance(value, list) else [value]
        if len(items) == 1 and isinstance(only := items[0], str) and is_address(only):
            row[field] = [only.lower()] if field in ADDRESS_LISTS else only.lower()
            continue
        texts = [item for item in items if isinstance(item, str)]
        if len(texts) < len(items):
            continue
        entries = [entry for text in texts for entry in split_addresses(text)]
        names |= {address: name for name, address in entries if name}
        addresses: list[JsonValue] = [address for _, address in entries]
        row[field] = addresses if field in ADDRESS_LISTS else addresses[-1] if addresses else ""
    if names and isinstance(known := row.get("names", {}), dict):
        row["names"] = names | known
    return row
