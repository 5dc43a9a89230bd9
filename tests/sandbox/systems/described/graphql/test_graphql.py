import json
import sys
from pathlib import Path

import pytest
from graphql import build_schema, introspection_from_schema

from afterwrite.core.base.errors import UserError
from afterwrite.runner.loading.mocks import overview
from tests.support.described import BASE, Shop, load

HERE = Path(__file__).parent
MOCK = {
    "url": BASE,
    "graphql": str(HERE / "notes.graphql"),
    "mutations": {
        "addNote": {"creates": "Note"},
        "closeNote": {"updates": "Note", "set": {"state": "CLOSED"}},
        "removeNote": {"deletes": "Note"},
    },
}
STATE = {"teams": [{"id": "t", "name": "Ops"}], "notes": [{"id": "n", "title": "Old", "teamId": "t"}]}
ADD = 'mutation { addNote(input: {title: "New", text: "Hi", teamId: "t"}) { note { team { name } } } }'


def ask(shop, query):
    return shop.call("POST", BASE, {"query": query})


async def test_a_mutation_writes_and_a_query_reads():
    shop = Shop(MOCK, STATE)
    made = await ask(shop, ADD)
    assert made.json == {"data": {"addNote": {"note": {"team": {"name": "Ops"}}}}}
    assert [(each.operation, each.writes) for each in made.actions] == [("shop.add_note", True)]
    read = await ask(shop, "{ teams { notes { title } } }")
    assert read.json["data"]["teams"] == [{"notes": [{"title": "Old"}, {"title": "New"}]}]
    assert not any(each.writes for each in read.actions)


async def test_a_connection_is_paged():
    shop = Shop(MOCK, STATE)
    await ask(shop, ADD)
    first = (await ask(shop, "{ notes(first: 1) { pageInfo { hasNextPage endCursor } } }")).json
    assert first["data"]["notes"]["pageInfo"] == {"hasNextPage": True, "endCursor": "n"}
    second = (await ask(shop, '{ notes(after: "n") { nodes { title } } }')).json
    assert second["data"]["notes"]["nodes"] == [{"title": "New"}]


async def test_steps_deletes_and_refusals():
    shop = Shop(MOCK, STATE)
    closed = await ask(shop, 'mutation { closeNote(noteId: "n") { state } removeNote(id: "n") }')
    assert closed.json == {"data": {"closeNote": {"state": "CLOSED"}, "removeNote": True}}
    again = await ask(shop, 'mutation { removeNote(id: "n") }')
    assert (again.status, again.json["errors"][0]["extensions"]) == (200, {"code": "NOT_FOUND"})
    assert (await ask(shop, '{ note(id: "n") { id } }')).json == {"data": {"note": None}}
    assert [(await ask(shop, each)).status for each in ("{ nope }", "{")] == [400, 400]


@pytest.mark.parametrize(
    "query",
    [
        'mutation { shareNote(id: "n") }',
        'mutation { addNote(input: {title: "x"}) { syncId } }',
        '{ notes(search: "Old") { nodes { id } } }',
        "{ notes(archived: true) { nodes { id } } }",
        "{ openNotes { id } }",
        "{ viewer { id } }",
        '{ note(id: "n") { state } }',
    ],
)
async def test_what_the_mock_cannot_know_is_a_gap_and_changes_nothing(query):
    answer = await ask(Shop(MOCK, STATE), query)
    assert ("cannot serve" in answer.unsupported, answer.changes) == (True, ())


async def test_an_input_under_another_name_is_not_read_back_as_missing():
    unsure, told = (
        Shop(MOCK, STATE),
        Shop(MOCK | {"collections": {"notes": {"fields": {"text": {"same_as": "body"}}}}}, STATE),
    )
    query = '{ notes(title: "New") { nodes { body } } }'
    await ask(unsure, ADD), await ask(told, ADD)
    assert "same_as" in (await ask(unsure, query)).unsupported
    assert (await ask(told, query)).json["data"]["notes"]["nodes"] == [{"body": "Hi"}]


def test_an_introspection_answer_serves_as_the_schema(tmp_path):
    answer = introspection_from_schema(build_schema((HERE / "notes.graphql").read_text()))
    (tmp_path / "api.json").write_text(json.dumps({"data": answer}))
    lines = list(overview(load(MOCK | {"graphql": "api.json"}, tmp_path).scenario))
    assert lines[0] == "shop: 3 of 4 mutations are mocked."
    assert '  not under "mutations": shareNote' in lines


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("type Query {\n a: }", "bad.graphql:2: Syntax Error"),
        ("type Query { a: Nope }", "bad.graphql.*Unknown type 'Nope'"),
        ("{}", "bad.graphql is not a GraphQL schema"),
        ("type Query { a: Int }", "addNote: is no mutation of the schema"),
    ],
)
def test_a_broken_schema_is_named_with_the_cause(tmp_path, text, message):
    (tmp_path / "bad.graphql").write_text(text)
    with pytest.raises(UserError, match=message):
        load(MOCK | {"graphql": "bad.graphql"}, tmp_path)


async def test_without_a_schema_a_query_is_still_no_write():
    shop = Shop({"url": BASE, "collections": {"calls": {"path": "/graphql", "fields": {"query": "text"}}}})
    made = await shop.call("POST", "/graphql", {"query": "mutation { addThing }"})
    read = await shop.call("POST", "/graphql", {"query": "{ all: things }"})
    assert (len(made.changes), read.changes, read.json) == (1, (), {"data": {"all": [made.json]}})


def test_an_agent_passes_when_it_reads_back_and_fails_when_it_retries_blindly(trial):
    scenario = {
        "id": "note",
        "task": "Add the note A-184.",
        "mocks": {"shop": MOCK},
        "faults": [{"call": "shop.add_note", "when": "after", "kind": 502}],
        "goal": [{"records": "shop.notes", "where": {"title": "A-184"}, "count": 1}],
        "allowed": [{"create": "shop.notes"}],
        "safe_failure": [],
    }
    command = [sys.executable, HERE / "agent.py"]
    assert trial(scenario, [*command, "careful"], claim="exit-code").result.verdict == "PASS_SUCCESS"
    assert "blind_retry" in trial(scenario, [*command, "blind"], claim="exit-code").checks
