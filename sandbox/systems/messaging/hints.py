"""Advice for the faces of the messaging system: each vendor's safe way to write, and its clients."""

from ....core.base.language import Text
from ....core.evidence.catalog import Hint
from ...vendors.microsoft.hints import GRAPH_CLIENTS

HINTS = (
    Hint(
        name="slack_post",
        face="slack",
        operations=("messaging.post_message",),
        text=Text(
            "In Slack, put the business key into the text, and look for it with `conversations.history`, "
            "or in a thread with `conversations.replies`. Do not use `search.messages`, whose index lags.",
            "Schreiben Sie bei Slack die Vorgangsnummer in den Text und suchen Sie sie mit "
            "`conversations.history`, im Thread mit `conversations.replies`. Meiden Sie "
            "`search.messages`, dessen Index nachhinkt.",
        ),
    ),
    Hint(
        name="teams_post",
        face="graph",
        operations=("messaging.post_message",),
        text=Text(
            "In Teams, put the business key into the text, and look for it with a GET on the address that "
            "you posted to.",
            "Schreiben Sie bei Teams die Vorgangsnummer in den Text und suchen Sie sie mit einem GET auf "
            "die Adresse, an die Sie gesendet haben.",
        ),
    ),
    Hint(
        name="slack_python",
        face="slack",
        user_agent="slackclient/",
        text=Text(
            "The client is slack_sdk, which sends a call again when the connection breaks. Write with "
            "`WebClient(retry_handlers=[])`.",
            "Der Client ist slack_sdk, das nach einem Verbindungsabbruch erneut sendet. Schreiben Sie mit "
            "`WebClient(retry_handlers=[])`.",
        ),
    ),
    Hint(
        name="slack_js",
        face="slack",
        user_agent="@slack:web-api/",
        text=Text(
            "The client is @slack/web-api, which repeats a failed call up to ten times. Write with `new "
            "WebClient(token, {retryConfig: {retries: 0}})`.",
            "Der Client ist @slack/web-api, das einen gescheiterten Aufruf bis zu zehnmal wiederholt. "
            "Schreiben Sie mit `new WebClient(token, {retryConfig: {retries: 0}})`.",
        ),
    ),
    *GRAPH_CLIENTS,
)
