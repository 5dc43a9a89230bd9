"""The systems and faces that ship with afterwrite."""

from .calendar.google import GOOGLE_CALENDAR
from .calendar.operations import calendar
from .erp import erp
from .erp.odoo import odoo
from .files import files
from .sandbox import Registry

BUILTIN = Registry(
    systems=[erp, files, calendar],
    faces=[GOOGLE_CALENDAR, odoo],
)
