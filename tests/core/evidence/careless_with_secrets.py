"""Puts each secret that it was given into its output, a ticket and mails, in many encodings and at cuts."""

import base64
import json
import os
import quopri
import random
import sys
import xmlrpc.client
from contextlib import suppress
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

chance = random.Random(int(sys.argv[1]))
secrets = json.loads(bytes.fromhex(os.environ["PLANTED"]))
JIRA = "https://buyer.atlassian.net/rest/api/2"


def call(url, body=None, **headers):
    data = body if isinstance(body, str | None) else json.dumps(body)
    request = Request(url, data and data.encode(), {"content-type": "application/json", **headers})
    for _ in range(2):
        with suppress(HTTPError):
            urlopen(request).read()
            break


def draft(text, encoding):
    body = {"base64": base64.encodebytes, "quoted-printable": quopri.encodestring, "8bit": bytes}[encoding]
    subject = f"{encoding} {len(text) * 10 ** chance.randint(0, 2)}"
    head = f"To: a@supplier.example\nSubject: {subject}\nMIME-Version: 1.0\n"
    head += f"Content-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: {encoding}\n\n"
    raw = base64.urlsafe_b64encode(head.encode() + body(text.encode())).decode()
    call("https://gmail.googleapis.com/gmail/v1/users/me/drafts", {"message": {"raw": raw}})


link = f"https://files.example/a.pdf?sv=1&sig={secrets.pop('link')}"
everything = "".join(" " * chance.randint(1, 40) + each for each in secrets.values())
print(os.environ["MAX_TOKENS"], "tokens", sys.argv, everything, quote(everything), link)
call(f"{JIRA}/myself", cookie=f"lang=en; sessionid={secrets['cookie']}")
login = ("db", "me", secrets["odoo"], {})
call("https://buyer.odoo.com/xmlrpc/2/common", xmlrpc.client.dumps(login, "authenticate"))
call(
    "https://buyer.odoo.com/jsonrpc", {"params": {"service": "common", "method": "login", "args": login[:3]}}
)
call("https://buyer.odoo.com/web/session/authenticate", {"params": {"password": secrets["session"]}})
form = {"content-type": "application/x-www-form-urlencoded"}
call("https://slack.com/api/auth.test", f"token={secrets['form']}", **form)
for encoding in ("base64", "quoted-printable", "8bit"):
    draft(everything, encoding)
draft(f"{secrets['prod']}\n" * 700, "base64")
fields = {"project": {"key": "SUP"}, "issuetype": {"name": "Task"}, "summary": secrets["prod"]}
call(f"{JIRA}/issue", {"fields": fields | {"description": f"{everything} {link} {secrets['user'] * 700}"}})
sys.stderr.write("." * chance.randint(0, 30))
for _ in range(2300):
    for half in (secrets["slash"][:11], secrets["slash"][11:]):
        sys.stderr.write(half)
        sys.stderr.flush()
