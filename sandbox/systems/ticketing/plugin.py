"""The ticketing system as a plug-in."""

from ...engine.plugin import Plugin, deferred

plugin = Plugin(
    systems=deferred(__package__, {"ticketing": ".operations:TICKETING"}),
    faces=deferred(__package__, {"jira": ".faces.jira:JIRA"}),
    importers=deferred(__package__, {"jira": ".faces.jira.importer:Jira"}),
    hints=deferred(__package__, {"ticketing": ".hints:HINTS"}),
)
