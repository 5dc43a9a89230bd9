"""The scenario's own commands. They run outside the capture, in the caller's directory."""

import asyncio
import os
import shlex
import signal
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from subprocess import DEVNULL
from typing import IO

from ...core.redaction.places import SHORTEST_SECRET
from ...scenarios.live import VARIABLE
from .addresses import expand
from .errors import LiveFailure

_SHOWN = 500


async def start(
    command: Sequence[str], env: Mapping[str, str], stdin: int, stdout: int | IO[bytes], stderr: IO[bytes]
) -> asyncio.subprocess.Process:
    """Raises LiveFailure."""
    try:
        return await asyncio.create_subprocess_exec(
            *map(expand, command),
            env={**os.environ, **{name: expand(value) for name, value in env.items()}},
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
            limit=64 << 20,
        )
    except (OSError, ValueError) as error:
        raise LiveFailure(f"{shlex.join(command)} could not be started: {error}") from error


async def stop(process: asyncio.subprocess.Process) -> None:
    """With its children."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    await process.wait()


async def run(command: Sequence[str], env: Mapping[str, str], timeout: float) -> bytes:
    """Its output. Raises LiveFailure."""
    # Files, because a server that it leaves running would keep a pipe open.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        process = await start(command, env, DEVNULL, output, errors)
        try:
            status = await asyncio.wait_for(process.wait(), timeout)
        except TimeoutError:
            raise LiveFailure(f"{shlex.join(command)} did not end within {timeout:g} s") from None
        finally:
            if process.returncode is None:
                await stop(process)
        if status != 0:
            said = last_words(errors, command, env)
            raise LiveFailure(f"{shlex.join(command)} ended with status {status}. {said}")
        output.seek(0)
        return output.read()


def last_words(errors: IO[bytes], command: Sequence[str], env: Mapping[str, str]) -> str:
    """Whole lines only: half a credential would not be recognised and redacted."""
    errors.seek(0)
    text = errors.read().decode(errors="replace")
    # A program that fails often repeats its arguments, and any variable among them may be a secret.
    used = {found[0] for word in (*command, *env.values()) for found in VARIABLE.finditer(word)}
    for variable in sorted(used, key=lambda each: -len(expand(each))):
        if len(value := expand(variable)) >= SHORTEST_SECRET:
            text = text.replace(value, variable)
    lines = text.strip().splitlines()
    return " ".join(line for line in lines[-5:] if len(line) <= _SHOWN)
