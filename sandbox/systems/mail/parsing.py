"""Reads a mail in the Internet's format (RFC 5322 with MIME), however sloppily it was put together."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message as MimePart
from email.utils import collapse_rfc2231_value
from typing import cast

from ....core.base.bulk import lifted
from ....core.base.decoding import to_text
from ...engine.errors import Invalid
from .addresses import split_addresses
from .content import ADDRESS_LISTS, Content, File
from .html import plain_text

_MAX_DEPTH = 30
_BASE64_BODY = re.compile(rb"\n\r?\n((?:[A-Za-z0-9+/=]++|\r?\n(?=[A-Za-z0-9+/=]))++)")
_SINGLE_FIELDS = ("subject", "in_reply_to", "message_id")
_ENCODED_WORDS = re.compile(r"(?:=\?[\w*.:-]+\?[bBqQ]\?[^?\s]*\?=(?:\s+(?==\?))?)+")


@dataclass
class _Found:
    texts: list[str] = field(default_factory=list[str])
    htmls: list[str] = field(default_factory=list[str])
    files: list[File] = field(default_factory=list[File])


def parse_mail(data: bytes) -> Content:
    """Every field is set, so the result replaces a draft's content entirely."""
    try:
        mail, found = _without_copying_bulk(data) or _parsed(data, {})
    except (RecursionError, ValueError, LookupError, TypeError) as error:
        raise Invalid("The message is not valid MIME.") from error
    html = "\n".join(found.htmls).replace("\r\n", "\n") if found.htmls else None
    return Content.model_validate(
        _header_fields(mail) | {"body": "\n".join(found.texts), "html": html, "files": found.files}
    )


def _parsed(data: bytes, bulk: dict[str, memoryview]) -> tuple[MimePart, _Found]:
    mail = message_from_bytes(data)
    return mail, _contents(mail, 0, bulk)


def _without_copying_bulk(data: bytes) -> tuple[MimePart, _Found] | None:
    """`email` holds a mail many times over. None unless each long run of base64 is a sound attachment."""
    frame, bulk = lifted(data, (each.span(1) for each in _BASE64_BODY.finditer(data)))
    with suppress(ValueError):
        parsed = _parsed(frame, bulk)
        return None if bulk else parsed
    return None


def _header_fields(mail: MimePart) -> dict[str, object]:
    lists: dict[str, list[str]] = {name: [] for name in ("from", *ADDRESS_LISTS)}
    single: dict[str, str] = {}
    names: dict[str, str] = {}
    others: dict[str, str] = {}
    for header, raw in mail.raw_items():
        key, value = header.lower().replace("-", "_"), _unfolded(raw)
        if key in lists:
            entries = list(split_addresses(value))
            lists[key] += [address for _, address in entries]
            names |= {address: _decoded(name) for name, address in entries if name}
        elif key in _SINGLE_FIELDS and key not in single:
            single[key] = _decoded(value)
        elif key not in ("date", "mime_version") and not key.startswith("content_"):
            others[header] = f"{others[header]}, {_decoded(value)}" if header in others else _decoded(value)
    unset = {"subject": "", "in_reply_to": None, "message_id": None}
    return {**unset, **single, **lists, "names": names, "headers": others}


def _contents(part: MimePart, depth: int, bulk: dict[str, memoryview]) -> _Found:
    """It takes out of `bulk` what it finds the place of."""
    if depth > _MAX_DEPTH:
        raise ValueError("nested too deeply")
    kind = part.get_content_type()
    children = cast("list[MimePart]", part.get_payload()) if part.is_multipart() else []
    if kind.startswith("multipart/") and children:
        return _merged(
            [_contents(child, depth + 1, bulk) for child in children], kind == "multipart/alternative"
        )
    decoded = part.get_payload(decode=True)
    data = decoded if isinstance(decoded, bytes) else b"".join(child.as_bytes() for child in children)
    name = part.get_param("filename", header="content-disposition") or part.get_param("name")
    is_text = kind in ("text/plain", "text/html") or kind.startswith("multipart/")
    if is_text and not name and part.get_content_disposition() != "attachment":
        text = to_text(data, part.get_content_charset())
        return _Found(htmls=[text]) if kind == "text/html" else _Found(texts=[text])
    content_id = _unfolded(str(part.get("content-id", ""))).strip("<>") or None
    title = _decoded(_unfolded(collapse_rfc2231_value(name))) if name else "noname"
    is_base64 = str(part.get("content-transfer-encoding")).lower() == "base64"
    long = bulk.pop(str(part.get_payload()).strip(), None) if bulk and is_base64 else None
    return _Found(files=[File.of(title, _unfolded(kind), long or data, content_id, encoded=bool(long))])


def _merged(parts: list[_Found], alternatives: bool) -> _Found:
    """Unless the parts are versions of one text, a reader sees each of them, so `body` holds each."""
    has_plain = any(text.strip() for part in parts for text in part.texts)
    merged = _Found()
    for part in parts:
        merged.texts += part.texts or ([] if alternatives and has_plain else map(plain_text, part.htmls))
        merged.htmls += part.htmls
        merged.files += part.files
    merged.texts = [text for text in merged.texts if text.strip()]
    return merged


def _unfolded(raw: str) -> str:
    return to_text(re.sub(r"[\r\n]+", "", raw).strip().encode(errors="surrogateescape"))


def _decoded(value: str) -> str:
    return _ENCODED_WORDS.sub(lambda words: _decoded_words(words[0]), value)


def _decoded_words(words: str) -> str:
    try:
        pieces: list[tuple[bytes | str, str | None]] = list(decode_header(words))
    except HeaderParseError:
        return words
    return "".join(each if isinstance(each, str) else to_text(each, charset) for each, charset in pieces)
