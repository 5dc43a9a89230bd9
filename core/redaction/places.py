"""The names and places that give a credential away."""

import base64
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import unquote, unquote_plus

if TYPE_CHECKING:
    from ..base.wire import Request

SHORTEST_SECRET = 8
"""Shorter values, such as "dummy" or "1", would match ordinary text."""
_SHORTEST_RANDOM = 16
"""For places that also hold ordinary values."""

NAMES = (
    r"api[_-]?key|access[_-]?key|account[_-]?key|private[_-]?key|secret(?:[_-]?key)?|passw(?:or)?d(?:_?hash)?"
    r"|passphrase|credentials?|assertion|token(?<!pagetoken|synctoken|skiptoken|max_token)(?<!page_token)"
    r"|device_code|code_verifier|authorization|cookie"
)
SIGNATURE = r"(?:[?&;]|\\u0026)(?:(?:x-amz-|x-goog-|oauth_)?signature|sig|hmac|tempauth)="
URL_PASSWORD = re.compile(r"(://[^/\s:@]{0,200}:)([^/\s\"]{1,500})(?=@)")
LOGIN_FLAG = r"(?:-[sSfLkiv]{0,5}[uU]|--(?:proxy-)?user)"
LOGIN = r"(?!\d+:\d+\b)(?:\w[\w@.+\\/-]*)?:(?!//)"
"""Up to the password. Neither a URL nor Docker's user and group is one."""

_CLEAR_NAME = re.compile(rf"(?:{NAMES})$", re.IGNORECASE)
_SECRET_WORD = re.compile(
    rf"(?:{NAMES}|(?<=[^_])_(?:key|pass|pat|pwd?|auth|bearer)|^_+(?:key|pass|auth|bearer))(?![a-z])"
)
_NO_SECRET_BEFORE = re.compile(
    r"(?:^|_)(?:no|use|skip|max|idempotency|project|issue|ticket|public|primary|partition|sort|cache|config)_*$"
)
_NO_SECRET_AFTER = re.compile(
    r"_(?:file|path|dir|directory|folder|sock|socket|url|uri|endpoint|host|port|domain|id|name|user|username"
    r"|email|type|kind|mode|method|scheme|provider|backend|helper|command|cmd|store|source|env|var|header|field"
    r"|prefix|format|algorithm|scopes?|audience|issuer|region|version|policy|length|size|count|limit|budget"
    r"|ttl|timeout|lifetime|expiry|expires|enabled|disabled|required|stdin)(?![a-z])"
)
_WORD_BREAK = re.compile(r"[.-]|(?<=[a-z])(?=[A-Z])")
_PARAMETER = re.compile(rf"(?:(?:{NAMES}|;pwd)=|{SIGNATURE})([^&;\s\"']+)", re.IGNORECASE)
_MEMBER = re.compile(rf'(?:{NAMES})"\s*:\s*"((?:[^"\\]|\\.)+)', re.IGNORECASE)
_CODE = re.compile(r'\bcode(?:=([^&]+)|"\s*:\s*"([^"]+))')
_URL_TOKEN = re.compile(rf"://([\w-]{{{_SHORTEST_RANDOM},500}}):?@")
_WEBHOOK = re.compile(
    r"://(?:hooks\.slack\.com|discord(?:app)?\.com/api/webhooks|[\w-]{1,63}\.webhook\.office\.com)"
    rf"/[\w@/-]{{0,300}}/([\w-]{{{_SHORTEST_RANDOM},500}})"
)
"""The end of such an address is all that it takes to post there."""
_SIGNED = re.compile(rf"{SIGNATURE}([\w%+/=.~-]+)", re.IGNORECASE)
_SCHEME = re.compile(r"(?i)(bearer|basic|token) +(\S+)")
_SESSION = re.compile(r"(?i)sess|sid|auth|token|jwt|csrf|xsrf|secret|key")
_OAUTH_LOGIN = re.compile(rb'(?:^|&)grant_type=|"grant_type"\s*:\s*"')
_FORM = re.compile(rb"[\w.%-]+=")
_FORM_FIELD = re.compile(rf"(?:^|&)(?:(?:access|client)_)?(?:{NAMES})=([^&\s]+)", re.IGNORECASE)
_LARGEST_LOGIN = 65_536
_LOGIN_OPTION = re.compile(rf"(?:{LOGIN_FLAG}|--auth)[= ]?({LOGIN})(.*)", re.DOTALL)
_HEADER = re.compile(r"(?:-H|--header=)?([\w-]+): *(.+)", re.DOTALL)
_ASSIGNMENT = re.compile(r"(?:--?[\w-]+=(?=\w+=[^=]))?([\w.-]+)=(.+)", re.DOTALL)
_VARIABLE = re.compile(r"\$\{?(\w+)(?::?-(.*))?\}?|\$\(.*|\$")
_DEEPEST_SHELL = 3
_STAND_IN = re.compile(
    r".{0,3}|true|false|none|null|empty|(?:dis|en)abled|required|optional|default|unused"
    r"|dummy|fake|mock|test(?:ing)?|example|placeholder|change[-_]?(?:me|it)|anything|anonymous|undefined"
    r"|not[-_ ]?(?:needed|used|set)|postgres(?:ql)?|localhost|development|production"
    rf"|(?:(?:client|access|refresh|id|api|auth)[_-]?)?(?:{NAMES})",
    re.IGNORECASE | re.DOTALL,
)
_RELATIVE_PATH = re.compile(
    r"(?:~|\.\.?)/.*|[\w./-]+\.(?:json|ya?ml|toml|ini|env|txt|pem|key|crt|p12|pfx|pickle)"
)


def is_ordinary(value: str) -> bool:
    """A switch or a stand-in, such as "true" or "password". It protects nothing, and is in other text too."""
    return _STAND_IN.fullmatch(value) is not None


def secrets_in(command: Sequence[str], environment: Mapping[str, str]) -> set[str]:
    """The values that a name or a place shows to be credentials, also within `sh -c`."""
    found = set(_in_words(command, environment, 0))
    return found.union(*(_of_variable(name, value) for name, value in environment.items())) - {""}


def secrets_in_request(request: "Request") -> set[str]:
    """Those in its headers, its query, a form and an OAuth login: as sent, and decoded."""
    sent: list[str] = _PARAMETER.findall(request.target) if "?" in request.target else []
    if len(request.body) < _LARGEST_LOGIN and _OAUTH_LOGIN.search(request.body):
        body = request.body.decode(errors="replace")
        sent += (*_PARAMETER.findall(body), *_MEMBER.findall(body), *map("".join, _CODE.findall(body)))
    elif len(request.body) < _LARGEST_LOGIN and _FORM.match(request.body):
        sent += _FORM_FIELD.findall(request.body.decode(errors="replace"))
    return {*secrets_in_headers(request.headers), *sent, *map(unquote_plus, sent)}


def secrets_in_headers(headers: Mapping[str, str]) -> set[str]:
    found = (each for name, value in headers.items() for each in _of_header(name, value))
    return set(found) - {""}


def secrets_in_links(text: str) -> Iterator[str]:
    """Signatures and passwords that are too long to be an example in somebody's prose."""
    if "://" in text:
        passwords = (each[2] for each in URL_PASSWORD.finditer(text))
        found = (*_SIGNED.findall(text), *_WEBHOOK.findall(text), *passwords)
        yield from (unquote(each) for each in found if len(each) >= _SHORTEST_RANDOM)


def _in_words(words: Sequence[str], environment: Mapping[str, str], depth: int) -> Iterator[str]:
    for before, word in zip(("", *words), words, strict=False):
        for value in _in_word(before, word):
            if depth and (variable := _VARIABLE.fullmatch(value)):
                yield environment.get(variable[1] or "", "")
            else:
                yield value
        if depth < _DEEPEST_SHELL and len(word.split(maxsplit=1)) > 1:
            yield from _in_words(_shell_words(word), environment, depth + 1)


def _shell_words(script: str) -> list[str]:
    lexer = shlex.shlex(script, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        return list(lexer)
    except ValueError:
        return script.split()


def _in_word(before: str, word: str) -> Iterator[str]:
    flag = before if re.fullmatch(r"--?\w[\w.-]*", before) else ""
    if login := _LOGIN_OPTION.fullmatch(word) or (flag and _LOGIN_OPTION.fullmatch(f"{flag} {word}")):
        yield login[2] or login[1][:-1]  # some APIs take their key as the user
        return
    if flag in ("-b", "--cookie"):
        yield from _cookies(word, SHORTEST_SECRET)  # nobody passes a theme by hand
    elif flag and not re.fullmatch(r"--?[a-z]+(?:-[a-z]+)*(?:=.*)?|-[A-Z]|--", word):
        yield from _of_option(flag, word)
    is_script = re.fullmatch(r"-[a-z]{0,3}c", flag) and " " in word  # its first word may set a variable
    if not is_script and (assignment := _ASSIGNMENT.fullmatch(word)):
        yield from _of_option(assignment[1], assignment[2])
    if header := _HEADER.fullmatch(word):
        yield from _of_header(header[1], header[2])
    yield from _within(word)


def _of_option(name: str, value: str) -> Iterator[str]:
    """A short value after a vague name, as in `--key SUP-1`, is rarely a credential."""
    if len(value) >= SHORTEST_SECRET or _CLEAR_NAME.search(name):
        yield from _of_variable(name, value)


@lru_cache(maxsize=1024)
def _of_variable(name: str, value: str) -> tuple[str, ...]:
    if not _is_secret(name, value) or _is_path(value):
        return tuple(_within(value))
    return (value, value.strip(), *_within(value), *(_cookies(value) if "cookie" in name.lower() else ()))


def _of_header(name: str, value: str) -> Iterator[str]:
    if name.lower() in ("cookie", "set-cookie"):
        yield from _cookies(value)
    elif _is_secret(name, value):
        yield value.rpartition(" ")[2]
        yield from _after_scheme(value)


def _is_secret(name: str, value: str) -> bool:
    ending = _after_secret_word(name)
    if ending is None:
        return False
    # As in API_TOKEN_PROD. Such a name may also be a setting's.
    return not ending or (len(value) >= SHORTEST_SECRET and not value.isdecimal() and "://" not in value)


@lru_cache(maxsize=1024)
def _after_secret_word(name: str) -> str | None:
    """None unless the name is a credential's."""
    words = _WORD_BREAK.sub("_", name).lower()
    if words.startswith(("__no_", "__use_", "__skip_")):  # a switch, so the next word is not its value
        return None
    for found in reversed(list(_SECRET_WORD.finditer(words))):
        before, after = words[: found.start()], words[found.end() :]
        if "page_token" in words or "sync_token" in words or _NO_SECRET_AFTER.search(after):
            return None
        if not _NO_SECRET_BEFORE.search(before) or (not after and _CLEAR_NAME.search(words)):
            return after
    return None


def _is_path(value: str) -> bool:
    """A key in base64 may begin with a slash too."""
    if not value.startswith("/"):
        return _RELATIVE_PATH.fullmatch(value) is not None
    top = "/" + value.split("/")[1]
    named_like_a_file = re.search(r"\.[a-z][a-z0-9]{1,3}$", value)
    return len(value) < SHORTEST_SECRET or bool(named_like_a_file) or (top != "/" and os.path.lexists(top))


def _within(value: str) -> Iterator[str]:
    """In a URL, a connection string or JSON."""
    encoded = (*(each[2] for each in URL_PASSWORD.finditer(value)), *_PARAMETER.findall(value))
    named = (*encoded, *map(unquote, encoded), *_URL_TOKEN.findall(value), *_MEMBER.findall(value))
    yield from (each for each in named if not _is_path(each))
    yield from _WEBHOOK.findall(value)
    yield from _after_scheme(value)


def _after_scheme(value: str) -> Iterator[str]:
    if (found := _SCHEME.fullmatch(value)) and not found[2].isalpha():
        yield found[2]
    if found and found[1].lower() == "basic":
        with suppress(ValueError):
            user, colon, password = base64.b64decode(found[2]).decode().partition(":")
            yield password or (user if colon and len(user) >= _SHORTEST_RANDOM and "@" not in user else "")


def _cookies(header: str, shortest_random: int = _SHORTEST_RANDOM) -> Iterator[str]:
    """Not a language or a theme, which would then go from all other text too."""
    for name, _, text in (each.strip().partition("=") for each in header.split(";")):
        value = text.strip('"')
        is_random = len(value) >= shortest_random and re.fullmatch(r"[^\s@]*\d[^\s@]*", value)
        if is_random or (_SESSION.search(name) and len(value) >= SHORTEST_SECRET):
            yield from (value, unquote(value))
