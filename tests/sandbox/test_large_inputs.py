"""Large attachments, seeds and files cost in proportion. These count allocations and calls, never time."""

import base64
import io
import json
import random
from email.message import EmailMessage

import pytest

from afterwrite.core.base import bulk, long_lines
from afterwrite.core.base.errors import ContentError, UserError
from afterwrite.core.base.files import read_json, write_json
from afterwrite.core.base.wire import Request, from_base64
from afterwrite.proxy import recorder
from afterwrite.sandbox.engine.transaction import Transaction
from afterwrite.sandbox.systems.mail.parsing import parse_mail
from afterwrite.sandbox.systems.ticketing import rules
from afterwrite.sandbox.systems.ticketing.faces.jira.forms import form_parts
from afterwrite.scenarios import parsing
from tests.support.counting import allocating_at_most, counted
from tests.support.stories import GMAIL, JIRA, Story

DATA = random.Random(0).randbytes(3_000_001)


def mail_with(data):
    mail = EmailMessage()
    mail["To"], mail["Subject"] = "sales@acme.example", "A-184"
    mail.set_content("See the drawing.")
    mail.add_attachment(data, "application", "pdf", filename="A-184.pdf")
    return mail


def test_a_mail_is_read_without_many_copies_of_its_attachment():
    parse_mail(bytes(mail_with(b"\0")))
    mail = bytes(mail_with(DATA))
    with allocating_at_most(3 * len(DATA)):
        content = parse_mail(mail)
    assert (content.body, [each.data for each in content.files]) == ("See the drawing.", [DATA])


def test_long_base64_that_is_no_attachment_is_kept():
    text = "Pumps and valves. " * 30_000
    mail = b"Content-Transfer-Encoding: base64\n\n" + base64.encodebytes(text.encode())
    assert parse_mail(mail).body == text.strip()


async def test_an_attachment_counts_once_towards_the_limit(monkeypatch):
    monkeypatch.setattr(recorder, "MAX_CHARACTERS", 1_000_000)
    story, raw = Story(), base64.urlsafe_b64encode(bytes(mail_with(DATA[:500_000]))).decode()
    await story.call("POST", f"{GMAIL}/messages/send", {"raw": raw})
    evidence = await story.evidence()
    assert not evidence.problems
    [copy] = (each.after for each in evidence.changes if each.collection == "mail.messages")
    assert base64.b64decode(copy["files"][0]["base64"]) == DATA[:500_000]


@pytest.mark.parametrize("inside", [b"", b"x--edge\r\n\r\n"])
def test_a_long_part_of_a_form_is_read_whole(inside):
    content = inside + DATA[:500_000]
    body = b'--edge\r\nContent-Disposition: form-data; name="file"\r\n\r\n' + content + b"\r\n--edge--\r\n"
    request = Request("POST", "", "/", {"content-type": "multipart/form-data; boundary=edge"}, body)
    assert [bytes(each) for _, each in form_parts(request)] == [content]


def test_long_texts_are_saved_in_pieces(tmp_path):
    value = {"b": ['"\n' + "x" * 4_000_000] * 2, "a": "ü" * (bulk.PIECE + 1)}
    with allocating_at_most(4_000_000):
        write_json(tmp_path / "saved.json", value)
    assert json.loads((tmp_path / "saved.json").read_bytes()) == value
    pieces = bulk.json_pieces(value, lambda it: json.dumps(it, sort_keys=True).encode())
    assert b"".join(pieces) == json.dumps(value, sort_keys=True).encode()


def test_a_saved_attachment_is_read_once_however_often_it_stands_there(tmp_path):
    value = {"a": "x" * 8_000_000, "b": [{"c": 1}, "x" * 8_000_000]}
    write_json(tmp_path / "saved.json", value)
    with allocating_at_most(12_000_000):
        read = read_json(tmp_path / "saved.json")
    assert read == value


@pytest.mark.parametrize("layout", [{"indent": 1}, {"indent": 1, "ensure_ascii": False}, {"indent": 0}, {}])
def test_long_lines_are_read_as_json_reads_them(monkeypatch, layout):
    monkeypatch.setattr(long_lines, "PIECE", 32)
    chance, lifted = random.Random(0), {}

    def text():
        return "".join(
            chance.choices(['"', "\\", "\n", "a", "ü", "😀", '": "', ","], k=chance.choice([0, 2, 90]))
        )

    for _ in range(200):
        value = {"a": text(), "b": [text(), {"c": text()}, text()], text(): 10**70 * chance.choice([0, 0, 1])}
        data = json.dumps(value, **layout).encode()
        assert long_lines.load_json_file(io.BytesIO(data), lifted) == value
        with pytest.raises(ValueError):
            long_lines.load_json_file(io.BytesIO(data[: chance.randrange(len(data))]), {})
    assert bool(lifted) == bool(layout)


async def test_an_uploaded_file_is_judged_without_copies_of_it():
    state = {"ticketing": {"tickets": [{"key": "SUP-1", "summary": "Pumps"}]}}
    goal = [{"records": "ticketing.attachments"}]
    story = Story(state=state, goal=goal, allowed=[{"create": "ticketing.attachments"}])
    head = b'--edge\r\nContent-Disposition: form-data; name="file"; filename="a.pdf"\r\n\r\n'
    headers = {"content-type": "multipart/form-data; boundary=edge", "x-atlassian-token": "no-check"}
    await story.call("POST", f"{JIRA}/issue/SUP-1/attachments", head + DATA + b"\r\n--edge--\r\n", headers)
    with allocating_at_most(len(DATA)):
        assert await story.judged() == "PASS_SUCCESS"


@pytest.mark.parametrize(
    ("odd", "message"),
    [({"summary": "a\nb"}, "newline"), ({"labels": ["a b"]}, "spaces"), ({"parent": "SUP-9"}, "SUP-9")],
)
def test_a_mistake_in_one_of_many_alike_tickets_is_found(odd, message):
    tickets = [{"key": "SUP-1", "summary": "Pumps"}, {"key": "SUP-2", "summary": "Pumps", **odd}]
    with pytest.raises(ContentError, match=message) as raised:
        Story(state={"ticketing": {"tickets": tickets}})
    assert raised.value.location[:4] == ("state", "ticketing", "tickets", 1)


def test_replies_and_series_are_seeded_without_searching_the_earlier_ones(monkeypatch):
    searched = [counted(monkeypatch, Transaction, name) for name in ("all", "among")]
    mails = [{"message_id": f"<{n}@acme>", "in_reply_to": f"{n - 1}@acme"} for n in range(20)]
    events = [{"recurrence": "RRULE:FREQ=DAILY;COUNT=2"}] * 20
    story = Story(state={"ticketing": {}, "mail": {"messages": mails}, "calendar": {"events": events}})
    records = story.prepared.world.records
    assert len({each["thread"] for each in records["mail.messages"].values()}) == 1
    assert len(records["calendar.occurrences"]) == 40
    assert sum(map(len, searched)) < 20


def test_base64_in_pieces_is_base64(monkeypatch):
    monkeypatch.setattr(bulk, "PIECE", 6)
    for size in range(20):
        data = DATA[:size]
        assert bulk.to_base64(bulk.pieces_of(data)) == base64.b64encode(data).decode()
        assert bulk.joined(bulk.decoded_pieces(base64.encodebytes(data))) == data
        bare = base64.urlsafe_b64encode(data).decode().rstrip("=")
        assert bulk.joined(bulk.decoded_pieces(bare, either_alphabet=True)) == from_base64(bare) == data
    for bad in ("QQ==QUJD", "QUJ", "QU!D", "QUJDü"):
        with pytest.raises(ValueError):
            bulk.joined(bulk.decoded_pieces(bad))


@pytest.mark.parametrize("text", ["- a: 1\n" * 40_000, json.dumps([{"a": 1}] * 40_000)], ids=["yaml", "json"])
def test_too_many_values_are_refused_before_any_is_built(monkeypatch, text):
    monkeypatch.setattr(parsing, "MAX_VALUES", 100_000)
    built = counted(monkeypatch, parsing._Builder, "_scalar")
    with pytest.raises(UserError, match="limit of 100,000 values"):
        parsing.parse_yaml(text, "large.yaml")
    assert not built


def test_counting_values_does_not_hang_in_deep_nesting():
    with pytest.raises(UserError, match="nested deeper"):
        parsing.parse_yaml("[" * 2_000_000, "deep.yaml")


def test_a_seeded_ticket_is_validated_once(monkeypatch):
    validated = counted(monkeypatch, rules, "changed")
    tickets = [{"key": f"SUP-{n}", "summary": "Pumps"} for n in range(1, 30)]
    story = Story(state={"ticketing": {"tickets": tickets}, "mail": {}})
    assert not validated
    assert story.prepared.world.records["ticketing.projects"]["SUP"]["first_number"] == 30
