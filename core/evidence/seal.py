"""What a run's seal and signatures say of the files that are there now."""

from ..base.model import Frozen

SEAL_FILE = "seal.sha256"
SIGNATURES = "signatures"


class Signature(Frozen):
    file: str
    """Relative to the run's directory."""
    valid: bool
    """It was made for this very seal."""
    key: str = ""
    """The key's fingerprint, if it is valid."""
    signer: str | None = None
    """Whose key it is, by a list of allowed signers. None without a list, or if the list lacks it."""


class SealCheck(Frozen):
    digest: str
    """Of all sealed files together."""
    altered: tuple[str, ...] = ()
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    """Paths within the run. A trial that came or went as a whole is named by its directory."""
    signatures: tuple[Signature, ...] = ()

    @property
    def intact(self) -> bool:
        signed_as_it_is = all(each.valid for each in self.signatures)
        return signed_as_it_is and not (self.altered or self.added or self.removed)
