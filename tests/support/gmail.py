"""Calls the Gmail face without sockets, and checks every success against the discovery document."""

from base64 import urlsafe_b64encode
from urllib.parse import urlencode

from tests.support.direct import Direct
from tests.support.discovery import discovery

BASE = "https://gmail.googleapis.com/gmail/v1/users/me/"


def raw(mail):
    return {"raw": urlsafe_b64encode(mail.encode() if isinstance(mail, str) else mail).decode()}


def judged(answer):
    return [(each.verb, each.collection) for each in answer.changes if not each.bookkeeping]


class Gmail(Direct):
    def __init__(self, **state):
        super().__init__({"mail": state})

    async def __call__(self, method, path, body=None):
        answer = await self.call(method, BASE + path, body)
        if answer.status < 300:
            discovery("gmail.v1").check(method, BASE + path, answer)
        return answer

    async def send(self, mail):
        return await self("POST", "messages/send", raw(mail))

    async def find(self, query):
        answer = await self("GET", "messages?" + urlencode({"q": query}))
        return {each["id"] for each in answer.json.get("messages", [])}
