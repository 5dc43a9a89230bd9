"""How soon `check` refuses a file with too many values, start-up included."""

import sys

from .common import AFTERWRITE, Line
from .loading import checked

ROWS = 700_000
"""Of six values each, since keys and both ends of a mapping count."""
FORMS = {
    "YAML": ("state:\n mail:\n  messages:\n", "  - subject: B-184\n    read: true\n", ""),
    "JSON": ('{"state": {"mail": {"messages": [', '{"subject": "B-184", "read": true}, ', "{}]}}}"),
}


def measure(scratch, quick):
    for form, (head, row, tail) in FORMS.items():
        file = scratch / f"large.{form.lower()}"
        file.write_text(head + row * ROWS + tail)
        seconds, ended = checked(AFTERWRITE, file)
        if "limit of 4,000,000 values" not in ended.stdout + ended.stderr:
            sys.exit(f"The file was not refused for its size.\n{ended.stderr}")
        work = f"Refusing {file.stat().st_size / 1e6:.0f} MB of {form} with 4.2 million values"
        yield Line(work, "≤ 3 s", f"{seconds:.1f} s of CPU", seconds <= 3)
