"""Makes the agent's runtimes trust our certificate authority, without changing anything on the machine."""

import base64
import hashlib
import re
import shutil
import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

_BUNDLE_VARIABLES = (
    "SSL_CERT_FILE",  # OpenSSL, and so Python and Ruby; Go, .NET, httpx, Rust
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "HTTPLIB2_CA_CERTS",
    "AWS_CA_BUNDLE",
    "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
    "DENO_CERT",
    "GIT_SSL_CAINFO",
    "NIX_SSL_CERT_FILE",
    "PIP_CERT",
    "CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE",
    "PERL_LWP_SSL_CA_FILE",
)
_SYSTEM_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)
_PYTHON_BUNDLES = ("certifi/cacert.pem", "httplib2/cacerts.txt", "botocore/cacert.pem")
_JAVA_PASSWORD = "changeit"


class Trust:
    def __init__(self, certificate: Path, bundle: Path, scratch: Path) -> None:
        roots = bundle.read_bytes()
        # Copies, since an agent that updates the system's certificates writes to whatever covers them.
        self._certificate = scratch / "authority.pem"
        self._certificate.write_bytes(certificate.read_bytes())
        self._bundle = scratch / "bundle.pem"
        self._bundle.write_bytes(roots)
        self._java_store = scratch / "cacerts"
        self._java_store.write_bytes(_java_key_store(roots))

    def variables(self, inherited: Mapping[str, str], *, meets_only_us: bool) -> dict[str, str]:
        """Loading the machine's roots takes a client 30 ms, so it gets them only where it may need them."""
        named = {inherited.get(name) for name in (*_BUNDLE_VARIABLES, "NODE_EXTRA_CA_CERTS")}
        if meets_only_us and named <= {None, "", *_SYSTEM_BUNDLES}:
            for_most = for_node = self._certificate
        else:
            # Node adds the file to roots of its own.
            for_most = self._bundle
            for_node = self._bundle if inherited.get("NODE_EXTRA_CA_CERTS") else self._certificate
        return dict.fromkeys(_BUNDLE_VARIABLES, str(for_most)) | {"NODE_EXTRA_CA_CERTS": str(for_node)}

    def java_properties(self) -> dict[str, str]:
        return {
            "javax.net.ssl.trustStore": str(self._java_store),
            "javax.net.ssl.trustStoreType": "JKS",
            "javax.net.ssl.trustStorePassword": _JAVA_PASSWORD,
        }

    def covers(self, programs: Sequence[str], search_path: str | None) -> dict[Path, Path]:
        """The trust stores that a process without our variables reads, each with its stand-in."""
        found = [shutil.which(name, path=search_path) for name in (*programs, "python3")]
        homes = {Path(program).absolute().parent.parent for program in found if program}
        bundles = [*map(Path, _SYSTEM_BUNDLES)]
        for home in homes:
            for packages in home.glob("lib/python3*/*-packages"):
                bundles += [packages / name for name in _PYTHON_BUNDLES]
        stores = [Path("/etc/ssl/certs/java/cacerts")]
        if java := shutil.which("java", path=search_path):
            stores.append(Path(java).resolve().parent.parent / "lib/security/cacerts")
        return dict.fromkeys(_existing(bundles), self._bundle) | dict.fromkeys(
            _existing(stores), self._java_store
        )


def _existing(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        with suppress(OSError):
            if path.is_file():
                yield path.resolve()


@lru_cache(maxsize=1)
def _java_key_store(bundle: bytes) -> bytes:
    """The JKS format, which every Java reads, written here so that `keytool` need not run."""
    certificates = re.findall(rb"-----BEGIN CERTIFICATE-----(.*?)-----END", bundle, re.DOTALL)
    parts = [struct.pack("!III", 0xFEEDFEED, 2, len(certificates))]
    for index, encoded in enumerate(certificates):
        trusted_entry, alias, der = 2, f"ca{index}".encode(), base64.b64decode(encoded)
        parts += [struct.pack("!IH", trusted_entry, len(alias)), alias]
        parts += [struct.pack("!QH5sI", 0, 5, b"X.509", len(der)), der]
    body = b"".join(parts)
    salted = _JAVA_PASSWORD.encode("utf-16-be") + b"Mighty Aphrodite" + body  # the format's fixed salt
    return body + hashlib.sha1(salted, usedforsecurity=False).digest()
