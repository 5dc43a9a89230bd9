"""Idempotency keys. They are records, so a key lands, is dropped or arrives late together with its write."""

import json
from collections.abc import Callable, Iterable
from datetime import timedelta
from hashlib import sha256
from typing import ClassVar

from ....core.base.model import Row
from ....core.protocols.rest_mocks import Mock
from ...engine.errors import Refusal
from ...engine.names import snake
from ...engine.records import Instant, Record
from ...engine.transaction import Transaction

KEYS = "idempotency_keys"
KEY_ARGUMENT = "idempotency_key"


class KeyReused(Refusal):
    status = 422


class UsedKey(Record):
    noun = "idempotency key"

    id: str
    request: str
    """A digest of the request that first used it."""
    result: Row
    expires: Instant | None = None
    lifetime: ClassVar[timedelta | None] = None


def ignores_keys(mock: Mock) -> bool:
    return (mock.idempotency_header or "").lower() == "none"


def key_field(mock: Mock, names: Iterable[str]) -> str | None:
    """The one of a request's fields that holds a key."""
    found = (each for each in names if each == mock.idempotency_field or snake(each) == KEY_ARGUMENT)
    return None if ignores_keys(mock) else next(found, None)


def key_records(system: str, hours: float | None) -> type[UsedKey]:
    class Key(UsedKey):
        """The system's memory of an idempotency key. It is bookkeeping."""

        collection = f"{system}.{KEYS}"
        lifetime = None if hours is None else timedelta(hours=hours)

    return Key


def once(tx: Transaction, keys: type[UsedKey], key: str, request: Row, write: Callable[[], Row]) -> Row:
    """A repeat gets the first result. A refused request does not use up its key."""
    digest = sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
    if (used := tx.get(keys, key)) is None or (used.expires is not None and used.expires <= tx.now):
        expires = None if keys.lifetime is None else tx.now + keys.lifetime
        fresh = keys(id=key, request=digest, result=write(), expires=expires)
        used = (tx.update if used else tx.insert)(fresh, bookkeeping=True)
    elif used.request != digest:
        raise KeyReused("This idempotency key was used before, with a different request.")
    return used.result
