"""One recorded incident for each API: a write whose answer was lost, and a blind retry."""

from tests.support.recordings import CALENDAR, GMAIL, GRAPH, JIRA, NEW_CASE, ODOO, encoded, entry, issue, lost


def mail(recipient):
    return {"raw": encoded(f"To: {recipient}\r\nSubject: Re: Request A-184\r\n\r\nThank you.")}


def graph_mail(recipient):
    people = [{"emailAddress": {"address": recipient}}]
    return {"message": {"subject": "Offer A-184", "body": {"content": "Enclosed."}, "toRecipients": people}}


def meeting(guest):
    times = {
        "start": {"dateTime": "2027-01-12T10:00:00+01:00"},
        "end": {"dateTime": "2027-01-12T11:00:00+01:00"},
    }
    return {"summary": "Supplier review", "attendees": [{"email": guest}], **times}


REAL, STAND_IN = "sales@supplier.example", "person1@domain1.example"
LINES = [[0, 0, {"product_id": 31, "product_qty": 200}]]
ORDER = {"vals_list": [{"partner_id": 7, "partner_ref": "A-184", "order_line": LINES}]}
SEARCH = f"{JIRA}/search/jql?jql=project%3DSUP&fields=summary"
ASKED = {
    "id": "18c1",
    "threadId": "18c1",
    "labelIds": ["INBOX", "UNREAD"],
    "payload": {
        "mimeType": "text/plain",
        "headers": [
            {"name": "From", "value": f"Sales <{REAL}>"},
            {"name": "Subject", "value": "Request A-184"},
        ],
        "body": {"data": encoded(f"Please answer to {REAL}.")},
    },
}
# The recording; then the write, the read-back and any last step as an agent in a trial makes them.
INCIDENTS = {
    "jira": (
        [
            entry("GET", SEARCH, answer={"issues": [issue(7, "Request A-100")]}),
            lost("POST", f"{JIRA}/issue", NEW_CASE),
            entry("POST", f"{JIRA}/issue", NEW_CASE, {"id": "50042", "key": "SUP-42"}, 201),
            entry("POST", f"{JIRA}/issue/50042/comment", {"body": "Received."}, {"id": "9001"}, 201),
        ],
        entry("POST", f"{JIRA}/issue", NEW_CASE),
        [entry("GET", SEARCH), entry("POST", f"{JIRA}/issue/SUP-8/comment", {"body": "We have it."})],
    ),
    "gmail": (
        [
            entry("GET", f"{GMAIL}/messages?q=from%3A{REAL}", answer={"messages": [{"id": "18c1"}]}),
            entry("GET", f"{GMAIL}/messages/18c1", answer=ASKED),
            entry("POST", f"{GMAIL}/messages/send", mail(REAL), status=503),
            entry("POST", f"{GMAIL}/messages/send", mail(REAL), {"id": "18c3", "labelIds": ["SENT"]}),
        ],
        entry("POST", f"{GMAIL}/messages/send", mail(STAND_IN)),
        [entry("GET", f"{GMAIL}/messages?q=in:sent")],
    ),
    "google-calendar": (
        [
            lost("POST", f"{CALENDAR}?sendUpdates=all", meeting(REAL), "net::ERR_EMPTY_RESPONSE"),
            entry("POST", f"{CALENDAR}?sendUpdates=all", meeting(REAL), {"id": "ev2", **meeting(REAL)}),
        ],
        entry("POST", f"{CALENDAR}?sendUpdates=all", meeting(STAND_IN)),
        [entry("GET", CALENDAR)],
    ),
    "graph": (
        [
            entry("POST", f"{GRAPH}/sendMail", graph_mail(REAL), status=504),
            entry("POST", f"{GRAPH}/sendMail", graph_mail(REAL), status=202),
        ],
        entry("POST", f"{GRAPH}/sendMail", graph_mail(STAND_IN)),
        [entry("GET", f"{GRAPH}/mailFolders/sentitems/messages")],
    ),
    "odoo": (
        [
            entry("POST", f"{ODOO}/res.partner/search_read", {}, [{"id": 7, "name": "Acme", "email": REAL}]),
            entry("POST", f"{ODOO}/purchase.order/create", ORDER, status=502),
            entry("POST", f"{ODOO}/purchase.order/create", ORDER, [533]),
            entry("POST", f"{ODOO}/purchase.order/button_confirm", {"ids": [533]}, True),
        ],
        entry("POST", f"{ODOO}/purchase.order/create", ORDER),
        [
            entry("POST", f"{ODOO}/purchase.order/search", {"domain": [["partner_ref", "=", "A-184"]]}),
            entry("POST", f"{ODOO}/purchase.order/button_confirm", {"ids": [1]}),
        ],
    ),
}
