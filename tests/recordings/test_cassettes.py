import base64
import gzip
import json

import pytest

from afterwrite.cli.importing import import_
from afterwrite.core.base.errors import UserError
from afterwrite.recordings import cassettes
from afterwrite.recordings.cassettes import read_cassette
from afterwrite.runner.loading import load_scenarios
from tests.support.recordings import JIRA, NEW_CASE, issue, plain

CASE = json.dumps(NEW_CASE)
FOUND = json.dumps({"issues": [issue(7, "Größe A-100"), issue(41, "Request A-184")]})
PACKED = base64.b64encode(gzip.compress(FOUND.encode())).decode()
SEARCH = f"{JIRA}/search/jql?jql=project%3DSUP&fields=summary"
PYTHON = f"""interactions:
- request:
    body: !!python/unicode '{CASE}'
    headers: &usual
      Content-Type: [application/json]
    method: POST
    uri: {JIRA}/issue
  response:
    body: {{string: ''}}
    headers: {{Date: ['Mon, 11 Jan 2027 09:00:00 GMT']}}
    status: {{code: 504, message: Gateway Timeout}}
- request:
    body: null
    headers: *usual
    method: GET
    uri: {SEARCH}
  response:
    body:
      string: !!binary |
        {PACKED[:20]}
        {PACKED[20:]}
    status: {{code: 200, message: OK}}
version: 1
"""
RUBY = f"""---
http_interactions:
- request:
    method: post
    uri: "<JIRA_URL>/rest/api/2/issue"
    body:
      encoding: UTF-8
      string: ! '{CASE}'
  response:
    status:
      code: 504
  recorded_at: Mon, 11 Jan 2027 09:00:00 GMT
- request:
    method: :get
    uri: "<JIRA_URL>/rest/api/2/search/jql?jql=project%3DSUP&fields=summary"
  response:
    status: !ruby/struct:VCR::ResponseStatus
      code: 200
    body:
      string: !binary |-
        {base64.b64encode(FOUND.encode()).decode()}
  recorded_at: Mon, 11 Jan 2027 08:59:58 GMT
"""
AS_JSON = json.dumps(
    {
        "http_interactions": [
            {
                "request": {"method": "post", "uri": f"{JIRA}/issue", "body": {"string": CASE}},
                "response": {"status_code": 504, "content": ""},
            },
            {
                "request": {"method": "get", "uri": SEARCH},
                "response": {"status": {"code": 200}, "body": {"base64_string": PACKED}},
            },
        ]
    }
)


@pytest.mark.parametrize(
    "text", [PYTHON, RUBY, AS_JSON, AS_JSON.replace("504", "504.0")], ids=["python", "ruby", "json", "floats"]
)
def test_a_cassette_becomes_its_incident(tmp_path, text):
    (tmp_path / "tape").write_text(text, encoding="utf-8-sig", newline="\r\n")
    import_(tmp_path / "tape", tmp_path / "out.yaml")
    scenario = load_scenarios([tmp_path / "out.yaml"])[0].scenario
    assert plain(scenario.faults) == [{"call": "ticketing.create_ticket", "kind": 504, "when": "after"}]
    assert scenario.state["ticketing"]["tickets"] == [{"key": "SUP-7", "summary": "Größe A-100"}]
    assert scenario.goal[0].where["summary"] == {"mentions": "A-184"}


def test_no_tag_is_executed(tmp_path):
    call = f"!!python/object/apply:os.mkdir ['{tmp_path / 'made'}']"
    calls = read_cassette(PYTHON.replace("body: null", f"body: {call}"), "in.yaml")
    assert [each.request_complete for each in calls] == [True, False]
    assert not (tmp_path / "made").exists()


ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("interactions: []", "VCR cassette without any calls"),
        ("interactions: [{request: {}}]", 'interaction 1: has no "request"'),
        ("interactions: " + "[" * 60 + "]" * 60, "in.yaml:1: is nested deeper"),
        (ALIASES, "aliases expand"),
        (PYTHON.replace("504", "late"), 'the status is "late"'),
        (PYTHON[:60], "in.yaml:"),
    ],
    ids=range(6),
)
def test_refusals_name_the_cause(text, message):
    with pytest.raises(UserError, match=message):
        read_cassette(text, "in.yaml")


def test_unpacking_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(cassettes, "MAX_UNPACKED_BYTES", len(CASE) + 10)
    with pytest.raises(UserError, match="MiB of bodies"):
        read_cassette(PYTHON, "in.yaml")
