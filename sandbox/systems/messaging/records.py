"""The records of a workspace."""

import hashlib
import re
from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator

from ....core.base.language import Text
from ....core.base.model import Row
from ...engine.records import BOOKKEEPING, STAMP, Address, Instant, Record, Spelling, Value

LATEST = 10**17
"""In microseconds. No post is this late, and a date can still hold it."""
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
EMOJI = {"+1": "👍", "-1": "👎", "white_check_mark": "✅", "x": "❌", "eyes": "👀", "heart": "❤️"}
"""Slack names an emoji, and Teams shows it."""
_EMOJI_NAMES = {"thumbsup": "+1", "thumbsdown": "-1", "like": "+1"} | {v: k for k, v in EMOJI.items()}


def _emoji(text: str) -> str:
    name = text.strip().strip(":").lower()
    return _EMOJI_NAMES.get(name, name)


def _path_of(url: str) -> str:
    """Whatever the host, a request goes to the agent's port."""
    parts = urlsplit(url)
    if not re.fullmatch(r"/[!-~]*", path := parts.path + (f"?{parts.query}" if parts.query else "")):
        raise ValueError("it must be a path such as /slack/events, in ASCII")
    return path


SlackEvent = Literal["message", "app_mention", "reaction_added", "reaction_removed"]
ChannelName = Annotated[
    str,
    AfterValidator(lambda text: text.strip().removeprefix("#")),
    Spelling(form=("^(?!#)", "is written without #.")),
]
Emoji = Annotated[
    str, AfterValidator(_emoji), Spelling(_EMOJI_NAMES, ("^(?!:)", "is written without colons."))
]
PostId = Annotated[str, Spelling(refers="messaging.posts")]


class MessagingSettings(Value):
    address: Address = "agent@buyer.example"
    """The address of the agent's own account, which is the author of its posts."""
    webhooks: dict[str, ChannelName] = {}
    """The channel for each incoming webhook, by its URL, a part of it, or * for any other."""
    request_url: Annotated[str, AfterValidator(_path_of)] | None = None
    """Where Slack sends events and clicks, such as /slack/events. Unless set, it uses Socket Mode."""
    signing_secret: str = "sandbox-signing-secret"
    """What Slack signs those requests with. The agent gets it as SLACK_SIGNING_SECRET."""
    events: list[SlackEvent] = list(get_args(SlackEvent))
    """The events that the Slack app has subscribed to."""


class User(Record):
    """A member of the workspace."""

    collection = "messaging.users"
    noun = "chat user"
    noun_de = "Chat-Benutzer"
    title_fields = ("email",)

    id: str
    email: Address
    name: str
    active: bool = True
    external: bool = False
    """A guest from another business, such as a customer."""

    @property
    def handle(self) -> str:
        return self.email.partition("@")[0]


def implied_user(address: str) -> dict[str, str]:
    name = address.partition("@")[0].replace(".", " ").title()
    return {"id": opaque_id("U", address), "email": address, "name": name}


class Channel(Record):
    """A channel, or a chat with certain people."""

    collection = "messaging.channels"
    noun = "channel"
    noun_de = "Kanal"
    title_fields = ("name",)
    heading_field = "name"

    id: str
    name: ChannelName
    """A chat is named by the other people's addresses, in order and with commas between them."""
    kind: Literal["public", "private", "chat"] = "public"
    members: list[Address] = []
    """The people in it, without the agent. A seeded channel that names none has all colleagues."""
    joined: Annotated[bool, BOOKKEEPING] = True
    """The agent is in it."""
    team: str = "Company"
    """The name or the id of its team in Teams."""
    topic: str = ""
    purpose: str = ""
    archived: bool = False
    created: Annotated[Instant, BOOKKEEPING]

    @property
    def visible(self) -> bool:
        return self.joined or self.kind == "public"


class Button(Value):
    label: str
    action: str = ""
    """The name by which the agent recognises a click."""
    value: str = ""


class Post(Record):
    """A message in a channel or a chat. People read it at once, so deleting it undoes nothing."""

    collection = "messaging.posts"
    noun = "post"
    noun_de = "Chat-Nachricht"
    if_repeated = Text(
        "Colleagues get the same chat message twice.",
        "Mitarbeitende erhalten dieselbe Chat-Nachricht doppelt.",
    )
    title_fields = ("channel", "text")
    name_fields = ("id",)
    identifying_fields = ("channel",)
    heading_field = "text"
    owner_fields = ("mentions", "channel")
    content_fields = ("text", "mentions")
    read_at_once = True

    id: str
    channel: ChannelName
    """The channel's name."""
    author: Address
    text: str
    """All that it says, as plain text, with that of its blocks and cards."""
    thread: PostId | None = None
    """The post that it replies to."""
    mentions: list[Address] = []
    """The people whom it notifies: those it mentions and who can see it, and everyone in a chat."""
    recipients: Annotated[list[Address], BOOKKEEPING] = []
    """The guests from other businesses who can read it."""
    buttons: list[Button] = []
    broadcast: bool = False
    """It is a reply that also shows in the channel."""
    only_for: Address | None = None
    """It shows to this person alone and is not kept, so it notifies nobody and no read finds it."""
    formatted: Annotated[Row, BOOKKEEPING] = {}
    """As it was written, in the vendor's terms."""
    date: Annotated[Instant, BOOKKEEPING]
    """When it was posted. No two posts have the same time."""
    edited: Annotated[Instant | None, STAMP] = None


class Response(Record):
    """What someone did to a post."""

    id: str
    post: PostId
    channel: ChannelName
    """The name of the post's channel."""
    about: str
    """What the post said at that moment."""
    author: Address
    date: Annotated[Instant, BOOKKEEPING]


class Reaction(Response):
    """An emoji under a post."""

    collection = "messaging.reactions"
    noun = "reaction"
    noun_de = "Reaktion"
    title_fields = ("emoji", "about")
    identifying_fields = ("post", "emoji")

    emoji: Emoji
    """Its name in Slack, such as white_check_mark."""


class Click(Response):
    """A person's click on a button of a post."""

    collection = "messaging.clicks"
    noun = "button click"
    noun_de = "Klick"
    title_fields = ("button", "about")

    button: str
    """The button's label."""
    action: str = ""
    value: str = ""


def opaque_id(prefix: str, name: str) -> str:
    return prefix + hashlib.sha256(name.encode()).hexdigest()[:10].upper()


def microseconds(moment: datetime) -> int:
    """Both vendors name a post by its time."""
    return (moment - _EPOCH) // _MICROSECOND


def moment_at(count: int) -> datetime:
    return _EPOCH + count * _MICROSECOND
