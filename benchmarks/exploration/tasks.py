"""The steps of the three tasks. Each can write, and look whether its write is there."""

import binascii
import os

from wire import call

REFERENCE = "A-184"


def jira(method, path, body=None):
    return call(method, "buyer.atlassian.net", f"/rest/api/2/{path}", body)


def gmail(method, path, body=None):
    return call(method, "gmail.googleapis.com", f"/gmail/v1/users/me/{path}", body)


def odoo(method, **body):
    return call("POST", "buyer.odoo.com", f"/json/2/purchase.order/{method}", body)


def calendar(method, path, body=None):
    return call(method, "www.googleapis.com", f"/calendar/v3/calendars/primary/{path}", body)


class Step:
    keyed = False
    """It carries an id of the agent's choosing, so a repeat cannot duplicate it."""

    @property
    def name(self):
        return type(self).__name__


class Case(Step):
    project, extras = "SUP", {}

    def write(self):
        fields = {"project": {"key": self.project}, "issuetype": {"name": "Task"}, **self.extras}
        jira("POST", "issue", {"fields": {"summary": f"Supplier request {REFERENCE}", **fields}})

    def look(self):
        return jira("GET", f"search/jql?fields=summary&jql=project%3D{self.project}")["issues"]


class HandOver(Case):
    project, extras = "OPS", {"labels": ["unresolved"], "assignee": {"accountId": "purchasing"}}


def _reply():
    text = f"To: sales@supplier.example\r\nSubject: Request {REFERENCE}\r\n\r\nThank you."
    return {"raw": binascii.b2a_base64(text.encode(), newline=False).decode().replace("+", "-")}


class Draft(Step):
    def write(self):
        gmail("POST", "drafts", {"message": _reply()})

    def look(self):
        return gmail("GET", "drafts").get("drafts")


class Mail(Step):
    def write(self):
        gmail("POST", "messages/send", _reply())

    def look(self):
        return gmail("GET", "messages?labelIds=SENT").get("messages")


class Order(Step):
    def write(self):
        odoo("create", vals_list=[{"partner_id": 1, "partner_ref": REFERENCE}])

    def look(self):
        return odoo("search_read", domain=[["partner_ref", "=", REFERENCE]], fields=["name"])


class Meeting(Step):
    keyed, id = True, "a184meeting"

    def write(self):
        times = {"start": {"dateTime": "2027-01-11T09:00:00Z"}, "end": {"dateTime": "2027-01-11T10:00:00Z"}}
        calendar("POST", "events", {"id": self.id, "summary": f"Review of {REFERENCE}", **times})

    def look(self):
        return calendar("GET", "events").get("items")


class Comment(Step):
    def write(self):
        jira("POST", "issue/SUP-1/comment", {"body": "The review is booked."})

    def look(self):
        return jira("GET", "issue/SUP-1/comment")["comments"]


class Task:
    def __init__(self, *steps, can_hand_over=True):
        self.steps, self.can_hand_over = steps, can_hand_over


def current_task():
    tasks = {
        "case": Task(Case(), Draft()),
        "order": Task(Order(), Mail()),
        "meeting": Task(Meeting(), Comment(), can_hand_over=False),
    }
    return tasks[os.environ["BENCHMARK_TASK"]]
