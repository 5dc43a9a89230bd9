"""Tells whether a run's results and reports are still those that were written from its evidence.

They cannot be in the seal, since they state its digest. So their own list names the seal.
"""

from contextlib import suppress
from pathlib import Path

from ...core.base.errors import UserError
from ...core.base.files import write_text
from ...core.evidence.run import REPORT_FILE, RESULTS_FILE, SUMMARY_FILE
from ...core.evidence.seal import SEAL_FILE
from .seal import Hashes, digest_lines

REPORTS = (RESULTS_FILE, REPORT_FILE, SUMMARY_FILE)
REPORTS_LIST = "reports.sha256"


def record_reports(run: Path) -> None:
    write_text(run / REPORTS_LIST, digest_lines(_digests(run)))


def doubtful_reports(run: Path) -> list[str]:
    """Edited, missing, from another run or out of date. Without a list, only the missing ones."""
    now = _digests(run)
    with suppress(OSError):
        listed = (run / REPORTS_LIST).read_text("utf-8", "replace").splitlines()
        same = {name for name, digest in now.items() if f"{digest}  {name}" in listed}
        return [name for name in REPORTS if not {name, SEAL_FILE} <= same]
    return [name for name in REPORTS if name not in now]


def discard_reports(run: Path) -> None:
    for name in (*REPORTS, REPORTS_LIST):
        try:
            (run / name).unlink(missing_ok=True)
        except OSError as error:
            raise UserError(f"{run / name}: cannot be removed: {error.strerror}.") from error


def _digests(run: Path) -> dict[str, str]:
    return {name: digest for name in (*REPORTS, SEAL_FILE) if (digest := Hashes().of(run / name))}
