"""Google's clients, and what stops their retries."""

from ....core.base.language import Text
from ....core.evidence.catalog import Hint


def google_clients(face: str) -> tuple[Hint, ...]:
    """Both end their User-Agent with "(gzip)", and that is all that the Python client says."""
    return (
        Hint(name="googleapis", face=face, user_agent="google-api-nodejs-client/", text=_NODE),
        Hint(name="google_python", face=face, user_agent="(gzip)", text=_PYTHON),
    )


_NODE = Text(
    "The client is googleapis for Node, whose gaxios repeats a POST if `httpMethodsToRetry` lists it. "
    "Pass `{retryConfig: {retry: 0}}` as the write's options.",
    "Der Client ist googleapis für Node, dessen gaxios ein POST wiederholt, wenn `httpMethodsToRetry` es "
    "nennt. Übergeben Sie beim Schreiben die Optionen `{retryConfig: {retry: 0}}`.",
)
_PYTHON = Text(
    "The client looks like google-api-python-client. Call `execute(num_retries=0)`. Even then its "
    "httplib2 resends once when the connection closes, and no setting stops that. To avoid it, send the "
    "built request `r` with google-auth's `AuthorizedSession(credentials).request(r.method, r.uri, "
    "r.body, r.headers)`.",
    "Der Client ist wohl google-api-python-client. Rufen Sie `execute(num_retries=0)` auf. Auch dann "
    "sendet sein httplib2 nach einem Verbindungsabbruch einmal erneut; keine Einstellung verhindert das. "
    "Senden Sie die fertige Anfrage `r` daher mit `AuthorizedSession(credentials).request(r.method, "
    "r.uri, r.body, r.headers)` aus google-auth.",
)
