import subprocess
import sys
from pathlib import Path

import psutil
import pytest

ROOT = Path(__file__).parents[2]
# In a process of its own, since the caps end all its descendants.
CAPPED = """
import sys
from benchmarks.speed.caps import Caps, run_capped
print(run_capped(["sh", "-c", sys.argv[1]], Caps(float(sys.argv[2]), processes=8, megabytes=60), "."))
"""
HOARD = f"{sys.executable} -c 'import time; kept = b\"x\" * 90_000_000; time.sleep(60)'"


@pytest.mark.parametrize(
    ("script", "seconds", "why"),
    [
        ("sleep 60", 0.1, "cap of 0.1 s"),
        ("for n in 1 2 3 4 5 6 7 8 9; do sleep 60 & done; wait", 60, "cap of 8 processes"),
        (HOARD, 60, "cap of 60 MB"),
        ("exit 3", 60, "ended with status 3"),
        ("true", 60, "None"),
    ],
)
def test_a_row_ends_at_its_cap_and_leaves_no_orphan(tmp_path, script, seconds, why):
    orphan = f"(sleep 60 > /dev/null & echo $! > {tmp_path}/pid); "
    words = [sys.executable, "-c", CAPPED, orphan + script, str(seconds)]
    assert subprocess.check_output(words, cwd=ROOT, text=True).strip().endswith(why)
    assert sys.platform != "linux" or not psutil.pid_exists(int((tmp_path / "pid").read_text()))
