"""What a site has of its own does not lose the incident."""

from xmlrpc.client import dumps

import pytest

from tests.support.recordings import JIRA, NEW_CASE, ODOO, entry, imported, lost, plain


@pytest.mark.parametrize(
    ("fields", "noted"),
    [
        ({"priority": {"name": "Blocker"}}, "Highest: Blocker"),
        ({"priority": {"id": "10003"}, "assignee": {"name": "ann"}}, "ignored_fields: [assignee]"),
        ({"timetracking": {"originalEstimate": "1h"}, "security": {"id": "3"}}, "own timetracking, security"),
        ({"project": {"id": 10400}}, "taken as P10400"),
        ({"components": [{"id": "10710"}], "versions": [{"id": "10900"}]}, "10710"),
        ({"customfield_10100": {"id": "1", "child": {"id": "2"}}, "customfield_7": [{"key": "a"}]}, "10100"),
    ],
)
def test_a_lost_create_survives(tmp_path, fields, noted):
    scenario, text = imported(
        tmp_path, lost("POST", f"{JIRA}/issue", {"fields": NEW_CASE["fields"] | fields})
    )
    assert plain(scenario.faults) == [{"call": "ticketing.create_ticket", "kind": "reset", "when": "after"}]
    assert scenario.goal[0].where["summary"] == {"mentions": "A-184"}
    assert noted in " ".join(text.replace("#", "").split())


def test_an_issue_and_a_transition_that_are_known_by_number_alone(tmp_path):
    scenario, text = imported(
        tmp_path,
        lost("POST", f"{JIRA}/issue/20115/comment", {"body": "Done, see A-184"}),
        entry("POST", f"{JIRA}/issue/20115/transitions", {"transition": {"id": "761"}}, status=204),
    )
    comment, ticket = (each.where for each in scenario.goal)
    assert (comment["ticket"], ticket) == ("ISSUE-1", {"key": "ISSUE-1", "status": "Done"})
    assert "key of the issue 20115 was never read" in text


ORDER = {"partner_id": 7, "partner_ref": "A-184", "x_studio_site": "Nord", "approver_level": 2}


@pytest.mark.parametrize(
    ("address", "body"),
    [
        (f"{ODOO}/purchase.order/create", {"vals_list": [ORDER]}),
        (
            "https://erp.acme.example/xmlrpc/2/object",
            dumps(("db", 2, "secret", "purchase.order", "create", [ORDER]), "execute_kw"),
        ),
    ],
    ids=["json", "xml"],
)
def test_an_order_with_fields_of_its_own(tmp_path, address, body):
    scenario, text = imported(tmp_path, lost("POST", address, body))
    assert plain(scenario.faults) == [{"call": "erp.create_order", "kind": "reset", "when": "after"}]
    assert "own x_studio_site, approver_level" in text
