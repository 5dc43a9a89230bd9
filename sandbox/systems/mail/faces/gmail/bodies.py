"""What Gmail's requests carry: a mail as `raw` or as an upload, and lists of labels."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

from pydantic import Field

from ......core.base.bulk import decoded_pieces, joined, lifted
from ......core.base.model import Row
from ......core.base.wire import Request, from_base64
from .....engine.errors import Invalid, Unsupported
from .....engine.face import json_body
from .....engine.records import Value
from .....engine.transaction import Transaction
from .....vendors.google.multipart import parts
from .....vendors.google.params import bad_parameter
from ...parsing import parse_mail
from .mailbox import check_id

UPLOAD_PARAMS = ("uploadType", "upload_protocol")
_MAX_BYTES = 36_700_160
_RAW = re.compile(rb'"raw"\s*:\s*"([\w+/=-]*+)"')


class _MessageBody(Value, extra="ignore"):
    """Gmail ignores the other fields, `payload` and `labelIds` among them, when it sends or saves."""

    raw: str | None = None
    thread: str | None = Field(default=None, alias="threadId")
    classification: list[Row] | None = Field(default=None, alias="classificationLabelValues")

    def submission(self, upload: bytes | None, draft: str | None = None) -> "Submission":
        if self.classification:
            raise Unsupported("The gmail mock does not support classification labels.")
        return Submission(upload or _decoded(self.raw), self.thread, draft)


class _DraftBody(Value, extra="ignore"):
    id: str | None = None
    message: _MessageBody | None = None


class LabelChange(Value, extra="ignore"):
    ids: list[str] = Field(default=[], max_length=1000)
    add: list[str] = Field(default=[], alias="addLabelIds", max_length=100)
    remove: list[str] = Field(default=[], alias="removeLabelIds", max_length=100)


@dataclass(frozen=True)
class Submission:
    data: bytes | None
    thread: str | None
    draft: str | None = None

    def arguments(self, tx: Transaction) -> Row:
        if not self.data:
            message = "'raw' RFC822 payload message string or uploading message via /upload/* URL required"
            raise Invalid(message, reason="invalidArgument")
        if len(self.data) > _MAX_BYTES:
            raise Invalid("The message is too large.", reason="invalidArgument")
        if self.thread:
            check_id(tx, self.thread, "thread_id")
        return parse_mail(self.data).content() | {"thread": self.thread or None}


def submitted_message(request: Request) -> Submission:
    metadata, upload = _metadata_and_upload(request)
    return _MessageBody.model_validate(metadata).submission(upload)


def submitted_draft(request: Request) -> Submission:
    metadata, upload = _metadata_and_upload(request)
    body = _DraftBody.model_validate(metadata)
    return (body.message or _MessageBody()).submission(upload, body.id)


def label_change(request: Request) -> LabelChange:
    body = {name: value for name, value in json_body(request).items() if value is not None}
    if body.get("addClassificationLabels") or body.get("removeClassificationLabelIds"):
        raise Unsupported("The gmail mock does not support classification labels.")
    # Google's JSON takes a single value in place of a list.
    return LabelChange.model_validate({k: [v] if isinstance(v, str) else v for k, v in body.items()})


def _metadata_and_upload(request: Request) -> tuple[Row, bytes | None]:
    if not request.path.startswith("/upload/"):
        return _with_long_raw_as_upload(request)
    content_type = request.headers.get("content-type", "")
    implied = "multipart" if content_type.startswith("multipart/related") else "media"
    match request.param("uploadType") or request.param("upload_protocol") or implied:
        case "media" | "raw":
            if not content_type.startswith("message/"):
                raise Invalid(f"Media type '{content_type}' is not supported.")
            return {}, request.body
        case "multipart":
            if len(found := parts(request)) != 2:
                raise Invalid("A multipart upload must have exactly two parts.")
            (_, metadata), (_, upload) = found
            return json_body(replace(request, body=metadata.strip())), upload
        case "resumable":
            raise Unsupported("The gmail mock does not support resumable uploads.")
        case other:
            raise bad_parameter("uploadType", other)


def _with_long_raw_as_upload(request: Request) -> tuple[Row, bytes | None]:
    """As a JSON text beside the body and the mail, it would be held a third time."""
    frame, bulk = lifted(request.body, (each.span(1) for each in _RAW.finditer(request.body)))
    if len(bulk) == 1:
        body, [(name, raw)] = json_body(replace(request, body=frame)), bulk.items()
        holder = body.get("message") if "/drafts" in request.path else body
        if isinstance(holder, dict) and holder.get("raw") == name:
            with suppress(ValueError):
                return body, joined(decoded_pieces(raw, either_alphabet=True))
    return json_body(request), None


def _decoded(raw: str | None) -> bytes | None:
    if raw is None:
        return None
    if (data := from_base64(raw)) is None:
        raise Invalid("Invalid value at 'message.raw' (TYPE_BYTES), Base64 decoding failed", reason="invalid")
    return data
