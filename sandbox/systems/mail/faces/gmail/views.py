"""Records as Gmail's JSON."""

import html
from base64 import urlsafe_b64encode
from collections.abc import Sequence

from pydantic import JsonValue

from ......core.base.model import Row
from ......core.base.wire import Request, Response
from .....engine.errors import NotFound
from .....engine.feeds import present_mark
from .....engine.transaction import Transaction
from .....vendors.google.params import bad_parameter
from ...feed_records import MailSyncReset
from ...records import Draft, Message
from ...rendering import Part, mime_tree, render_mail
from .face import refuse_under_metadata_scope
from .mailbox import label_ids

NO_CONTENT = Response(204)
VIEW_PARAMS = ("format", "metadataHeaders")
ATTACHMENT_PREFIX = "ANGjdJ"
TRIAL_HISTORY = 10_000_000_000
"""The history id at the start of a trial. Seeded messages have lower ones, in the order of their dates."""


def reference(message: Message) -> Row:
    return {"id": message.id, "threadId": message.thread}


def summary(tx: Transaction, message: Message) -> Row:
    """What a write answers with."""
    labels: list[JsonValue] = [*label_ids(tx, message)]
    return {**reference(message), "labelIds": labels} if labels else reference(message)


def message_view(tx: Transaction, request: Request, message: Message) -> Row:
    form = (request.param("format") or "full").lower()
    if form in ("full", "raw"):
        refuse_under_metadata_scope(tx, request, f"Metadata scope doesn't allow format {form.upper()}")
    view: Row = {
        **summary(tx, message),
        "snippet": snippet(message),
        "sizeEstimate": size_estimate(message),
        "historyId": history_id(tx, [message]),
        "internalDate": str(int(message.date.timestamp() * 1000)),
    }
    match form:
        case "minimal":
            return view
        case "raw":
            return {**view, "raw": encoded(render_mail(message))}
        case "full":
            return {**view, "payload": _payload(mime_tree(message), "", message)}
        case "metadata":
            root = mime_tree(message)
            headers = _headers(root, request.query.get("metadataHeaders", []))
            return {**view, "payload": {"mimeType": root.media_type, "headers": headers}}
        case _:
            raise bad_parameter("format", form)


def listing(name: str, items: Sequence[Row], next_token: str | None, total: int) -> Response:
    """Gmail leaves an empty list out."""
    view = {name: items, "nextPageToken": next_token}
    return Response.json({key: value for key, value in view.items() if value} | {"resultSizeEstimate": total})


def one_or_all(name: str, views: dict[str, Row], wanted: str | None) -> Response:
    if wanted is None:
        return Response.json({name: list(views.values())} if views else {})
    if wanted not in views:
        raise NotFound(f"No {name} {wanted} exists.")
    return Response.json(views[wanted])


def snippet(message: Message) -> str:
    return html.escape(" ".join(message.body.split())[:200]).replace("&#x27;", "&#39;")


def size_estimate(message: Message) -> int:
    return 500 + len(message.body) + len(message.html or "") + sum(file.size for file in message.files)


def history_id(tx: Transaction, messages: Sequence[Message]) -> str:
    """Of the last change to any of them."""
    last = tx.history.last_write
    marks = [last(Draft) if each.folder == "drafts" else last(Message, each.id) for each in messages]
    return str(TRIAL_HISTORY + 2 * max(marks) if any(marks) else max(map(seeded_history_id, messages)))


def seeded_history_id(message: Message) -> int:
    return min(max(1, int(message.date.timestamp())), TRIAL_HISTORY - 1)


def mailbox_history_id(tx: Transaction) -> str:
    return str(TRIAL_HISTORY + 2 * present_mark(tx, (Message, Draft, MailSyncReset)))


def encoded(data: bytes) -> str:
    return urlsafe_b64encode(data).decode()


def _headers(part: Part, only: Sequence[str] = ()) -> list[JsonValue]:
    wanted = {name.lower() for name in only}
    return [
        {"name": name, "value": value} for name, value in part.headers if not only or name.lower() in wanted
    ]


def _payload(part: Part, part_id: str, message: Message) -> Row:
    body: Row = {"size": len(part.data)}
    view: Row = {"partId": part_id, "mimeType": part.media_type, "filename": "", "headers": _headers(part)}
    if part.attachment is not None:
        view["filename"] = message.files[part.attachment].name
        body["attachmentId"] = f"{ATTACHMENT_PREFIX}{part.attachment}"
    elif part.data:
        body["data"] = encoded(part.data)
    if part.parts:
        prefix = f"{part_id}." if part_id else ""
        view["parts"] = [_payload(each, f"{prefix}{index}", message) for index, each in enumerate(part.parts)]
    return {**view, "body": body}
