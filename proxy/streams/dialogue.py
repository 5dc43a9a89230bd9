"""What the mail protocols share: lines of limited length, TLS that may start late, and logins."""

import asyncio
import re
import ssl
from base64 import b64decode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from urllib.parse import urlsplit

from ...core.evidence.calls import Message
from ..http.client_connection import ClientConnection
from ..interception import StreamHandler
from ..recorder import Recorder


class Ended(Exception):
    """The connection is over."""


class Dialogue:
    def __init__(self, connection: ClientConnection, context: ssl.SSLContext, recorder: Recorder) -> None:
        self.connection = connection
        self.unread = bytearray()
        self.secure = False
        self._context, self._recorder = context, recorder

    async def start_tls(self, host: str, protocol: str) -> None:
        self.unread.clear()
        if not await self.connection.peek():
            raise Ended
        try:
            await self.connection.start_tls(self._context)
        except OSError as error:
            message = f"The agent did not accept afterwrite's certificate for {host} over {protocol}."
            self._recorder.problem("certificate_refused", message)
            raise Ended from error
        self.secure = True

    def turn_away(self, request: str, reply: str) -> str:
        """Record a step that the real server refuses too. With no call, the trial would be INVALID."""
        address = urlsplit(request.partition(" ")[2])
        call = self._recorder.begin(Message(line=request), host=address.hostname, face=address.scheme)
        self._recorder.end(call, seen="refused", answer=Message(line=reply))
        return reply

    async def say(self, line: str) -> None:
        await self.send(f"{line}\r\n".encode())

    async def send(self, data: bytes) -> None:
        self.connection.write(data)
        await self.connection.drain()

    async def read_until(self, end: bytes, limit: int) -> bytes | None:
        """None if more than `limit` bytes come first."""
        searched = 0
        while (found := self.unread.find(end, searched)) < 0:
            if len(self.unread) > limit:
                return None
            searched = max(len(self.unread) - len(end), 0)
            await self.hear_more()
        return (await self.read_exactly(found + len(end)))[:found]

    async def read_exactly(self, size: int) -> bytes:
        while len(self.unread) < size:
            await self.hear_more()
        data = bytes(memoryview(self.unread)[:size])
        del self.unread[:size]
        return data

    async def hear_more(self) -> None:
        if not (data := await self.connection.read()):
            raise Ended
        self.unread += data


def handler_of(run: Callable[[Dialogue], Awaitable[None]], recorder: Recorder) -> StreamHandler:
    async def serve(
        reader: asyncio.StreamReader, writer: asyncio.StreamWriter, context: ssl.SSLContext
    ) -> None:
        connection = ClientConnection(reader, writer)
        try:
            with suppress(Ended, OSError):
                await run(Dialogue(connection, context, recorder))
        except Exception as error:
            recorder.crashed(error)
        finally:
            connection.close()

    return serve


def sasl_login(answer: str, keep_secret: Callable[[str], None]) -> str | None:
    """The access token in a client's last answer, if it has one. Raises ValueError unless that is Base64."""
    login = b64decode(answer).decode(errors="replace")
    bearer = re.search(r"\x01auth=Bearer ([!-~]+)", login)
    keep_secret(answer)  # a client's debug output shows the encoded form
    keep_secret(bearer[1] if bearer else login.rpartition("\0")[2])
    return bearer[1] if bearer else None
