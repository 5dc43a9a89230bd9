"""HTTP clients by their User-Agent, and what stops their retries. A vendor's own stand beside its face."""

from collections.abc import Sequence

from ...core.base.language import Text
from ...core.evidence.calls import Call
from ...core.evidence.catalog import Hint
from ...core.evidence.results import Advice

_SHOWN_CHARACTERS = 80

HTTP_CLIENTS = (
    Hint(
        name="stripe",
        user_agent="Stripe/v",
        text=Text(
            "The client is Stripe's, which retries with the same `Idempotency-Key`. If the real system "
            "honours that, say `idempotency_header: Idempotency-Key` in the mock. Otherwise set "
            "`max_network_retries=0`.",
            "Der Client ist der von Stripe, der mit demselben `Idempotency-Key` wiederholt. Beachtet das "
            "echte System ihn, tragen Sie im Testsystem `idempotency_header: Idempotency-Key` ein. Sonst "
            "setzen Sie `max_network_retries=0`.",
        ),
    ),
    Hint(
        name="requests",
        user_agent="python-requests/",
        text=Text(
            "The client is requests, which repeats a POST only if a urllib3 `Retry` is mounted that "
            "allows it. Leave `allowed_methods` at its default.",
            "Der Client ist requests. Es wiederholt ein POST nur, wenn ein `Retry` von urllib3 das "
            "erlaubt. Belassen Sie `allowed_methods` bei der Voreinstellung.",
        ),
    ),
    Hint(
        name="urllib3",
        user_agent="python-urllib3/",
        text=Text(
            "The client is urllib3. Pass `retries=False` with the write.",
            "Der Client ist urllib3. Übergeben Sie beim Schreiben `retries=False`.",
        ),
    ),
    Hint(
        name="httplib2",
        user_agent="Python-httplib2/",
        text=Text(
            "The client is httplib2, which sends any request again when the connection closes. No setting "
            "stops that, so send writes with another client, such as requests.",
            "Der Client ist httplib2, das nach einem Verbindungsabbruch jede Anfrage erneut sendet. Keine "
            "Einstellung verhindert das; schreiben Sie mit einem anderen Client, etwa requests.",
        ),
    ),
    Hint(
        name="httpx",
        user_agent="python-httpx/",
        text=Text(
            "The client is httpx, which does not resend a request by itself. Look for a loop, a retry "
            "decorator or a retrying transport around it.",
            "Der Client ist httpx, das von sich aus keine Anfrage erneut sendet. Suchen Sie nach einer "
            "Schleife, einem Retry-Dekorator oder einem wiederholenden Transport.",
        ),
    ),
    Hint(
        name="urllib",
        user_agent="Python-urllib/",
        text=Text(
            "The client is Python's urllib, which does not resend a request by itself. Look for a loop or a "
            "retry decorator around it, or in a library that is built on it.",
            "Der Client ist Pythons urllib, das von sich aus keine Anfrage erneut sendet. Suchen Sie nach "
            "einer Schleife oder einem Retry-Dekorator, auch in einer Bibliothek, die darauf aufbaut.",
        ),
    ),
    Hint(
        name="xmlrpc",
        user_agent="Python-xmlrpc/",
        text=Text(
            "The client is Python's xmlrpc.client, which sends a call again when the connection breaks. "
            "Give `ServerProxy` a subclass of `SafeTransport` with `request = "
            "SafeTransport.single_request`.",
            "Der Client ist Pythons xmlrpc.client, das nach einem Verbindungsabbruch erneut sendet. Geben "
            "Sie `ServerProxy` eine Unterklasse von `SafeTransport` mit `request = "
            "SafeTransport.single_request`.",
        ),
    ),
    Hint(
        name="axios",
        user_agent="axios/",
        text=Text(
            "The client is axios. With axios-retry, it repeats even a POST after a broken connection. "
            "Pass `'axios-retry': {retries: 0}` with the write.",
            "Der Client ist axios. Mit axios-retry wiederholt es nach einem Verbindungsabbruch auch ein "
            "POST. Übergeben Sie beim Schreiben `'axios-retry': {retries: 0}`.",
        ),
    ),
    Hint(
        name="curl",
        user_agent="curl/",
        text=Text(
            "The client is curl. Leave out `--retry`, and give each write a curl command of its own, "
            "since curl also resends when a reused connection breaks.",
            "Der Client ist curl. Lassen Sie `--retry` weg und nutzen Sie je Schreibzugriff einen eigenen "
            "Aufruf, denn curl sendet auch erneut, wenn eine wiederverwendete Verbindung abbricht.",
        ),
    ),
    Hint(
        name="chromium",
        user_agent="Chrome/",
        text=Text(
            "The client is Chromium, which sends a form again when its connection breaks. No setting "
            "stops that; only the application can, with a token in the form that is valid once. Declare "
            "that field as the operation's `idempotency_key`.",
            "Der Client ist Chromium, das ein Formular nach einem Verbindungsabbruch erneut sendet. Keine "
            "Einstellung verhindert das, nur die Anwendung selbst, mit einem einmal gültigen Token im "
            "Formular. Geben Sie dieses Feld als `idempotency_key` der Operation an.",
        ),
    ),
)
_UNKNOWN = Text(
    'The client calls itself "{name}". Look for a retry setting in its documentation.',
    "Der Client nennt sich „{name}“. Suchen Sie in seiner Dokumentation nach einer Einstellung für "
    "Wiederholungen.",
)


def client_advice(call: Call, of_its_face: Sequence[Hint]) -> Advice | None:
    if not (agent := call.request.headers.get("user-agent", "")):
        return None
    known = (each for each in (*of_its_face, *HTTP_CLIENTS) if each.user_agent and each.user_agent in agent)
    hint = next(known, None) or Hint(name="unknown", text=_UNKNOWN.fill(name=agent[:_SHOWN_CHARACTERS]))
    return Advice(name=f"client.{hint.name}", text=hint.text.en, text_de=hint.text.de)
