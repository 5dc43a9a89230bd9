"""The erp system as a plug-in."""

from ...engine.plugin import Plugin, deferred

plugin = Plugin(
    systems=deferred(__package__, {"erp": ".operations:erp"}),
    faces=deferred(__package__, {"odoo": ".faces.odoo:odoo"}),
    importers=deferred(__package__, {"odoo": ".faces.odoo.importer:Odoo"}),
    hints=deferred(__package__, {"erp": ".hints:HINTS"}),
)
