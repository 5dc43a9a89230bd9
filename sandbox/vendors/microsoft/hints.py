"""The clients of Microsoft Graph, and what stops their retries."""

from ....core.base.language import Text
from ....core.evidence.catalog import Hint

GRAPH_CLIENTS = (
    Hint(
        name="kiota_python",
        face="graph",
        user_agent="kiota-python/",
        text=Text(
            "The client is Graph's SDK for Python, whose middleware repeats any request after a 429, 503 "
            "or 504. Pass `RequestConfiguration(options=[RetryHandlerOption(max_retries=0)])` with the "
            "write.",
            "Der Client ist das Graph-SDK für Python, dessen Middleware nach 429, 503 oder 504 jede "
            "Anfrage wiederholt. Übergeben Sie beim Schreiben "
            "`RequestConfiguration(options=[RetryHandlerOption(max_retries=0)])`.",
        ),
    ),
    Hint(
        name="kiota_js",
        face="graph",
        user_agent="kiota-typescript/",
        text=Text(
            "The client is Graph's kiota SDK for JavaScript, whose middleware repeats a request after a "
            "429, 503 or 504. Pass `new RetryHandlerOptions({maxRetries: 0})` among the write's "
            "`options`.",
            "Der Client ist das kiota-SDK von Graph für JavaScript, dessen Middleware nach 429, 503 oder "
            "504 wiederholt. Übergeben Sie beim Schreiben `new RetryHandlerOptions({maxRetries: 0})` "
            "unter `options`.",
        ),
    ),
    Hint(
        name="graph_js",
        face="graph",
        user_agent="node",
        text=Text(
            "The client is Node's fetch. If @microsoft/microsoft-graph-client is behind it, that repeats "
            "a request after a 429, 503 or 504. Add `.middlewareOptions([new RetryHandlerOptions(0, 0)])` "
            "to the write.",
            "Der Client ist fetch von Node. Steht @microsoft/microsoft-graph-client dahinter, wiederholt "
            "dieser nach 429, 503 oder 504. Ergänzen Sie beim Schreiben `.middlewareOptions([new "
            "RetryHandlerOptions(0, 0)])`.",
        ),
    ),
    Hint(
        name="o365",
        face="graph",
        user_agent="python-requests/",
        text=Text(
            "The client is requests, or O365 on top of it. O365 repeats GET, PUT and DELETE unless its "
            "`Account` gets `request_retries=0`. A POST is repeated only by your own loop, or by a "
            "urllib3 `Retry` whose `allowed_methods` permit it.",
            "Der Client ist requests oder das darauf aufbauende O365. O365 wiederholt GET, PUT und "
            "DELETE, außer sein `Account` erhält `request_retries=0`. Ein POST wiederholt nur eine eigene "
            "Schleife oder ein `Retry` von urllib3, dessen `allowed_methods` es erlauben.",
        ),
    ),
)
