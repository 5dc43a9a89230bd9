"""Seeded fuzzing of our own parsers. Damaged input is served, refused or named as a gap, and never crashes.

Each fuzzer yields, for one input after the other, whether it was accepted.
"""

import asyncio
import json
import random
import re
from collections import Counter
from pathlib import Path
from urllib.parse import quote

import pytest

from afterwrite.cli.importing import import_
from afterwrite.core.base.errors import UserError
from afterwrite.core.evidence.seal import SEAL_FILE
from afterwrite.core.protocols.graphql_requests import graphql_request
from afterwrite.core.protocols.imap import BadCommand
from afterwrite.recordings.tagged_yaml import parse_tagged
from afterwrite.runner.loading import load_scenarios
from afterwrite.runner.saved.seal import Seal
from tests.recordings.test_cassettes import AS_JSON, PYTHON, RUBY
from tests.recordings.test_traces import ASKED, POST, TASK, otlp, span
from tests.sandbox.systems.described.graphql import test_graphql as notes
from tests.sandbox.systems.described.odata import test_odata as odata
from tests.support.damage import WORDS, damaged_json, damaged_text
from tests.support.described import BASE, Shop
from tests.support.direct import request
from tests.support.imap import GMAIL, MAILBOX, OUTLOOK, Imap, literal
from tests.support.recordings import JIRA, NEW_CASE, issue

MAIL = "To: a@acme.example\r\nSubject: =?utf-8?q?A?=\r\nContent-Type: text/plain; charset=utf-8\r\n\r\nSoon."
IMAP_COMMANDS = [
    'SEARCH CHARSET UTF-8 OR (FROM "sales" NOT SEEN) SUBJECT A-184 SINCE 7-Jan-2027 1:*,2',
    'UID SEARCH UID 1:* HEADER Message-ID "<a>" LARGER 10 UNKEYWORD $Done SENTON "07-Jan-2027"',
    'SEARCH X-GM-RAW "from:sales after:2027/01/01 (a OR -b) larger:1M newer_than:2d" X-GM-LABELS Done',
    "UID FETCH 1:* (FLAGS ENVELOPE BODYSTRUCTURE BODY.PEEK[HEADER.FIELDS (To Subject)] RFC822.SIZE)",
    "FETCH 2 (BODY[1.MIME] BODY[2]<0.10> BODY[TEXT] INTERNALDATE X-GM-THRID)",
    "STORE 1:2 +FLAGS.SILENT (\\Seen \\Flagged $Done)",
    'UID STORE 1 +X-GM-LABELS ("Done" \\Inbox)',
    f'APPEND Done (\\Seen) "07-Jan-2027 09:00:00 +0100" {literal(MAIL)}',
    *("UID MOVE 1 Done", 'CREATE "Done/&AOQ-"', 'LIST "" "%/*"', "STATUS INBOX (MESSAGES UIDNEXT UNSEEN)"),
]
SAP_READS = [
    "Vendors?$filter=not startswith(Name,'B') and (Limit gt 10.25M or Since ge datetime'2020-01-01T00:00')",
    "Vendors?$filter=substringof('r',tolower(Name)) eq true&$orderby=Limit desc,Since&$top=1&$skip=1",
    "Vendors('1')?$select=Limit,Since,to_Site/City&$expand=to_Site",
    "Vendors?$inlinecount=allpages&$skiptoken=1&$format=json",
    *("Sites(Site=1,Vendor='a%2Fb')/City", "Vendors('1')/to_Site/$count"),
]
ORDERS = f"companies({odata.ONE})/orders"
CENTRAL_READS = [
    f"{ORDERS}?$filter=due lt 2027-03-01 and lines/any(l:l/quantity in (2,3)) or id eq {odata.TWO}",
    f"{ORDERS}?$expand=lines($select=quantity;$filter=quantity gt 1;$orderby=quantity;$top=1)&$count=true",
    "companies?$expand=orders($expand=lines)&$select=id",
]
VENDOR = {
    "Name": "N",
    "Limit": "1.5",
    "Since": "/Date(1577836800000)/",
    "to_Site": [{"Site": 2, "City": "G"}],
}
ORDER = {"id": odata.TWO, "reference": "R", "due": "2027-02-01", "lines": [{"quantity": 2}]}
CHANGE_SET = (
    "--b\r\n\r\nGET Vendors?$format=json HTTP/1.1\r\n\r\n\r\n"
    "--b\r\nContent-Type: multipart/mixed; boundary=c\r\n\r\n"
    '--c\r\nContent-ID: 1\r\n\r\nPOST Vendors HTTP/1.1\r\n\r\n{"Name": "N"}\r\n'
    '--c\r\nContent-ID: 2\r\n\r\nPOST $1/to_Site HTTP/1.1\r\nIf-Match: *\r\n\r\n{"City": "G"}\r\n'
    "--c--\r\n--b--"
)
GRAPHQL_REQUESTS = [
    {"query": notes.ADD},
    {"query": 'mutation { closeNote(noteId: "n") { state } gone: removeNote(id: "n") }'},
    {
        "query": "query A($n: Int = 1, $t: String) { notes(first: $n, title: $t) { nodes { ...F } } }"
        " fragment F on Note { id ... on Note @skip(if: false) { team { notes { title } } } }",
        "variables": {"n": 2, "t": "Old"},
        "operationName": "A",
    },
    {
        "query": "mutation($i: NewNote!) { addNote(input: $i) { success } }",
        "variables": {"i": {"title": "N", "teamId": "t"}},
    },
]


async def imap_commands(chance, folder):
    while True:
        imap = Imap(chance.choice([GMAIL, OUTLOOK]), **MAILBOX)
        await imap("SELECT INBOX")
        for _ in range(20):
            command = damaged_text(chance, chance.choice(IMAP_COMMANDS), ["NOT ", "OR ", "&-", "{0}\r\n"])
            try:
                await imap(command)
            except BadCommand:
                yield False
                continue
            status = imap.outcome.reply.status
            assert re.fullmatch("(OK|NO|BAD) [ -~]+", status), command
            assert status.startswith("OK") or not imap.outcome.changes, command
            yield status.startswith("OK")


async def served(shop, method, path, body=None, headers=odata.JSON):
    answer = await shop.plan(method, BASE + path, body, headers)
    assert answer.status < 500 or answer.unsupported, (path, body)
    assert answer.status < 300 or not answer.changes, (path, body)
    assert not re.search("[\r\n]", "".join(answer.headers.values())), (path, body)
    return answer.status < 300


async def odata_services():
    central = Shop({"url": BASE, "odata": "orders.xml"}, {"companies": [{"id": odata.ONE}]}, odata.HERE)
    await central.call("POST", f"/{ORDERS}", ORDER | {"id": odata.ONE})
    return odata.sap(), central


async def odata_urls(chance, folder):
    services = list(zip(await odata_services(), (SAP_READS, CENTRAL_READS), strict=True))
    while True:
        shop, reads = chance.choice(services)
        url = damaged_text(chance, chance.choice(reads), [" not ", " eq ", "/any(", "to_Site/", "''"])
        yield await served(shop, "GET", "/" + quote(url, safe="/?&=%$(),'"))


async def odata_writes(chance, folder):
    sap, central = await odata_services()
    item = {"id": "1", "method": "POST", "url": ORDERS, "headers": {"Prefer": "a"}, "body": ORDER}
    while True:
        yield await served(sap, "POST", "/Vendors", damaged_json(chance, VENDOR))
        yield await served(sap, "MERGE", "/Vendors('1')", damaged_json(chance, VENDOR), {"if-match": "*"})
        yield await served(central, "POST", f"/{ORDERS}", damaged_json(chance, ORDER))
        body = damaged_json(chance, {"requests": [item, {"id": "2", "method": "GET", "url": ORDERS}]})
        yield await served(central, "POST", "/$batch", body, {"content-type": "application/json"})
        body = damaged_text(chance, CHANGE_SET, ["--b", "--c", "\r\n", "$batch", "$2"])
        yield await served(sap, "POST", "/$batch", body, {"content-type": "multipart/mixed; boundary=b"})


async def odata_metadata(chance, folder):
    samples = [(odata.HERE / name).read_text() for name in ("vendors.xml", "orders.xml")]
    more = ['" MaxLength="0', '" Scale="٣', '" DefaultValue="x', "Edm.Boolean", "Collection(Edm.Int32)"]
    while True:
        parts = re.split(r'(?<==")([^"]*)', chance.choice(samples))
        for at in chance.sample(range(1, len(parts), 2), chance.randint(1, 2)):
            parts[at] = chance.choice([damaged_text(chance, parts[at]), parts[at] + chance.choice(more)])
            parts[at] = chance.choice([parts[at], chance.choice([*parts[1::2], *more[3:]])])
        lines = "".join(parts).splitlines()
        if chance.random() < 0.3:
            lines[chance.randrange(len(lines))] = chance.choice(["", chance.choice(lines)])
        (folder / "api.xml").write_text("\n".join(lines))
        try:
            shop = Shop({"url": BASE, "odata": "api.xml", "csrf": False}, home=folder)
        except UserError:
            yield False
            continue
        await served(shop, "POST", "/Vendors", VENDOR)
        await served(shop, "POST", "/companies", {"orders": [ORDER]})
        yield True


async def graphql_requests(chance, folder):
    shop = Shop(notes.MOCK, notes.STATE)
    bare = Shop({"url": BASE, "collections": {"calls": {"path": "/graphql", "fields": {"query": "text"}}}})
    more = ["...F ", "$n", " @include(if: $t) ", "__typename ", "1e999", "{ team { notes "]
    while True:
        body = damaged_json(chance, chance.choice(GRAPHQL_REQUESTS), more)
        await served(bare, "POST", "/graphql", body)
        try:
            asked = graphql_request(request("POST", BASE, body))
        except ValueError:
            asked = None
        if asked:  # as for a live system, whose arguments go into the evidence
            json.dumps([each.arguments for each in asked.fields], allow_nan=False)
        yield await served(shop, "POST", "", body)


async def imports(folder, text):
    """What is imported must load."""
    (folder / "in.txt").write_text(text)
    try:
        await asyncio.to_thread(import_, folder / "in.txt", folder / "out.yaml", force=True)
    except UserError:
        return False
    return bool(load_scenarios([folder / "out.yaml"]))


async def traces(chance, folder):
    read = {"http.method": "GET", "http.url": f"{JIRA}/issue/SUP-7", "http.status_code": 200}
    read["http.response.body"] = json.dumps(issue(7, "Old"))
    ended = {"endTimeUnixNano": "1799658010000000000"}
    write = span(2, POST | {"http.request.body": json.dumps(NEW_CASE)}, "ReadTimeout", **ended)
    tool = {
        "traceId": "t",
        "type": "TOOL",
        "level": "ERROR",
        "name": "jira_createTicket",
        "input": {"a": [1]},
    }
    tool |= {
        "statusMessage": "timed out",
        "startTime": "2027-01-11T09:00:00Z",
        "endTime": "2027-01-11T09:01Z",
    }
    samples = [
        json.loads(otlp(span(0, ASKED), span(1, read), write)),
        {"trace": {"id": "t", "name": "agent", "input": TASK}, "observations": [tool]},
    ]
    while True:
        yield await imports(folder, damaged_json(chance, chance.choice(samples)))


async def cassettes(chance, folder):
    samples = [json.loads(AS_JSON), parse_tagged(PYTHON, ""), parse_tagged(RUBY, "")]
    while True:
        yield await imports(folder, damaged_json(chance, chance.choice(samples)))
        yield await imports(
            folder, damaged_text(chance, chance.choice([PYTHON, RUBY]), ["*usual", "&a ", "? ", "- "])
        )


async def includes(chance, folder):
    files = {
        "a.yaml": {"id": "a", "task": "Order.", "safe_failure": [], "include": ["b.yaml", "c.yaml"]},
        "b.yaml": {"include": "d.yaml", "waive": "blind_retry", "allowed": [{"create": "mail.drafts"}]},
        "c.yaml": {"include": ["./d.yaml"], "state": {"ticketing": {"projects": {"key": "SUP"}}, "mail": {}}},
        "d.yaml": {"state": {"ticketing": {"projects": [{"key": "OPS"}]}}, "hosts": {"jira": "j.example"}},
    }
    paths = [*files, ".", "", "~", "a.yaml/", "missing/../a.yaml", "loop.yaml", "*.yaml", "a\0", "n" * 300]
    (folder / "loop.yaml").symlink_to("loop.yaml")
    while True:
        chosen = chance.choice(list(files))
        for name, data in files.items():
            text = damaged_json(chance, data, paths) if name == chosen else json.dumps(data)
            (folder / name).write_text(text)
        try:
            loaded = load_scenarios([chance.choice([folder / "a.yaml", folder / "[a-d].yaml"])])
        except UserError as error:
            assert ".yaml" in str(error)
            loaded = []
        yield bool(loaded)


async def seals(chance, folder):
    seal = Seal(folder)
    for part, name in (("run.json", ""), ("trials/a/1", "/evidence.json"), ("trials/a/2", "/evidence.json")):
        with seal.saving(part):
            Path(folder, part + name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, part + name).write_text("{}")
    samples = [(folder / SEAL_FILE).read_text(), seal.signed_bytes.decode()]
    while True:
        text = damaged_text(chance, chance.choice(samples), [*WORDS, "\n# saving ", "\n# saved\n", "../"])
        (folder / SEAL_FILE).write_text(text)
        check = Seal(folder).check()
        intact = not (check.altered or check.added or check.removed)
        assert not intact or check.digest == seal.digest, text
        yield intact


FUZZERS = {
    imap_commands: 200,
    odata_urls: 150,
    odata_writes: 100,
    odata_metadata: 12,
    graphql_requests: 40,
    traces: 10,
    cassettes: 12,
    includes: 25,
    seals: 50,
}
"""With the number of inputs in the quick run."""


@pytest.mark.parametrize("times", [1, pytest.param(30, marks=pytest.mark.extended)])
@pytest.mark.parametrize("fuzzer", FUZZERS)
async def test_damaged_input_is_served_or_refused(fuzzer, times, tmp_path):
    inputs = fuzzer(random.Random(times), tmp_path)
    accepted = Counter([await anext(inputs) for _ in range(FUZZERS[fuzzer] * times)])
    await inputs.aclose()
    assert accepted.keys() == {True, False}
