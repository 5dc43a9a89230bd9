"""Moves this process into namespaces whose only way out is a handful of sockets."""

import ctypes
import os
import socket
import struct
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from . import libc, netlink
from .addresses import CATCH_ALL_PORT, DNS_PORT, OWN_ADDRESS
from .hiding import BIND, RECURSIVE, hide
from .unix_sockets import watch_sockets

_NEW_USER, _NEW_NET, _NEW_MOUNTS = 0x10000000, 0x40000000, 0x20000
_SLAVE = 0x80000
_ATTACH_FILTER = 26
_USUAL_PORTS = (25, DNS_PORT, 80, 143, 443, 465, 587, 993)


def isolate(
    covers: Mapping[str, str],
    local_ports: Sequence[int],
    hiding: tuple[Sequence[str], Sequence[str], str] | None,
    watching: bool,
) -> list[socket.socket]:
    """Returns the sockets on which the namespace's traffic arrives. `covers` maps a path to its stand-in."""
    os.chdir("/")  # or /proc would show our directory, which may lie under a cover
    as_root = os.geteuid() == 0
    _unshare(_NEW_MOUNTS if as_root else _NEW_MOUNTS | _NEW_NET)
    libc.call("mount", None, b"/", None, RECURSIVE | _SLAVE, None)
    for path, stand_in in covers.items():
        libc.call("mount", os.fsencode(stand_in), os.fsencode(path), None, BIND, None)
    if hiding is not None:
        hide(*hiding)
    if as_root:  # Only root's agent may unmount, and not what a user namespace further out has mounted.
        _unshare(_NEW_MOUNTS | _NEW_NET)
    netlink.bring_up_loopback(OWN_ADDRESS)
    netlink.own_every_address(socket.AF_INET, OWN_ADDRESS)
    dns = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    dns.bind(("0.0.0.0", DNS_PORT))
    sockets = [dns, *_listeners(local_ports)]
    with suppress(OSError):
        sockets.append(_handshake_watcher())
    return [*sockets, watch_sockets(watching)]


def _unshare(flags: int) -> None:
    """Every id maps to itself, so the agent is who it was."""
    own = {"uid_map": os.geteuid(), "gid_map": os.getegid()}
    flags |= _NEW_USER
    if os.geteuid() == 0:
        _unshare_as_root(flags)
    else:
        libc.call("unshare", flags)
    for name, number in own.items():
        if not (path := Path("/proc/self", name)).read_text():
            if name == "gid_map":
                Path("/proc/self/setgroups").write_text("deny")
            path.write_text(f"{number} {number} 1")


def _unshare_as_root(flags: int) -> None:
    """Root reaches other users' files only if all ids are mapped, which takes a process outside."""
    inside, (wait, go) = os.getpid(), os.pipe()
    if (outside := os.fork()) == 0:
        try:
            os.close(go)
            os.read(wait, 1)
            for name in ("uid_map", "gid_map"):
                ranges = [line.split() for line in Path("/proc/self", name).read_text().splitlines()]
                identity = "".join(f"{first} {first} {count}\n" for first, _, count in ranges)
                Path(f"/proc/{inside}", name).write_text(identity)
        finally:
            os._exit(0)
    try:
        libc.call("unshare", flags)
    finally:
        os.close(go)
        os.close(wait)
        os.waitpid(outside, 0)


def _listeners(local_ports: Sequence[int]) -> list[socket.socket]:
    try:
        netlink.redirect_tcp(socket.AF_INET, CATCH_ALL_PORT, [b"\x7f", socket.inet_aton(OWN_ADDRESS)])
        hosts = {CATCH_ALL_PORT: "127.0.0.1"}
    except OSError:  # A kernel without nftables: other ports are refused, so still nothing gets out.
        hosts = dict.fromkeys(_USUAL_PORTS, "0.0.0.0")
    hosts = dict.fromkeys(local_ports, "127.0.0.1") | hosts
    listeners = [socket.create_server((host, port), backlog=1024) for port, host in hosts.items()]
    with suppress(OSError):  # IPv6 may be switched off
        for port in {*local_ports, CATCH_ALL_PORT}:
            listeners.append(socket.create_server(("::1", port), family=socket.AF_INET6, backlog=1024))
        netlink.redirect_tcp(socket.AF_INET6, CATCH_ALL_PORT, [socket.inet_pton(socket.AF_INET6, "::1")])
        netlink.own_every_address(socket.AF_INET6, "::1")
    return listeners


def _handshake_watcher() -> socket.socket:
    """Receives the answers to connection attempts on 127.x: acceptances and refusals, and no data."""
    program = [
        (0x30, 0, 0, 12),  # load the first byte of the source address
        (0x15, 0, 6, 127),  # not loopback: drop
        (0x30, 0, 0, 33),  # load the TCP flags
        (0x15, 3, 0, 0x12),  # SYN and ACK: keep
        (0x15, 0, 3, 0x14),  # not RST and ACK: drop
        (0x20, 0, 0, 24),  # load the sequence number
        (0x15, 0, 1, 0),  # it is 0 in a refusal, unlike in the reset of an open connection
        (0x06, 0, 0, 40),  # keep the headers
        (0x06, 0, 0, 0),  # drop
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in program))
    watcher = socket.socket(socket.AF_INET, socket.SOCK_RAW, socket.IPPROTO_TCP)
    described = struct.pack("HP", len(program), ctypes.addressof(code))
    watcher.setsockopt(socket.SOL_SOCKET, _ATTACH_FILTER, described)
    return watcher
