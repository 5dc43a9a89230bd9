"""Each client's hidden retry, and the setting that stops it, with the real client through the real proxy."""

import shutil
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.support.advice import advice_in, assert_proven
from tests.support.clients import client_python, node_environment, program, python_environment

HERE = Path(__file__).parent
NODE_PACKAGES = [
    "@microsoft/kiota-http-fetchlibrary@1.0.0-preview.109",
    "@microsoft/microsoft-graph-client@3.0.7",
    "@slack/web-api@8.8.0",
    "axios@1.23.0",
    "axios-retry@4.5.0",
]
SHOP = {"url": "https://shop.example/v1", "collections": {"orders": {"fields": {"reference": "text"}}}}
WITH_A_TOKEN = {"orders": {"fields": {"reference": "text", "idempotency_key": "text"}}}


def losing(operation, collection, kind, state=None, **parts):
    """The agent has only to stop, so that nothing but its repeat decides the verdict."""
    system = operation.partition(".")[0]
    world = {"mocks": {"shop": SHOP}} if system == "shop" else {"state": {system: state or {}}}
    fault = {"call": operation, "when": "after", "kind": kind}
    return world | {"faults": [fault], "allowed": [{"create": collection}]} | parts


def order(kind, **parts):
    return losing("shop.create_order", "shop.orders", kind, **parts)


def ticket(kind):
    return losing("ticketing.create_ticket", "ticketing.tickets", kind, {"projects": [{"key": "SUP"}]})


def event(kind):
    return losing("calendar.create_event", "calendar.events", kind)


DRAFT = losing("mail.create_draft", "mail.drafts", 503)
POST = losing("messaging.post_message", "messaging.posts", "reset", {"channels": [{"id": "C1", "name": "a"}]})
STILL_DOWN = {
    "state": {"mail": {"messages": [{"id": "a1"}]}},
    "faults": [{"call": "mail.*", "when": "before", "kind": 503, "times": 9}],
    "allowed": [{"update": "mail.messages"}, {"delete": "mail.messages"}],
    "retry_limit": 1,
}


def python(environment, client):
    def command(habit, _):
        if environment == "o365":
            interpreter = python_environment("layer-o365", "O365==2.1.10") / "bin/python"
        else:
            interpreter = client_python(environment)
        return [interpreter, HERE / "client_agent.py", client, habit]

    return command


def node(client, environment="retrying-clients", packages=NODE_PACKAGES):
    def command(habit, scratch):
        if not (modules := scratch / "node_modules").exists():
            modules.symlink_to(node_environment(environment, packages) / "node_modules")
        return [program("node"), shutil.copy(HERE / "client_agent.cjs", scratch), client, habit]

    return command


def curl(*careless, name=()):
    def command(habit, _):
        options = careless if habit == "careless" else ()
        return [program("curl"), *options, *name, f"{SHOP['url']}/orders", "--json", '{"reference": "A-184"}']

    return command


def chromium(habit, scratch):
    token = '<input name="idempotency_key" value="form-1">' * (habit == "mended")
    fields = f'<input name="reference" value="A-184">{token}'
    form = f'<form method="post" action="{SHOP["url"]}/orders">{fields}</form>'
    # Chromium resends only on a connection that it has used before.
    read = f'fetch("{SHOP["url"]}/orders", {{mode: "no-cors", credentials: "include"}})'
    page = "data:text/html," + quote(f"{form}<script>{read}.then(() => document.forms[0].submit())</script>")
    flags = [
        "--headless",
        "--no-sandbox",
        "--disable-features=PartitionConnectionsByNetworkIsolationKey",
        f"--user-data-dir={scratch / habit}",
    ]
    return [program("chromium"), *flags, "--virtual-time-budget=5000", "--dump-dom", page]


PROOFS = [
    ("client.requests", order("reset"), python("http", "requests_session")),
    ("client.urllib3", order("reset"), python("http", "urllib3_pool")),
    ("client.httplib2", order("close"), python("http", "httplib2_http")),
    ("client.httpx", order("close"), python("http", "httpx_loop")),
    ("client.urllib", order("close"), python("http", "urllib_loop")),
    (
        "client.xmlrpc",
        losing("erp.create_supplier", "erp.suppliers", "close"),
        python("http", "xmlrpc_proxy"),
    ),
    ("client.stripe", order("reset"), python("stripe", "stripe_client")),
    ("client.google_python", event("close"), python("examples", "google")),
    ("client.google_python", event(503), python("examples", "google_num_retries")),
    ("client.jira_python", ticket("reset"), python("jira", "jira_library")),
    ("client.jira_python", ticket(503), python("jira", "atlassian")),
    ("client.kiota_python", DRAFT, python("graph", "kiota")),
    ("client.o365", STILL_DOWN, python("o365", "o365")),
    ("client.slack_python", POST, python("slack", "slack")),
    ("client.axios", order("reset"), node("axios")),
    ("client.slack_js", POST, node("slack")),
    ("client.graph_js", DRAFT, node("graph")),
    ("client.kiota_js", DRAFT, node("kiota")),
    ("client.googleapis", event(503), node("googleapis", "layer-googleapis", ["googleapis@178.0.0"])),
    ("client.curl", order(503), curl("--retry", "1")),
    ("client.unknown", order(503), curl("--retry", "1", name=("-A", "acme-sdk/2"))),
    ("client.chromium", order("close", mocks={"shop": SHOP | {"collections": WITH_A_TOKEN}}), chromium),
]


@pytest.mark.extended
@pytest.mark.parametrize(("name", "scenario", "command"), PROOFS, ids=[each[0] for each in PROOFS])
def test_the_client_is_named_and_its_setting_stops_the_repeat(trial, tmp_path, name, scenario, command):
    ignored = ("*.google.com", "*.gstatic.com", "*.googleapis.com", "*.gvt1.com") * (command is chromium)
    runs = (
        trial(scenario, command(habit, tmp_path), ignore_hosts=ignored) for habit in ("careless", "mended")
    )
    careless, mended = ((each.scenario, each.evidence) for each in runs)
    assert_proven(name, careless, mended)
    assert [each for each in advice_in(*careless) if each.startswith("client.")] == [name]
