"""The server's side of an SMTP dialogue. A mail is one call, and faults apply to its final reply."""

import asyncio
import re
from dataclasses import dataclass

from ...core.evidence.calls import Message
from ...core.protocols.http_messages import shorten
from ...core.protocols.smtp import LOCAL_PORT, Demands, Envelope, SmtpTarget
from ..executor import Delivery, Executor
from ..interception import StreamHandler
from .dialogue import Dialogue, Ended, handler_of, sasl_login

_PLAIN_PORTS = (25, 587, LOCAL_PORT, 2525, 2587)
_TLS_PORTS = (465, 2465)
_MAX_COMMAND = 16_384
_MAX_MAIL = 36_700_160
_MAX_RECIPIENTS = 1000
_OK = "250 2.0.0 OK"
_SYNTAX_ERROR = "501 5.5.4 Syntax error in arguments"
_PATH = re.compile(
    r"(?P<word>FROM|TO):\s*(?:<(?P<bracketed>[^<>]*)>|(?P<bare>[^\s<>]+))(?: .*)?", re.IGNORECASE
)
# What the server asks for, in turn: nothing in particular, or "Username:" and "Password:".
_CHALLENGES = {"PLAIN": ("",), "XOAUTH2": ("",), "LOGIN": ("VXNlcm5hbWU6", "UGFzc3dvcmQ6")}


@dataclass(frozen=True)
class SmtpServer:
    executor: Executor
    target: SmtpTarget

    def claim(self, host: str | None, port: int) -> StreamHandler | None:
        if host is None or port not in (*_PLAIN_PORTS, *_TLS_PORTS) or not self.target.serves(host):
            return None
        return handler_of(lambda wire: _Session(self, wire, host, port).run(), self.executor.recorder)


class _Session:
    def __init__(self, server: SmtpServer, wire: Dialogue, host: str, port: int) -> None:
        self._executor, self._target = server.executor, server.target
        self._wire, self._host, self._port = wire, host, port
        self._demands = Demands() if port == LOCAL_PORT else server.target.demands(host)
        self._logged_in = False
        self._token: str | None = None
        self._sender: str | None = None
        self._recipients: list[str] = []

    async def run(self) -> None:
        if self._port in _TLS_PORTS:
            await self._wire.start_tls(self._host, "SMTP")
        await self._wire.say(f"220 {self._host} ESMTP ready")
        while True:
            verb, _, argument = (await self._hear()).partition(" ")
            await self._obey(verb.upper(), argument.strip())

    async def _obey(self, verb: str, argument: str) -> None:
        if verb in ("EHLO", "HELO", "RSET", "STARTTLS"):
            self._sender, self._recipients = None, []
        needs_tls = self._demands.tls and not self._wire.secure
        match verb:
            case "EHLO":
                offers = [
                    self._host,
                    f"SIZE {_MAX_MAIL}",
                    "8BITMIME",
                    "SMTPUTF8",
                ]
                offers += [] if needs_tls else ["AUTH " + " ".join(_CHALLENGES)]
                offers += [] if self._wire.secure else ["STARTTLS"]
                await self._wire.say(
                    "".join(f"250-{each}\r\n" for each in offers) + "250 ENHANCEDSTATUSCODES"
                )
            case "HELO" | "RSET" | "NOOP":
                await self._wire.say(_OK)
            case "STARTTLS" if not self._wire.secure:
                await self._wire.say("220 2.0.0 Ready to start TLS")
                await self._wire.start_tls(self._host, "SMTP")
            case "AUTH" | "MAIL" if needs_tls:
                await self._demand(verb, "530 5.7.0 Must issue a STARTTLS command first")
            case "MAIL" if self._demands.login and not self._logged_in:
                await self._demand(verb, "530 5.7.0 Authentication required")
            case "AUTH":
                await self._wire.say(await self._log_in(argument))
            case "MAIL":
                await self._wire.say(self._begin_mail(argument))
            case "RCPT":
                await self._wire.say(self._add_recipient(argument))
            case "DATA" if self._recipients:
                await self._take_mail()
            case "DATA" | "STARTTLS":
                await self._wire.say("503 5.5.1 Bad sequence of commands")
            case "VRFY":
                await self._wire.say("252 2.1.5 Cannot verify, but will try to deliver")
            case "QUIT":
                await self._wire.say("221 2.0.0 Closing connection")
                raise Ended
            case _:
                await self._wire.say("502 5.5.1 Unrecognized command")

    async def _demand(self, verb: str, reply: str) -> None:
        await self._wire.say(self._wire.turn_away(f"{verb} smtp://{self._host}:{self._port}", reply))

    async def _log_in(self, argument: str) -> str:
        """Any credentials will do, and none are recorded."""
        mechanism, *answers = argument.split() or [""]
        if (challenges := _CHALLENGES.get(mechanism.upper())) is None:
            return "504 5.7.4 Unrecognized authentication type"
        for challenge in challenges[len(answers) :]:
            await self._wire.say(f"334 {challenge}")
            answers.append(await self._hear())
            if answers[-1] == "*":
                return "501 5.7.0 Authentication cancelled"
        try:
            self._token = sasl_login(answers[-1], self._target.keep_secret)
        except ValueError:
            return "501 5.5.2 Cannot decode response"
        self._logged_in = True
        return "235 2.7.0 Accepted"

    def _begin_mail(self, argument: str) -> str:
        if self._sender is not None:
            return "503 5.5.1 Sender already given"
        self._sender = _address("FROM", argument)
        return _SYNTAX_ERROR if self._sender is None else _OK

    def _add_recipient(self, argument: str) -> str:
        if self._sender is None:
            return "503 5.5.1 MAIL first"
        if (recipient := _address("TO", argument)) is None:
            return _SYNTAX_ERROR
        if not self._target.accepts(recipient):
            return "553 5.1.3 The recipient address is not valid"
        if len(self._recipients) == _MAX_RECIPIENTS:
            message = f"A mail over SMTP has more than the limit of {_MAX_RECIPIENTS:,} recipients."
            self._executor.recorder.problem("over_limit", message)
            return "452 4.5.3 Too many recipients"
        self._recipients.append(recipient)
        return _OK

    async def _take_mail(self) -> None:
        await self._wire.say("354 Go ahead")
        self._wire.unread[:0] = b"\r\n"  # so that the first line is like any other
        data = await self._read_until(b"\r\n.\r\n", _MAX_MAIL, "552 5.3.4 Message too big")
        data = data.replace(b"\n.", b"\n")
        data = b"".join((memoryview(data)[2:], b"\r\n"))
        envelope = Envelope(self._sender or "", tuple(self._recipients), data, self._token, self._host)
        self._sender, self._recipients = None, []
        delivery = await self._submit(envelope)
        match delivery.how:
            case "send":
                await self._wire.say(delivery.reply)
                if not delivery.reply.startswith("421"):
                    return
            case "truncate":
                # Short of the whole code, since clients take "250" for success even if the line never ends.
                self._wire.connection.write(delivery.reply[:2].encode())
            case "reset":
                self._wire.connection.reset()
            case "close":
                pass
        raise Ended

    async def _submit(self, envelope: Envelope) -> Delivery[str]:
        request = Message(
            line=f"DATA smtp://{self._host}:{self._port}",
            headers={"mail-from": envelope.sender, "rcpt-to": ", ".join(envelope.recipients)},
            body=shorten(envelope.data),
        )
        # We offer no pipelining, so a client that says anything now, or hangs up, has stopped waiting.
        gone = asyncio.Event()
        listening = asyncio.create_task(self._wire.connection.peek())
        listening.add_done_callback(lambda task: None if task.cancelled() else gone.set())
        try:
            return await self._executor.handle(self._target.prepare(envelope), request, self._host, gone)
        finally:
            listening.cancel()
            await asyncio.wait([listening])

    async def _hear(self) -> str:
        command = await self._read_until(b"\n", _MAX_COMMAND, "500 5.5.2 Line too long")
        return command.decode(errors="replace").strip()

    async def _read_until(self, end: bytes, limit: int, too_long: str) -> bytes:
        if (text := await self._wire.read_until(end, limit)) is None:
            await self._wire.say(too_long)
            raise Ended
        return text


def _address(word: str, argument: str) -> str | None:
    path = _PATH.fullmatch(argument)
    return (path["bracketed"] or path["bare"] or "") if path and path["word"].upper() == word else None
