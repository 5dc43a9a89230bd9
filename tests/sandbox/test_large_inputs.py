"""Large attachments, seeds and files cost in proportion. These count allocations and calls, never time."""

import base64
import json
import random
from email.message import EmailMessage

import pytest

from afterwrite.core.base import bulk
from afterwrite.core.base.errors import UserError
from afterwrite.core.base.files import write_json
from afterwrite.core.base.wire import Request, from_base64
from afterwrite.proxy import recorder
from afterwrite.sandbox.systems.mail.parsing import parse_mail
from afterwrite.sandbox.systems.ticketing import rules
from afterwrite.sandbox.systems.ticketing.faces.jira.forms import form_parts
from afterwrite.scenarios import parsing
from tests.support.counting import allocating_at_most, counted
from tests.support.stories import GMAIL, Story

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
