"""The systems and faces that ship with afterwrite."""

from .calendar.google import GOOGLE_CALENDAR
from .calendar.operations import calendar
from .erp import erp
from .erp.odoo import odoo
from .files import files
from .sandbox import Registry
from .ticketing import TICKETING
from .ticketing.jira import JIRA

BUILTIN = Registry(
    systems=[TICKETING, erp, files, calendar],
    faces=[JIRA, GOOGLE_CALENDAR, odoo],
)
