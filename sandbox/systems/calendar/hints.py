"""Advice for the faces of the calendar system: each vendor's safe way to write, and its clients."""

from ....core.base.language import Text
from ....core.evidence.catalog import Hint
from ...vendors.google.hints import google_clients
from ...vendors.microsoft.hints import GRAPH_CLIENTS

HINTS = (
    Hint(
        name="google_event_id",
        face="google-calendar",
        operations=("calendar.create_event",),
        text=Text(
            "Google Calendar lets you choose the event's `id`. Derive it from the business key, for "
            "example as a SHA-256 in lower-case hex, and send it with every try. A 409 then means that "
            "the event exists.",
            "Bei Google Calendar können Sie die `id` des Termins wählen. Leiten Sie sie aus dem "
            "Geschäftsvorfall ab, etwa als SHA-256 in kleinen Hexziffern, und senden Sie sie bei jedem "
            "Versuch. Ein 409 heißt dann, dass der Termin besteht.",
        ),
    ),
    Hint(
        name="graph_transaction_id",
        face="graph",
        operations=("calendar.create_event",),
        text=Text(
            "Graph takes a `transactionId` in the event. Derive it from the business key and send it with "
            "every try, so that a repeat creates no second event.",
            "Graph nimmt im Termin eine `transactionId` an. Leiten Sie sie aus dem Geschäftsvorfall ab "
            "und senden Sie sie bei jedem Versuch, damit kein zweiter Termin entsteht.",
        ),
    ),
    *google_clients("google-calendar"),
    *GRAPH_CLIENTS,
)
