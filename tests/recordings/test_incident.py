import json
import xmlrpc.client

import pytest

from afterwrite.core.base.errors import UserError
from afterwrite.recordings.incident.identity import selector
from afterwrite.scenarios.matchers import row_matches
from tests.support.recordings import (
    CALENDAR,
    GMAIL,
    GRAPH,
    JIRA,
    NEW_CASE,
    TOKEN,
    encoded,
    entry,
    imported,
    issue,
    lost,
    plain,
)

LOST = lost("POST", f"{JIRA}/issue", NEW_CASE)
RETRY = entry("POST", f"{JIRA}/issue", NEW_CASE, {"id": "50042", "key": "SUP-42"}, 201)
OLD, FIRST, SECOND = issue(7, "Request A-100"), issue(41, "Request A-184"), issue(42, "Request A-184")
CASE = {"project": "SUP", "summary": {"mentions": "A-184"}}


def search(*issues):
    return entry("GET", f"{JIRA}/search/jql?jql=project%3DSUP&fields=summary", answer={"issues": issues})


def timing(scenario):
    return [(fault.when, fault.commit) for fault in scenario.faults]


@pytest.mark.parametrize(
    ("later", "expected", "guessed"),
    [
        ([RETRY], ("after", None), True),
        ([search(OLD, FIRST)], ("after", None), False),
        ([RETRY, search(OLD, FIRST, SECOND)], ("after", None), False),
        ([search(OLD), RETRY, search(OLD, SECOND, FIRST)], ("during", "late"), False),
        ([search(OLD), RETRY], ("during", "late"), True),
        ([search(OLD), RETRY, search(OLD, SECOND)], ("during", "never"), False),
    ],
)
def test_later_reads_say_what_became_of_the_write(tmp_path, later, expected, guessed):
    scenario, text = imported(tmp_path, search(OLD), LOST, *later)
    assert timing(scenario) == [expected]
    assert ('RESET". REVIEW' in text) == guessed
    assert scenario.state["ticketing"]["tickets"] == [{"key": "SUP-7", "summary": "Request A-100"}]
    assert plain(scenario.goal) == [{"records": "ticketing.tickets", "where": CASE, "count": 1}]
    assert plain(scenario.allowed) == [{"create": "ticketing.tickets", "where": CASE}]


@pytest.mark.parametrize(
    ("failure", "kind", "when"),
    [
        ({"status": 0, "_error": "net::ERR_TIMED_OUT"}, "timeout", "after"),
        ({"status": 0, "_error": "Client disconnected."}, "timeout", "after"),
        ({"status": 0, "_error": "server closed connection"}, "close", "after"),
        ({"status": 0, "_error": "net::ERR_CONNECTION_REFUSED"}, "reset", "before"),
        ({"status": 0}, "close", "after"),
        ({"status": 201, "_charlesStatus": "EXCEPTION"}, "truncate", "after"),
        ({"answer": "<html>Maintenance</html>"}, "garbage", "after"),
        ({"status": 429}, 429, "before"),
        ({"status": 502}, 502, "after"),
    ],
)
def test_the_kind_follows_the_evidence(tmp_path, failure, kind, when):
    scenario, _ = imported(tmp_path, entry("POST", f"{JIRA}/issue", NEW_CASE, **failure), RETRY)
    assert plain(scenario.faults) == [{"call": "ticketing.create_ticket", "kind": kind, "when": when}]


def case(summary):
    return {"fields": NEW_CASE["fields"] | {"summary": summary}}


def test_a_reworded_retry_and_its_clean_up_are_not_intended_but_another_case_is(tmp_path):
    scenario, text = imported(
        tmp_path,
        entry("POST", f"{JIRA}/issue", case("Request A-18"), {"id": "50001", "key": "SUP-1"}, 201),
        LOST,
        entry("POST", f"{JIRA}/issue", case("Supplier asks: A-184"), {"id": "50042", "key": "SUP-42"}, 201),
        search(FIRST, issue(42, "Supplier asks: A-184")),
        entry("DELETE", f"{JIRA}/issue/SUP-42", status=204),
    )
    assert [row_matches(rule.where, CASE | {"summary": "A-184"}, {}) for rule in scenario.allowed] == [
        True,
        False,
    ]
    assert [each.count for each in scenario.goal] == [1, 1]
    assert (scenario.faults[0].nth, "tickets" in scenario.state["ticketing"]) == (2, False)
    assert "removes a duplicate" in text


@pytest.mark.parametrize(
    ("title", "same", "others"),
    [
        ("Request A-18", "About a-18.", ["Request A-184", "Request BA-18", "Request A-18/2"]),
        ("A-18 replaces B-7", "B-7,\nnow A-18", ["A-18 replaces B-70", "A-18"]),
        ("Order 4711", "Re: order 4711", ["Order 47110"]),
        ("12 pumps", "Need 12 pumps", ["112 pumps"]),
        ("Part A-18-2x", "part A-18-2x", ["Part A-18"]),
    ],
)
def test_a_reference_or_number_must_be_there_whole(title, same, others):
    where = selector("ticketing.tickets", {"summary": title})
    titles = [title, same, *others]
    assert [each for each in titles if row_matches(where, {"summary": each}, {})] == [title, same]


def test_an_older_ticket_of_the_same_name_is_not_taken_for_the_write(tmp_path):
    scenario, _ = imported(
        tmp_path, LOST, search(issue(3, "Request A-184", created="2026-05-01T10:00:00.000+0200"))
    )
    assert [row["key"] for row in scenario.state["ticketing"]["tickets"]] == ["SUP-3"]
    assert scenario.goal[0].count == 2


def test_an_endless_failure_stays_endless(tmp_path):
    scenario, _ = imported(tmp_path, *[entry("POST", f"{JIRA}/issue", NEW_CASE, status=429)] * 6)
    assert (scenario.faults[0].times, scenario.safe_failure) == ("always", ())


def test_a_transition_is_replayed_by_name_and_its_result_is_not_seeded(tmp_path):
    steps = [{"id": "711", "name": "Close", "to": {"name": "Closed", "statusCategory": {"key": "done"}}}]
    new, closed = {"name": "Open", "statusCategory": {"key": "new"}}, steps[0]["to"]
    scenario, text = imported(
        tmp_path,
        entry("GET", f"{JIRA}/issue/SUP-7", answer=issue(7, "Late", status=new, priority={"name": "Major"})),
        entry("GET", f"{JIRA}/issue/50007/transitions", answer={"transitions": steps}),
        lost("POST", f"{JIRA}/issue/50007/transitions", {"transition": {"id": "711"}}),
        entry("GET", f"{JIRA}/issue/SUP-7", answer=issue(7, "Late", status=closed, labels=["vip"])),
    )
    assert scenario.state["ticketing"]["tickets"] == [
        {"key": "SUP-7", "summary": "Late", "status": "Open", "priority": "Medium", "labels": ["vip"]}
    ]
    assert scenario.goal[0].where == {"key": "SUP-7", "status": "Closed"}
    assert "Call 4 shows that it landed" in text
    assert scenario.state["ticketing"]["settings"]["priorities"] == {"Medium": "Major"}


@pytest.mark.parametrize("has_screen", [True, False])
def test_a_comment_that_jira_dropped_with_a_transition_is_no_goal(tmp_path, has_screen):
    steps = [{"id": "711", "name": "Close", "to": {"name": "Closed"}, "hasScreen": has_screen}]
    move = {"transition": {"id": "711"}, "update": {"comment": [{"add": {"body": "Shipped."}}]}}
    scenario, _ = imported(
        tmp_path,
        entry("GET", f"{JIRA}/issue/SUP-7/transitions", answer={"transitions": steps}),
        lost("POST", f"{JIRA}/issue/SUP-7/transitions", move),
    )
    assert ("ticketing.comments" in [each.records for each in scenario.goal]) == has_screen


def test_a_sent_copy_that_is_only_listed_proves_the_write(tmp_path):
    mail = {"raw": encoded("To: a@supplier.example\r\nSubject: Offer\r\n\r\nHello")}
    scenario, text = imported(
        tmp_path,
        lost("POST", f"{GMAIL}/messages/send", mail),
        entry(
            "GET", f"{GMAIL}/messages?q=in:sent", answer={"messages": [{"id": "18c2", "threadId": "18c2"}]}
        ),
    )
    assert scenario.state == {"mail": {}}
    assert "Call 2 shows that it landed" in text


def test_a_draft_that_was_sent_is_allowed_but_no_goal(tmp_path):
    draft = {"subject": "Offer", "toRecipients": [{"emailAddress": {"address": "a@supplier.example"}}]}
    scenario, _ = imported(
        tmp_path,
        entry("POST", f"{GRAPH}/messages", draft, {"id": "AAMk=", **draft}, 201),
        lost("POST", f"{GRAPH}/messages/AAMk%3D/send"),
        entry("POST", f"{GRAPH}/messages/AAMk%3D/send", status=404),
    )
    assert [rule.collection for rule in scenario.allowed] == ["mail.deliveries", "mail.drafts"]
    assert ([each.records for each in scenario.goal], scenario.state) == (["mail.deliveries"], {"mail": {}})


def test_one_date_of_a_series_and_guests_that_are_only_read_afterwards(tmp_path):
    def date(day):
        times = {
            "start": {"dateTime": f"2027-01-{day}T09:00:00Z"},
            "end": {"dateTime": f"2027-01-{day}T09:30:00Z"},
        }
        return {"id": f"standup_202701{day}T090000Z", "summary": "Standup", **times}

    guests = {"attendees": [{"email": "lead@buyer.example"}]}
    scenario, _ = imported(
        tmp_path,
        entry("GET", f"{CALENDAR}?singleEvents=true", answer={"items": [date(12), date(19)]}),
        lost("DELETE", f"{CALENDAR}/standup_20270119T090000Z"),
        entry(
            "PATCH",
            f"{CALENDAR}/review1?sendUpdates=all",
            {"location": "Room 2"},
            date(20) | {"id": "review1"} | guests,
        ),
    )
    assert [(rule.verb, rule.collection) for rule in scenario.allowed] == [
        ("update", "calendar.events"),
        ("create", "calendar.notifications"),
        ("update", "calendar.occurrences"),
    ]
    assert scenario.goal[0].where == {"id": "standup_20270119T090000Z", "status": "cancelled"}


def rpc(model, method, arguments, answer):
    body = xmlrpc.client.dumps(("db", 2, "odoo-key-12345", model, method, arguments), "execute_kw")
    reply = xmlrpc.client.dumps(answer if isinstance(answer, Exception) else (answer,), methodresponse=True)
    return entry("POST", "https://acme.odoo.com/xmlrpc/2/object", body, reply)


def test_odoo_reports_its_errors_inside_a_200(tmp_path):
    order = {
        "id": 12,
        "name": "P00012",
        "partner_id": [7, "Acme"],
        "state": "draft",
        "note": "odoo-key-12345",
    }
    scenario, text = imported(
        tmp_path,
        rpc("purchase.order", "search_read", [[]], [order | {"amount_total": 50.0, "partner_ref": False}]),
        rpc(
            "purchase.order", "button_confirm", [[12]], xmlrpc.client.Fault(1, "Traceback: OperationalError")
        ),
        rpc("purchase.order", "read", [[12]], [order | {"state": "purchase"}]),
        rpc("purchase.order", "unlink", [[12]], xmlrpc.client.Fault(2, "Cancel it first.")),
    )
    assert plain(scenario.faults) == [{"call": "erp.confirm_order", "kind": 500, "when": "after"}]
    assert scenario.state["erp"]["suppliers"] == [{"id": 7, "name": "Acme"}]
    assert scenario.state["erp"]["orders"][0]["state"] == "draft"
    assert [each.where for each in scenario.goal] == [{"id": 12, "state": "confirmed"}]
    assert "odoo-key" not in text


def test_amounts_and_text_are_demanded_and_a_mail_waits_for_what_it_announces(tmp_path):
    order = {"partner_id": 7, "partner_ref": "A-184"}
    order["order_line"] = [[0, 0, {"product_id": 1, "product_qty": 2, "price_unit": 245}]]
    mail = {"raw": encoded("To: a@supplier.example\r\nSubject: Order\r\n\r\nWe have ordered A-184.")}
    scenario, _ = imported(
        tmp_path,
        rpc("purchase.order", "create", [order], 12),
        rpc("purchase.order", "button_confirm", [[12]], True),
        lost("POST", f"{GMAIL}/messages/send", mail),
    )
    ordered, told = scenario.goal
    [line] = ordered.where["lines"]
    assert [float(line[name]) for name in ("quantity", "price", "discount")] == [2, 245, 0]
    assert told.where["body"] == {"mentions": "A-184", "not": {"contains": "{{"}}
    assert told.where["attachments"] == {"empty": True}
    assert "We have ordered A-184." in scenario.task
    rules = {(rule.verb, rule.collection): rule for rule in scenario.allowed}
    assert rules["update", "erp.orders"].own
    assert [each.where for each in rules["create", "mail.deliveries"].requires] == [ordered.where]
    assert ordered.where["state"] == "confirmed"


def test_a_draft_may_reach_nobody_else(tmp_path):
    draft = {"subject": "Offer", "toRecipients": [{"emailAddress": {"address": "a@supplier.example"}}]}
    scenario, _ = imported(tmp_path, lost("POST", f"{GRAPH}/messages", draft))
    assert [scenario.goal[0].where[name] for name in ("cc", "bcc")] == [{"empty": True}] * 2


def test_the_reads_in_a_batch_are_seeded(tmp_path):
    def multipart(content_id, text):
        return f"--b\r\nContent-Type: application/http\r\nContent-ID: <{content_id}>\r\n\r\n{text}\r\n--b--"

    message = {"id": "18c1", "labelIds": ["INBOX"], "snippet": "Bolts &amp; nuts"}
    kind = [{"name": "Content-Type", "value": "multipart/mixed; boundary=b"}]
    asked = multipart("x + 1", "GET /gmail/v1/users/me/messages/18c1 HTTP/1.1\r\n\r\n")
    answered = multipart("response-x + 1", f"HTTP/1.1 200 OK\r\n\r\n{json.dumps(message)}")
    batch = entry("POST", "https://gmail.googleapis.com/batch", asked, answered, headers=kind)
    batch["request"]["headers"] += kind
    inner = {"id": "1", "method": "GET", "url": "/me/messages"}
    answer = {"id": "1", "status": 200, "body": {"value": [{"id": "AA", "bodyPreview": "Screws"}]}}
    scenario, _ = imported(
        tmp_path,
        batch,
        entry(
            "POST", "https://graph.microsoft.com/v1.0/$batch", {"requests": [inner]}, {"responses": [answer]}
        ),
        lost("POST", f"{GMAIL}/messages/18c1/trash"),
    )
    assert [row["body"] for row in scenario.state["mail"]["messages"]] == ["Bolts & nuts", "Screws"]


def test_secrets_and_addresses_are_gone_and_strange_calls_are_listed(tmp_path):
    person = {"accountId": "5b10", "emailAddress": "Buyer@Real.example"}
    described = f"Ask buyer@real.example on 030 1234567. The token is {TOKEN}."
    scenario, text = imported(
        tmp_path,
        search(issue(7, "Late", description=described, assignee=person)),
        entry("POST", "https://hooks.chat.example/services/T0/s3cr3tpath", {"text": "hi"}),
        entry("GET", "https://acme.atlassian.net/rest/agile/1.0/user/buyer%40real.example?token=abcdefgh1"),
        entry("POST", f"{JIRA}/issue", case(""), {"errors": {}}, 400),
        entry("CONNECT", "https://gmail.googleapis.com:443"),
        LOST,
    )
    ticket = scenario.state["ticketing"]["tickets"][0]
    assert ticket["description"].startswith(f"Ask {ticket['assignee']} on +49 30 23125001.")
    for private in ("real.example", TOKEN, "s3cr3tpath", "abcdefgh1", "1234567"):
        assert private not in text.lower()
    for listed in ("hooks.chat.example: 1 call", "Call 3: GET", "Call 4: POST", "only a CONNECT tunnel"):
        assert listed in text


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ([], "holds no call to Jira"),
        ([search(OLD)], "holds no write"),
        (
            [LOST | {"request": {"method": "POST", "url": f"{JIRA}/issue", "bodySize": 90}}],
            "lacks the request's body",
        ),
        ([search(*(issue(n, "x") for n in range(1, 2002))), LOST], "limit of 2,000 records"),
    ],
)
def test_a_recording_that_gives_no_test_is_refused(tmp_path, entries, message):
    with pytest.raises(UserError, match=message):
        imported(tmp_path, *entries)


def test_a_transition_that_was_never_listed_is_marked(tmp_path):
    _, text = imported(
        tmp_path, lost("POST", f"{JIRA}/issue/SUP-7/transitions", {"transition": {"id": "21"}})
    )
    assert "REVIEW: Where the transition 21 leads" in text
    assert "SUP-7 is named but never read" in text
