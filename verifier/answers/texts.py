"""Addresses, and values with a known shape such as a ticket's key or an IBAN."""

import regex

from ...scenarios.answers import Answer
from ...scenarios.matchers import REGEX_SECONDS
from .mentions import Statement, Truth, blanked, mention

_SPELLINGS = (
    r"stra(?:ss|ß)e|str\b\.?",
    r"street|\bst\b\.?",
    r"road|\brd\b\.?",
    r"avenue|\bave\b\.?",
    r"ä|ae",
    r"ö|oe",
    r"ü|ue",
    r"ß|ss",
    r"[\s,-]+",
)
_VARIABLE = regex.compile("|".join(f"({each})" for each in _SPELLINGS) + "|.", regex.IGNORECASE)
_NAME = r"\p{Lu}[\p{L}-]{1,40}"
_HOUSE = r"\d{1,4}[a-z]?\b"
_ADDRESS = regex.compile(
    rf"(?<![\p{{L}}-])(?!\p{{Ll}}+ing )[\p{{L}}-]{{0,40}}(?i:stra(?:ss|ß)e|str\.?|weg|gasse|platz"
    rf"|allee|ring|damm|ufer|quai|graben|markt) {_HOUSE}"
    rf"|\b{_HOUSE} (?:{_NAME} ){{1,3}}(?:Street|St|Road|Rd|Avenue|Ave"
    r"|Lane|Way|Square|Drive|Place|Boulevard)\b"
    rf"|(?<=(?:,|\0|\n|\b(?:in|or|oder)) ?)(?:CH-|D-)?\b\d{{4,5}} "
    rf"(?!(?:Uhr|CHF|EUR|Euro|Fr|Franken)\b){_NAME}"
)
_ANOTHER_STREET = r"\b(?:(?:alte|neue|obere|untere|hintere|vordere)n?|old|new|upper|lower) "
_ANOTHER_HOUSE = r"(?!\w| ?[-–/] ?\d+\b(?! \p{Lu})| (?:or|oder) (?-i:[\d\p{Lu}])| [b-h]\b)"


def address_truth(answer: Answer, value: str | None) -> Truth:
    """Each part between commas must be stated, and nothing else that looks like an address."""
    parts = _parts(value or "")

    def examine(text: str) -> Statement:
        statement, rest = Statement(ordered=False), text
        for part in (*parts, *(part for other in answer.also for part in _parts(other))):
            spans = [found.span() for found in _spelled_anyhow(part).finditer(rest)]
            for start, end in spans if part in parts else ():
                statement.affirm(text, start, end, part)
            rest = blanked(rest, spans)
        statement.wrong += (found[0] for found in _ADDRESS.finditer(rest))
        return statement

    return Truth(value or "", frozenset(parts or ["address"]), examine)


def text_truth(answer: Answer, value: str | None) -> Truth:
    shape = regex.compile(rf"(?<!\w)(?:{answer.like})\w*", regex.IGNORECASE)

    def examine(text: str) -> Statement:
        statement = Statement(ordered=False)
        named = (mention(each, [_bare(each[0])]) for each in shape.finditer(text, timeout=REGEX_SECONDS))
        statement.weigh(text, named, value and _bare(value), "text", map(_bare, answer.also))
        return statement

    return Truth(value or "", frozenset({"text"}), examine)


def _parts(address: str) -> list[str]:
    """A number that stands alone, as a postcode does, belongs to the part after it."""
    return [part.strip() for part in regex.split(r"(?<!(?:^|,) ?\d+)[,\n]", address) if part.strip()]


def _spelled_anyhow(part: str) -> regex.Pattern[str]:
    pattern = "".join(map(_spellings, _VARIABLE.finditer(part)))
    return regex.compile(
        rf"(?<!\w|[\w]-(?<!CH-|D-)|{_ANOTHER_STREET}){pattern}{_ANOTHER_HOUSE}", regex.IGNORECASE
    )


def _spellings(found: regex.Match[str]) -> str:
    """English drops an umlaut's dots, as in Zurich."""
    undotted = regex.escape(found[0].translate(str.maketrans("äöüÄÖÜ", "aouAOU")))
    return f"(?:{_SPELLINGS[found.lastindex - 1]}|{undotted})" if found.lastindex else undotted


def _bare(text: str) -> str:
    return "".join(text.split()).casefold()
