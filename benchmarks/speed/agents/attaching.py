"""Sends or fetches one attachment: attaching.py WAY FILE. Start it only through afterwrite."""

import base64
import json
import smtplib
import sys
from email.message import EmailMessage
from pathlib import Path
from urllib.request import Request, urlopen

GMAIL = "https://gmail.googleapis.com/gmail/v1/users/me"
GRAPH = "https://graph.microsoft.com/v1.0/me"
JIRA = "https://bench.atlassian.net/rest/api/2"


def call(url, body=None, kind="application/json"):
    headers = {"Authorization": "Bearer dummy", "Content-Type": kind, "X-Atlassian-Token": "no-check"}
    return urlopen(
        Request(url, json.dumps(body).encode() if isinstance(body, dict) else body, headers)
    ).read()


def mail_with(data):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "me@buyer.example", "sales@acme.example", "A-184"
    mail.set_content("The drawing is attached.")
    mail.add_attachment(data, "application", "pdf", filename="A-184.pdf")
    return mail


def gmail(data):
    call(f"{GMAIL}/messages/send", {"raw": base64.urlsafe_b64encode(bytes(mail_with(data))).decode()})


def graph(data):
    file = {"@odata.type": "#microsoft.graph.fileAttachment", "name": "A-184.pdf"}
    message = {
        "subject": "A-184",
        "toRecipients": [{"emailAddress": {"address": "sales@acme.example"}}],
        "attachments": [file | {"contentBytes": base64.b64encode(data).decode()}],
    }
    call(f"{GRAPH}/sendMail", {"message": message})


def smtp(data):
    with smtplib.SMTP("smtp.gmail.com", 587) as server:
        server.starttls()
        server.login("me@buyer.example", "dummy-password")
        server.send_message(mail_with(data))


def jira(data):
    head = b'--edge-of-part\r\nContent-Disposition: form-data; name="file"; filename="A-184.pdf"\r\n\r\n'
    body = head + data + b"\r\n--edge-of-part--\r\n"
    call(f"{JIRA}/issue/SUP-1/attachments", body, "multipart/form-data; boundary=edge-of-part")


def from_gmail(data):
    [found] = json.loads(call(f"{GMAIL}/messages"))["messages"]
    url = f"{GMAIL}/messages/{found['id']}"
    file = json.loads(call(url))["payload"]["parts"][-1]["body"]["attachmentId"]
    assert base64.urlsafe_b64decode(json.loads(call(f"{url}/attachments/{file}"))["data"]) == data


def from_graph(data):
    [found] = json.loads(call(f"{GRAPH}/messages"))["value"]
    [file] = json.loads(call(f"{GRAPH}/messages/{found['id']}/attachments"))["value"]
    assert base64.b64decode(file["contentBytes"]) == data


def from_jira(data):
    [file] = json.loads(call(f"{JIRA}/issue/SUP-1"))["fields"]["attachment"]
    assert call(f"{JIRA}/attachment/content/{file['id']}") == data


if __name__ == "__main__":
    ways = {each.__name__: each for each in (gmail, graph, smtp, jira, from_gmail, from_graph, from_jira)}
    ways[sys.argv[1]](Path(sys.argv[2]).read_bytes())
