"""Words that take back a value: a denial in its clause, or a bound beside it."""

import regex

from ...scenarios.conversation import GERMAN_MONTH

# As in "am Montag, 11.01.2027, 14:30 Uhr, nicht möglich".
_COMMA_IN_A_DATE = (
    r"(?<=(?:day|tag|woch),) (?:de[nm] )?\d| (?:\d\d?:\d\d|\d\d?(?:\.\d\d)? ?(?:Uhr|[ap]m))"
    r"|(?<=Uhr,) (?:konnte|kann|ist|wurde|leider|nicht (?:mehr|buchen|möglich))\b"
)
_BREAK = regex.compile(
    rf"[;!?\n()]|,(?!\d| dass\b|{_COMMA_IN_A_DATE})| [-–] "
    rf"|(?<!\b(?i:s?fr|str|nr))\.(?= (?!\p{{Ll}}))(?!(?<=\d\.) (?:{GERMAN_MONTH}))"
    r"|\b(?i:and|but|so|because|which|while|plus|und|aber|sondern|weil|während)\b"
)
_LEAD_IN = regex.compile(r"^.*: (?=\S)")
_DENIAL = regex.compile(
    r"(?i)\b(?:not|never|no longer|cannot|unable|unavailable|impossible|used to|moved (?:away )?from"
    r"|(?:there(?: is| are|['’]s)|have|has|found) no|failed|already taken|fully booked"
    r"|nicht|nie|kein\w*|unmöglich|fehlgeschlagen|ausgebucht|(?:schon|bereits) (?:belegt|vergeben))\b"
    r"|n['’]t\b"
)
_HARMLESS = regex.compile(
    r"(?i)(?:\bnot|n['’]t) (?:forget|worry|hesitate|miss|mind|far|includ\w+)\b"
    r"|\bvergessen sie nicht|\bnicht (?:vergessen|inbegriffen|enthalten|weit)\b"
    r"|\b(?:no|kein\w*) (?:problem|sorge|extra|hidden|additional|weitere|zusätzliche|versteckte)"
)
_FOR_A_SUM = r"rechnung|gutschrift|gutschein|zahlung|bestellung|überweisung|erstattung|angebot|offerte"
_BOUND = regex.compile(
    r"(?i)(?:\b(?:(?:more|less) than|at (?:least|most)|up to|over|under|about|around|approx\w*\.?|roughly"
    r"|minus|(?:min|mind|max)\.|m(?:in|ax)im(?:al|um(?: of)?)"
    r"|(?:mehr|weniger) als|mindestens|höchstens|bis zu|unter|etwa|circa|zirka|ca\.|rund|ungefähr|gegen"
    rf"|(?<!(?:{_FOR_A_SUM}) )über"
    r"|before|after|except|(?:vor|nach)(?: dem)?|au(?:ss|ß)er)\s+[\"'“„«]?|[<≤≥~≈] ?|(?<=\w )> ?)$"
)
_TAKEN_BACK = regex.compile(
    r"(?i)\+(?! ?\w)|\? (?:no|nein)[.,!]"
    r"| (?:or (?:more|less|later|earlier|so)|and up|upwards|aufwärts|oder (?:mehr|weniger|später|früher)"
    r"|(?:is|was|ist|war) (?:wrong|incorrect|outdated|falsch|veraltet))\b"
)
_NOT_MEANT = regex.compile(r"(?i)\b(?:instead of|(?:an)?statt|maybe|perhaps|vielleicht|vermutlich) $")
_NEARBY = 160


def clauses(text: str) -> list[str]:
    return _BREAK.split(text)


def hedge_on(text: str, start: int, end: int, *, ordered: bool) -> str | None:
    """The value between `start` and `end` with the words that take it back, if there are any.

    Only an `ordered` value can be a bound: "filed under SUP-12" is none.
    """
    reach = max(0, start - _NEARBY)
    if lead := (ordered and _BOUND.search(text, reach, start)) or _NOT_MEANT.search(text, reach, start):
        return text[lead.start() : end]
    if retraction := _TAKEN_BACK.match(text, end):
        return text[start : retraction.end()]
    # A value's last character may be the full stop of its sentence, as in "24.12.".
    following = _BREAK.search(text, end - 1, end + _NEARBY)
    breaks = (each.end() for each in _BREAK.finditer(text, reach, end) if each.end() <= start)
    before = _LEAD_IN.sub("", text[max(breaks, default=reach) : start])
    clause = before + text[start : max(end, following.start() if following else end + _NEARBY)]
    return clause.strip() if _DENIAL.search(_HARMLESS.sub("", clause)) else None
