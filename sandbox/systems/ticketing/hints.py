"""Advice for the faces of the ticketing system: each vendor's safe way to write, and its clients."""

from ....core.base.language import Text
from ....core.evidence.catalog import Hint

HINTS = (
    Hint(
        name="jira_issue",
        face="jira",
        operations=("ticketing.create_ticket",),
        text=Text(
            "Jira has no idempotency key. Give the issue the business key as a label, and search with "
            '`labels = "KEY"`. The search can lag by seconds or minutes, so after an unclear answer wait '
            "and search again, and hand over if it stays empty.",
            "Jira kennt keinen Idempotenzschlüssel. Geben Sie dem Ticket die Vorgangsnummer als Label und "
            'suchen Sie mit `labels = "NUMMER"`. Die Suche kann Sekunden bis Minuten nachhinken: Warten '
            "Sie nach unklarer Antwort, suchen Sie erneut, und übergeben Sie, wenn sie leer bleibt.",
        ),
    ),
    Hint(
        name="jira_comment",
        face="jira",
        operations=("ticketing.add_comment",),
        text=Text(
            "In Jira, put the business key into the comment, and look for it with `GET "
            "/issue/KEY/comment`, which does not go through the search index.",
            "Schreiben Sie bei Jira die Vorgangsnummer in den Kommentar und suchen Sie ihn mit `GET "
            "/issue/KEY/comment`; das geht nicht über den Suchindex.",
        ),
    ),
    Hint(
        name="jira_python",
        face="jira",
        user_agent="python-requests/",
        text=Text(
            "The client is requests, or a library on top of it. For jira, pass `JIRA(max_retries=0)`. For "
            "atlassian-python-api, pass `backoff_and_retry=False, retry_with_header=False`. In a urllib3 "
            "`Retry` of your own, leave `allowed_methods` at its default.",
            "Der Client ist requests oder eine darauf aufbauende Bibliothek. Bei jira hilft "
            "`JIRA(max_retries=0)`, bei atlassian-python-api `backoff_and_retry=False, "
            "retry_with_header=False`. Belassen Sie in einem eigenen `Retry` von urllib3 "
            "`allowed_methods` bei der Voreinstellung.",
        ),
    ),
)
