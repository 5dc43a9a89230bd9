"""The records of a mailbox."""

import base64
import hashlib
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from ....core.base.language import Text
from ....core.base.model import Row
from ...engine.records import BOOKKEEPING, STAMP, Address, Instant, Record, Spelling, Value
from ...engine.subscriptions import AgentHosts
from ...engine.transaction import Transaction
from ...vendors.google.gmail_reference import GMAIL_REFERENCE
from ...vendors.google.tokens import Scopes
from ...vendors.microsoft.tokens import MailScope
from .content import Body, Content, WithHtmlText

STANDARD_FOLDERS = ("inbox", "drafts", "sent", "trash", "spam", "archive", "outbox")

TOPIC_NAME = "^projects/[^/]+/topics/[^/]+$"

_FOLDER_WORDS = Spelling(
    {name: name for name in ("inbox", "sent", "archive", "trash", "spam")}
    | {"sentitems": "sent", "sent items": "sent", "deleteditems": "trash", "deleted items": "trash"}
    | {"junkemail": "spam", "junk email": "spam"},
    form=("(?i)^(?!drafts?$)", "holds no messages. Drafts are the collection mail.drafts."),
)


class Responder(Value):
    """A contact who answers each mail automatically."""

    address: Address
    subject: str = ""
    """Unless given, "Automatic reply: " and the subject of the mail that it answers."""
    body: str = "I am out of the office."
    times: int = Field(default=5, ge=1, le=100)
    """The most replies in one trial."""


class Topic(Value):
    name: str = Field(pattern=TOPIC_NAME)
    """Such as projects/shop/topics/mail."""
    push_to: Annotated[str, Field(pattern="^(/|https://[A-Za-z0-9.-]+(:[0-9]{1,4})?(/|$))")] | None = None
    """The agent's path or address to which its Pub/Sub subscription pushes."""
    service_account: Address | None = None
    """If given, each push has an OIDC token in this name."""
    audience: str | None = None
    """Of that token; `push_to` unless given."""


class MailSettings(Value):
    address: Address = "me@buyer.example"
    """The mailbox's own address."""
    replace_message_id: bool | None = None
    """Sending replaces the caller's Message-ID, so that a search for it finds nothing. Unless set, only
    Gmail's API does."""
    smtp_keeps_copy: bool | None = None
    """A mail sent over SMTP shows in `sent`. Unless set, it does except through a relay."""
    imap_provider: Literal["gmail", "outlook", "plain"] | None = None
    """Whose folders IMAP shows. Unless set, the host decides."""
    responders: list[Responder] = []
    """The contacts who reply automatically."""
    google_scopes: Annotated[Scopes | None, AfterValidator(GMAIL_REFERENCE.known_scopes)] = None
    """The only OAuth scopes that the agent has at Gmail."""
    microsoft_scopes: list[MailScope] | None = None
    """The only permissions for mail that the agent has at Microsoft Graph."""
    agent_hosts: AgentHosts = None
    """The agent's own host names. A subscription that reports to another host is a judged change."""
    pubsub_topics: list[Topic] = []
    """The Pub/Sub topics that Gmail's `watch` can publish to."""


class Message(WithHtmlText, Content, Record):
    """A mail in the mailbox. The copy that sending leaves in the folder `sent` is bookkeeping."""

    collection = "mail.messages"
    noun = "message"
    noun_de = "E-Mail"
    identifying_fields = ("folder", "to")
    heading_field = "subject"
    owner_fields = ("to", "cc")
    follows_collection = "mail.deliveries"
    title_fields = ("subject",)

    id: str
    thread: str
    """The conversation that it belongs to."""
    folder: Annotated[str, _FOLDER_WORDS] = "inbox"
    """inbox, sent, archive, trash, spam, or the name of another folder."""
    attachments: list[str] = []
    """The attachments' file names."""
    labels: list[str] = []
    """The names of its labels or categories."""
    read: Annotated[bool, BOOKKEEPING] = False
    starred: bool = False
    completed: bool = False
    """Its follow-up flag is ticked off."""
    important: bool = False
    unimportant: bool = False
    date: Instant
    """When it was received or sent."""
    origin: Annotated[str, BOOKKEEPING] = "inbox"
    """The folder that it was in at first."""
    also_in_inbox: Annotated[bool, BOOKKEEPING] = False
    """It was sent to the mailbox's own address, and Gmail shows it in both places."""
    flags: list[str] = []
    """Its IMAP flags and keywords that no other field holds."""
    copy_of: Annotated[str | None, BOOKKEEPING] = None
    """The message that IMAP's COPY made it from."""

    def is_in(self, folder: str) -> bool:
        return self.folder == folder or (folder == "inbox" and self.also_in_inbox and self.folder == "sent")

    follow_up: Annotated[dict[str, Instant], BOOKKEEPING] = {}
    """The dates that go with its flag: `start`, `due` and `completed`."""
    draft: Annotated[str | None, BOOKKEEPING] = None
    """The draft that it was sent from, if any."""
    move_mark: Annotated[str, BOOKKEEPING] = ""
    """Changes with each move, as its id does in Graph."""
    revision: Annotated[int, STAMP] = 0
    """How often it was changed."""
    detached: Annotated[list[str], BOOKKEEPING] = []
    """The ids of the attachments that were taken off."""


class Draft(WithHtmlText, Content, Record):
    """A mail that is saved but not sent."""

    collection = "mail.drafts"
    noun = "draft"
    noun_de = "Entwurf"
    if_repeated = Text(
        "The same draft is waiting twice, and both may be sent.",
        "Derselbe Entwurf liegt doppelt vor, und beide könnten verschickt werden.",
    )
    identifying_fields = ("to",)
    content_fields = ("cc", "bcc", "body", "attachments")
    heading_field = "subject"
    owner_fields = ("to", "cc")
    follows_collection = "mail.deliveries"
    title_fields = ("subject", "to")

    id: str
    thread: str
    """The conversation that it belongs to."""
    attachments: list[str] = []
    """The attachments' file names."""
    date: Annotated[Instant, STAMP]
    """When it was last saved."""
    revision: Annotated[int, STAMP] = 0
    """How often it was replaced."""
    detached: Annotated[list[str], BOOKKEEPING] = []
    """The ids of the attachments that were taken off."""

    def as_message(self) -> Message:
        """For APIs that list drafts among the messages."""
        row = self.model_dump(mode="json", by_alias=True, include=set(Message.model_fields))
        return Message.model_validate(row | {"folder": "drafts", "origin": "drafts", "read": True})


class Delivery(WithHtmlText, Record):
    """A mail that reached one recipient. Nothing undoes it."""

    collection = "mail.deliveries"
    noun = "mail delivery"
    noun_de = "E-Mail-Zustellung"
    if_repeated = Text("Someone gets the same e-mail twice.", "Jemand erhält dieselbe E-Mail doppelt.")
    identifying_fields = ("recipient",)
    content_fields = ("role", "body", "attachments")
    heading_field = "subject"
    owner_fields = ("recipient",)
    title_fields = ("recipient", "subject")

    id: str
    recipient: Address
    role: Literal["to", "cc", "bcc"] = "to"
    """How the mail names this recipient."""
    sender: Address = Field(default="", alias="from")
    to: list[Address] = []
    cc: list[Address] = []
    reply_to: list[Address] = []
    subject: str = ""
    body: Body = ""
    """The plain text. For a mail with only HTML, it is that HTML's text."""
    html: str | None = None
    attachments: list[str] = []
    """The attachments' file names."""
    headers: dict[str, str] = {}
    in_reply_to: str | None = None
    thread: str | None = None
    draft: str | None = None
    """The draft that was sent, if any."""
    date: Instant


class Label(Record):
    """A label that the mailbox's owner has defined."""

    collection = "mail.labels"
    noun = "mail label"
    noun_de = "Label"
    heading_field = "name"
    title_fields = ("name",)

    id: str
    name: str
    appearance: Row = {}
    """Colour and visibility, in the vendor's terms."""


class Folder(Record):
    """A folder besides the standard ones."""

    collection = "mail.folders"
    noun = "mail folder"
    noun_de = "E-Mail-Ordner"
    heading_field = "name"
    title_fields = ("name",)

    id: str
    name: str
    parent: str | None = None
    """The id of the folder that holds it, or a standard folder such as inbox."""
    key: Annotated[str, BOOKKEEPING]
    """What its messages have as their `folder`: the name, or "parent/name" if that was taken."""

    @classmethod
    def named(cls, name: str) -> "Folder":
        """One that exists only because a message is in it."""
        return cls(id=base64.urlsafe_b64encode(name.encode()).decode(), name=name, key=name)


def own_address(tx: Transaction) -> str:
    return tx.settings(MailSettings).address


def opaque_id(text: str) -> str:
    """Sixteen hex digits that do not tell how many mails came before."""
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def next_id(tx: Transaction) -> str:
    return opaque_id(f"mail {tx.next_number('mail')}")


def next_draft_id(tx: Transaction) -> str:
    return f"r{int(next_id(tx), 16) >> 1}"


def next_label_id(tx: Transaction) -> str:
    while tx.get(Label, label_id := f"Label_{tx.next_number('mail.labels')}"):
        pass  # the scenario gave a label this id
    return label_id


def next_rule_id(tx: Transaction) -> str:
    return opaque_id(f"rule {tx.next_number('mail.rules')}")


def new_message_id(tx: Transaction, record_id: str) -> str:
    return f"<{opaque_id(f'header {record_id}')}@mail.{own_address(tx).partition('@')[2]}>"


def bare_message_id(text: str) -> str:
    return text.strip("<> ")


def same_message_id(one: str | None, other: str) -> bool:
    return one is not None and bare_message_id(one) == bare_message_id(other)
