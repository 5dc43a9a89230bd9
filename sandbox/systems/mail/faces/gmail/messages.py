"""Routes under `messages`."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from ......core.base.bulk import joined, pieces_of
from ......core.base.wire import Request, Response
from .....engine.errors import Invalid, Unsupported
from .....engine.transaction import Transaction
from .....vendors.google.params import page
from ... import operations as mail
from ...records import Message
from .bodies import UPLOAD_PARAMS, label_change, submitted_message
from .face import GMAIL, HABITS, USER
from .mailbox import check_id, draft_behind, draft_message, relabelling
from .search import SEARCH_PARAMS, find_messages
from .views import (
    ATTACHMENT_PREFIX,
    NO_CONTENT,
    VIEW_PARAMS,
    listing,
    message_view,
    reference,
    summary,
)

_MESSAGES = f"{USER}/messages"
_MESSAGE = _MESSAGES + "/{message_id}"


@GMAIL.route("POST", f"{_MESSAGES}/send", operations=["mail.send_message"])
@GMAIL.route("POST", f"/upload{_MESSAGES}/send", params=UPLOAD_PARAMS, operations=["mail.send_message"])
def send(tx: Transaction, request: Request, user: str) -> Response:
    new = mail.NewMessage.model_validate(submitted_message(request).arguments(tx))
    return Response.json(summary(tx, mail.send_message(tx, new, habits=HABITS)))


@GMAIL.route("GET", _MESSAGES, params=SEARCH_PARAMS, operations=["mail.search_messages"])
def search(tx: Transaction, request: Request, user: str) -> Response:
    found = find_messages(tx, request)
    shown, next_token = page(request, found, default=100, cap=500)
    return listing("messages", [reference(each) for each in shown], next_token, len(found))


@GMAIL.route("GET", _MESSAGE, params=VIEW_PARAMS, operations=["mail.get_message"])
def get(tx: Transaction, request: Request, user: str, message_id: str) -> Response:
    check_id(tx, message_id)
    if draft := draft_behind(tx, message_id):
        message = draft_message(mail.get_draft(tx, mail.DraftId(id=draft.id)))
    else:
        message = mail.get_message(tx, mail.MessageId(id=message_id))
    return Response.json(message_view(tx, request, message))


@GMAIL.route("GET", _MESSAGE + "/attachments/{attachment}", operations=["mail.get_attachment"])
def get_attachment(
    tx: Transaction, request: Request, user: str, message_id: str, attachment: str
) -> Response:
    if not (token := re.fullmatch(ATTACHMENT_PREFIX + "([0-9]{1,6})", attachment)):
        raise Invalid("Invalid attachment token", reason="invalidArgument")
    check_id(tx, message_id)
    draft = draft_behind(tx, message_id)
    wanted = mail.AttachmentId(id=draft.id if draft else message_id, index=int(token[1]))
    file = mail.get_attachment(tx, wanted)
    alphabet = bytes.maketrans(b"+/", b"-_")
    data = (piece.translate(alphabet) for piece in pieces_of(file.encoded))
    body = joined(chain([b'{"size": %d, "data": "' % file.size], data, [b'"}']))
    return replace(Response.json({}), body=body)


@GMAIL.route("POST", f"{_MESSAGE}/modify", operations=["mail.update_message"])
def modify(tx: Transaction, request: Request, user: str, message_id: str) -> Response:
    change = label_change(request)
    if not change.add and not change.remove:
        raise Invalid("No label add or removes specified", reason="invalidArgument")
    return Response.json(summary(tx, relabel(tx, message_id, change.add, change.remove)))


@GMAIL.route("POST", _MESSAGE + "/{verb:trash|untrash}", operations=["mail.update_message"])
def trash(tx: Transaction, request: Request, user: str, message_id: str, verb: str) -> Response:
    return Response.json(summary(tx, relabel(tx, message_id, *trash_labels(verb))))


@GMAIL.route("DELETE", _MESSAGE, operations=["mail.delete_message"])
def delete(tx: Transaction, request: Request, user: str, message_id: str) -> Response:
    remove(tx, message_id)
    return NO_CONTENT


@GMAIL.route("POST", f"{_MESSAGES}/batchModify", operations=["mail.update_message"])
def modify_many(tx: Transaction, request: Request, user: str) -> Response:
    change = label_change(request)
    for message_id in _existing(tx, change.ids):
        relabel(tx, message_id, change.add, change.remove)
    return NO_CONTENT


@GMAIL.route("POST", f"{_MESSAGES}/batchDelete", operations=["mail.delete_message"])
def delete_many(tx: Transaction, request: Request, user: str) -> Response:
    for message_id in _existing(tx, label_change(request).ids):
        remove(tx, message_id)
    return NO_CONTENT


def relabel(tx: Transaction, message_id: str, add: Sequence[str], remove: Sequence[str]) -> Message:
    check_id(tx, message_id)
    draft = draft_behind(tx, message_id)
    if draft is None:
        return mail.update_message(
            tx, relabelling(tx, message_id, add, remove), leaves_inbox="INBOX" in remove
        )
    if "TRASH" not in add:
        raise Unsupported("The gmail mock does not support labels on a draft.")
    mail.delete_draft(tx, mail.DraftId(id=draft.id))
    return draft_message(draft).model_copy(update={"folder": "trash"})


def trash_labels(verb: str) -> tuple[list[str], list[str]]:
    """The labels to add, and those to remove."""
    return (["TRASH"], []) if verb == "trash" else ([], ["TRASH"])


def remove(tx: Transaction, message_id: str) -> None:
    check_id(tx, message_id)
    if draft := draft_behind(tx, message_id):
        mail.delete_draft(tx, mail.DraftId(id=draft.id))
    else:
        mail.delete_message(tx, mail.MessageId(id=message_id))


def _existing(tx: Transaction, ids: Sequence[str]) -> list[str]:
    """Bulk calls pass over messages that are gone."""
    if not ids:
        raise Invalid("No message ids specified", reason="invalidArgument")
    for each in ids:
        check_id(tx, each, "ids")
    return [each for each in dict.fromkeys(ids) if tx.get(Message, each) or draft_behind(tx, each)]
