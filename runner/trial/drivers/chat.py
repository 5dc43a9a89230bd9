"""An agent that chats with a customer, over its standard streams or as an HTTP server."""

import asyncio
from collections.abc import Generator
from contextlib import contextmanager

from ....core.evidence.conversation import Conversation, Turn
from ....core.evidence.trial import Evidence
from ....proxy.capture import Launch, Supervisor
from ....proxy.net.gateway import Gateway
from ...settings.chat_mode import Served, Stdio, parse_chat
from ..claims import ClaimReader
from ..dialogue import Dialogue
from ..environment import Environment
from ..output import text_input, text_output
from .chat_http import HttpChannel
from .chat_stdio import StdioChannel
from .command import CommandDriver


class ChatDriver(CommandDriver):
    def __init__(self, gateway: Gateway, environment: Environment) -> None:
        super().__init__(gateway, environment)
        self._chat = parse_chat(self.trial.settings.chat or "")
        self._dialogue = Dialogue(environment)
        self._channel: StdioChannel | HttpChannel | None = None
        self._sealed, self._spoke = self.trial.settings.capture == "isolated", False
        environment.variables["PYTHONUNBUFFERED"] = "1"
        self._port = self.offer_port(self._chat.port).port if isinstance(self._chat, Served) else 0

    async def run(self) -> None:
        await super().run()
        if not isinstance(self._channel, HttpChannel):
            return
        if not self._channel.listened and not self.outcome.restarts:
            message = f"The agent never listened on port {self._port}. It gets that as {{port}} and as PORT."
            self.trial.recorder.problem("agent_not_started", message)
        if self._channel.stopped:
            self.outcome = self.outcome.model_copy(update={"exit_code": None})

    def complete(self, evidence: Evidence) -> Evidence:
        ending = self._dialogue.ending
        detail = self._dialogue.detail if ending == "unanswered" else ""
        sealed = self._sealed and self._spoke and all(each.route != "allowed" for each in evidence.sockets)
        conversation = Conversation(ending=ending, detail=detail, sealed=sealed)
        return evidence.model_copy(update={"conversation": conversation})

    @contextmanager
    def streams(self, supervisor: Supervisor, reader: ClaimReader) -> Generator[tuple[int, int]]:
        def hear(turn: Turn) -> None:
            self._sealed, self._spoke = self._sealed and not supervisor.reaches_outside(), True
            reader.feed(f"{turn.text}\n")
            self._dialogue.hear(turn)

        if isinstance(self._chat, Stdio):
            self._channel = channel = StdioChannel(self._chat.prompt, hear)
            try:
                with text_output(self.stdout.add, channel.feed) as stdout:
                    yield channel.stdin, stdout
            finally:
                channel.close()
        else:
            recorder, linger = self.trial.recorder, self.trial.settings.linger
            self._channel = HttpChannel(self._chat, self._port, supervisor, recorder, linger, hear)
            with text_input("") as stdin, text_output(self.stdout.add) as stdout:
                yield stdin, stdout

    async def attend(self, launch: Launch, supervisor: Supervisor) -> bool:
        assert self._channel is not None
        self._channel.launch = launch
        talk = asyncio.ensure_future(self._dialogue.talk(self._channel))
        ends = asyncio.ensure_future(super().attend(launch, supervisor))
        try:
            await asyncio.wait([talk, ends], return_when=asyncio.FIRST_COMPLETED)
            if talk.done():
                talk.result()
            # An agent that has left by itself may still owe the customer a reply.
            if await ends and not self.crashed:
                await talk
            return ends.result()
        finally:
            for each in (talk, ends):
                each.cancel()
            await asyncio.wait([talk, ends])

    def deadline(self) -> float:
        watching = self._channel.watching if isinstance(self._channel, HttpChannel) else 0.0
        return super().deadline() + self._dialogue.thinking + watching
