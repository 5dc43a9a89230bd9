"""Configures a new network namespace by talking to the kernel, so that neither `ip` nor `nft` is needed."""

import os
import socket
import struct
import sys
from collections.abc import Iterator, Sequence

assert sys.platform == "linux"

_REQUEST, _ACK, _CREATE = 0x1, 0x4, 0x400
_NESTED = 0x8000
_NEW_LINK, _NEW_ADDRESS, _NEW_ROUTE = 16, 20, 24
_NETFILTER, _NFTABLES, _BATCH_BEGIN, _BATCH_END = 12, 10, 16, 17
_NEW_TABLE, _NEW_CHAIN, _NEW_RULE = 0, 3, 6
_SOCKET_TABLES, _BY_FAMILY, _DUMP, _SHOW_FILE, _ESTABLISHED = 4, 20, 0x300, 0x2, 1
_LOOPBACK = 1
_EQUAL, _DIFFERENT = 0, 1


def bring_up_loopback(address: str) -> None:
    """Resolvers take a machine without an `address` beside 127.0.0.1 to be offline."""
    link = struct.pack("BxHiII", 0, 0, _LOOPBACK, 1, 1)
    own = struct.pack("BBBBI", socket.AF_INET, 32, 0, 0, _LOOPBACK) + _field(2, socket.inet_aton(address))
    _send(socket.NETLINK_ROUTE, [_message(_NEW_LINK, link, _ACK), _message(_NEW_ADDRESS, own)], answers=2)


def own_every_address(family: int, source: str) -> None:
    """`ip route add local default dev lo src SOURCE`"""
    main_table, static, host_scope, local = 254, 4, 254, 2
    route = struct.pack("8BI", family, 0, 0, 0, main_table, static, host_scope, local, 0)
    route += _field(4, struct.pack("I", _LOOPBACK)) + _field(7, socket.inet_pton(family, source))
    _send(socket.NETLINK_ROUTE, [_message(_NEW_ROUTE, route)], answers=1)


def redirect_tcp(family: int, port: int, spared: Sequence[bytes]) -> None:
    """Send every TCP connection to `port` on loopback, unless its address starts with one of `spared`."""
    register, name = _number(1, 1), b"afterwrite\0"
    destination = _number(2, 1) + _number(3, 16 if family == socket.AF_INET else 24)
    steps = [_step("meta", register + _number(2, 16)), _compare(_EQUAL, bytes([socket.IPPROTO_TCP]))]
    for prefix in spared:
        steps += [_step("payload", register + destination + _number(4, len(prefix)))]
        steps += [_compare(_DIFFERENT, prefix)]
    steps += [_step("immediate", register + _group(2, _field(1, port.to_bytes(2)))), _step("redir", register)]

    table = struct.pack("Bxxx", family) + _field(1, name)
    on_output = _group(4, _number(1, 3) + _number(2, 0))
    changes = {
        _NEW_TABLE: table,
        _NEW_CHAIN: table + _field(3, name) + on_output + _field(7, b"nat\0"),
        _NEW_RULE: table + _field(2, name) + _group(4, b"".join(steps)),
    }
    batch = struct.pack("!xxH", _NFTABLES)
    messages = [_message(_NFTABLES << 8 | kind, body) for kind, body in changes.items()]
    _send(
        _NETFILTER, [_message(_BATCH_BEGIN, batch, 0), *messages, _message(_BATCH_END, batch, 0)], answers=3
    )


def bound_files() -> Iterator[tuple[int, int]]:
    """The device and inode of each file on which a Unix socket of this namespace serves: `ss -xle`"""
    every_state = 0xFFFFFFFF
    wanted = struct.pack("BxxxIII8x", socket.AF_UNIX, every_state, 0, _SHOW_FILE)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, _SOCKET_TABLES) as kernel:
        kernel.send(_message(_BY_FAMILY, wanted, _DUMP))
        while True:
            answer, start = kernel.recv(65536), 0
            while start < len(answer):
                size, kind = struct.unpack_from("IH", answer, start)
                if kind != _BY_FAMILY:
                    return
                entry, start = answer[start + 16 : start + size], start + size
                # An outside server's end of a connection is listed in the client's namespace too.
                accepted = entry[1] != socket.SOCK_DGRAM and entry[2] == _ESTABLISHED
                if not accepted and entry[16:20] == struct.pack("HH", 12, 1):
                    inode, device = struct.unpack_from("II", entry, 20)
                    yield os.makedev(device >> 20, device & 0xFFFFF), inode


def _compare(operator: int, value: bytes) -> bytes:
    return _step("cmp", _number(1, 1) + _number(2, operator) + _group(3, _field(1, value)))


def _step(name: str, settings: bytes) -> bytes:
    return _group(1, _field(1, name.encode() + b"\0") + _group(2, settings))


def _field(kind: int, value: bytes) -> bytes:
    return struct.pack("HH", 4 + len(value), kind) + value + bytes(-len(value) % 4)


def _group(kind: int, fields: bytes) -> bytes:
    return _field(kind | _NESTED, fields)


def _number(kind: int, value: int) -> bytes:
    return _field(kind, value.to_bytes(4))


def _message(kind: int, body: bytes, flags: int = _ACK | _CREATE) -> bytes:
    return struct.pack("IHHII", 16 + len(body), kind, _REQUEST | flags, 0, 0) + body


def _send(protocol: int, messages: Sequence[bytes], answers: int) -> None:
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, protocol) as kernel:
        kernel.settimeout(30)
        kernel.sendto(b"".join(messages), (0, 0))
        for _ in range(answers):
            if code := -struct.unpack_from("i", kernel.recv(8192), 16)[0]:
                raise OSError(code, os.strerror(code))
