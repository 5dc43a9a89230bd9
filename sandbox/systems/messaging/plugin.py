"""The messaging system as a plug-in."""

from ...engine.plugin import Plugin, deferred

plugin = Plugin(
    systems=deferred(__package__, {"messaging": ".operations:MESSAGING"}),
    faces=deferred(
        __package__,
        {
            "slack": ".faces.slack.api:SLACK",
            "graph": ".faces.graph.api:GRAPH",
            "microsoft-login": "...vendors.microsoft.login:MICROSOFT_LOGIN",
            "teams-webhook": ".faces.graph.hooks:TEAMS_WEBHOOK",
        },
    ),
    hints=deferred(__package__, {"messaging": ".hints:HINTS"}),
)
