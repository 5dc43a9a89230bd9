"""The agent's end of one connection: bytes in and out, with or without TLS, and the ways to hang up."""

import asyncio
import re
import socket
import ssl
import struct
from contextlib import suppress
from typing import Any, Literal

from mitmproxy.proxy.layers.tls import parse_client_hello
from mitmproxy.tls import ClientHello

from ...core.base.bulk import PIECE

CHUNK = 65536
PATIENCE = 2.0
"""Seconds to wait for the rest of what may be the start of a request."""

Speech = Literal["http", "h2", "other"]

_REQUEST_LINE = re.compile(rb"\s*[\w-]+ [^\r\n]+ HTTP/1\.\d\r?\n")
_UNFINISHED_LINE = re.compile(rb"\s*[A-Z-]*( [^\n]*)?")


class ClientConnection:
    """It has the methods of a stream reader and writer that mitmproxy uses.

    TLS is done here, not by mitmproxy, so that a fault can end a connection exactly as a server would.
    """

    def __init__(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, heard: bytes = b""
    ) -> None:
        self._reader, self._writer = reader, writer
        self._heard = heard
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._tls: ssl.SSLObject | None = None

    @property
    def scheme(self) -> str:
        return "http" if self._tls is None else "https"

    async def peek(self) -> bytes:
        """What the client says first, which stays unread. Empty if it hangs up."""
        if not self._heard:
            await self._hear_more()
        return self._heard

    async def client_hello(self) -> ClientHello | None:
        if not (await self.peek()).startswith(b"\x16"):
            return None
        with suppress(ValueError):
            while (hello := parse_client_hello(self._heard)) is None:
                if len(self._heard) > CHUNK or not await self._hear_more():
                    break
            return hello
        return None

    async def speech(self) -> Speech:
        await self.peek()
        with suppress(TimeoutError):
            while _UNFINISHED_LINE.fullmatch(self._heard) and len(self._heard) < 16 * CHUNK:
                if not await asyncio.wait_for(self._hear_more(), PATIENCE):
                    break
        if self._heard.startswith(b"PRI * HTTP/2.0\r\n"):
            return "h2"
        return "http" if _REQUEST_LINE.match(self._heard) else "other"

    async def start_tls(self, context: ssl.SSLContext) -> None:
        """Raises OSError if the handshake fails: SSLEOFError if the client just hung up."""
        self._incoming.write(self._heard)
        self._heard = b""
        tls = context.wrap_bio(self._incoming, self._outgoing, server_side=True)
        while True:
            try:
                tls.do_handshake()
                break
            except ssl.SSLWantReadError:
                pass
            finally:
                self._flush()
            if not (data := await self._reader.read(CHUNK)):
                raise ssl.SSLEOFError
            self._incoming.write(data)
        self._tls = tls

    async def read(self, size: int = CHUNK) -> bytes:
        if self._heard:
            data, self._heard = self._heard[:size], self._heard[size:]
            return data
        return await self._receive(size)

    def write(self, data: bytes) -> None:
        """In pieces, since each step on the way copies what it is given."""
        for at in range(0, len(data), PIECE):
            if self._tls is None:
                self._outgoing.write(data[at : at + PIECE])
            else:
                with suppress(ssl.SSLError):  # the client has broken off, which the reading side reports
                    self._tls.write(data[at : at + PIECE])
            self._flush()

    async def drain(self) -> None:
        await self._writer.drain()

    def write_eof(self) -> None:
        if self._tls is None:
            self._writer.write_eof()
        else:
            self.close()

    def close(self) -> None:
        """An orderly end: what was written arrives, then TLS's close_notify, then FIN."""
        if self._tls is not None and not self.is_closing():
            with suppress(ssl.SSLError):
                self._tls.unwrap()
            self._flush()
        self._writer.close()

    def reset(self) -> None:
        with suppress(OSError):  # the client may have left already
            no_linger = struct.pack("ii", 1, 0)
            self.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, no_linger)
        self._writer.transport.abort()

    def is_closing(self) -> bool:
        return self._writer.is_closing()

    def get_extra_info(self, name: str, default: object = None) -> Any:
        return self._writer.get_extra_info(name, default)

    async def _hear_more(self) -> bool:
        try:
            data = await self._receive(CHUNK)
        except OSError:
            return False
        self._heard += data
        return bool(data)

    async def _receive(self, size: int) -> bytes:
        if self._tls is None:
            return await self._reader.read(size)
        while True:
            try:
                return self._tls.read(size)
            except ssl.SSLZeroReturnError:
                return b""
            except ssl.SSLWantReadError:
                self._flush()
            if not (data := await self._reader.read(CHUNK)):
                return b""
            self._incoming.write(data)

    def _flush(self) -> None:
        if (data := self._outgoing.read()) and not self.is_closing():
            self._writer.write(data)
