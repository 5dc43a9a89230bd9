"""The mail system as a plug-in."""

from ...engine.plugin import Plugin, deferred

plugin = Plugin(
    systems=deferred(__package__, {"mail": ".operations:MAIL"}),
    faces=deferred(
        __package__,
        {
            "gmail": ".faces.gmail.api:GMAIL",
            "graph": ".faces.graph.api:GRAPH",
            "microsoft-login": "...vendors.microsoft.login:MICROSOFT_LOGIN",
            "google-oauth": "...vendors.google.oauth:GOOGLE_OAUTH",
            "smtp": ".faces.smtp:SMTP",
            "imap": ".faces.imap.face:IMAP",
        },
    ),
    importers=deferred(
        __package__, {"gmail": ".faces.gmail.importer:Gmail", "graph": ".faces.graph.importer:GraphMail"}
    ),
    hints=deferred(__package__, {"mail": ".hints:HINTS"}),
)
