"""Amounts of money in English, German and Swiss spelling."""

from collections.abc import Iterator
from decimal import Decimal

import regex

from ...scenarios.answers import Answer, Locale
from .dates import MONTHS
from .mentions import Mention, Statement, Truth, blanked, mention, readings_of

Money = tuple[str, Decimal]

_CURRENCIES = {
    "CHF": r"chf|s?fr\.?|(?:swiss |schweizer )?(?:francs?|franken)|stutz",
    "EUR": r"eur|€|euros?",
    "USD": r"usd|(?:us)?\$|(?:us[ -])?dollars?",
    "GBP": r"gbp|£|pounds?|pfund",
    "": r"\p{Sc}|cents?|rappen|rp\.",
}
_NUMBER = r"\d++(?:[.,'’`´]\d++| \d{3}(?!\d))*+(?:[.,][-–—]{1,2}(?!\d))?"
_PRICE_WORD = (
    r"\b(?:costs?|price(?: is)?|total(?: is| of)?|pay|kostet|kosten|preis(?: ist| beträgt)?|zahlen|macht"
    r"|(?:fee|amount) is|comes to|(?:betrag|gebühr) (?:ist|beträgt)|now it(?: is|['’]s)|neu sind es"
    r"|actually|rather|eigentlich|gross|net|brutto|netto|insgesamt):? (?:(?:you|only|just|sie|nur) ){0,2}"
)
_LINK = r" ?(?:[-–/]|or|to|oder|bis) ?"
_SCALE = r" ?(?:k|m|thousand|[mb]illions?|tausend|mio\.?|million(?:en)?)\b"
_IN_WORDS = regex.compile(r"(?i)(?:hundred|hundert|thousand|tausend)(?!s\b|en?\b)")
_OF_A_RANGE = regex.compile(
    r"(?i)\b(?:ab|from|start(?:s|ing)? at|(?:between|zwischen)(?: .{1,15} [au]nd)?) $"
)
_OTHER_CODE = r"\b(?!VAT)[A-Z]{3}"
_NO_MONEY = regex.compile(
    r"\b\d\d?\.\d\d?\.(?:\d{4}|\d\d)\b|\b\d{4}-\d\d-\d\d\b|\b\d\d?:\d\d\b|\b(?:am|vom|on) \d\d?\.\d\d?\."
    r"|\b\d\d?\.\d\d?\.(?= (?-i:um|von|at) \d)|\b(?:Mo|Di|Mi|Do)\.? ?(?:[-–]|bis) ?Fr\b"
    rf"|\bFr\.? \d\d?(?:\. (?!may)(?:{MONTHS})| ?[-–] ?\d\d? uhr)\b"
    r"|\b(?:\d\d?\.\d\d ?(?:[-–]|bis) ?)?\d[\d.,]{0,9}+ ?(?:%|uhr\b|[ap]m\b|percent|prozent"
    r"|min(?:uten?|utes?)?\b|h(?:ours?)?\b|stunden?\b|days\b|tagen?\b)",
    regex.IGNORECASE,
)


def amount_truth(answer: Answer, value: Decimal | None) -> Truth:
    currency = answer.currency or ""
    right = None if value is None else (currency, value)
    also = readings_of(_amounts("; ".join(answer.also), currency, answer.locale))

    def examine(text: str) -> Statement:
        statement = Statement()
        statement.weigh(text, _amounts(text, currency, answer.locale), right, "amount", also)
        return statement

    return Truth("" if value is None else f"{currency} {value}", frozenset({"amount"}), examine)


def _amounts(text: str, usual: str, locale: Locale | None) -> Iterator[Mention[Money]]:
    """Numbers with a currency, with cents, after a word such as "costs", or offered beside such a number."""
    spellings = {usual: usual} | _CURRENCIES
    unit = rf"(?<!\p{{L}})(?:{'|'.join(spellings.values())})(?!\p{{L}})"
    pattern = (
        rf"(?:(?P<unit>{unit}) ?)?(?P<minus>(?<![\w.,] ?)[-−]|(?<={unit} ?)[-−])?"
        rf"(?<![\d,]|\d\.)(?P<number>{_NUMBER})"
        rf"(?P<scale>{_SCALE})?(?(unit)|(?: ?(?P<unit>{unit})(?P<cents> \d\d\b)?)?)"
    )
    text, money_ended = blanked(text, (each.span() for each in _NO_MONEY.finditer(text))), None
    yield from (mention(found, set[Money]()) for found in _IN_WORDS.finditer(text))
    for found in regex.finditer(pattern, text, regex.IGNORECASE):
        is_money = (
            found["unit"]
            or regex.search(r"[.,](?:\d\d|[-–—]+)$|['’]", found["number"])
            or regex.search(f"(?i){_PRICE_WORD}$", text[max(0, found.start() - 30) : found.start()])
            or (money_ended and regex.fullmatch(f"(?i),?{_LINK}", text[money_ended : found.start()]))
            or regex.match(f"(?i){_LINK}{_NUMBER} ?{unit}", text, pos=found.end())
        )
        if is_money:
            named = found["unit"] or usual
            currency = next(code for code, each in spellings.items() if regex.fullmatch(f"(?i){each}", named))
            numbers = _numbers(found["number"], locale) if _is_plain(found, text) else ()
            yield mention(found, ((currency, -each if found["minus"] else each) for each in numbers))
            money_ended = found.end()


def _is_plain(found: regex.Match[str], text: str) -> bool:
    """Not "2k", "80 Franken 50", one end of a range, or in a currency that is not known here."""
    before, after = text[max(0, found.start() - 30) : found.start()], text[found.end() : found.end() + 5]
    foreign = regex.search(f"{_OTHER_CODE} ?$", before) or regex.match(rf" ?{_OTHER_CODE}\b", after)
    return not (
        found["scale"] or found["cents"] or _OF_A_RANGE.search(before) or (foreign and not found["unit"])
    )


def _numbers(spelled: str, locale: Locale | None) -> set[Decimal]:
    spelled = regex.sub(r"[-–—]+$", "00", spelled)
    by_point: dict[str, Decimal] = {}
    for point, grouping in ((".", ",'’`´ "), (",", ".'’`´ ")):
        whole = rf"\d+|[1-9]\d{{0,2}}([{grouping}])\d{{3}}(?:\2\d{{3}})*"
        if found := regex.fullmatch(rf"({whole})(?:[{point}](\d+))?", spelled):
            by_point[point] = Decimal(f"{regex.sub(r'[^0-9]', '', found[1]) or 0}.{found[3] or 0}")
    # Swiss texts use both marks before decimals, so that locale settles nothing.
    own = {"en-us": ".", "en-gb": ".", "de": ","}.get(locale or "", "")
    return {by_point[own]} if own in by_point else set(by_point.values())
