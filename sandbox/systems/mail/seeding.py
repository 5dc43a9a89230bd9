"""Fills in what a scenario leaves out of its mail records."""

from pydantic import JsonValue

from ....core.base.model import Row
from ...engine.errors import Invalid
from ...engine.seeding import SeedState
from ...engine.subscriptions import seed_subscription
from ...engine.transaction import Transaction
from .automation_records import AutoReply, AutoReplyFields, Delegate, ForwardingAddress, Rule
from .feed_records import MailSubscription
from .records import (
    STANDARD_FOLDERS,
    Delivery,
    Draft,
    Folder,
    Label,
    Message,
    bare_message_id,
    new_message_id,
    next_draft_id,
    next_id,
    next_label_id,
    next_rule_id,
    opaque_id,
    own_address,
)

_FOLDERS = ("inbox", "sent", "archive", "trash", "spam")
_Threads = dict[str, str]
"""Those of the messages so far, by their bare Message-ID."""


def seed(tx: Transaction, state: SeedState) -> None:
    state.each(Label, lambda row: tx.insert(Label.model_validate({"id": next_label_id(tx)} | row)))
    labels = {label.name for label in tx.all(Label)}
    state.each(Folder, lambda row: _folder(tx, row))
    folders = {*STANDARD_FOLDERS, *(folder.key for folder in tx.all(Folder))}
    threads: _Threads = {}
    state.each(Message, lambda row: _message(tx, row, labels, folders, threads))
    state.each(Draft, lambda row: _draft(tx, row, threads))
    state.each(Delivery, lambda row: _delivery(tx, row))
    state.each(Rule, lambda row: _rule(tx, row))
    state.each(AutoReply, lambda row: _auto_reply(tx, row))
    state.each(Delegate, lambda row: tx.insert(Delegate.model_validate(row)))
    state.each(ForwardingAddress, lambda row: tx.insert(ForwardingAddress.model_validate(row)))
    state.each(MailSubscription, lambda row: seed_subscription(tx, MailSubscription, row))


def _folder(tx: Transaction, row: Row) -> None:
    parent = row.get("parent")
    if parent not in (None, *STANDARD_FOLDERS) and not tx.get(Folder, str(parent)):
        if not (named := next((each for each in tx.all(Folder) if each.name == parent), None)):
            raise Invalid(f"No folder {parent!r} is listed before this one.", field="parent")
        row = row | {"parent": named.id}
    tx.insert(Folder.model_validate(Folder.named(str(row.get("name", ""))).row() | row))


def _message(tx: Transaction, row: Row, labels: set[str], folders: set[str], threads: _Threads) -> None:
    folder = str(row.get("folder", "inbox"))
    if folder.lower() in ("draft", "drafts"):
        raise Invalid('Drafts have their own list. Move this one to "drafts".', field="folder")
    folder = folder.lower() if folder.lower() in _FOLDERS else folder
    own, record_id = own_address(tx), str(row.get("id") or next_id(tx))
    sent = folder == "sent"
    defaults = {"from": own, "read": True} if sent else {"from": "sender@mail.example", "to": [own]}
    filled = _filled(tx, row, record_id, record_id, threads)
    message = tx.insert(Message.model_validate({**defaults, "origin": folder, **filled, "folder": folder}))
    if message.message_id is not None:
        threads.setdefault(bare_message_id(message.message_id), message.thread)
    if folder not in folders:
        folders.add(tx.insert(Folder.named(folder)).key)
    for name in message.labels:
        if name not in labels and not name.startswith("CATEGORY_"):
            labels.add(tx.insert(Label(id=next_label_id(tx), name=name)).name)


def _draft(tx: Transaction, row: Row, threads: _Threads) -> None:
    record_id = str(row.get("id") or next_draft_id(tx))
    filled = _filled(tx, row, record_id, opaque_id(record_id), threads)
    tx.insert(Draft.model_validate({"from": own_address(tx), **filled}))


def _delivery(tx: Transaction, row: Row) -> None:
    defaults: Row = {"id": next_id(tx), "from": own_address(tx), "date": tx.now.isoformat()}
    tx.insert(Delivery.model_validate(defaults | row))


def _rule(tx: Transaction, row: Row) -> None:
    lists: Row = {name: _listed(row.get(name)) for name in ("forward_to", "add_labels")}
    tx.insert(Rule.model_validate({"id": next_rule_id(tx)} | row | lists))


def _auto_reply(tx: Transaction, row: Row) -> None:
    fields = AutoReplyFields.model_validate(
        {k: v for k, v in row.items() if k in AutoReplyFields.model_fields}
    )
    tx.insert(AutoReply.model_validate(fields.with_text()))


def _filled(tx: Transaction, row: Row, record_id: str, thread: str, threads: _Threads) -> dict[str, object]:
    if answered := row.get("in_reply_to"):
        thread = threads.get(bare_message_id(str(answered)), thread)
    defaults = {"thread": thread, "date": tx.now, "message_id": new_message_id(tx, record_id)}
    if "files" not in row and "attachments" not in row and "labels" not in row:
        return {**defaults, **row, "id": record_id}
    files = _listed(row.get("files"))
    files += [
        {"name": name, "text": ""} for name in _listed(row.get("attachments")) if name not in _names(files)
    ]
    lists: Row = {"files": files, "attachments": _names(files)}
    if "labels" in row:
        lists["labels"] = _listed(row["labels"])
    return {**defaults, **row, **lists, "id": record_id}


def _listed(value: JsonValue) -> list[JsonValue]:
    return list(value) if isinstance(value, list) else [] if value is None else [value]


def _names(files: list[JsonValue]) -> list[JsonValue]:
    return [each.get("name", "") for each in files if isinstance(each, dict)]
