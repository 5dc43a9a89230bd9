"""Chromium's headless shell reads no policies. It takes further authorities from the user's NSS database."""

import hashlib
import shutil
import sqlite3
import struct
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding

_MODULES = "pkcs11.txt"
_DOWNLOADS = ("ms-playwright/chromium_headless_shell-*", "puppeteer/chrome-headless-shell")
_INTERNAL = (
    "library=\nname=NSS Internal PKCS #11 Module\nparameters=configdir='sql:{}'\n"
    "NSS=Flags=internal,critical trustOrder=75 cipherOrder=100 slotParams=(1={{slotFlags=[ECC,RSA,DSA,DH,RC2,"
    "RC4,DES,RANDOM,SHA1,MD5,MD2,SSL,TLS,AES,Camellia,SEED,SHA256,SHA512] askpw=any timeout=30}})\n"
)
_OURS = "\nlibrary=libsoftokn3.so\nname=afterwrite\nparameters=configdir='sql:{}' flags=readOnly,noKeyDB\n\n"


def nss_covers(certificate: Path, scratch: Path, env: Mapping[str, str]) -> dict[Path, Path]:
    """The user's list of NSS modules, with a stand-in that also names a database with our authority."""
    covers: dict[Path, Path] = {}
    ours = scratch / "nss"
    for number, folder in enumerate(_folders(env)):
        with suppress(OSError):
            (copy := ours / str(number)).mkdir(parents=True)
            if (folder / _MODULES).exists():
                modules, covered, stand_in = (
                    (folder / _MODULES).read_text(),
                    folder / _MODULES,
                    copy / _MODULES,
                )
            else:
                modules, covered, stand_in = _INTERNAL.format(folder), folder, copy
            (copy / _MODULES).write_text(modules + _OURS.format(ours))
            covers[covered] = stand_in
    if covers:
        _write_database(ours / "cert9.db", x509.load_pem_x509_certificate(certificate.read_bytes()))
    return covers


def _folders(env: Mapping[str, str]) -> list[Path]:
    """Only what exists can be covered. The shell would make this folder at its first start."""
    if not env.get("HOME"):
        return []
    home = Path(env["HOME"])
    folders = [home / ".pki/nssdb", Path(env.get("XDG_DATA_HOME") or home / ".local/share") / "pki/nssdb"]
    with suppress(OSError):
        if not any(map(Path.is_dir, folders)) and _has_shell(home, env):
            folders[0].mkdir(mode=0o700, parents=True, exist_ok=True)
        return [*filter(Path.is_dir, folders)]
    return []


def _has_shell(home: Path, env: Mapping[str, str]) -> bool:
    cache = Path(env.get("XDG_CACHE_HOME") or home / ".cache")
    downloaded = any(any(cache.glob(each)) for each in _DOWNLOADS) or "PLAYWRIGHT_BROWSERS_PATH" in env
    return downloaded or bool(shutil.which("chromium-headless-shell", path=env.get("PATH")))


def _write_database(path: Path, certificate: x509.Certificate) -> None:
    """A row is a PKCS #11 object, and a column an attribute's number. So `certutil` need not be installed."""
    der, number = certificate.public_bytes(Encoding.DER), struct.Struct("!I").pack
    serial = certificate.serial_number.to_bytes(certificate.serial_number.bit_length() // 8 + 1)
    shared = {
        "a1": b"\1",  # is stored
        "a2": b"\0",  # is not private
        "a3": b"afterwrite",
        "a81": certificate.issuer.public_bytes(),
        "a82": bytes([2, len(serial)]) + serial,
    }
    content = {"a0": number(1), "a11": der, "a80": number(0), "a101": certificate.subject.public_bytes()}
    trust = {
        "a0": number(0xCE534353),
        "ace5363b4": hashlib.sha1(der, usedforsecurity=False).digest(),
        "ace536358": number(0xCE534352),  # may vouch for servers
    }
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA synchronous = OFF")
        database.execute(f"CREATE TABLE nssPublic (id PRIMARY KEY, {', '.join(shared | content | trust)})")
        for id, row in enumerate((shared | content, shared | trust), 1):
            marks = ", ".join("?" * (len(row) + 1))
            database.execute(
                f"INSERT INTO nssPublic (id, {', '.join(row)}) VALUES ({marks})", (id, *row.values())
            )
