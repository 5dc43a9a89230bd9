"""Tells a client that refuses our certificate from one that only leaves without a request."""

import ssl

from mitmproxy.tls import ClientHello

from .recorder import Recorder

PROMPT = 2.0
"""A client that refuses a certificate hangs up within this many seconds."""

Library = tuple[int, ...]


class Trust:
    """One trial's experience with its clients.

    Most send an alert. Some only hang up, which is taken as a refusal unless, before or afterwards, a client
    with the same TLS settings gets as far as a request.
    """

    def __init__(self) -> None:
        self._trusting: set[Library] = set()
        self._suspicions: dict[str, set[Library]] = {}
        self._certain: set[str] = set()

    def accepted(self, recorder: Recorder, hello: ClientHello) -> None:
        library = _library(hello)
        self._trusting.add(library)
        for message, suspects in self._suspicions.items():
            suspects.discard(library)
            if not suspects and message not in self._certain:
                recorder.problems[:] = [each for each in recorder.problems if each.message != message]

    def failed(
        self, recorder: Recorder, hello: ClientHello, host: str, error: OSError, seconds: float
    ) -> None:
        """The handshake ended in `error`, this long after it began."""
        message = (
            f"The agent refused our certificate for {host}. Its HTTP client has to trust the authority in the "
            "file that SSL_CERT_FILE names; a client with its own list of authorities, or a pinned "
            'certificate, needs that file in its settings. "afterwrite doctor" helps to find the client.'
        )
        if isinstance(error, ssl.SSLEOFError):
            if seconds > PROMPT or _library(hello) in self._trusting:
                return
            self._suspicions.setdefault(message, set()).add(_library(hello))
        elif isinstance(error, ssl.SSLError):
            self._certain.add(message)
        else:
            return  # a reset: the client died before it had read the certificate
        recorder.problem("certificate_refused", message)


def _library(hello: ClientHello) -> Library:
    return tuple(suite for suite in hello.cipher_suites if suite & 0x0F0F != 0x0A0A)  # less the random ones
