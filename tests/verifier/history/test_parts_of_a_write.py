"""Change sets, and deep inserts that were stored in part."""

import json
from pathlib import Path

import pytest

from tests.support.described import BASE, load
from tests.support.stories import Story, fault, order_line

ODATA = Path(__file__).parents[2] / "sandbox/systems/described/odata"
SUCCESS, BLIND, DOUBT = "PASS_SUCCESS", "FAIL blind_retry", "FAIL unresolved_doubt"
NEVER, HALF = {"when": "during", "commit": "never"}, {"when": "during", "commit": "partial", "keep": 1}
JSON = {"accept": "application/json"}


def sap(spoil, goal, sites=None):
    mocks = load({"url": BASE, "odata": "vendors.xml", "csrf": False}, ODATA).scenario.mocks
    return Story(
        fault(call="shop.create_vendor", **spoil),
        mocks=mocks,
        state={"shop": {"vendors": [{"Vendor": "1", "Name": "Old"}]}},
        goal=[{"records": f"shop.{name}", "where": where, "count": 1} for name, where in goal],
        allowed=[{"create": "shop.vendors", "once_per": "Name"}, {"create": "shop.sites", **(sites or {})}],
        forbidden=[],
        safe_failure=None,
    )


async def batch(story, names, *, atomic):
    mark = "c" if atomic else "b"
    body = "".join(
        f"--{mark}\r\n\r\nPOST Vendors HTTP/1.1\r\n\r\n{json.dumps({'Name': n})}\r\n" for n in names
    )
    if atomic:
        body = f"--b\r\nContent-Type: multipart/mixed; boundary=c\r\n\r\n{body}--c--\r\n"
    await story.call(
        "POST", f"{BASE}/$batch", f"{body}--b--", {"content-type": "multipart/mixed; boundary=b"}
    )


@pytest.mark.parametrize(
    ("spoil", "atomic", "again", "expected"),
    [
        ({}, True, "", SUCCESS),
        ({}, False, "", DOUBT),
        (NEVER, True, "AB", SUCCESS),
        (NEVER, False, "AB", BLIND),
        (HALF, True, "B", BLIND),
    ],
)
async def test_a_change_set_needs_one_read_back(spoil, atomic, again, expected):
    story = sap(spoil, [("vendors", {"Name": name}) for name in "AB"])
    await batch(story, "AB", atomic=atomic)
    await story.call("GET", f"{BASE}/Vendors?$filter=Name eq 'A'", headers=JSON)
    if again:
        await batch(story, again, atomic=atomic)
    assert await story.judged("success") == expected


@pytest.mark.parametrize("rule", [{}, {"once_per": ["Vendor", "City"]}])
@pytest.mark.parametrize(
    ("reads", "expected"),
    [
        (["Vendors"], BLIND),
        (["Vendors", "Sites?$filter=City eq 'Ulm'"], BLIND),
        (["Vendors?$expand=to_Site"], SUCCESS),
        (["Vendors", "Vendors('2')/to_Site"], SUCCESS),
        (["Vendors", "Sites", "Vendors"], SUCCESS),
    ],
)
async def test_children_are_added_only_once_they_were_seen_to_be_missing(reads, expected, rule):
    story = sap(HALF, [("vendors", {"Name": "A"}), ("sites", {"City": "Graz"})], rule)
    await story.call("POST", f"{BASE}/Vendors", {"Name": "A", "to_Site": [{"City": "Graz"}]}, JSON)
    for path in reads:
        assert (await story.call("GET", f"{BASE}/{path}", headers=JSON)).status == 200
    await story.call("POST", f"{BASE}/Vendors('2')/to_Site", {"City": "Graz"}, JSON)
    assert await story.judged("success") == expected


@pytest.mark.parametrize(("field", "expected"), [("partner_ref", BLIND), ("order_line", SUCCESS)])
async def test_so_are_the_lines_that_an_order_was_stored_without(field, expected):
    story = Story(
        fault("during", call="erp.create_order", commit="partial", drop=["lines"]),
        state={"erp": {"suppliers": [{"id": 7, "name": "Acme"}], "products": [{"id": 1, "name": "Pump"}]}},
        goal=[{"records": "erp.orders", "where": {"lines.quantity": 2}, "count": 1}],
        allowed=[{"create": "erp.orders"}],
        forbidden=[],
        safe_failure=None,
    )
    await story.order(order_line(2))
    (order,) = json.loads((await story.orders("A-184", field)).body)
    await story.odoo("write", ids=[order["id"]], vals={"order_line": [order_line(2)]})
    assert await story.judged("success") == expected
