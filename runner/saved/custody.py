"""Answers for a run's files: seals them as they are saved, and says whether they are still the same."""

from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

from pydantic import BaseModel

from ...core.base.errors import UserError
from ...core.base.files import read_json, write_json
from ...core.evidence.run import RESULTS_FILE
from ...core.evidence.seal import SEAL_FILE, SealCheck, Signature
from ...verifier.gate.seal import breaches
from . import signatures
from .lock import Lock
from .reports import doubtful_reports, record_reports
from .seal import Seal


class Custody:
    """A run that began without a seal never gets one, since nobody knows what was done to it meanwhile."""

    def __init__(self, run: Path, *, sealed: bool, lock: Lock | None = None) -> None:
        self._run, self._seal, self._lock = run, Seal(run), lock
        self._sealed = sealed or self._seal.exists

    def saving(self, part: str) -> AbstractContextManager[None]:
        self.require_held()
        return self._seal.saving(part) if self._sealed else nullcontext()

    def save(self, name: str, content: BaseModel) -> None:
        with self.saving(name):
            write_json(self._run / name, content.model_dump(mode="json"))

    def require_held(self) -> None:
        if self._lock is not None:
            self._lock.require_held()

    def close(self) -> None:
        """Once the results state the seal's digest."""
        self._seal.close()

    def record_reports(self) -> None:
        if self._sealed:
            record_reports(self._run)

    def doubtful_reports(self) -> list[str]:
        return doubtful_reports(self._run) if self._sealed else []

    def check(self, signers: Path | None = None) -> SealCheck | None:
        """None for an unsealed run."""
        # The results keep the digest that was first stated, so that a new report does not bless a new seal.
        stated = None if self._seal.in_progress else self._stated_digest()
        if not (self._sealed or stated):
            return None
        if not self._seal.exists:
            return SealCheck(digest=stated or "", removed=(SEAL_FILE,))
        check = self._seal.check()
        return check.model_copy(
            update={
                "digest": stated or check.digest,
                "altered": check.altered + (SEAL_FILE,) * (stated not in (None, check.digest)),
                "signatures": signatures.checked_signatures(self._run, self._seal.signed_bytes, signers),
            }
        )

    def require_intact(self, purpose: str) -> None:
        """`purpose` completes "cannot be"."""
        if (check := self.check()) and not check.intact:
            raise UserError(f"{self._run}: cannot be {purpose}. {' '.join(b.en for b in breaches(check))}")

    def explained(self, error: UserError) -> UserError:
        """An edit may leave a file unreadable, and must not pass for mere damage."""
        if (check := self.check()) is None or check.intact:
            return error
        return UserError(f"{error}\nThe run's seal is broken. {' '.join(b.en for b in breaches(check))}")

    def sign(self, key: Path) -> Signature:
        if not self._sealed:
            raise UserError(
                f"{self._run}: has no seal to sign, as an earlier afterwrite saved it. Run it again."
            )
        return signatures.sign(self._run, self._seal.signed_bytes, key)

    def _stated_digest(self) -> str | None:
        with suppress(UserError):  # results can be rebuilt
            match read_json(self._run / RESULTS_FILE):
                case {"seal": {"digest": str(digest)}}:
                    return digest or None
                case _:
                    pass
        return None
