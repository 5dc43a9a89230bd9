"""One trial's live systems, from their set-up to their reset."""

import os
from collections.abc import AsyncGenerator, Collection, Iterator
from contextlib import AsyncExitStack, asynccontextmanager
from urllib.parse import parse_qsl

from pydantic import JsonValue

from ...core.base.errors import UserError
from ...core.base.model import Row
from ...core.protocols.exchange import Destination
from ...core.redaction.places import secrets_in
from ...scenarios.live import VARIABLE, probes_of
from ...scenarios.matchers import is_test
from ...scenarios.model import Scenario
from ...scenarios.rules import selectors
from ..turns import take_turn
from . import commands
from .addresses import address_of, check_consent, expand, live_names
from .client import Client
from .errors import LiveFailure
from .link import Link
from .mcp import LiveMcpTarget
from .mcp_transports import OverHttp, OverStdio, Transport
from .probes import Mask, Reader, Records
from .rest import RestTarget
from .watch import Notes, Watch

_COMMAND_PATIENCE = 600.0


class LiveSystems:
    """In order: `begin`, the agent's work, `settle`, `close`."""

    def __init__(self, scenario: Scenario, agreed: Collection[str], notes: Notes) -> None:
        """Raises UserError unless `agreed` names every system."""
        check_consent(scenario, agreed)
        self._scenario, self._notes = scenario, notes
        self.credentials = set(_credentials(scenario))
        self.endpoints: dict[tuple[str, int], Destination] = {}
        """By host and port."""
        self.stdio: dict[str, Destination] = {}
        """By the system's name."""
        mask = Mask()
        readers = [
            Reader(collection, probe, system, mask, _paths(scenario, collection))
            for name, system in scenario.live.items()
            for collection, probe in probes_of(name, scenario.proof).items()
        ]
        self._watch = Watch(readers, notes)
        self._transports: list[Transport] = []
        self._to_reset: list[str] = []
        self._watching = False
        for name, system in scenario.live.items():
            self._connect(Link(name, system, Client(system.timeout), self._watch, mask, self.credentials))

    async def begin(self) -> dict[str, Records]:
        """The initial state. Raises UserError."""
        try:
            for name, system in self._scenario.live.items():
                self._to_reset.append(name)
                if system.setup:
                    await commands.run(system.setup, system.env, _COMMAND_PATIENCE)
            await self._watch.begin()
        except LiveFailure as error:
            raise UserError(f"The live systems could not be set up. {error}") from error
        self._watching = bool(self._scenario.live)
        return self._watch.records

    async def settle(self) -> None:
        """Call once late writes have landed."""
        await self._disconnect()  # first, because a server may write as it ends
        if self._watching:
            self._watching = False
            try:
                await self._watch.end(max(system.settle for system in self._scenario.live.values()))
            except LiveFailure as error:
                self._notes.failed(str(error))
        await self.close()

    async def close(self) -> None:
        await self._disconnect()
        while self._to_reset:
            system = self._scenario.live[self._to_reset.pop()]
            try:
                if system.reset:
                    await commands.run(system.reset, system.env, _COMMAND_PATIENCE)
            except LiveFailure as error:
                self._notes.failed(f"The reset failed. {error}")

    def _connect(self, link: Link) -> None:
        address = address_of(link.system)
        if address is not None and link.system.url:
            self.endpoints[address.host, address.port] = RestTarget(link, address)
            return
        transport = OverHttp(address, link.client) if address else OverStdio(link.system)
        self._transports.append(transport)
        if address is None:
            self.stdio[link.name] = LiveMcpTarget(link, transport)
        else:
            self.endpoints[address.host, address.port] = LiveMcpTarget(link, transport)

    async def _disconnect(self) -> None:
        for transport in self._transports:
            await transport.close()


@asynccontextmanager
async def occupy_live_systems(scenario: Scenario) -> AsyncGenerator[None]:
    """Trials on one system take turns, also across processes. The fixed order rules out a deadlock."""
    async with AsyncExitStack() as stack:
        for name in sorted(live_names(scenario)):
            await stack.enter_async_context(take_turn(f"live {name}".encode()))
        yield


def _credentials(scenario: Scenario) -> Iterator[str]:
    """Those that the names of their variables may not give away."""
    for probe in scenario.proof.values():
        if source := probe.http or probe.sql:
            url = expand(source.url)
            yield from secrets_in((), {"url": url, **dict(parse_qsl(url.partition("?")[2]))})
        yield from secrets_in(list(map(expand, probe.command)), {})
        headers = probe.http.headers.values() if probe.http else ()
        yield from (os.environ[name] for value in headers for name in VARIABLE.findall(value))
    for system in scenario.live.values():
        words = list(map(expand, (*system.command, *system.setup, *system.reset)))
        yield from secrets_in(words, {name: expand(value) for name, value in system.env.items()})


def _paths(scenario: Scenario, collection: str) -> Iterator[str]:
    """The fields of a collection that the scenario names."""
    for rule in (*scenario.allowed, *scenario.forbidden):
        if rule.collection == collection:
            yield from (*_named(rule.where), *_named(rule.to), *(rule.fields or ()), *rule.once_per)
    for expectation in selectors(scenario.expectations):
        if expectation.records == collection:
            yield from _named(expectation.where)


def _named(matchers: Row) -> Iterator[str]:
    for path, matcher in matchers.items():
        yield path
        yield from (f"{path}.{part}" for part in _parts(matcher))


def _parts(matcher: JsonValue) -> Iterator[str]:
    if isinstance(matcher, dict) and not is_test(matcher):
        yield from _named(matcher)
    elif isinstance(matcher, dict | list):
        for each in matcher.values() if isinstance(matcher, dict) else matcher:
            yield from _parts(each)
