"""The set-up and tear-down commands of a trial."""

import asyncio
import shlex
from collections.abc import AsyncGenerator, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress

from ...core.log import log
from ...core.redaction.redactor import Redactor, shortened
from ...proxy.capture import Subject, Supervisor
from ...proxy.recorder import Recorder
from .output import Transcript, text_input, text_output

_PATIENCE = 600.0
_PATIENCE_WHEN_INTERRUPTED = 10.0
_SHOWN = 500


@asynccontextmanager
async def hooks(
    setup: Sequence[str], teardown: Sequence[str], subject: Subject, recorder: Recorder
) -> AsyncGenerator[bool]:
    """Gives whether set-up succeeded. A server that it starts lives until tear-down has run."""
    if not setup and not teardown:
        yield True
        return
    supervisor = Supervisor()

    async def run(name: str, command: Sequence[str], patience: float) -> bool:
        if not command:
            return True
        output = Transcript()
        sink = streams.enter_context(text_output(output.add))
        with text_input("") as stdin:
            launch = supervisor.start(command, subject.env, subject.cwd, (stdin, sink, sink))
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(launch.ended.wait(), patience)
        finally:
            if not launch.ended.is_set():
                await supervisor.kill()
        log.debug("hook_ended", hook=name, exit_code=launch.exit_code)
        if launch.exit_code != 0:
            how = launch.failure or f"exit status {launch.exit_code}"
            words, said = shlex.join(Redactor(()).command(command)), shortened(str(output), tail=_SHOWN)
            message = f"The {name} command {words} failed ({how}). {said}"
            recorder.problem("hook_failed", message.strip())
        return launch.exit_code == 0

    with ExitStack() as streams:
        async with supervisor.attended():
            patience = _PATIENCE_WHEN_INTERRUPTED
            try:
                yield await run("set-up", setup, _PATIENCE)
                patience = _PATIENCE
            finally:
                await run("tear-down", teardown, patience)
