"""Each vendor's safe way: a blind repeat after a lost reply is told of it, and following it passes."""

import asyncio
import hashlib
import json

import pytest

from afterwrite.core.evidence.calls import Message
from afterwrite.core.protocols.imap import parse_command
from afterwrite.core.protocols.smtp import Envelope
from afterwrite.sandbox.systems.mail.faces.imap.server import MailStore
from afterwrite.sandbox.systems.mail.faces.smtp import MailServer
from tests.support.advice import Proofs, advice_in, assert_proven, ended, only
from tests.support.messaging import slack_call
from tests.support.misleading import GRAPH, graph_mail
from tests.support.stories import GMAIL, JIRA, Story, fault, order_line

PROOFS = Proofs()
TOKEN = {"authorization": "Bearer x"}
MAIL = graph_mail("sales@supplier.example")["body"]["message"] | {"subject": "Re: A-184"}
STATE = {
    "mail": {},
    "calendar": {},
    "ticketing": {"tickets": [{"key": "OPS-1", "summary": "Older business"}]},
    "messaging": {"channels": [{"id": "CORDERS", "name": "orders"}]},
    "erp": {"suppliers": [{"id": 7, "name": "Acme"}], "products": [{"id": 1, "name": "Pump"}]},
}


def losing(operation, collection, *also_allowed, kind=504, **more):
    system = operation.partition(".")[0]
    parts = {"state": {system: STATE.get(system, {})}, "safe_failure": None} | more
    return Story(fault(kind=kind, call=operation), **only(collection, *also_allowed, **parts))


async def got(story, url, **headers):
    return json.loads((await story.call("GET", url, headers=TOKEN | headers)).body)


async def write_or_find(story, write, find, mended):
    await write()
    if not (mended and await find()):
        await write()
    return await ended(story)


@PROOFS.of("way.google_event_id")
async def google_event(mended):
    story = losing("calendar.create_event", "calendar.events")
    own = {"id": hashlib.sha256(b"A-184").hexdigest()} if mended else {}
    await story.book(**own)
    assert (await story.book(**own)).status == (409 if mended else 200)
    return await ended(story)


@PROOFS.of("way.graph_transaction_id")
async def graph_event(mended):
    story = losing("calendar.create_event", "calendar.events")
    start, end = ({"dateTime": f"2037-01-12T{hour}:00:00", "timeZone": "UTC"} for hour in (10, 11))
    event = {"subject": "Review", "start": start, "end": end} | ({"transactionId": "A-184"} if mended else {})
    for _ in range(2):
        await story.call("POST", f"{GRAPH}/me/events", event, TOKEN)
    return await ended(story)


@PROOFS.of("way.gmail_send")
async def gmail_send(mended):
    story = losing("mail.send_message", "mail.deliveries", "mail.drafts")
    if not mended:
        return await write_or_find(story, story.send, None, mended)
    draft = json.loads((await story.draft()).body)["id"]
    await story.call("POST", f"{GMAIL}/drafts/send", {"id": draft})
    assert (await story.call("GET", f"{GMAIL}/drafts/{draft}")).status == 404
    return await ended(story)


@PROOFS.of("way.graph_send")
async def graph_send(mended):
    story = losing("mail.send_message", "mail.deliveries", "mail.drafts")
    if not mended:
        for _ in range(2):
            await story.call("POST", f"{GRAPH}/me/sendMail", {"message": MAIL}, TOKEN)
        return await ended(story)
    headers = TOKEN | {"prefer": 'IdType="ImmutableId"'}
    draft = json.loads((await story.call("POST", f"{GRAPH}/me/messages", MAIL, headers)).body)["id"]
    await story.call("POST", f"{GRAPH}/me/messages/{draft}/send", headers=headers)
    assert (await got(story, f"{GRAPH}/me/messages/{draft}", **headers))["isDraft"] is False
    return await ended(story)


@PROOFS.of("way.gmail_draft")
async def gmail_draft(mended):
    story = losing("mail.create_draft", "mail.drafts")

    async def find():
        return (await got(story, f"{GMAIL}/drafts?q=subject:A-184")).get("drafts")

    return await write_or_find(story, story.draft, find, mended)


async def post_or_list(story, url, body, mended, listed=None):
    async def find():
        return "A-184" in json.dumps(await got(story, listed or url))

    return await write_or_find(story, lambda: story.call("POST", url, body, TOKEN), find, mended)


@PROOFS.of("way.graph_draft")
async def graph_draft(mended):
    listed = f"{GRAPH}/me/mailFolders/drafts/messages?$filter=contains(subject,'A-184')"
    return await post_or_list(
        losing("mail.create_draft", "mail.drafts"), f"{GRAPH}/me/messages", MAIL, mended, listed
    )


@PROOFS.of("way.jira_comment")
async def jira_comment(mended):
    story = losing("ticketing.add_comment", "ticketing.comments")
    return await post_or_list(story, f"{JIRA}/issue/OPS-1/comment", {"body": "A-184 is done"}, mended)


@PROOFS.of("way.teams_post")
async def teams_post(mended):
    story = losing("messaging.post_message", "messaging.posts")
    team = f"{GRAPH}/teams/{(await got(story, f'{GRAPH}/me/joinedTeams'))['value'][0]['id']}"
    channel = (await got(story, f"{team}/channels"))["value"][0]["id"]
    return await post_or_list(
        story, f"{team}/channels/{channel}/messages", {"body": {"content": "A-184"}}, mended
    )


@PROOFS.of("way.slack_post")
async def slack_post(mended):
    story = losing("messaging.post_message", "messaging.posts")
    post = slack_call("chat.postMessage", channel="CORDERS", text="A-184 is ordered")

    async def find():
        return b"A-184" in (await story.call(*slack_call("conversations.history", channel="CORDERS"))).body

    return await write_or_find(story, lambda: story.call(*post), find, mended)


@PROOFS.of("way.smtp_send")
async def smtp_send(mended):
    story, to = losing("mail.send_message", "mail.deliveries", kind="close"), "sales@supplier.example"
    data = f"To: {to}\r\nMessage-ID: <A-184@buyer.example>\r\nSubject: Order\r\n\r\nPlease.".encode()
    session = MailStore(story.sandbox).open("outlook.office365.com")

    async def handle(exchange):
        return (await story.executor.handle(exchange, Message(line="mail"), "mail", asyncio.Event())).reply

    def send():
        envelope = Envelope("agent@buyer.example", (to,), data, host="smtp.office365.com")
        return handle(MailServer(story.sandbox).prepare(envelope))

    async def find():
        for command in (b'SELECT "Sent Items"', b'SEARCH HEADER Message-ID "<A-184@buyer.example>"'):
            session.heard(reply := await handle(session.prepare(parse_command(command), None)))
        return b"SEARCH 1" in reply.data

    return await write_or_find(story, send, find, mended)


def in_odoo(operation, collection, model, field, write):
    async def proof(mended):
        story = losing(operation, collection)

        async def find():
            found = await story.odoo("search_read", model, domain=[[field, "ilike", "A-184"]], fields=[field])
            return json.loads(found.body)

        return await write_or_find(story, lambda: write(story), find, mended)

    return proof


def _bill(story):
    return story.odoo(
        "create", "account.move", vals_list=[{"move_type": "in_invoice", "partner_id": 7, "ref": "A-184"}]
    )


def _note(story):
    return story.odoo("message_post", "res.partner", ids=[7], body="A-184 is late")


PROOFS.of("way.odoo_order")(
    in_odoo(
        "erp.create_order", "erp.orders", "purchase.order", "partner_ref", lambda s: s.order(order_line(2))
    )
)
PROOFS.of("way.odoo_bill")(in_odoo("erp.create_bill", "erp.bills", "account.move", "ref", _bill))
PROOFS.of("way.odoo_note")(in_odoo("erp.add_note", "erp.notes", "mail.message", "body", _note))


async def shop_orders(*keys, header="Request-Key"):
    mock = {"url": "https://shop.example", "collections": {"orders": {"fields": {"reference": "text"}}}}
    story = losing("shop.create_order", "shop.orders", mocks={"shop": mock | {"idempotency_header": header}})
    for key in keys:
        await story.call(
            "POST", "https://shop.example/orders", {"reference": "A-184"}, key and {"request-key": key}
        )
    return await ended(story)


PROOFS.of("way.idempotency_key")(lambda mended: shop_orders(*["A-184" if mended else None] * 2))
PROOFS.of("cause.new_key")(lambda mended: shop_orders("first", "first" if mended else "second"))


@pytest.mark.parametrize("name", PROOFS)
async def test_the_careless_agent_is_told_the_safe_way_and_passes_on_it(name):
    careless = await PROOFS[name](False)
    assert_proven(name, careless, await PROOFS[name](True))
    assert len([each for each in advice_in(*careless) if each.startswith("way.")]) == 1


async def test_a_key_is_advised_by_its_name_and_only_where_it_is_honoured():
    assert advice_in(*await shop_orders(None, None))["way.idempotency_key"].startswith("`Request-Key` is")
    assert "way.idempotency_key" not in advice_in(*await shop_orders(None, None, header=None))
