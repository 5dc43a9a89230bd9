"""The systems and faces that ship with afterwrite."""

from ..evidence.model_calls import MODEL_SYSTEM
from .calendar.google import GOOGLE_CALENDAR
from .calendar.operations import calendar
from .erp import erp
from .erp.odoo import odoo
from .files import files
from .google.oauth import GOOGLE_OAUTH
from .mail.gmail.api import GMAIL
from .mail.operations import MAIL
from .mail.smtp import SMTP
from .microsoft.graph import GRAPH
from .microsoft.login import MICROSOFT_LOGIN
from .sandbox import Registry
from .ticketing import TICKETING
from .ticketing.jira import JIRA

BUILTIN = Registry(
    systems=[TICKETING, MAIL, erp, files, calendar],
    outside=[MODEL_SYSTEM],
    faces=[JIRA, GMAIL, GOOGLE_CALENDAR, GRAPH, MICROSOFT_LOGIN, GOOGLE_OAUTH, SMTP, odoo],
)
