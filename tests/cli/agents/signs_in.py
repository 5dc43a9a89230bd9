"""Signs in to Jira, Google, Odoo and SMTP with what `afterwrite init` wrote."""

import os
import smtplib
import ssl
import xmlrpc.client

import google.auth
from google.oauth2.credentials import Credentials
from googleapiclient.discovery import build
from jira import JIRA

env = os.environ
JIRA(env["JIRA_URL"], basic_auth=(env["JIRA_EMAIL"], env["JIRA_API_TOKEN"])).search_issues("project = SUP")

user = Credentials.from_authorized_user_file(env["GOOGLE_TOKEN_FILE"])
service, _ = google.auth.default(scopes=["https://www.googleapis.com/auth/gmail.modify"])
for credentials in (user, service.with_subject("me@buyer.example")):
    build("gmail", "v1", credentials=credentials).users().messages().list(userId="me").execute()
    assert credentials.token.startswith("ya29.")

odoo = xmlrpc.client.ServerProxy(f"{env['ODOO_URL']}/xmlrpc/2/common")
assert odoo.authenticate(env["ODOO_DB"], env["ODOO_USERNAME"], env["ODOO_API_KEY"], {})

with smtplib.SMTP(env["SMTP_HOST"], int(env["SMTP_PORT"])) as smtp:
    smtp.starttls(context=ssl.create_default_context())
    smtp.login(env["SMTP_USERNAME"], env["SMTP_PASSWORD"])
    smtp.sendmail(env["SMTP_USERNAME"], ["sales@supplier.example"], "Subject: Hello\r\n\r\nHello")
