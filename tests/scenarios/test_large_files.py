"""The quick ways through a large file give what the YAML builder gives: values, lines and refusals."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from afterwrite.core.base.errors import UserError
from afterwrite.scenarios import parsing
from afterwrite.scenarios.document import parse_document, read_document
from afterwrite.scenarios.including import with_fragments
from tests.support.counting import counted

PIECES = [*"a :,?#[]{}'ü😀\u2028\x85\x7f\ufdd0\ufeff", "u\u0308", "<<", "08:30", " #1", "“", "”"]
PIECES += [
    r"\"",
    "\\\\",
    r"\n",
    r"\/",
    r"\u0000",
    r"\u0308",
    r"\ud83d",
    r"\ude00",
    r"\ud83d\ude00",
    r"\u003a",
]
WORDS = ["1", "-0", "1.10", "1.5", "1e5", "-7", "1" * 30, "0123", "true", "null", "NaN", "nuts"]
spaces = st.sampled_from(["", "", " ", "\n", "\n  ", "\n\t"])
texts = st.lists(st.sampled_from(PIECES) | st.just("a"), max_size=3).map(lambda each: f'"{"".join(each)}"')


def containers(values):
    items = st.tuples(spaces, values, spaces).map("".join)
    pairs = st.tuples(spaces, texts, st.just(":"), items).map("".join)
    return st.one_of(
        st.lists(items, max_size=3).map(lambda each: f"[{','.join(each)}]"),
        st.lists(pairs, max_size=3).map(lambda each: f"{{{','.join(each)}}}"),
    )


def with_lines(document, value, at=()):
    members = value.items() if isinstance(value, dict) else enumerate(value if type(value) is list else ())
    inside = [with_lines(document, each, (*at, key)) for key, each in members]
    return at, repr(value), document.line(at), document.is_blank(at), inside


def outcome(text, **limits):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in limits.items():
            patch.setattr(parsing, name, value)
        try:
            document = parse_document(text, "file")
        except UserError as error:
            return str(error)
    return with_lines(document, document.data)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(["", "\n "]), containers(st.recursive(texts | st.sampled_from(WORDS), containers)))
def test_json_is_read_as_yaml_reads_it(before, text):
    large = {"_SMALL": 0, "MAX_DEPTH": 3}
    assert outcome(before + text, **large) == outcome(before + text, **large, _as_json=lambda *_: None)


def test_the_short_way_for_usual_values_changes_nothing(monkeypatch):
    texts = [
        "a: 1\nb: '1'\nc: 08:30\nd:\ne: &x text\nf: *x\ng: !!str 5\nh: {mail:}\ni: [1, {j: null}]\n",
        "x: &x {a: 1, b: 2}\ny:\n  <<: *x\n  b: 3\n  '<<a': 1\n",
        "a: 1\nb: 2\na: 3\n",
        "a: Order #12\n",
        "a: !unknown 1\n",
    ]
    quick = list(map(outcome, texts))
    monkeypatch.setattr(parsing._Builder, "_usual_scalar", lambda *_: False)
    assert quick == list(map(outcome, texts))


@pytest.mark.parametrize("rows", range(7, 12))
@pytest.mark.parametrize("most", range(50, 55))
def test_json_meets_the_limit_at_the_same_value(rows, most):
    text = json.dumps([{"a": []}] * rows, indent=1)
    quick = outcome(text, _SMALL=0, MAX_VALUES=most)
    assert isinstance(quick, str) == isinstance(outcome(text, MAX_VALUES=most), str)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("- a: 1\n" * 40_000, range(25_000, 25_100)),
        (json.dumps([{"a": 1}] * 40_000, indent=1), range(74_990, 75_010)),
        ("- a\n" * 10_000 + "- [a, b, c, d, e, f, g, h]\n" * 20_000, range(19_000, 30_001)),
    ],
    ids=["yaml", "json", "uneven"],
)
def test_too_many_values_are_refused_with_a_line_by_which_there_are(monkeypatch, text, lines):
    built = counted(monkeypatch, parsing._Builder, "build")
    name, line, message = outcome(text, MAX_VALUES=100_000).split(":")
    assert (name, message) == ("file", " holds more than the limit of 100,000 values by this line.")
    assert int(line) in lines
    assert not built


def test_a_large_json_fragment_keeps_its_lines(tmp_path, monkeypatch):
    seed = {"state": {"mail": {"messages": [{"subject": f"B-{n}"} for n in range(9_000)]}}}
    (tmp_path / "seed.json").write_text(json.dumps(seed, indent=1))
    (tmp_path / "main.yaml").write_text("include: [seed.json]\nstate: {mail: {messages: [{subject: A}]}}\n")
    built = counted(monkeypatch, parsing._Builder, "build")
    document = with_fragments(read_document(tmp_path / "main.yaml"))
    assert len(built) == 1
    described = document.describe(("state", "mail", "messages", 100, "subject"), "is odd.")
    assert described.endswith("seed.json:306: state.mail.messages[100].subject: is odd.")
