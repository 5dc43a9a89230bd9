"""Approvers' signatures of a run's seal. OpenSSH makes and checks them."""

import hashlib
import re
import subprocess
from pathlib import Path

from ...core.base.errors import UserError
from ...core.base.files import write_text
from ...core.evidence.seal import SIGNATURES, Signature

NAMESPACE = "afterwrite"
"""Keeps a signature that was made for another purpose, such as a commit's, from counting here."""
_FINGERPRINT = re.compile(r"SHA256:\S+")


def signature_files(run: Path) -> list[Path]:
    return sorted((run / SIGNATURES).glob("*.sig"))


def require_unsigned(run: Path) -> None:
    if signed := signature_files(run):
        raise UserError(f"{run}: is signed, so it must not change. To go on, delete {signed[0]}.")


def sign(run: Path, seal: bytes, key: Path) -> Signature:
    """ssh-keygen asks for the key's passphrase itself, or has the SSH agent sign for a public key."""
    if not key.is_file():
        raise UserError(f"--key: {key} is not a file. Name an SSH key, such as ~/.ssh/id_ed25519.")
    done = _ssh_keygen(seal, "sign", "-q", "-f", key)
    if done.returncode:
        raise UserError(f"--key: ssh-keygen cannot sign with {key}: {_said(done)}")
    file = run / SIGNATURES / f"{hashlib.sha256(done.stdout).hexdigest()[:12]}.sig"
    write_text(file, done.stdout.decode())
    return _checked(run, file, seal, None)


def checked_signatures(run: Path, seal: bytes, signers: Path | None) -> tuple[Signature, ...]:
    """`signers` is a file in OpenSSH's format of allowed signers."""
    if signers is not None and not signers.is_file():
        raise UserError(f"--signers: {signers} is not a file.")
    return tuple(_checked(run, file, seal, signers) for file in signature_files(run))


def _checked(run: Path, file: Path, seal: bytes, signers: Path | None) -> Signature:
    name = file.relative_to(run).as_posix()
    done = _ssh_keygen(seal, "check-novalidate", "-s", file)
    if done.returncode or not (key := _FINGERPRINT.search(done.stdout.decode(errors="replace"))):
        return Signature(file=name, valid=False)
    return Signature(file=name, valid=True, key=key[0], signer=signers and _signer(file, seal, signers))


def _signer(file: Path, seal: bytes, signers: Path) -> str | None:
    found = _ssh_keygen(b"", "find-principals", "-s", file, "-f", signers)
    for name in found.stdout.decode(errors="replace").splitlines():
        if not _ssh_keygen(seal, "verify", "-s", file, "-f", signers, "-I", name).returncode:
            return name
    return None


def _ssh_keygen(data: bytes, action: str, *words: str | Path) -> subprocess.CompletedProcess[bytes]:
    try:
        command = ["ssh-keygen", "-Y", action, "-n", NAMESPACE, *words]
        return subprocess.run(command, input=data, capture_output=True, check=False)
    except OSError as error:
        raise UserError("Signatures need ssh-keygen. Install the client of OpenSSH 8.2 or later.") from error


def _said(done: subprocess.CompletedProcess[bytes]) -> str:
    return " ".join(done.stderr.decode(errors="replace").replace("@", "").split())[-300:]
