"""Graph's message resource, to and from the mailbox's records."""

import base64
import hashlib
import re
from collections import deque
from typing import Annotated

from pydantic import AfterValidator

from ......core.base.bulk import decoded_pieces, joined
from ......core.base.model import Row
from ......core.base.wire import Request, Response
from .....engine.errors import Invalid, Unsupported
from .....engine.transaction import Transaction
from .....vendors.microsoft.entities import EXTENDED, MESSAGES
from .....vendors.microsoft.odata import (
    Body,
    ExtendedProperty,
    Importance,
    Recipient,
    Resource,
    display_names,
    recipient,
    render_body,
    timestamp,
    version_tags,
)
from .....vendors.microsoft.query import TEXT, single
from ....calendar.faces.graph.times import render_time
from ...composing import attachment_ids
from ...content import File
from ...folders import folder_with_key
from ...parsing import parse_mail
from ...records import Message
from .ids import shown_id

FOLDERS = {
    "inbox": ("inbox", "Inbox"),
    "drafts": ("drafts", "Drafts"),
    "sent": ("sentitems", "Sent Items"),
    "trash": ("deleteditems", "Deleted Items"),
    "spam": ("junkemail", "Junk Email"),
    "archive": ("archive", "Archive"),
    "outbox": ("outbox", "Outbox"),
}
"""The well-known name, which also serves as the id, and the display name."""

_LISTS = {"to": "to_recipients", "cc": "cc_recipients", "bcc": "bcc_recipients", "reply_to": "reply_to"}
_PROPERTY = "X-Extended-Property "
_READ_RECEIPT, _DELIVERY_RECEIPT = "X-Read-Receipt-Requested", "X-Delivery-Receipt-Requested"
_QUOTE = re.compile(r"^(?:>|On .* wrote:$|From: |-+ ?Original Message)", re.MULTILINE)
_MOST_HEADERS = 5
_READ_ONLY = {
    "conversationIndex",
    *("id", "changeKey", "createdDateTime", "lastModifiedDateTime", "receivedDateTime", "sentDateTime"),
    *("bodyPreview", "hasAttachments", "isDraft", "isRead", "parentFolderId", "conversationId", "webLink"),
}
_UNSET: tuple[object, ...] = (False, [], {"flagStatus": "notFlagged"}, "focused")


def _strict_base64(text: str) -> str:
    """Stray characters are passed over. A sound text is kept as it is, since it may be large."""
    try:
        deque(decoded_pieces(text), maxlen=0)
    except ValueError:
        return base64.b64encode(base64.b64decode(text)).decode()
    return text


class Attachment(Resource):
    name: str
    content_type: str = ""
    content_bytes: Annotated[str, AfterValidator(_strict_base64)] | None = None
    content_id: str | None = None

    def file(self) -> File:
        if self.content_bytes is None:
            raise Unsupported("The graph mock supports only file attachments with contentBytes.")
        return File.of(self.name, self.content_type, self.content_bytes, self.content_id, encoded=True)


class _Header(Resource):
    name: str
    value: str


class _Message(Resource):
    subject: str | None = None
    body: Body | None = None
    sender: Recipient | None = None
    to_recipients: list[Recipient] | None = None
    cc_recipients: list[Recipient] | None = None
    bcc_recipients: list[Recipient] | None = None
    reply_to: list[Recipient] | None = None
    attachments: list[Attachment] | None = None
    importance: Importance | None = None
    internet_message_id: str | None = None
    internet_message_headers: list[_Header] = []
    single_value_extended_properties: list[ExtendedProperty] = []
    is_read_receipt_requested: bool = False
    is_delivery_receipt_requested: bool = False


def parse_message(body: object, headers: dict[str, str] | None = None) -> dict[str, object]:
    """The fields of a mail that the resource sets. `headers` are those that the mail has already."""
    message = _Message.model_validate(body)
    rest = {name: value for name, value in message.rest.items() if name not in _READ_ONLY}
    sender = Recipient.model_validate(rest.pop("from")) if "from" in rest else message.sender
    if unknown := [name for name, value in rest.items() if value not in _UNSET]:
        raise Unsupported(f'The graph mock does not support "{unknown[0]}" on an outgoing message.')
    lists: dict[str, list[Recipient] | None] = {key: getattr(message, name) for key, name in _LISTS.items()}
    people = [each for group in (*lists.values(), [sender] if sender else []) for each in group or ()]
    fields: dict[str, object] = {
        **{
            key: [each.email_address.address for each in group]
            for key, group in lists.items()
            if group is not None
        },
        "from": sender and sender.email_address.address,
        "subject": message.subject,
        "message_id": message.internet_message_id,
        "files": message.attachments and [each.file() for each in message.attachments],
        "names": display_names(people) or None,
        "headers": {**(headers or {}), **_headers(message)} or None,
    }
    given = {name: value for name, value in fields.items() if value is not None}
    if text := message.body:
        given |= {"body": "", "html": text.content} if text.is_html else {"body": text.content, "html": None}
    return given


def _headers(message: _Message) -> dict[str, str]:
    if len(message.internet_message_headers) > _MOST_HEADERS:
        text = f"Maximum number of headers in one message should be less than or equal to {_MOST_HEADERS}."
        raise Invalid(text, reason="InvalidInternetMessageHeaderCollection")
    for header in message.internet_message_headers:
        if not header.name.lower().startswith("x-"):
            text = f"The internet message header name '{header.name}' should start with 'x-' or 'X-'."
            raise Invalid(text, reason="InvalidInternetMessageHeader")
    headers = {each.name: each.value for each in message.internet_message_headers}
    headers |= {_PROPERTY + each.id: each.value for each in message.single_value_extended_properties}
    asked = {
        "Importance": message.importance if message.importance != "normal" else None,
        _READ_RECEIPT: "true" if message.is_read_receipt_requested else None,
        _DELIVERY_RECEIPT: "true" if message.is_delivery_receipt_requested else None,
    }
    return headers | {name: value for name, value in asked.items() if value}


def is_mime(request: Request) -> bool:
    return request.headers.get("content-type", "").lower().startswith("text/plain")


def parse_mime(request: Request) -> dict[str, object]:
    try:
        data = joined(decoded_pieces(request.body))
    except ValueError as error:
        reason = "ErrorMimeContentInvalidBase64String"
        raise Invalid("Invalid base64 string for MIME content.", reason=reason) from error
    return {**parse_mail(data).content()}


def folder_id(tx: Transaction, key: str) -> str:
    return FOLDERS[key][0] if key in FOLDERS else folder_with_key(tx, key).id


def show_message(tx: Transaction, request: Request, message: Message, status: int = 200) -> Response:
    return single(request, MESSAGES, render_message(tx, request, message), status)


def render_message(tx: Transaction, request: Request, message: Message) -> Row:
    def people(addresses: list[str]) -> list[Row]:
        return [recipient(address, message.names) for address in addresses]

    headers, shown = message.headers.items(), shown_id(request, message)
    own = [(name.removeprefix(_PROPERTY), value) for name, value in headers if name.startswith(_PROPERTY)]
    moments = ("createdDateTime", "lastModifiedDateTime", "receivedDateTime", "sentDateTime")
    return {
        **version_tags(message.revision + 1),
        "id": shown,
        **dict.fromkeys(moments, timestamp(message.date)),
        **dict.fromkeys(("from", "sender"), recipient(message.sender, message.names)),
        "toRecipients": [*people(message.to)],
        "ccRecipients": [*people(message.cc)],
        "bccRecipients": [*people(message.bcc)],
        "replyTo": [*people(message.reply_to)],
        "subject": message.subject,
        TEXT: message.body,
        "bodyPreview": message.body[:255],
        "body": render_body(request, message.body, message.html),
        "uniqueBody": _unique_body(request, message),
        "categories": [*message.labels],
        "importance": _importance(message),
        "flag": _flag(message),
        "isRead": message.read,
        "isDraft": message.folder == "drafts",
        "isReadReceiptRequested": _READ_RECEIPT in message.headers,
        "isDeliveryReceiptRequested": _DELIVERY_RECEIPT in message.headers,
        "inferenceClassification": "focused",
        "parentFolderId": folder_id(tx, message.folder),
        "conversationId": message.thread,
        "conversationIndex": base64.b64encode(
            b"\1" + hashlib.sha256(message.thread.encode()).digest()[:21]
        ).decode(),
        "internetMessageId": message.message_id,
        "webLink": f"https://outlook.office365.com/owa/?ItemID={shown}",
        "hasAttachments": bool(message.files),
        "attachments": [*render_attachments(message)],
        "internetMessageHeaders": [
            {"name": k, "value": v} for k, v in headers if not k.startswith(_PROPERTY)
        ],
        EXTENDED: [{"id": name, "value": value} for name, value in own],
    }


def render_attachments(message: Message) -> list[Row]:
    return [
        {
            "@odata.type": "#microsoft.graph.fileAttachment",
            "id": name,
            "lastModifiedDateTime": timestamp(message.date),
            "name": file.name,
            "contentType": file.media_type,
            "size": file.size,
            "isInline": file.content_id is not None,
            "contentId": file.content_id,
            "contentLocation": None,
            "contentBytes": file.encoded,
        }
        for name, file in zip(attachment_ids(message), message.files, strict=True)
    ]


def _unique_body(request: Request, message: Message) -> Row:
    """An answer without what it quotes."""
    own, *quoted = _QUOTE.split(message.body, maxsplit=1) if message.in_reply_to else [message.body]
    return render_body(request, own.rstrip(), None if quoted else message.html)


def _importance(message: Message) -> str:
    sent_with = message.headers.get("Importance", "").lower()
    marked = "high" if message.important else "low" if message.unimportant else None
    return marked or (sent_with if sent_with in ("high", "low") else "normal")


def _flag(message: Message) -> Row:
    status = "flagged" if message.starred else "complete" if message.completed else "notFlagged"
    dates = message.follow_up.items()
    return {"flagStatus": status, **{f"{name}DateTime": render_time(at, "UTC") for name, at in dates}}
