"""The calendar system as a plug-in."""

from ...engine.plugin import Plugin, deferred

plugin = Plugin(
    systems=deferred(__package__, {"calendar": ".operations:calendar"}),
    faces=deferred(
        __package__,
        {
            "google-calendar": ".faces.google:GOOGLE_CALENDAR",
            "graph": ".faces.graph.api:GRAPH",
            "microsoft-login": "...vendors.microsoft.login:MICROSOFT_LOGIN",
            "google-oauth": "...vendors.google.oauth:GOOGLE_OAUTH",
        },
    ),
    importers=deferred(
        __package__,
        {
            "google-calendar": ".faces.google.importer:GoogleCalendar",
            "graph": ".faces.graph.importer:GraphCalendar",
        },
    ),
    hints=deferred(__package__, {"calendar": ".hints:HINTS"}),
)
