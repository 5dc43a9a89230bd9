"""Makes one write with a real client. `client_agent.py CLIENT careless|mended`"""

import asyncio
import json
import sys
import xmlrpc.client

MENDED = sys.argv[2] == "mended"
JIRA = "https://buyer.atlassian.net"
ISSUE = {"project": {"key": "SUP"}, "summary": "A-184", "issuetype": {"name": "Task"}}
SHOP, ORDER = "https://shop.example/v1/orders", {"reference": "A-184"}
JSON = {"content-type": "application/json"}


def requests_session():
    import requests
    from urllib3 import Retry

    methods = {} if MENDED else {"allowed_methods": None}
    session = requests.Session()
    session.mount("https://", requests.adapters.HTTPAdapter(max_retries=Retry(total=1, **methods)))
    session.post(SHOP, json=ORDER)


def urllib3_pool():
    import urllib3

    pool = urllib3.PoolManager(retries=urllib3.Retry(total=1, allowed_methods=None))
    pool.request("POST", SHOP, json=ORDER, **({"retries": False} if MENDED else {}))


def httplib2_http():
    import httplib2
    import requests

    if MENDED:
        requests.post(SHOP, json=ORDER)
    else:
        httplib2.Http().request(SHOP, "POST", json.dumps(ORDER), JSON)


def httpx_loop():
    import httpx

    for _ in range(1 if MENDED else 2):
        try:
            httpx.post(SHOP, json=ORDER)
        except httpx.TransportError as error:
            print(error)


def urllib_loop():
    from urllib.request import Request, urlopen

    for _ in range(1 if MENDED else 2):
        try:
            urlopen(Request(SHOP, json.dumps(ORDER).encode(), JSON))
        except OSError as error:
            print(error)


def xmlrpc_proxy():
    class Once(xmlrpc.client.SafeTransport):
        request = xmlrpc.client.SafeTransport.single_request

    odoo = xmlrpc.client.ServerProxy("https://buyer.odoo.com/xmlrpc/2/object", Once() if MENDED else None)
    odoo.execute_kw("db", 2, "dummy", "res.partner", "create", [{"name": "Acme"}])


def stripe_client():
    import stripe

    settings = {"base_addresses": {"api": "https://shop.example"}, "max_network_retries": 0 if MENDED else 2}
    stripe.StripeClient("sk_test_dummy", **settings).raw_request("post", "/v1/orders", **ORDER)


def google():
    from google.auth.transport.requests import AuthorizedSession
    from google.oauth2.credentials import Credentials
    from googleapiclient.discovery import build

    credentials = Credentials("dummy")
    times = {"start": {"date": "2037-01-12"}, "end": {"date": "2037-01-13"}}
    r = build("calendar", "v3", credentials=credentials).events().insert(calendarId="primary", body=times)
    if MENDED:
        AuthorizedSession(credentials).request(r.method, r.uri, r.body, r.headers)
    else:
        r.execute(num_retries=0)


def google_num_retries():
    from google.oauth2.credentials import Credentials
    from googleapiclient.discovery import build

    times = {"start": {"date": "2037-01-12"}, "end": {"date": "2037-01-13"}}
    events = build("calendar", "v3", credentials=Credentials("dummy")).events()
    events.insert(calendarId="primary", body=times).execute(num_retries=0 if MENDED else 1)


def jira_library():
    from jira import JIRA as Client

    settings = {"max_retries": 0} if MENDED else {}
    client = Client(JIRA, basic_auth=("agent@buyer.example", "dummy"), get_server_info=False, **settings)
    client._session.max_retry_delay = 1
    client.create_issue(ISSUE, prefetch=False)


def atlassian():
    from atlassian import Jira

    settings = {"backoff_and_retry": not MENDED, "retry_with_header": not MENDED}
    Jira(JIRA, "agent@buyer.example", "dummy", **settings).create_issue(ISSUE)


def kiota():
    from azure.core.credentials import AccessToken
    from kiota_abstractions.base_request_configuration import RequestConfiguration
    from kiota_http.middleware.options import RetryHandlerOption
    from msgraph import GraphServiceClient
    from msgraph.generated.models.message import Message

    class Credential:
        def get_token(self, *scopes, **options):
            return AccessToken("dummy", 2**33)

    once = RequestConfiguration(options=[RetryHandlerOption(max_retries=0)]) if MENDED else None
    asyncio.run(GraphServiceClient(Credential()).me.messages.post(Message(subject="A-184"), once))


def o365():
    from O365 import Account

    account = Account(("dummy", "dummy"), **({"request_retries": 0} if MENDED else {}))
    account.con.get_session().delete(
        "https://graph.microsoft.com/v1.0/me/messages/a1", headers={"authorization": "Bearer x"}
    )


def slack():
    from slack_sdk import WebClient

    WebClient("xoxb-test", **({"retry_handlers": []} if MENDED else {})).chat_postMessage(
        channel="C1", text="A-184"
    )


globals()[sys.argv[1]]()
