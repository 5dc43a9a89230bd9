"""Finds phone numbers in running text, and leaves order numbers, dates and amounts alone."""

import re
from collections.abc import Callable

import phonenumbers

_REGIONS = ("DE", "CH", "AT", "GB", "FR")
_PLAIN = str.maketrans("\u00a0\u2007\u2009\u202f\u2010\u2011\u2012", "    ---")
_GAP = r"(?: {0,2}[/\u2013-] {0,2}| {1,2}|\.)"
_GROUP = r"(?:\(\+?[0-9]{1,6}\)|[0-9]{1,15}+)"
_CANDIDATE = re.compile(
    rf"(?<![\w+])(?:\+ ?)?{_GROUP}(?:{_GAP}?{_GROUP}){{0,11}}(?![\w@]|[:,'’](?!0[1-9][0-9]\b)[0-9]{{1,3}}\b)"
)
_DATE = re.compile(r"[0-3]?[0-9]([./-]) ?[0-3]?[0-9]\1 ?(?:19|20)?[0-9]{2}(?![0-9]|\1[0-9])")
_ISO_DATE = re.compile(r"(?:19|20)[0-9]{2}-[01][0-9]-[0-3][0-9]\b")
_MONTHS_OR_HOURS = re.compile(
    r"[01][0-9]/20[0-9]{2}\b|[0-2][0-9]\.?[0-5][05] ?[\u2013-] ?[0-2][0-9]\.?[0-5][05]$"
)
_AMERICAN = re.compile(
    r"(?:1[ .-]?)?(?:\([2-9][0-9]{2}\)[ -]?|[2-9][0-9]{2}(?: ?[./-] ?| ))[0-9]{3}(?: ?[.-] ?| )[0-9]{4}"
)
_LINK = r"(?:[ .:#=-]{0,4}(?:nummer|number|nr|no|id|ist|is|lautet)){0,3}[ .:#=-]{0,5}$"
_PHONE_CUE = re.compile(
    r"(?:\b(?:t[eé]l|mob|cell|fon|tlf|tfno|ph|pager|gsm)|tel[eé]fono|telefoon|hotline|telefon|phone|mobile?|handy|natel|fax|ruf|whatsapp|wa\.me/|durchwahl)"
    + _LINK,
    re.I,
)
# These also stand before dates and hours.
_WEAK_CUE = re.compile(
    r"(?:\b(?:call|ring|reach(?:ed)?|text|contact)(?: (?:me|us|him|her))?(?: back)?(?: (?:at|on))?"
    r"|\b(?:erreichbar|erreichen|anrufen|an|mich|uns) unter|\bmy number is|\bmeine nummer(?: ist| lautet)?"
    r"|(?<![\w.-])(?:[tmfp]|direct|office|home|work|voice) ?:|(?<![^\n|])[tmfp]\."
    r"|[\u260e\u2706\U0001f4de\U0001f4f1]\ufe0f?)[ :]{0,3}$",
    re.IGNORECASE,
)
_LABEL_AFTER = re.compile(r" {0,3}\((?:phone|tel|fax|cell|mobile?|office|home|work|direct|[whcmof])\)", re.I)
_IN_A_SIGNATURE = re.compile(r"^[ >]*[0-9]{2,4}(?: [0-9]{2,4}){2,4} +(?:--?|[|/·•]) +[\w.+-]+@", re.M)
"""A line of a grouped number and an address."""
_OTHER_CUE = re.compile(
    r"(?:bestell(?:ung)?|auftrags?|rechnungs?|kunden|artikel|sendungs?|vertrags?|konto|lieferschein|belegs?"
    r"|vorgangs?|serien|steuer|referenz|order|invoice|customer|item|tracking|account|serial|reference|ticket"
    rf"|\b(?:ref|po|art|ean|plz|iban|chf|eur|usd)|[€$#]){_LINK}",
    re.IGNORECASE,
)
_PART_OF_CODE = re.compile(r"(?:[A-Z0-9][/_-]|[0-9][.'’]|\b0,)$|\b[A-Z]{2}[0-9]{2}(?: [A-Z0-9]{4})* $")
_CURRENCY = re.compile(r" ?(?:€|\$|(?:EUR|CHF|USD|Euro|Franken)\b)")
_STARTS = re.compile(r"(?:^|(?<=[ /\u2013]))[(+0]")


def replace_phones(text: str, substitute: Callable[[str], str]) -> str:
    """`substitute` gets a number's digits without country and trunk prefix, alike for all its spellings."""
    pieces: list[str] = []
    done = position = 0
    plain = text.translate(_PLAIN)
    while found := _CANDIDATE.search(plain, position):
        position = found.end()
        if phone := _phone_within(plain, found):
            start, position, digits = phone
            pieces += [text[done:start], substitute(digits)]
            done = position
    return "".join([*pieces, text[done:]])


def _phone_within(text: str, found: re.Match[str]) -> tuple[int, int, str] | None:
    """A run of digits may hold a postcode or a date before the number, and anything after it."""
    if len(found[0]) < 6 or _CURRENCY.match(text, found.end()):
        return None
    position = found.start()
    for start in sorted({position, *(found.start() + each.start() for each in _STARTS.finditer(found[0]))}):
        if start < position:
            continue
        before, rest = text[max(start - 50, 0) : start], text[start : found.end()]
        cued = bool(_PHONE_CUE.search(before))
        if not (cued or rest.startswith("+")):
            if start == found.start() and (_PART_OF_CODE.search(before) or rest.startswith("0.")):
                return None
            if _OTHER_CUE.search(before):
                if rest.startswith("0"):
                    return None
                continue
            if skipped := _DATE.match(rest) or _MONTHS_OR_HOURS.match(rest):
                position = start + skipped.end()
                continue
            hinted = _WEAK_CUE.search(before) or _LABEL_AFTER.match(text, found.end())
            hinted = hinted or _IN_A_SIGNATURE.match(text, start - len(before.rpartition("\n")[2]))
            cued = bool(hinted) and sum(map(str.isdigit, rest)) >= 7 and not _ISO_DATE.match(rest)
        if number := _leading_number(rest, cued):
            return start, start + number[0], number[1]
    return None


def _leading_number(text: str, cued: bool) -> tuple[int, str] | None:
    """The length and the digits of the longest number with which the text begins."""
    ends = [each.end() for each in re.finditer(r"[0-9]+", text)]
    for end in reversed(ends):
        if digits := _valid(text[:end]):
            return end, digits
    digits = re.sub(r"[^0-9]", "", text)
    plausible = len(digits) >= 6 if cued else text.startswith("+") and len(digits) >= 10
    return (len(text), digits.lstrip("0")) if plausible else None


def _valid(text: str) -> str | None:
    digits = re.sub(r"[^0-9]", "", text)
    american = bool(_AMERICAN.fullmatch(text))
    if not 8 <= len(digits) <= 17 or not (american or text.lstrip("(").startswith(("+", "0"))):
        return None
    if text.isdigit() and len(digits) < 10:
        return None
    for region in ("US",) if american else _REGIONS:
        try:
            number = phonenumbers.parse(text, region)
        except phonenumbers.NumberParseException:
            continue
        if phonenumbers.is_valid_number(number):
            return str(number.national_number)
    # Area codes come and go, and nothing else is written as (123) 456-7890.
    return digits[-10:] if american and "(" in text else None
