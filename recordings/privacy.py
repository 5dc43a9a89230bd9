"""Takes secrets, e-mail addresses and phone numbers out of what is imported."""

import re
from collections.abc import Iterable

from pydantic import JsonValue

from ..core.base.model import Row
from ..core.redaction.redactor import Redactor
from .phones import replace_phones

NOTICE = (
    "E-mail addresses and phone numbers were replaced. Names, postal addresses, bank details and other "
    "personal data were NOT: read the result before you commit or share it."
)

_DOT = r"(?:\.| ?[(\[{](?:dot|punkt)[)\]}] ?| (?:dot|punkt) )"
_AT = r"@|%40|&#0?64;|\uff20| ?[(\[{<] ?(?:at|ät|@) ?[)\]}>] ?|[ _-]at[ _-]| @ "
_ADDRESS = re.compile(
    rf"(\w(?:[\w.+'-]|%2[bB]| dot |[(\[]dot[)\]]){{0,63}}?)({_AT})"
    rf"((?:[\w-]{{1,63}}{_DOT}){{1,8}}[^\W\d_]{{2,24}})",
    re.IGNORECASE,
)
_HAS_AT = re.compile(_AT, re.IGNORECASE)
# "Look at shop.example" and "it fails at setup.py" are no addresses.
_BEFORE_A_PLACE = re.compile(
    r"look(?:s|ed|ing)?|available|found|hosted|located|online|here|there|it|is|are|was|be|us|me|them|this|that"
    r"|up|out|in|on|or|and|more|bought|ordered|purchased|order|account|site|website|page|shop|store|live|web",
    re.IGNORECASE,
)
_FILE_OR_SITE = re.compile(r"^www\.|\.(?:js|ts|txt|pdf|html?|php|java|json|xml|csv|png|jpg|log|exe)$", re.I)
_ESCAPED_LEAD = re.compile(r"(?:3[aAcCdD]|2[02cC])")
_IDENTIFIERS = frozenset({"id", "key", "thread", "series", "number", "reference", "code", "iban", "vat"})


class Disguise:
    """The same address or number always gets the same stand-in, and colleagues keep a common domain."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._redactor = Redactor(secrets)
        self._people: dict[str, int] = {}
        self._domains: dict[str, int] = {}
        self._phones: dict[str, int] = {}

    def text(self, text: str) -> str:
        return replace_phones(self._without_addresses(text), self._phone)

    def row(self, row: Row) -> Row:
        return {self._without_addresses(name): self._value(name, value) for name, value in row.items()}

    def _value(self, name: str, value: JsonValue) -> JsonValue:
        if isinstance(value, dict):
            return self.row(value)
        if isinstance(value, list):
            return [self._value(name, item) for item in value]
        if not isinstance(value, str):
            return value
        if name == "phone" and value:
            return self.text(f"phone {value}").removeprefix("phone ")
        return self._without_addresses(value) if name in _IDENTIFIERS else self.text(value)

    def _without_addresses(self, text: str) -> str:
        text = self._redactor.text(text)
        return _ADDRESS.sub(self._address, text) if _HAS_AT.search(text) else text

    def _address(self, found: re.Match[str]) -> str:
        local, domain = (re.sub(_DOT, ".", found[part].lower()) for part in (1, 3))
        if found[2].lower() in (" at ", "_at_", "-at-", " @ ") and not _is_spelled_out(found, domain):
            return found[0]
        if domain.endswith(".calendar.google.com"):  # the id of a shared calendar, which an agent is given
            return found[0]
        # In a link's query, the address may follow an escaped ":", "<", "=" or space.
        escaped = found.string.endswith("%", 0, found.start()) and _ESCAPED_LEAD.match(local)
        lead = found[1][:2] if escaped else ""
        address = f"{local[len(lead) :].replace('%2b', '+')}@{domain}"
        return f"{lead}person{_number(self._people, address)}@domain{_number(self._domains, domain)}.example"

    def _phone(self, digits: str) -> str:
        """From a Berlin block that is set aside for fiction."""
        return f"+49 30 23125{_number(self._phones, digits):03}"


def _is_spelled_out(found: re.Match[str], domain: str) -> bool:
    """Whether "name at host" is an address. In doubt it is, since a kept address does the greater harm."""
    if (
        found.string.endswith(("<", "mailto:"), 0, found.start())
        or found.start() == 0 == len(found.string) - found.end()
    ):
        return True
    is_link = found.string.startswith(("/", "("), found.end())
    return not (is_link or _BEFORE_A_PLACE.fullmatch(found[1]) or _FILE_OR_SITE.search(domain))


def _number(known: dict[str, int], key: str) -> int:
    return known.setdefault(key, len(known) + 1)
