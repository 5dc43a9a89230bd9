"""The name server of an isolated trial. Each name gets its own address, which later gives the name back."""

import asyncio
import socket
import struct
from contextlib import suppress
from ipaddress import IPv4Address

from .inside.addresses import FIRST_NAMED_ADDRESS

_HEADER = 12
_TYPE_A = b"\0\1"
_IP_PKTINFO = 8


class Names:
    def __init__(self) -> None:
        self._addresses: dict[str, IPv4Address] = {}
        self._names: dict[str, str] = {}

    def name_at(self, address: str) -> str | None:
        return self._names.get(address)

    def answer(self, query: bytes) -> bytes:
        """Only A records exist. Anything that is not a query gets a format error."""
        labels: list[str] = []
        at = _HEADER
        while at < len(query) and 0 < query[at] < 64:
            labels.append(query[at + 1 : at + 1 + query[at]].decode("ascii", "replace").lower())
            at += 1 + query[at]
        if len(query) < at + 5 or query[at] != 0:
            return query[:2] + struct.pack("!5H", 0x8181, 0, 0, 0, 0)
        record = b""
        if query[at + 1 : at + 3] == _TYPE_A:
            same_name, lifetime = 0xC000 | _HEADER, 300
            record = (
                struct.pack("!3HIH", same_name, 1, 1, lifetime, 4) + self._address(".".join(labels)).packed
            )
        return (
            query[:2] + struct.pack("!5H", 0x8580, 1, bool(record), 0, 0) + query[_HEADER : at + 5] + record
        )

    def serve_datagrams(self, server: socket.socket) -> None:
        """Answers come from the address that was asked, since a client may have any name server built in."""

        def reply() -> None:
            with suppress(OSError):
                query, asked, _, client = server.recvmsg(4096, 256)
                server.sendmsg([self.answer(query)], asked, 0, client)

        server.setsockopt(socket.IPPROTO_IP, _IP_PKTINFO, 1)
        asyncio.get_running_loop().add_reader(server, reply)

    async def serve_stream(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError):
            while True:
                answer = self.answer(await reader.readexactly(int.from_bytes(await reader.readexactly(2))))
                writer.write(len(answer).to_bytes(2) + answer)
                await writer.drain()

    def _address(self, name: str) -> IPv4Address:
        if name.rpartition(".")[2] == "localhost" or name == socket.gethostname().lower():
            return IPv4Address("127.0.0.1")
        if name not in self._addresses:
            address = self._addresses[name] = IPv4Address(FIRST_NAMED_ADDRESS) + len(self._addresses)
            self._names[str(address)] = name
        return self._addresses[name]
