"""What isolation, the proxy, judging and saving add to a trial."""

import asyncio
import os
import sys
import time
from datetime import UTC, datetime

from afterwrite.sandbox.builtin import BUILTIN
from afterwrite.sandbox.engine.sandbox import Blueprint
from afterwrite.sandbox.server import serve_directly
from tests.support.clients import client_python

from .common import AGENTS, TICKETING, Line, Run, scenario

ROUNDS, FULL = 3, 200


async def directly(command, trials):
    """Plain HTTP to a fresh sandbox in this process. Nothing is isolated, recorded, judged or saved."""
    blueprint = Blueprint(BUILTIN, TICKETING, datetime.now(UTC))
    start = time.perf_counter()
    for _ in range(trials):
        sandbox = blueprint.open(lambda: datetime.now(UTC))
        async with serve_directly(sandbox) as urls:
            agent = await asyncio.create_subprocess_exec(
                *command, env=os.environ | {"BENCH_URL": urls["jira"]}
            )
            if await agent.wait():
                sys.exit("The agent failed against the sandbox.")
        sandbox.close()
    return time.perf_counter() - start


def compare(scratch, client, python, trials):
    command = ["env", f"BENCH_CLIENT={client}", python, AGENTS / "office.py", "ticketing", str(ROUNDS)]
    # Half before and half after, so that a drift in the machine's speed meets both sides alike.
    direct = asyncio.run(directly(command, trials // 2))
    ours = Run(scratch, [scenario("ten-calls", count=ROUNDS)], command, trials).finish().seconds
    direct += asyncio.run(directly(command, trials // 2))
    return Line(
        f"{trials} trials of a 10-call Python agent on `{client}`, one job, isolated",
        "≤ 1.4 × the agent directly on the sandbox",
        f"{ours / direct:.2f} × ({ours:.1f} s against {direct:.1f} s); "
        f"{(ours - direct) / trials * 1000:.0f} ms added per trial",
        ours <= 1.4 * direct if trials == FULL else None,  # a short run is mostly start-up
    )


def measure(scratch, quick):
    trials = 20 if quick else FULL
    yield compare(scratch, "http.client", sys.executable, trials)
    if not quick:
        yield compare(scratch, "requests", client_python("http"), trials)
