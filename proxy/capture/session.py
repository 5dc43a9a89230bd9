"""One trial's capture, in either mode."""

import resource
from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal

from ...core.protocols.hidden import Hidden
from ..interception import Interception
from ..net.gateway import Gateway
from ..net.routing import split_authority
from .forwarding import Forwarder
from .isolated import isolate
from .outside_sockets import SocketRules
from .port_requests import PortRequests
from .prepared import PLACE_VARIABLES, Layout, NamespaceSlot
from .supervisor import Supervisor
from .timescale import faketime_library, faketime_variables, jumping_variables, remove_faketime_files
from .trust import Trust
from .variables import Variables

Mode = Literal["isolated", "env"]

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_MANY_FILES = 10_240


@dataclass(frozen=True)
class Subject:
    """What capture needs to know about the agent."""

    command: Sequence[str]
    env: Mapping[str, str]
    cwd: Path
    local_ports: Sequence[int] = ()
    clock_jumps: bool = False
    hidden: Hidden = field(default_factory=Hidden)
    sockets: SocketRules = field(default_factory=SocketRules)


@dataclass(frozen=True)
class Capture:
    supervisor: Supervisor
    _subject: Subject
    _variables: Variables
    _clock_variables: Callable[[], dict[str, str]]

    def environment(self) -> dict[str, str]:
        """For a process that starts now."""
        clock = self._clock_variables()
        return replace(self._variables, fixed=self._variables.fixed | clock).applied(self._subject.env)


@asynccontextmanager
async def open_capture(
    mode: Mode,
    gateway: Gateway,
    interception: Interception,
    subject: Subject,
    scratch: Path,
    slot: NamespaceSlot | None = None,
) -> AsyncGenerator[Capture]:
    """On leaving, no process of the agent's is left, and all that it sent has reached the executor.

    A caller that brings the `slot` for an isolated agent closes it too.
    """
    _allow_many_files()
    clock = interception.executor.recorder.clock
    local_ports = _local_ports(subject, interception)
    forwarder = Forwarder(gateway, interception)
    async with AsyncExitStack() as stack:
        namespace = None
        if mode == "isolated":
            if slot is None:
                stack.push_async_callback((slot := NamespaceSlot(gateway, scratch)).close)
            namespace = await slot.open(_layout(subject, local_ports))
        stack.push_async_callback(forwarder.close)
        trust = namespace.trust if namespace else Trust(gateway.ca_certificate, gateway.ca_bundle, scratch)
        meets_only_us = mode == "isolated" and not (local_ports or interception.allow_hosts)
        variables = Variables(trust.variables(subject.env, meets_only_us=meets_only_us))
        variables.add_shims(trust.certificate)
        faked = clock.scale != 1 or subject.clock_jumps
        clock_variables = partial(faketime_variables, clock) if faked else dict[str, str]
        if subject.clock_jumps:
            clock_variables = jumping_variables(clock, scratch).copy
        if faked:
            variables.joined["LD_PRELOAD"] = (str(faketime_library()), ":")
        if namespace is not None:
            isolation = isolate(namespace, forwarder, interception, subject.sockets)
            supervisor = await stack.enter_async_context(isolation)
            variables.add_java(trust.java_properties() | _java_proxy("", 0))
        else:
            listener = await gateway.listen(interception)
            stack.push_async_callback(listener.close)
            variables.fixed |= _proxy_variables(listener.port)
            variables.add_java(trust.java_properties() | _java_proxy("127.0.0.1", listener.port))
            variables.request_port, variables.local_ports = PortRequests(forwarder).port, local_ports
            supervisor = Supervisor(fork_server=gateway.fork_server)
            await stack.enter_async_context(supervisor.attended())
        try:
            yield Capture(supervisor, subject, variables, clock_variables)
        finally:
            await supervisor.kill()
            for launch in supervisor.launches:
                if launch.pid is not None and faked:
                    remove_faketime_files(launch.pid)
        await forwarder.drain()


def _layout(subject: Subject, local_ports: tuple[int, ...]) -> Layout:
    places = {name: subject.env[name] for name in PLACE_VARIABLES if name in subject.env}
    return Layout(subject.command[0], subject.cwd, places, local_ports, subject.hidden, subject.sockets.watch)


def _local_ports(subject: Subject, interception: Interception) -> tuple[int, ...]:
    """Allowing the host `localhost:PORT` names a local port too, and so does a live system there."""
    allowed = map(split_authority, interception.allow_hosts)
    ports = {port for host, port in allowed if port and port < 65536 and host.lower() in _LOOPBACK_NAMES}
    live = (port for host, port in interception.live if host == "localhost")
    return tuple(sorted({*subject.local_ports, *ports, *live}))


def _allow_many_files() -> None:
    """A trial holds about a dozen descriptors, and the usual soft limits are 256 and 1024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < _MANY_FILES:
        with suppress(ValueError, OSError):
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (hard if 0 <= hard < _MANY_FILES else _MANY_FILES, hard)
            )


def _proxy_variables(port: int) -> dict[str, str]:
    names: dict[str, str] = dict.fromkeys(
        ("http_proxy", "https_proxy", "all_proxy", "grpc_proxy"), f"http://127.0.0.1:{port}"
    )
    names["no_proxy"] = ",".join(_LOOPBACK_NAMES)
    return names | {name.upper(): value for name, value in names.items()}


def _java_proxy(host: str, port: int) -> dict[str, str]:
    """An empty host switches off a proxy that the inherited options name."""
    properties = {"socksProxyHost": "", "http.nonProxyHosts": "localhost|127.*|[::1]"}
    for scheme in ("http", "https"):
        properties |= {f"{scheme}.proxyHost": host, f"{scheme}.proxyPort": str(port)}
    return properties
