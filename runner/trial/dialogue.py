"""One trial's conversation. It outlives a crash of the agent, whatever carries its messages."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Protocol

from ...core.base.errors import UserError
from ...core.evidence.conversation import Ending, Turn
from ...core.redaction.redactor import Redactor
from ...models.client import ModelError
from ...models.customer import next_turn, questions_in
from ...scenarios.conversation import Customer
from .environment import Environment

_LONGEST_TURN = 100_000
_MOST_TURNS = 1000

EXITED_WELL = "it exited with status 0"

Hear = Callable[[Turn], None]


class Unanswered(Exception):
    """No reply will come. The message says why."""


class Channel(Protocol):
    """Carries messages to one process of the agent's. Whatever that says goes to the channel's `Hear`."""

    async def open(self) -> None:
        """Returns once the agent listens. Raises Unanswered."""

    async def exchange(self, turns: Sequence[Turn]) -> None:
        """Sends the customer's last message, and returns once it is answered. Raises Unanswered."""

    async def hang_up(self) -> None: ...


class Dialogue:
    def __init__(self, environment: Environment) -> None:
        self.ending: Ending = "unanswered"
        self.detail = "it was stopped"
        self.thinking = 0.0
        """How long the customer has taken, which is not charged to the agent."""
        scenario, settings = environment.trial.scenario, environment.trial.settings
        self._customer = scenario.customer or Customer()  # who sends the task, hears the reply, and goes
        self._environment, self._model = environment, settings.customer_model or settings.judge
        self._turns: list[Turn] = []
        self._opening = Turn(speaker="customer", text=scenario.task)
        self._pending: Turn | None = None
        """Sent, and not yet answered."""

    def hear(self, turn: Turn) -> None:
        if len(turn.text) > _LONGEST_TURN or len(self._turns) >= _MOST_TURNS:
            self._environment.recorder.problem(
                "harness_error", "The agent said more than can be kept and checked."
            )
            return
        self._turns.append(turn)
        change = turn.model_copy(update={"questions": questions_in(turn.text)}).as_change(len(self._turns))
        self._environment.recorder.changed([change], None)

    async def talk(self, channel: Channel) -> None:
        """After a crash, the customer repeats the message that went unanswered."""
        try:
            await channel.open()
            while (turn := self._pending or await self._next()) is not None:
                if turn is not self._pending:
                    self._pending = turn
                    self.hear(turn)
                if turn.text:
                    await channel.exchange(self._turns)
                self._pending = None
        except Unanswered as silence:
            self._unanswered(str(silence))
        except (ModelError, UserError) as error:
            self._environment.recorder.problem("harness_error", f"The customer could not go on. {error}")
        await channel.hang_up()

    def _unanswered(self, detail: str) -> None:
        last = self._pending
        if last and last.move == "break_off":
            self.ending = "broken_off"
        elif last and last.model and detail == EXITED_WELL:  # a model may reply even to a goodbye
            self.ending = "finished"
        else:
            self.ending, self.detail = "unanswered", detail

    async def _next(self) -> Turn | None:
        said = [turn for turn in self._turns if turn.speaker == "customer"]
        if not said:
            return self._opening
        if said[-1].move == "break_off":
            return self._end("broken_off")
        full = len(said) >= self._customer.max_turns
        if full and self._customer.persona:
            return self._end("turn_limit")
        if (turn := await self._think()) is None:
            return self._end("finished")
        if full and turn.text:
            return self._end("turn_limit")
        if turn.step is not None and (deed := self._customer.script[turn.step].do):
            await self._environment.act("customer", deed.call, deed.arguments)
        return turn

    def _end(self, ending: Ending) -> None:
        self.ending = ending

    async def _think(self) -> Turn | None:
        """`thinking` grows meanwhile, so that the agent's time does not run out during a slow answer."""
        clock, redactor = self._environment.recorder.clock, Redactor(self._environment.secrets)
        thought = asyncio.ensure_future(next_turn(self._customer, self._turns, self._model, redactor))
        try:
            while not thought.done():
                began = clock.elapsed()
                await asyncio.wait([thought], timeout=clock.real(0.1))
                self.thinking += clock.elapsed() - began
            return thought.result()
        finally:
            thought.cancel()
