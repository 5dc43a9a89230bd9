"""`--capture isolated`: the agent runs in a network namespace in which every address is ours."""

import asyncio
import socket
import sys
from collections.abc import AsyncGenerator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import cache, partial
from ipaddress import ip_address
from pathlib import Path

from ..interception import Interception
from .forwarding import Forwarder
from .inside.addresses import CATCH_ALL_PORT, DNS_PORT
from .names import Names
from .outside_sockets import OutsideSockets, SocketRules
from .prepared import Namespace
from .refusals import Refusals
from .supervisor import Isolation, Supervisor, SupervisorError

_ORIGINAL_DESTINATION = 80
_RESTRICTIONS = {
    "kernel.apparmor_restrict_unprivileged_userns": ("1", "0"),
    "kernel.unprivileged_userns_clone": ("0", "1"),
    "user.max_user_namespaces": ("0", "15000"),
}
"""Settings that forbid user namespaces: the value that does, and one that does not."""


@cache
def isolation_problem() -> str | None:
    """Why isolation cannot work here and how to enable it, or None. Found out by trying."""
    if sys.platform != "linux":
        return "Isolation needs Linux. Run afterwrite and the agent in a Linux container."
    supervisor = Supervisor(Isolation(covers={}))
    try:
        for each in supervisor.greet():
            each.close()
    except SupervisorError as error:
        return f"This machine does not let afterwrite create namespaces ({error}). {_remedy()}"
    finally:
        supervisor.close()
    return None


def _remedy() -> str:
    for setting, (forbidding, allowing) in _RESTRICTIONS.items():
        with suppress(OSError):
            if Path("/proc/sys", *setting.split(".")).read_text().strip() == forbidding:
                return f"Allow them with: sudo sysctl -w {setting}={allowing}"
    return "Start a container with: --security-opt seccomp=unconfined --security-opt apparmor=unconfined"


@asynccontextmanager
async def isolate(
    namespace: Namespace, forwarder: Forwarder, interception: Interception, rules: SocketRules
) -> AsyncGenerator[Supervisor]:
    """Leads the namespace's traffic to this trial."""
    sockets, names, refusals = await namespace.sockets(), Names(), None
    try:
        for each in sockets:
            if each.type == socket.SOCK_STREAM:
                forwarder.serve(each, partial(_forward, forwarder, names, namespace.layout.local_ports))
            elif each.type == socket.SOCK_DGRAM:
                names.serve_datagrams(each)
            elif each.type == socket.SOCK_SEQPACKET:
                OutsideSockets(each, interception.executor.recorder, rules)
            else:
                refusals = Refusals(each, interception)
        yield namespace.supervisor
    finally:
        if refusals is not None:
            refusals.read()
        for each in sockets:
            if each.type != socket.SOCK_STREAM:
                asyncio.get_running_loop().remove_reader(each)


async def _forward(
    forwarder: Forwarder,
    names: Names,
    local_ports: Sequence[int],
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
) -> None:
    address, port = _destination(writer.get_extra_info("socket"))
    if ip_address(address).is_loopback:
        if port in local_ports:
            await forwarder.to_local_port(reader, writer, port)
    elif port == DNS_PORT:
        await names.serve_stream(reader, writer)
    else:
        await forwarder.to_gateway(reader, writer, names.name_at(address) or address, port)


def _destination(client: socket.socket) -> tuple[str, int]:
    """Where the agent meant to connect."""
    address, port = client.getsockname()[:2]
    if port != CATCH_ALL_PORT:
        return address, port
    ipv4 = client.family == socket.AF_INET
    try:
        meant = client.getsockopt(
            socket.IPPROTO_IP if ipv4 else socket.IPPROTO_IPV6, _ORIGINAL_DESTINATION, 28
        )
    except FileNotFoundError as error:
        raise ConnectionResetError from error
    return str(ip_address(meant[4:8] if ipv4 else meant[8:24])), int.from_bytes(meant[2:4])
