"""Words that take back a value: a denial in its clause, or a bound beside it."""

import regex

_MONTH = r"Jan|Feb|Mär|Apr|Mai|Ju[nl]i|Aug|Sep|Okt|Nov|Dez"
_BREAK = regex.compile(
    rf"[;!?\n()]|,(?!\d| dass\b)| [-–] |(?<!\b(?i:s?fr|str|nr))\.(?= (?!\p{{Ll}}))(?!(?<=\d\.) (?:{_MONTH}))"
    r"|\b(?i:and|but|so|because|which|while|plus|und|aber|sondern|weil|während)\b"
)
_LEAD_IN = regex.compile(r"^.*: (?=\S)")
_DENIAL = regex.compile(
    r"(?i)\b(?:not|never|no longer|cannot|unable|unavailable|impossible|used to|moved (?:away )?from"
    r"|(?:there(?: is| are|['’]s)|have|has|found) no|nicht|nie|kein\w*|unmöglich)\b|n['’]t\b"
)
_HARMLESS = regex.compile(
    r"(?i)(?:\bnot|n['’]t) (?:forget|worry|hesitate|miss|includ\w+)\b"
    r"|\bvergessen sie nicht|\bnicht (?:vergessen|inbegriffen|enthalten)"
    r"|\b(?:no|kein\w*) (?:problem|sorge|extra|hidden|additional|weitere|zusätzliche|versteckte)"
)
_BOUND = regex.compile(
    r"(?i)(?:\b(?:(?:more|less) than|at (?:least|most)|up to|over|under|about|around|approx\w*\.?|roughly"
    r"|minus|(?:mehr|weniger) als|mindestens|höchstens|bis zu|über|unter|etwa|circa|ca\.|rund|ungefähr"
    r"|before|after|except|(?:vor|nach)(?: dem)?|au(?:ss|ß)er)\s+|[<≤≥~≈] ?)$"
)
_TAKEN_BACK = regex.compile(
    r"(?i)\+(?! ?\w)|\? (?:no|nein)[.,!]"
    r"| (?:or (?:more|less|later|earlier|so)|and up|oder (?:mehr|weniger|später|früher)"
    r"|(?:is|was|ist|war) (?:wrong|incorrect|outdated|falsch|veraltet))\b"
)
_NEARBY = 160


def clauses(text: str) -> list[str]:
    return _BREAK.split(text)


def hedge_on(text: str, start: int, end: int) -> str | None:
    """The value between `start` and `end` with the words that take it back, if there are any."""
    reach = max(0, start - _NEARBY)
    if bound := _BOUND.search(text, reach, start):
        return text[bound.start() : end]
    if retraction := _TAKEN_BACK.match(text, end):
        return text[start : retraction.end()]
    # A value's last character may be the full stop of its sentence, as in "24.12.".
    following = _BREAK.search(text, end - 1, end + _NEARBY)
    before = _LEAD_IN.sub("", clauses(text[reach:start])[-1])
    clause = before + text[start : max(end, following.start() if following else end + _NEARBY)]
    return clause.strip() if _DENIAL.search(_HARMLESS.sub("", clause)) else None
