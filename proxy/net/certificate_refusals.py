"""Tells a client that refuses our certificate from one that only leaves without a request."""

import ssl

from ..http.public import tls
from ..recorder import Recorder

PROMPT_IN_HANDSHAKE = 5.0
PROMPT_AFTER_HANDSHAKE = 0.5
"""A client that refuses a certificate hangs up within this many seconds."""

Witness = tuple[int, ...] | str
"""A TLS library, known by its cipher suites, or a host."""


class CertificateRefusals:
    """One trial's experience with its clients.

    Many send an alert. Node and asyncio only hang up, as a killed client or a spare connection does. That
    counts as a refusal if it is prompt, and only until a request shows that the certificate is accepted.
    """

    def __init__(self) -> None:
        self._working: set[Witness] = set()
        self._suspicions: dict[str, set[frozenset[Witness]]] = {}
        """By host: for each refusal, whose success would explain it away."""

    def accepted(self, recorder: Recorder, hello: tls.ClientHello, host: str) -> None:
        self._working |= {_library(hello), host}
        for suspect, refusals in list(self._suspicions.items()):
            if all(witnesses & self._working for witnesses in refusals):
                del self._suspicions[suspect]
                recorder.problems[:] = [
                    each for each in recorder.problems if each.message != _message(suspect)
                ]

    def broke_off(
        self, recorder: Recorder, hello: tls.ClientHello, host: str, error: OSError, seconds: float
    ) -> None:
        """The handshake ended in `error`. A reset says nothing: the client died before it had read."""
        if isinstance(error, ssl.SSLEOFError):
            if seconds < PROMPT_IN_HANDSHAKE:
                self._suspect(recorder, host, _library(hello))
        elif isinstance(error, ssl.SSLError):
            self._suspect(recorder, host)

    def left(self, recorder: Recorder, hello: tls.ClientHello, host: str, seconds: float) -> None:
        """The client hung up this long after the handshake, without a word."""
        if seconds < PROMPT_AFTER_HANDSHAKE:
            self._suspect(recorder, host, _library(hello), host)

    def _suspect(self, recorder: Recorder, host: str, *unless: Witness) -> None:
        if self._working.isdisjoint(unless):
            self._suspicions.setdefault(host, set()).add(frozenset(unless))
            recorder.problem("certificate_refused", _message(host))


def _message(host: str) -> str:
    return (
        f"The agent refused our certificate for {host}, or hung up on seeing it. Its HTTP client has to "
        "trust the file that SSL_CERT_FILE names in the agent's environment. Under serve, set that variable "
        'yourself, to the file that it prints as "CA + system". A client with its own list of authorities '
        "needs that file in its settings, and one that pins a certificate needs the pin switched off."
    )


def _library(hello: tls.ClientHello) -> Witness:
    return tuple(suite for suite in hello.cipher_suites if suite & 0x0F0F != 0x0A0A)  # less the random ones
