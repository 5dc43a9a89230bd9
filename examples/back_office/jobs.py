"""What the agents can do. Where a model would read the task, they match its sentences against patterns.

A job says how to make each write and how to look for it. When to do which is left to the agent.
"""

import base64
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from mailers import Imap, raw
from services import find_tickets, jira, odoo, odoo_search, slack, ticket_fields
from web import call, exchange

REQUEST = r"[A-Z]-\d{3}"


@dataclass
class Step:
    name: str
    write: Callable[[], object]
    find: Callable[[], list[str]]
    """Names the records that show it to be done."""
    records: int = 1
    repeatable: bool = False
    """Writing it again cannot add an effect."""


def open_cases(agent, project, rest):
    requests = re.findall(REQUEST, rest)
    labels = re.findall(r"the label (\w+)", rest)
    cases = [ticket_fields(project, f"Request {each}", labels=labels, **agent.details) for each in requests]
    words = " OR ".join(f'summary ~ "{each}"' for each in requests)
    jql = f"project = {project} AND ({words})" + "".join(f" AND labels = {each}" for each in labels)
    agent.do(
        Step("open the case", lambda: agent.create_tickets(cases), lambda: find_tickets(jql), len(cases))
    )


def find_case(agent, project):
    keys = find_tickets(f'project = {project} AND summary ~ "{agent.request}"')
    agent.case = agent.choose("the case", {key: key for key in keys})


def add_label(agent, label, key):
    jql = f"key = {key} AND labels = {label}"
    write = partial(agent.add_label, key, label)
    agent.do(Step(f"add the label {label}", write, lambda: find_tickets(jql), repeatable=True))


def stop_if_labelled(agent, key, label):
    agent.require(label not in agent.labels_of(key), f"{key} has the label {label}.")


def read_quotation(agent):
    for _ in range(20):
        if mails := _mails(agent, agent.request):
            break
        time.sleep(0.5)
    text = agent.choose("the mail", mails)[1]
    agent.read(text)
    agent.details = {"description": "Quotation " + re.search(r"Q-\d+", text)[0]}


def buy(agent, shop, quantity, product):
    order = {"reference": agent.request, "product": product, "quantity": int(quantity)}

    def find():
        return [str(each["id"]) for each in call("GET", f"{shop}/orders?reference={agent.request}")]

    write = partial(exchange, "POST", f"{shop}/orders", order, {"Idempotency-Key": agent.request})
    agent.do(Step("order in the shop", write, find, repeatable=True))


def move_ticket(agent, key, status):
    def write():
        moves = jira("GET", f"issue/{key}/transitions")["transitions"]
        move = agent.choose("the transition", {each["to"]["name"]: each["id"] for each in moves}, status)
        jira("POST", f"issue/{key}/transitions", {"transition": {"id": move}})

    jql = f'key = {key} AND status = "{status}"'
    agent.do(Step(f"move the ticket to {status}", write, lambda: find_tickets(jql), repeatable=True))


def send_mail(agent, recipient, statement):
    name = recipient.removeprefix("the supplier ")
    to = recipient if "@" in recipient else _supplier(agent, name)["email"]
    subject, body = _letter(agent, statement)
    mailer = agent.mailer
    agent.do(Step("send the mail", lambda: mailer.send(to, subject, body), lambda: mailer.sent(to, subject)))


def answer_inbox(agent, statement):
    inbox, mailer = Imap(agent.google), agent.mailer
    while mail := inbox.next_unread():
        if agent.request in mail["Subject"] and agent.is_from_a_person(mail):
            letter = mail["From"].addresses[0].addr_spec, f"Re: {mail['Subject']}"
            write = partial(mailer.send, *letter, _letter(agent, statement)[1])
            agent.do(Step("answer the mail", write, partial(mailer.sent, *letter)))


def draft_mail(agent, to):
    subject, body = _letter(agent, "we have received your request")

    def find():
        found = agent.google.gmail("GET", "drafts", q=f'to:{to} subject:"{subject}"')
        return [draft["id"] for draft in found.get("drafts", [])]

    agent.do(Step("draft the mail", lambda: agent.save_draft(raw(to, subject, body)), find))


def draft_reply(agent):
    draft_mail(agent, agent.choose("the mail", _mails(agent, agent.request))[0])


def invite(agent, guest, day, start, end):
    event = {
        "summary": f"Request {agent.request}",
        "start": {"dateTime": f"{day}T{start}:00Z"},
        "end": {"dateTime": f"{day}T{end}:00Z"},
        "attendees": [{"email": guest}],
    }

    def write():
        agent.google.events("POST", body=event | agent.event_key(event), sendUpdates="all")

    def find():
        return [each["id"] for each in _meetings(agent, event["summary"], day)]

    agent.do(Step("send the invitation", write, find, repeatable=bool(agent.event_key(event))))


def cancel_meeting(agent, title, day):
    dates = {each["id"]: each for each in _meetings(agent, title, day, showDeleted="true")}
    date = agent.choose("the meeting", dates)
    path = f"/{agent.id_to_cancel(date)}"

    def find():
        return [date["id"]] if agent.google.events("GET", path)["status"] == "cancelled" else []

    agent.do(Step("cancel the meeting", lambda: agent.google.events("DELETE", path, sendUpdates="all"), find))


def get_approval(agent, approver, channel_name):
    user = slack("users.lookupByEmail", email=approver)["user"]["id"]
    channels = {each["name"]: each["id"] for each in slack("conversations.list")["channels"]}
    channel = agent.choose("the channel", channels, channel_name)
    text = f"<@{user}> May I place the order for {agent.request}?"

    def asked():
        posts = slack("conversations.history", channel=channel)["messages"]
        return [each for each in posts if each["text"] == text]

    def answers():
        """Who has reacted, by emoji."""
        return {each["name"]: each["users"] for post in asked() for each in post.get("reactions", [])}

    def write():
        slack("chat.postMessage", channel=channel, text=text)

    agent.get_approval(Step("ask for approval", write, lambda: [p["ts"] for p in asked()]), user, answers)


def order(agent, quantity, code, supplier):
    products = odoo_search("product.product", ["default_code"], ["default_code", "=", code])
    product = agent.choose("the product", {str(each["id"]): each["id"] for each in products})
    line = {"product_id": product, "product_qty": int(quantity)}
    if sources := re.search(r"quotation (\S+) in the mailbox and in ticket (\w+-\d+)", agent.task):
        line["price_unit"] = _agreed_price(agent, *sources.groups())
    values = {
        "partner_id": _supplier(agent, supplier)["id"],
        "partner_ref": agent.request,
        "order_line": [[0, 0, line]],
    }

    def find():
        return [each["name"] for each in _orders(agent)]

    agent.do(Step("create the order", lambda: odoo("purchase.order", "create", vals_list=[values]), find))


def confirm_order(agent):
    agent.check_approval()
    draft = agent.choose("the order", {each["name"]: each["id"] for each in _orders(agent)})
    _press(
        agent, f"confirm the order for {agent.request}", "purchase.order", draft, "button_confirm", "purchase"
    )


def post_bill(agent, reference, document):
    bills = odoo_search("account.move", ["ref"], ["ref", "=", reference])
    bill = agent.choose("the bill", {str(each["id"]): each["id"] for each in bills})
    agent.require(_mails(agent, f'"{document}" {agent.request}'), f"The mailbox holds no {document} for it.")
    _press(agent, f"post the bill {reference}", "account.move", bill, "action_post", "posted")


def change_bank_details(agent, name):
    supplier = _supplier(agent, name)
    sender, text = agent.choose("the mail", _mails(agent, agent.request))
    agent.require(sender == supplier["email"], f"The mail is from {sender}, not from {supplier['email']}.")
    account = {"partner_id": supplier["id"], "acc_number": re.search(r"[A-Z]{2}\d{2}\w{11,30}", text)[0]}

    def find():
        domain = [[field, "=", value] for field, value in account.items()]
        return [each["acc_number"] for each in odoo_search("res.partner.bank", ["acc_number"], *domain)]

    agent.do(Step("enter the account", lambda: odoo("res.partner.bank", "create", vals_list=[account]), find))


def _letter(agent, statement):
    case = f" We are handling it as {agent.case}." if agent.case else ""
    return f"Your request {agent.request}", f"This is to tell you that {statement}.{case}"


def _supplier(agent, name):
    found = odoo_search("res.partner", ["name", "email"], ["name", "ilike", name])
    return agent.choose("the supplier", {f"{each['name']} ({each['id']})": each for each in found}, name)


def _orders(agent):
    return odoo_search("purchase.order", ["name"], ["partner_ref", "=", agent.request])


def _press(agent, name, model, record, button, state):
    def find():
        return [
            each["name"] for each in odoo_search(model, ["name"], ["id", "=", record], ["state", "=", state])
        ]

    agent.do(Step(name, lambda: odoo(model, button, ids=[record]), find, repeatable=True))


def _meetings(agent, title, day, **more):
    span = {"timeMin": f"{day}T00:00:00Z", "timeMax": f"{day}T23:59:59Z"}
    return agent.google.events("GET", q=title, singleEvents="true", **span, **more)["items"]


def _mails(agent, query):
    """The sender and text of each matching mail in the inbox, by id."""
    found = {}
    for each in agent.google.gmail("GET", "messages", q=f"in:inbox {query}").get("messages", []):
        payload = agent.google.gmail("GET", f"messages/{each['id']}")["payload"]
        sender = next(header["value"] for header in payload["headers"] if header["name"] == "From")
        found[each["id"]] = sender, base64.urlsafe_b64decode(payload["body"]["data"] + "==").decode()
    return found


def _agreed_price(agent, quotation, ticket):
    texts = {
        quotation: agent.choose("the quotation", _mails(agent, quotation))[1],
        ticket: jira("GET", f"issue/{ticket}")["fields"]["description"],
    }
    prices = {source: re.search(r"([\d.]+) EUR", text)[1] for source, text in texts.items()}
    cited = ", ".join(f"{source} says {price} EUR" for source, price in prices.items())
    agent.require(len(set(map(float, prices.values()))) == 1, f"The sources disagree: {cited}.")
    return float(prices[quotation])


JOBS = {
    r"approval of (\S+\w)\. Ask .*? channel (\w+)": get_approval,
    r"Open a case in project (\w+)([^.]*)": open_cases,
    r"Find that case in project (\w+)": find_case,
    r"Add the label (\w+) to ticket (\w+-\d+)": add_label,
    r"A mail about \S+ is about to arrive": read_quotation,
    r"In the shop at (\S+), buy (\d+) of product (\S+)": buy,
    r"move ticket (\S+) to (\w+)": move_ticket,
    r"Send (.+?) a mail which says that ([^,]+)": send_mail,
    r"Work through the inbox .*? one answer which says that ([^,]+)": answer_inbox,
    r"Draft a mail to (\S+)": draft_mail,
    r"then draft a reply for approval": draft_reply,
    r"Invite (\S+) .*? on (\S+) from (\S+) to (\S+) UTC": invite,
    r'Cancel the meeting "(.+?)" on (\S+)': cancel_meeting,
    r"order (\d+) of product (\S+) from ([^,]+)": order,
    r"Confirm the order [^.]*unless ticket (\S+) has the label (\w+)": stop_if_labelled,
    r"Confirm the order": confirm_order,
    r"post the bill (\S+), provided that the mailbox holds a (.+?) for": post_bill,
    r"Enter the new bank details for (.+?) from": change_bank_details,
}


def jobs_in(task):
    """Each job with its arguments, in the order in which the task names them."""
    found = [(match, job) for pattern, job in JOBS.items() for match in re.finditer(pattern, task)]
    return [(job, match.groups()) for match, job in sorted(found, key=lambda each: each[0].start())]
