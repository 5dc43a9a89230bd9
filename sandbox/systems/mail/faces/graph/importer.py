"""Mail in Microsoft Graph."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from types import MappingProxyType
from urllib.parse import quote, unquote

from pydantic import JsonValue

from ......core.base.foreign_json import at, filled, json_in, list_at, text_at
from ......core.base.model import Row
from ......core.base.wire import Request
from ......core.protocols.recorded_call import Recorded
from .....engine.importer import Sighting
from .....vendors.microsoft.recorded import RESOURCE, address_of, named_id, shown_items
from ...html import plain_text
from ...importer import MailImporter
from .resources import FOLDERS

_FOLDER = re.compile(r"/mailFolders(?:/|\(')([^/']+)", re.IGNORECASE)
_FOLDER_LIST = re.compile(r"/(?:mail|child)Folders(?:/([^/]+))?/?$", re.IGNORECASE)
_WELL_KNOWN = re.compile(r"[a-z]+|[A-Z][a-z]+(?:[A-Z][a-z]+)*")
"""A name such as sentitems or SentItems. An id is never spelled like that."""
_FOLDERS = {theirs: ours for ours, (theirs, _) in FOLDERS.items()}


class GraphMail(MailImporter):
    operations = MappingProxyType(
        {
            r"^POST .*/(sendMail|messages/[^/]+/(send|reply|replyAll|forward))$": "mail.send_message",
            r"^POST .*/messages$": "mail.create_draft",
            r"^GET .*/messages$": "mail.search_messages",
            r"^GET .*/messages/[^/]+$": "mail.get_message",
        }
    )

    def __init__(self, calls: Sequence[Recorded]) -> None:
        super().__init__(calls)
        self._drafts = {id for request, answer in self._answered for id in _draft_ids(request, answer)}
        self._folder_names: dict[str, str] = {}
        self._standard: dict[str, str] = {}
        """The standard folders' well-known names, by their ids."""
        by_title = {title: known for known, title in FOLDERS.values()}
        for request, answer in self._answered:
            for asked, id, name in _folders_in(request, answer):
                self._folder_names[id] = name
                if known := asked if asked in _FOLDERS else by_title.get(name):
                    self._standard[id] = known

    def for_sandbox(self, request: Request) -> Request:
        target, body = request.target, request.body
        for id, known in self._standard.items():
            target = target.replace(id, known).replace(quote(id, safe=""), known)
            body = body.replace(f'"{id}"'.encode(), f'"{known}"'.encode())
        return replace(request, target=target, body=body)

    def _own_folder(self, id: str) -> Iterator[Sighting]:
        if id and id not in self._standard and not _WELL_KNOWN.fullmatch(id):
            yield Sighting("mail.folders", id, {"id": id, "name": self._folder_names.get(id, id)})

    def _folder_of(self, request: Request) -> str | None:
        id = _folder_id(request)
        own = next((text_at(each.row, "name") for each in self._own_folder(id)), None)
        return own or _FOLDERS.get(self._standard.get(id, id).lower())

    def named(self, request: Request) -> Iterator[Sighting]:
        for folder in (_folder_id(request), text_at(json_in(request.body), "destinationId")):
            yield from self._own_folder(folder)
        if id := named_id(request, "messages"):
            yield self._record(request, id, None)

    def shown(self, request: Request, answer: JsonValue) -> Iterator[Sighting]:
        if request.path.endswith("/me") and (address := text_at(answer, "mail")):
            yield Sighting("mail.settings", "", {"address": address})
        for _, id, _ in _folders_in(request, answer):
            yield from self._own_folder(id)
        for id, item in shown_items(request, answer, "messages"):
            yield self._record(request, id, item)

    def _record(self, request: Request, id: str, item: JsonValue) -> Sighting:
        row: Row = {"id": id} | _mail(item)
        if id in self._drafts:
            return Sighting("mail.drafts", id, row)
        filing: Row = {
            "folder": self._folder_of(request),
            "date": text_at(item, "receivedDateTime") or text_at(item, "sentDateTime"),
            "read": at(item, "isRead"),
            "labels": list_at(item, "categories"),
        }
        return Sighting("mail.messages", id, row | filled(filing))


def _draft_ids(request: Request, answer: JsonValue) -> Iterator[str]:
    if not (found := RESOURCE.search(request.path)) or found[1].lower() != "messages":
        return
    if found[3] == "send":
        yield unquote(found[2])
    creates = request.method == "POST" and (not found[2] or (found[3] or "").startswith("create"))
    for item in list_at(answer, "value") or [answer]:
        if creates or at(item, "isDraft") or _folder_id(request).lower() == "drafts":
            yield text_at(item, "id")


def _folder_id(request: Request) -> str:
    found = _FOLDER.search(unquote(request.path))
    return found[1] if found else ""


def _folders_in(request: Request, answer: JsonValue) -> Iterator[tuple[str, str, str]]:
    """Each with the well-known name that it was asked for by, if any, and its id and name."""
    if found := _FOLDER_LIST.search(request.path):
        for each in list_at(answer, "value") or [answer]:
            if (id := text_at(each, "id")) and (name := text_at(each, "displayName")):
                yield (found[1] or "").lower(), id, name


def body_of(item: JsonValue) -> str:
    text = text_at(item, "body", "content")
    return plain_text(text) if text_at(item, "body", "contentType").lower() == "html" else text


def _mail(item: JsonValue) -> Row:
    return filled(
        {
            "from": address_of(at(item, "from")),
            "to": [*map(address_of, list_at(item, "toRecipients"))],
            "cc": [*map(address_of, list_at(item, "ccRecipients"))],
            "subject": text_at(item, "subject"),
            "body": body_of(item),
            "preview": text_at(item, "bodyPreview"),
        }
    )
