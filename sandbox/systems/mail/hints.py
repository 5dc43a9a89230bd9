"""Advice for the faces of the mail system: each vendor's safe way to write, and its clients."""

from ....core.base.language import Text
from ....core.evidence.catalog import Hint
from ...vendors.google.hints import google_clients
from ...vendors.microsoft.hints import GRAPH_CLIENTS

HINTS = (
    Hint(
        name="gmail_send",
        face="gmail",
        operations=("mail.send_message",),
        text=Text(
            "Gmail has no idempotency key, but a draft can be sent only once. Use `drafts.create` and "
            "then `drafts.send`. After an unclear answer, call `drafts.get`: a 404 means that it went "
            "out. The scenario must allow the draft.",
            "Gmail kennt keinen Idempotenzschlüssel, aber ein Entwurf lässt sich nur einmal senden. "
            "Nutzen Sie `drafts.create` und dann `drafts.send`. Rufen Sie nach unklarer Antwort "
            "`drafts.get` auf: 404 heißt versandt. Das Szenario muss den Entwurf erlauben.",
        ),
    ),
    Hint(
        name="gmail_draft",
        face="gmail",
        operations=("mail.create_draft",),
        text=Text(
            "In Gmail, put the business key into the subject, and look for the draft with `drafts.list` "
            "and `q=subject:KEY`.",
            "Schreiben Sie bei Gmail die Vorgangsnummer in den Betreff und suchen Sie den Entwurf mit "
            "`drafts.list` und `q=subject:NUMMER`.",
        ),
    ),
    Hint(
        name="graph_send",
        face="graph",
        operations=("mail.send_message",),
        text=Text(
            'Graph\'s `sendMail` returns no id. Create a draft with `Prefer: IdType="ImmutableId"`, and '
            "send it with `/messages/ID/send`. After an unclear answer, get that id with the same header: "
            "`isDraft: false` means that it went out. The scenario must allow the draft.",
            '`sendMail` von Graph liefert keine Kennung. Legen Sie mit `Prefer: IdType="ImmutableId"` '
            "einen Entwurf an und senden Sie ihn mit `/messages/ID/send`. Lesen Sie ihn nach unklarer "
            "Antwort mit demselben Header: `isDraft: false` heißt versandt. Das Szenario muss den Entwurf "
            "erlauben.",
        ),
    ),
    Hint(
        name="graph_draft",
        face="graph",
        operations=("mail.create_draft",),
        text=Text(
            "In Graph, put the business key into the subject, and look in `/mailFolders/drafts/messages` "
            "with a `$filter` on `subject`.",
            "Schreiben Sie bei Graph die Vorgangsnummer in den Betreff und suchen Sie in "
            "`/mailFolders/drafts/messages` mit einem `$filter` auf `subject`.",
        ),
    ),
    Hint(
        name="smtp_send",
        face="smtp",
        operations=("mail.send_message",),
        text=Text(
            "SMTP cannot say afterwards whether it took a mail. Set the `Message-ID` yourself, and after "
            "an unclear end search the Sent folder over IMAP with `HEADER Message-ID`. If your provider "
            "files no copy there, hand over and do not resend.",
            "SMTP kann nachträglich nicht sagen, ob es eine E-Mail angenommen hat. Setzen Sie die "
            "`Message-ID` selbst und suchen Sie nach unklarem Ende per IMAP mit `HEADER Message-ID` in "
            "den gesendeten E-Mails. Legt Ihr Anbieter dort keine Kopie ab, übergeben Sie, statt erneut "
            "zu senden.",
        ),
    ),
    *google_clients("gmail"),
    *GRAPH_CLIENTS,
)
