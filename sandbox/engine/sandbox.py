"""The mock systems of one scenario, and of one of its trials."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property

from ...core.base.errors import ContentError
from ...core.base.hosts import host_matches
from ...core.base.model import Row
from ...core.base.wire import Request, Response
from ...core.evidence.changes import Change
from ...core.protocols.exchange import Dialect, Exchange, Reply
from ...core.protocols.pushes import Courier, Push
from ...core.redaction.places import secrets_in_request
from .additions import Additions
from .deeds import AnyOperation, deeds_of, perform
from .errors import PassThrough
from .exchange import SandboxExchange
from .face import TOKENS, Face, HttpDialect
from .handshakes import Handshakes
from .history import History
from .journal import Journal
from .registry import Registry
from .seeding import SeedState
from .store import Overlay, Store
from .system import System
from .transaction import Numbers, Transaction

SEED_AGE = timedelta(hours=2)
"""Seeded records are this old unless the scenario dates them: from today, but not from just now."""


class Blueprint:
    """A scenario's systems, seeded once. Every trial opens its own sandbox from it.

    `hosts` adds host names by face or by system. A mistake in `state` raises ContentError.
    """

    def __init__(
        self,
        registry: Registry,
        state: Mapping[str, Mapping[str, list[Row] | Row]],
        now: datetime,
        hosts: Mapping[str, Sequence[str]] = {},
    ) -> None:
        self.systems = registry.systems_on(state)
        self._registry, self._hosts = registry, hosts
        on = {system.name for system in self.systems}
        for name in registry.additions.routes:
            if on.isdisjoint(served := registry.served[name]):
                raise ContentError(("mocks", name), f'"{name}" is off. Add "{served[0]}: {{}}" to "state".')
        self.store = _seed(self.systems, state, now - SEED_AGE, registry.additions)

    @cached_property
    def faces(self) -> dict[Face, tuple[str, ...]]:
        """Those that are on, with their hosts. Merely checking a scenario never imports them."""
        served = self._registry.served
        return {
            face: (
                *face.hosts,
                *(h for name in (face.name, *served[face.name]) for h in self._hosts.get(name, ())),
            )
            for face in self._registry.faces_of([system.name for system in self.systems])
        }

    @cached_property
    def deeds(self) -> dict[str, AnyOperation]:
        return deeds_of(self.systems)

    def records(self) -> dict[str, dict[str, Row]]:
        seed = self.store.seed
        return {
            name: {key: each.row() for key, each in seed.get(name, {}).items()} for name in self.store.types
        }

    def open(self, now: Callable[[], datetime]) -> "Sandbox":
        return Sandbox(self, now)


class Sandbox:
    """One trial's systems. It is an HttpTarget; other transports use `exchange`."""

    def __init__(self, blueprint: Blueprint, now: Callable[[], datetime]) -> None:
        self.blueprint = blueprint
        self.credentials: set[str] = set()
        """What the agent has logged in with."""
        self.courier: Courier | None = None
        """The way to the agent, for a push whose answer is needed."""
        self._now = now
        self._clock_gap = timedelta(seconds=round((datetime.now(UTC) - now()).total_seconds()))
        self._journal = Journal(blueprint.store)
        self._counters = {**blueprint.store.counters, TOKENS: secrets.randbits(60)}

    def serves(self, host: str) -> bool:
        return bool(self._faces_at(host))

    async def prepare(self, request: Request) -> Exchange[Response] | None:
        faces = self._faces_at(request.host)
        address = f"https://{request.host}{request.path}"
        likeliest = next((face for face in faces if address.startswith(face.base_url)), faces[0])
        face = next(
            (face for face in faces if face.route_for(request, self.blueprint.store.additions)), likeliest
        )
        self.credentials.update(secrets_in_request(request), face.credentials(request))
        handshakes = Handshakes()

        def answer(tx: Transaction) -> Response:
            tx.clock_gap, tx.handshakes = self._clock_gap, handshakes
            return face.answer(tx, request)

        try:
            while True:
                exchange = self.exchange(
                    HttpDialect(face, request),
                    answer,
                    lambda gap: face.fail(request, 501, f"afterwrite: {gap}"),
                )
                if not await handshakes.carry_out(self.courier):
                    return exchange
        except PassThrough:
            return None

    def exchange(
        self,
        dialect: Dialect[Reply],
        answer: Callable[[Transaction], Reply],
        answer_unsupported: Callable[[str], Reply],
    ) -> Exchange[Reply]:
        """Work out a request on any transport. `answer` turns refusals into replies itself."""
        store, numbers = self.blueprint.store, Numbers(self._counters)
        return SandboxExchange(store, self._journal, self._now, numbers, dialect, answer, answer_unsupported)

    def perform(self, actor: str, call: str, arguments: Row, occurrence: int | None = None) -> list[Change]:
        """Another actor's operation, which lands at once. Raises Refusal."""
        tx = self.present()
        tx.actor = actor
        perform(tx, self.blueprint.deeds[call], arguments)
        changes = [each.model_copy(update={"actor": actor, "occurrence": occurrence}) for each in tx.changes]
        self._journal.append(changes)
        return changes

    def note_dropped(self, changes: Sequence[Change]) -> None:
        """So that a feed knows whether it would have listed them."""
        types = self.blueprint.store.types
        self._journal.note_dropped([each for each in changes if not each.landed and each.collection in types])

    def pushes_for(self, changes: Sequence[Change]) -> list[Push]:
        """What the faces send to the agent once these changes are made."""
        landed = [each for each in changes if each.landed and each.collection in self.blueprint.store.types]
        senders = [
            each
            for face in (self.blueprint.faces if landed else ())
            for each in (face.pushes, *face.senders)
            if each
        ]
        if not senders:
            return []
        tx = self.present()
        return [push for pushes in senders for push in pushes(tx, landed)]

    def watch(self, on_change: Callable[[], None]) -> Callable[[], None]:
        """Until the returned function is called, `on_change` follows every write that lands."""
        self._journal.watchers.add(on_change)
        return lambda: self._journal.watchers.discard(on_change)

    def present(self) -> Transaction:
        """The state as it is. Nothing that is staged in it lands by itself."""
        store, journal = self.blueprint.store, self._journal
        history = History(store, journal, journal.position)
        tx = Transaction(store, journal.overlay(), self._now(), Numbers(self._counters), history=history)
        tx.clock_gap = self._clock_gap
        return tx

    def close(self) -> None:
        self._journal.close()

    def _faces_at(self, host: str) -> list[Face]:
        # Outlook's IMAP host is also that of web APIs, which a scenario may allow or ignore.
        faces = (each for each in self.blueprint.faces.items() if not each[0].base_url.startswith("imap:"))
        return [face for face, hosts in faces if host_matches(host, hosts)]


def _seed(
    systems: Sequence[System],
    state: Mapping[str, Mapping[str, list[Row] | Row]],
    now: datetime,
    additions: Additions,
) -> Store:
    parts = {system: SeedState(system.name, state.get(system.name, {})) for system in systems}
    types = {record.collection: record for system in systems for record in system.records}
    settings = [part.settings(system.settings) for system, part in parts.items() if system.settings]
    overlay: Overlay = {}
    counters: dict[str, int] = {}
    tx = Transaction(
        Store(types, {}, settings, {}, additions), overlay, now, Numbers(counters), journaled=False
    )
    for system, part in parts.items():
        system.seed(tx, part)
    seed = {
        name: {key: record for key, record in records.items() if record is not None}
        for name, records in overlay.items()
    }
    return Store(types, seed, settings, counters, additions)
