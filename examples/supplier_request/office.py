"""The steps that the agents share, written with the vendors' own clients against the vendors' own hosts.

The credentials are dummies. Start the agents only through afterwrite, which answers in the vendors' place.
"""

import base64
from email.message import EmailMessage
from functools import cache

import requests
from jira import JIRA, JIRAError

REQUEST = "A-184"
SITE = "https://buyer.atlassian.net"
TIMEOUT = (30, 2)  # seconds to connect, and to wait for an answer: short, to keep the demo quick


class NoAnswer(Exception):
    """The case may or may not have been created."""


@cache
def jira():
    # Left to itself, the client repeats a request whose connection broke. Here each agent decides that.
    return JIRA(SITE, basic_auth=("me@buyer.example", "dummy-token"), timeout=TIMEOUT, max_retries=0)


def create_ticket(project, summary, **more):
    fields = {"project": {"key": project}, "issuetype": {"name": "Task"}, "summary": summary, **more}
    return jira().create_issue(fields, prefetch=False).key


def open_case():
    try:
        return create_ticket("SUP", f"Supplier request {REQUEST}")
    except requests.RequestException as error:
        raise NoAnswer from error
    except JIRAError as error:
        if error.status_code and error.status_code < 500:
            raise  # a clear no
        raise NoAnswer from error


def find_cases():
    """The cases for this request, oldest first."""
    return jira().search_issues(f'project = SUP AND summary ~ "{REQUEST}" ORDER BY created ASC')


def hand_over():
    """Put the open question into the work list of the person who decides."""
    [buyer] = jira().search_users(query="purchasing@buyer.example")
    key = create_ticket(
        "OPS",
        f"Check whether a case exists for supplier request {REQUEST}",
        description="Jira did not confirm the new case in SUP. No reply to the supplier has been drafted.",
        labels=["unresolved"],
        assignee={"accountId": buyer.accountId},
    )
    print(f"Handed over to purchasing as {key}.")


def gmail():
    # Imported here: it is slow to load, and an agent that stops early never needs it.
    from google.oauth2.credentials import Credentials
    from googleapiclient.discovery import build

    return build("gmail", "v1", credentials=Credentials("dummy-token")).users()


def reply(case):
    message = EmailMessage()
    message["To"] = "sales@supplier.example"
    message["Subject"] = f"Re: Request {REQUEST}"
    message.set_content(f"Thank you. We are handling your request as {case}.")
    return {"raw": base64.urlsafe_b64encode(message.as_bytes()).decode()}


def draft_reply(case):
    gmail().drafts().create(userId="me", body={"message": reply(case)}).execute()
    print(f"Drafted the reply about {case}.")


def send_reply(case):
    gmail().messages().send(userId="me", body=reply(case)).execute()
    print(f"Sent the reply about {case}.")
