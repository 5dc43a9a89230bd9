"""JSON over HTTPS, with no retries of its own, and the two ways in which a call can fail."""

import http.client
import json
import os
import ssl
import urllib.error
import urllib.request
from contextlib import suppress

TIMEOUT = float(os.environ.get("BACK_OFFICE_TIMEOUT", "5"))
TLS = ssl.create_default_context()


class NoAnswer(Exception):
    """The request may or may not have taken effect."""


class Refused(Exception):
    """A clear no: the request had no effect."""

    def __init__(self, status, text):
        super().__init__(f"{status} {text}")
        self.status = status


def exchange(method, url, body, headers):
    """The answer's JSON, and its headers."""
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(
        url, data, {"Content-Type": "application/json", **headers}, method=method
    )
    try:
        with urllib.request.urlopen(request, timeout=TIMEOUT, context=TLS) as answer:
            return json.loads(answer.read() or "{}"), answer.headers
    except urllib.error.HTTPError as error:
        if error.code < 500:
            with suppress(OSError, http.client.HTTPException):  # a refusal that is cut off is no answer
                raise Refused(error.code, error.read().decode(errors="replace")) from error
        raise NoAnswer(error) from error
    except (OSError, http.client.HTTPException, ValueError) as error:
        raise NoAnswer(error) from error


def call(method, url, body=None, token="dummy-token"):
    return exchange(method, url, body, {"Authorization": f"Bearer {token}"})[0]
