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
from .seal import Seal


class Custody:
    """A run that began without a seal never gets one, since nobody knows what was done to it meanwhile."""

    def __init__(self, run: Path, *, sealed: bool) -> None:
        self._run, self._seal = run, Seal(run)
        self._sealed = sealed or self._seal.exists

    def saving(self, part: str) -> AbstractContextManager[None]:
        return self._seal.saving(part) if self._sealed else nullcontext()

    def save(self, name: str, content: BaseModel) -> None:
        with self.saving(name):
            write_json(self._run / name, content.model_dump(mode="json"))

    def close(self) -> None:
        """Once the results state the seal's digest."""
        self._seal.close()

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
