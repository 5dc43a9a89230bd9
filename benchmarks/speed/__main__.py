"""Measures the speed targets, each pair side by side, and prints a Markdown table.

Without arguments, every row runs at its small size. A row that is named runs at its large size.
"""

import argparse
import os
import platform
import signal
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

from .caps import Caps, run_capped
from .common import Line
from .start import OLDER

DEFAULT_SECONDS = 290
"""For all rows together, when none is named."""
SMALL = Caps(seconds=90, processes=300)
LARGE = {
    "trials": Caps(600),
    "write": Caps(300),
    "doubts": Caps(300),
    "retries": Caps(300),
    "attachment": Caps(300),
    "refusal": Caps(120),
    "loading": Caps(900, megabytes=4_000),
    "leaks": Caps(900),
    "seed": Caps(600, megabytes=4_000),
    "crowd": Caps(120, processes=1_500, megabytes=4_000),
    "memory": Caps(1_200),
    "start": Caps(300),
    "repeats": Caps(900),
    "events": Caps(120),
    "description": Caps(120),
}


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {', '.join(LARGE)}")
    parser.add_argument("--quick", action="store_true", help="the small size also for a row that is named")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the runs in this directory")
    parser.add_argument(
        "--older", type=Path, metavar="PROGRAM", help="an older install's afterwrite, to compare with"
    )
    parser.add_argument("--in", dest="scratch", type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if unknown := set(given.rows) - set(LARGE):
        parser.error(f"no such row: {', '.join(unknown)}")
    if given.older:
        os.environ[OLDER] = str(given.older.absolute())
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if given.scratch:
        for line in import_module(f"{__package__}.{given.rows[0]}").measure(given.scratch, given.quick):
            print(line, flush=True)
    else:
        sys.exit(0 if measure_rows(given.rows, given.quick or not given.rows, given.keep) else 1)


def measure_rows(named, quick, keep):
    """One at a time. False if one did not finish."""
    for each in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(each, lambda number, frame: sys.exit(128 + number))  # so that the row is ended too
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"Python {platform.python_version()}, load {os.getloadavg()[0]:.1f} at the start, "
        f"{'small' if quick else 'large'} sizes\n\n| Work | Target | Figure | |\n|---|---|---|---|",
        flush=True,
    )
    deadline, finished = time.monotonic() + DEFAULT_SECONDS, True
    for name in named or LARGE:
        caps = SMALL if quick else LARGE[name]
        if not named:
            left = max(round(deadline - time.monotonic()), 0)
            caps = Caps(min(caps.seconds, left), caps.processes, caps.megabytes)
        with tempfile.TemporaryDirectory() as temporary:
            scratch = (keep or Path(temporary)).absolute() / name
            scratch.mkdir(parents=True, exist_ok=True)
            row = [sys.executable, "-m", __package__, name, "--in", scratch, *["--quick"] * quick]
            if why := run_capped(row, caps, scratch) if caps.seconds else "the 5 minutes were over":
                print(Line(f"`{name}`", "", f"not measured: {why}", False), flush=True)
                finished = False
    return finished


if __name__ == "__main__":
    main()
