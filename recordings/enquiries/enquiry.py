"""What a customer asked, whatever the file's format."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from ...core.base.errors import UserError

MAX_ENQUIRIES = 1_000
MAX_CHARACTERS = 30_000
MAX_TURNS = 100

TEXT_NAMES = (
    *("text", "body", "message", "content", "enquiry", "inquiry", "question", "request", "description"),
    *("query", "prompt", "utterance", "messagetext", "messagebody", "customermessage"),
    *("nachricht", "anfrage", "frage", "inhalt", "beschreibung", "anliegen", "mitteilung"),
    *("kundenanfrage", "nachrichtentext", "anfragetext"),
)
_OWNER = re.compile(r"^(?:ticket|case|issue|request|email|mail|customer|problem|initial|kunden|vorgangs?)")


@dataclass(frozen=True)
class Enquiry:
    place: str
    """The file, and the line where there is one."""
    text: str
    subject: str = ""
    sender: str = ""
    """Set for a mail, which then also lies in the inbox."""
    later_turns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Skipped:
    """A mail that cannot be read, which must not cost the others."""

    reason: str


def plain_name(name: str) -> str:
    """A column's or key's name without its spelling."""
    return re.sub(r"[\W_]+", "", name.casefold())


def named(names: Iterable[str], wanted: Collection[str]) -> list[str]:
    return [name for name in names if plain_name(name) in wanted]


def loosely_named(names: Collection[str], wanted: Collection[str]) -> list[str]:
    """Failing an exact name, those with a prefix that says whose they are, as in "Ticket Description"."""
    return named(names, wanted) or [name for name in names if _OWNER.sub("", plain_name(name)) in wanted]


def within_limits(
    enquiries: Iterable[Enquiry | Skipped], name: str, skipped: list[str] | None = None
) -> list[Enquiry]:
    """Stops reading at the limit. Those without any text are passed over. Bad mails go to `skipped`."""
    found: list[Enquiry] = []
    skipped = [] if skipped is None else skipped
    for each in enquiries:
        if isinstance(each, Skipped):
            skipped.append(each.reason)
        elif (excess := _excess(each)) and not each.sender:
            raise UserError(excess)
        elif excess:
            skipped.append(excess)
        elif (each.text + each.subject).strip():
            found.append(each)
        elif each.sender:
            skipped.append(f"{each.place}: holds no enquiry with any text.")
        if len(found) > MAX_ENQUIRIES:
            raise UserError(
                f"{name}: holds more than the limit of {MAX_ENQUIRIES:,} enquiries. Import a sample."
            )
    if not found:
        raise UserError("\n".join(skipped[:20]) or f"{name}: holds no enquiry with any text.")
    return found


def _excess(enquiry: Enquiry) -> str | None:
    size = sum(map(len, (enquiry.text, enquiry.subject, *enquiry.later_turns)))
    if size <= MAX_CHARACTERS and len(enquiry.later_turns) < MAX_TURNS:
        return None
    return (
        f"{enquiry.place}: is longer than the limit of {MAX_CHARACTERS:,} characters or {MAX_TURNS} "
        "turns. Shorten or remove it."
    )
