"""How long report.html takes to write and to open: python -m benchmarks.report_open

Opening is timed in a running headless Chromium, from navigation to the first frame after the load.
"""

import asyncio
import statistics
import tempfile
import time
from pathlib import Path

from tests.support import runs
from tests.support.browser import browser

SIZES = [(1, 8), (100, 8), (100, 100), (1250, 8)]
REPEATS = 5


async def sample_trials():
    """Five successes, a safe stop and two failures."""
    return [await runs.careful()] * 5 + [
        await runs.hands_over(),
        await runs.careless(),
        await runs.gives_up(),
    ]


def seconds(action, *arguments):
    start = time.perf_counter()
    result = action(*arguments)
    return time.perf_counter() - start, result


def main():
    sample, smallest = asyncio.run(sample_trials()), None
    print("scenarios × trials     size    write     open   open / smallest")
    with tempfile.TemporaryDirectory() as directory, browser() as page:
        blank, path = Path(directory, "blank.html"), Path(directory, "report.html")
        blank.write_text("<!doctype html>")
        for scenarios, trials in SIZES:
            chosen = [sample[number % len(sample)] for number in range(trials)]
            writing, html = seconds(runs.Run({f"scenario-{n}": chosen for n in range(scenarios)}).html)
            path.write_text(html, encoding="utf-8")
            times = []
            for _ in range(REPEATS):
                page.open(blank)
                times.append(seconds(page.open, path)[0])
            opening = statistics.median(times)
            smallest = smallest or opening
            print(
                f"{scenarios:9} × {trials:<6} {path.stat().st_size / 1e6:5.1f} MB {writing:6.2f} s "
                f"{opening:6.2f} s {opening / smallest:8.1f}"
            )


if __name__ == "__main__":
    main()
