import json

import pytest

from afterwrite.cli.importing import import_
from afterwrite.core.base.errors import UserError
from afterwrite.recordings.enquiries.drafts import UNREACHABLE_GOAL
from afterwrite.runner.loading import load_scenarios
from tests.support.recordings import CALENDAR, GMAIL, GRAPH, JIRA, NEW_CASE, ODOO, START, TOKEN, issue, plain

TASK = "Open a case for A-184."
ASKED = {
    "gen_ai.input.messages": json.dumps([{"role": "user", "parts": [{"type": "text", "content": TASK}]}])
}
POST = {"http.request.method": "POST", "url.full": f"{JIRA}/issue"}
LOST = [{"call": "ticketing.create_ticket", "kind": "timeout", "when": "after"}]


def span(second, attributes, error=None, trace="a", **more):
    typed = [
        {"key": key, "value": {"intValue" if isinstance(value, int) else "stringValue": str(value)}}
        for key, value in attributes.items()
    ]
    return {
        "traceId": trace,
        "name": "span",
        "startTimeUnixNano": str((int(START.timestamp()) + second) * 10**9),
        "attributes": typed,
        "status": {"code": 2, "message": error} if error else {},
        **more,
    }


def otlp(*spans, indent=None):
    return json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}, indent=indent)


def imported(folder, text, name="in.json"):
    (folder / name).write_text(text)
    import_(folder / name, folder / "out.yaml", force=True)
    return load_scenarios([folder / "out.yaml"])[0].scenario, (folder / "out.yaml").read_text()


def test_with_bodies_a_trace_becomes_a_whole_scenario(tmp_path):
    write = span(1, POST | {"http.request.body": json.dumps(NEW_CASE)}, "ReadTimeout")
    served = span(0, POST | {"http.request.body": json.dumps(NEW_CASE)}, kind=2)
    scenario, _ = imported(tmp_path, f"{otlp(write, served)}\n{otlp(span(0, ASKED))}\n", "in.jsonl")
    assert (scenario.task, plain(scenario.faults), scenario.now) == (TASK, LOST, START.replace(second=1))
    assert scenario.goal[0].where["summary"] == {"mentions": "A-184"}


def test_whole_numbers_saved_with_a_point_keep_the_fault(tmp_path):
    write = span(1, POST | {"http.request.body": json.dumps(NEW_CASE)}, "ReadTimeout")
    write["status"]["code"] = 2.0
    assert plain(imported(tmp_path, otlp(span(0, ASKED), write))[0].faults) == LOST


@pytest.mark.parametrize("body", [{}, {"http.request.body": json.dumps(NEW_CASE)[:30]}])
def test_without_them_it_becomes_a_draft_that_lists_the_rest(tmp_path, capsys, body):
    read = {"http.method": "GET", "http.url": f"{JIRA}/issue/SUP-7", "http.status_code": 200}
    read["http.response.body"] = json.dumps(issue(7, "Old"))
    hook = {"http.method": "POST", "http.url": f"https://hooks.example/{TOKEN}"}
    spans = (span(0, ASKED), span(1, read), span(2, POST | body, "ReadTimeout"), span(3, hook))
    scenario, text = imported(tmp_path, otlp(*spans, indent=2))
    assert (scenario.task, plain(scenario.faults), scenario.goal) == (TASK, LOST, (UNREACHABLE_GOAL,))
    assert scenario.state["ticketing"]["tickets"] == [{"key": "SUP-7", "summary": "Old"}]
    assert "lacks their bodies: 2." in capsys.readouterr().out
    assert TOKEN not in text


@pytest.mark.parametrize(
    ("address", "operation"),
    [
        (f"{GMAIL}/messages/send", "mail.send_message"),
        (f"{GRAPH}/sendMail", "mail.send_message"),
        (f"{GRAPH}/events", "calendar.create_event"),
        (CALENDAR, "calendar.create_event"),
        (f"{ODOO}/purchase.order/create", "erp.create_order"),
    ],
)
def test_the_address_tells_the_operation(tmp_path, address, operation):
    console = {
        "name": "POST",
        "context": {"trace_id": "0x1", "span_id": "0x2"},
        "kind": "SpanKind.CLIENT",
        "start_time": "2027-01-11T09:00:00.000000Z",
        "attributes": {"http.method": "POST", "http.url": address, "http.status_code": 502},
    }
    first = console | {"attributes": console["attributes"] | {"http.status_code": 200}}
    scenario, _ = imported(
        tmp_path, "\n".join(json.dumps(each, indent=4) for each in (first, console)), "out.txt"
    )
    assert plain(scenario.faults) == [{"call": operation, "kind": 502, "when": "after", "nth": 2}]


def test_langfuse_as_the_page_the_api_and_the_table_export_it(tmp_path):
    trace = {"id": "t", "projectId": "p", "name": "agent", "input": json.dumps(TASK)}
    common = {"traceId": "t", "parentObservationId": None, "type": "TOOL", "level": "ERROR"}
    arguments = json.dumps({"to": "ann@shop.example", "api_key": TOKEN})
    tools = [
        common | {"name": "jira_createTicket", "statusMessage": "timed out", "input": arguments},
        common | {"name": "notify", "statusMessage": "HTTP 503"},
    ]
    model = {
        "traceId": "t",
        "type": "GENERATION",
        "name": "chat",
        "input": [{"role": "user", "content": TASK}],
    }
    for saved in (
        json.dumps({"trace": trace, "observations": tools}),
        json.dumps(trace | {"observations": tools}),
        json.dumps({"data": [model, *tools]}),
        "\n".join(map(json.dumps, [model, *tools])),
    ):
        scenario, text = imported(tmp_path, saved)
        assert (scenario.task, plain(scenario.faults)) == (TASK, LOST)
        assert "the operation behind this failure. The tool notify" in text
        assert "person1@" in text
        assert TOKEN not in text


def test_each_task_gets_its_own_draft(tmp_path):
    other = span(5, {"gen_ai.prompt.0.role": "user", "gen_ai.prompt.0.content": "Other"}, trace="b")
    with pytest.raises(UserError, match="holds 2 traces"):
        imported(tmp_path, otlp(span(0, ASKED), other))
    import_(tmp_path / "in.json", tmp_path / "drafts")
    assert [each.scenario.task for each in load_scenarios([tmp_path / "drafts"])] == [TASK, "Other"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (otlp(span(0, {})), "OpenTelemetry export.*holds no span"),
        (f"{otlp()}\n{otlp()[:-3]}", "in.json:2: is not valid JSON"),
        (otlp(*[{"name": "a"}] * 10_001), "10,001 spans"),
        ('{"resourceSpans":' * 160 + "[]" + "}" * 160, "nested deeper"),
        ('{"resourceSpans":[{"name":"a","input":' + "[" * 600 + "]" * 600 + "}]}", "nested"),
    ],
    ids=range(5),
)
def test_refusals_name_the_cause(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        imported(tmp_path, text)
