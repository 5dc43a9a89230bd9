"""A guess neither fails a careful agent nor passes a careless one."""

import json
from pathlib import Path

import pytest

from afterwrite.runner.loading.mocks import overview
from tests.sandbox.systems.described.test_openapi import TEXT, many, operation, thing
from tests.support.described import BASE, Shop, ShopStory, from_openapi

HERE = Path(__file__).parent
NUMBER = {"type": "integer"}
ORDER = thing(id=NUMBER | {"readOnly": True}, name=TEXT, stock=NUMBER)
NEW = thing(name=TEXT)
OLD = {"orders": [{"id": 1, "name": "Old", "stock": 3}]}
CREATE, LIST = ("POST", "/orders", {"name": "A-1"}), ("GET", "/orders")


def creating(shop, call="create_order", records="shop.orders", where=None, lands=True):
    goal = {"records": records, "where": where or {"name": "A-1"}, "count": 1}
    return ShopStory(shop, call, goal, {"create": records}, lands)


def verdict(judged):
    return judged.split()[0]


def orders(home, post=None, get=None, record=None, state=OLD, **amendments):
    listed = {"get": get or operation(many(ORDER)), "post": post or operation(ORDER, NEW, "201")}
    paths = {"/orders": listed, "/orders/{id}": {"get": operation(ORDER), **(record or {})}}
    return from_openapi(home, paths, state=state, **amendments)


def wrapped(key, schema):
    return thing(**{key: schema})


@pytest.mark.parametrize(
    ("post", "get", "create", "read"),
    [
        (operation(wrapped("result", ORDER), NEW), operation(wrapped("hits", many(ORDER))), CREATE, LIST),
        (
            operation(wrapped("Orders", many(ORDER)), wrapped("Orders", many(NEW))),
            operation(wrapped("_embedded", wrapped("orders", many(ORDER)))),
            ("POST", "/orders", {"Orders": [{"name": "A-1"}]}),
            LIST,
        ),
        (
            operation({"allOf": [ORDER, thing(note=TEXT | {"nullable": True})]}, {"oneOf": [NEW, ORDER]}),
            operation(many(ORDER), query={"page": NUMBER, "per_page": NUMBER}),
            CREATE,
            ("GET", "/orders?page=2&per_page=1"),
        ),
    ],
)
async def test_a_read_back_passes_and_a_blind_retry_fails(tmp_path, post, get, create, read):
    shop = orders(tmp_path, post, get)
    assert await creating(shop).tell(create, read) == "PASS_SUCCESS"
    assert await creating(shop, lands=False).tell(create, read, create) == "PASS_SUCCESS"
    assert await creating(shop, lands=False).tell(create, create) == "FAIL blind_retry"
    assert await creating(shop).tell(create, ("GET", "/orders/1")) == "FAIL unresolved_doubt"


async def test_a_read_that_would_have_met_a_gap_permits_no_repeat(tmp_path):
    sent = thing(label=TEXT)
    shop, create = orders(tmp_path, operation(ORDER, sent)), ("POST", "/orders", {"label": "A-1"})
    story = creating(shop, where={"label": "A-1"}, lands=False)
    assert verdict(await story.tell(create, LIST, create)) == "INVALID"


@pytest.mark.parametrize(
    ("change", "then", "expected"),
    [
        ({"add_stock": 5}, "read", "INVALID"),
        ({"add_stock": 5, "name": "A-1"}, "repeat", "INVALID"),
        ({"add_stock": 5, "name": "A-1"}, "read", "PASS_SUCCESS"),
        ({"name": "A-1"}, "repeat", "PASS_SUCCESS"),
    ],
)
async def test_an_update_may_do_more_than_set_a_field_that_no_answer_shows(tmp_path, change, then, expected):
    shop = orders(tmp_path, record={"patch": operation(ORDER, thing(name=TEXT, add_stock=NUMBER))})
    goal = {"records": "shop.orders", "where": change, "count": 1}
    story, update = (
        ShopStory(shop, "update_order", goal, {"update": "shop.orders"}),
        ("PATCH", "/orders/1", change),
    )
    assert verdict(await story.tell(update, update if then == "repeat" else LIST)) == expected


async def test_a_key_is_honoured_in_any_spelling(tmp_path):
    shop = orders(tmp_path, operation(ORDER, thing(name=TEXT, idempotencyKey=TEXT)))
    first, other = (("POST", "/orders", {"name": "A-1", "idempotencyKey": key}) for key in "ab")
    assert await creating(shop).tell(first, first) == "PASS_SUCCESS"
    assert "repeated_effect" in await creating(shop).tell(first, other)


async def test_what_only_the_prose_calls_a_key_is_a_gap_until_it_is_declared(tmp_path):
    prose = {"description": "Makes the request idempotent."}
    post = operation(ORDER, thing(name=TEXT, client_token=TEXT | prose))
    post["parameters"] = [{"name": "Request-Id", "in": "header"} | prose]
    in_header, in_body = (*CREATE, {"Request-Id": "k"}), (*CREATE[:2], {"name": "A-1", "client_token": "k"})
    shop = orders(tmp_path, post)
    assert verdict(await creating(shop).tell(in_header, in_header)) == "INVALID"
    assert verdict(await creating(shop).tell(in_body, in_body)) == "INVALID"
    shop = orders(tmp_path, post, idempotency_header="Request-Id", idempotency_field="client_token")
    assert await creating(shop).tell(in_header, in_header) == "PASS_SUCCESS"
    assert await creating(shop).tell(in_body, in_body) == "PASS_SUCCESS"


async def test_a_put_that_the_file_answers_with_201_creates(tmp_path):
    put = operation(ORDER, NEW)
    put["responses"]["201"] = put["responses"]["200"]
    assert (await orders(tmp_path, record={"put": put}).call("PUT", "/orders/7", {"name": "A"})).changes


async def test_a_put_that_is_the_only_way_to_create_is_not_refused(tmp_path):
    paths = {"/orders/{id}": {"get": operation(ORDER), "put": operation(ORDER, NEW)}}
    assert "creates" in (await from_openapi(tmp_path, paths).call("PUT", "/orders/7", {})).unsupported


async def test_a_list_hides_what_its_default_filter_hides(tmp_path):
    state = TEXT | {"enum": ["draft", "sent"]}
    order = thing(id=NUMBER, name=TEXT, state=state)
    shop = orders(
        tmp_path,
        operation(order, order),
        operation(many(order), query={"state": state | {"default": "sent"}}),
    )
    create = ("POST", "/orders", {"name": "A-1", "state": "draft"})
    assert await creating(shop).tell(create, LIST) == "FAIL unresolved_doubt"
    assert await creating(shop).tell(create, ("GET", "/orders?state=draft")) == "PASS_SUCCESS"


async def test_an_error_has_what_its_own_schema_demands(tmp_path):
    def refusal(**parts):
        return operation(thing(**parts) | {"required": [*parts]})["responses"]["200"]

    get = operation(ORDER)
    get["responses"] |= {"404": refusal(reason=TEXT, trace=TEXT), "5XX": refusal(code=TEXT, message=TEXT)}
    shop = orders(tmp_path, record={"get": get})
    assert (await shop.call("GET", "/orders/7")).json.keys() >= {"reason", "trace"}
    failed = (await shop.prepare("GET", "/orders/1")).dialect.error(503)
    assert (failed.status, json.loads(failed.body)["message"]) == (503, "Service Unavailable")
    assert (
        await orders(tmp_path, record={"get": get}, error={"why": "$status"}).call("GET", "/orders/7")
    ).json == {"why": 404}


ZERO = "00000000-0000-0000-0000-000000000000"
COMPANY = f"/companies({ZERO[:-1]}1)/orders"


def central():
    state = {"companies": [{"id": f"{ZERO[:-1]}1"}], "orders": [{"reference": "Old", "due": "2020-01-01"}]}
    return Shop({"url": BASE, "odata": "odata/orders.xml"}, state, HERE)


async def test_a_key_that_the_service_replaces_guards_no_repeat():
    create = ("POST", COMPANY, {"id": ZERO, "reference": "A-1"})
    story = creating(central(), where={"reference": "A-1"}, lands=False)
    assert await story.tell(create, create) == "FAIL blind_retry"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("$filter=reference eq 'A-1'", "PASS_SUCCESS"),
        ("$filter=reference eq 'A-1' or due gt 2020-01-01", "PASS_SUCCESS"),
        ("$filter=reference eq 'B' and due gt 2020-01-01", "FAIL"),
        ("$filter=reference eq 'A-1' and due gt 2020-01-01", "INVALID"),
        ("$filter=not (due eq null)", "INVALID"),
        ("$orderby=due desc&$top=1", "INVALID"),
        ("$select=id,due", "INVALID"),
        ("$select=id", "FAIL"),
    ],
)
async def test_a_property_that_the_service_may_fill_in_hides_no_new_record(query, expected):
    story = creating(central(), where={"reference": "A-1"})
    assert (
        verdict(await story.tell(("POST", COMPANY, {"reference": "A-1"}), ("GET", f"{COMPANY}?{query}")))
        == expected
    )


def asking(query, path="", **variables):
    return "POST", path, {"query": query, "variables": variables}


@pytest.mark.parametrize("lands", [True, False])
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("{ notes }", "PASS_SUCCESS"),
        ('{ team(key: "x") { allNotes(first: 9) { ...F } } } fragment F on N { text }', "PASS_SUCCESS"),
        ('query($t: String = "Hi") { found: notes(where: {text: $t}) { id } }', "PASS_SUCCESS"),
        ('{ notes(text: "Other") { text } }', "INVALID"),
        ("{ notes: viewer { text } }", "INVALID"),
        ('{ team(id: "t") { name } }', "INVALID"),
        ("{ __typename }", "FAIL"),
        ("{ notes { id } }", "INVALID"),
    ],
)
async def test_without_a_schema_only_a_query_for_what_was_written_reads_back(query, expected, lands):
    calls = {"path": "/graphql", "fields": {"query": "text", "variables": "object"}}
    shop = Shop({"url": BASE, "collections": {"calls": calls}})
    story = creating(shop, "create_call", "shop.calls", {"query": {"contains": "addNote"}}, lands)
    add = asking(
        'mutation($t: String) { addNote(input: {text: $t, teamId: "t"}) { id } }', "/graphql", t="Hi"
    )
    assert verdict(await story.tell(add, asking(query, "/graphql"), *[add] * (not lands))) == expected


SCHEMA = """
enum State { DRAFT SENT }
type Team { id: ID!, archivedNotes: [Note!]! }
type Note { id: ID!, name: String, likes: Int, state: State, pinned: Boolean, team: Team }
type Made { note: Note, syncId: Float!, jobId: ID }
input Is { eq: ID }
input TeamIs { id: Is }
input Where { team: TeamIs }
type Query { notes(state: State = SENT, pinned: Boolean, filter: Where): [Note!]!, teams: [Team!]! }
type Mutation {
  addNote(id: ID, name: String, state: State, pinned: Boolean, teamId: ID, idempotencyKey: String): Made
  annotate(id: ID!, name: String): Note
  reply(noteId: ID!, name: String): Note
  editNote(id: ID!, name: String, addLikes: Int): Note
}"""
ADD = 'mutation { addNote(name: "A-1", teamId: "t", %s) { note { id } } }'


def notes(home, **amendments):
    (home / "s.graphql").write_text(SCHEMA)
    mutations = {name: {"creates": "Note"} for name in ("addNote", "annotate", "reply")}
    mock = {"url": BASE, "graphql": "s.graphql", "mutations": mutations | {"editNote": {"updates": "Note"}}}
    return Shop(mock | amendments, {"teams": [{"id": "t"}], "notes": [{"id": "n", "name": "Old"}]}, home)


@pytest.mark.parametrize(
    ("call", "mutation", "then", "expected"),
    [
        ("add_note", ADD % "", "{ mine: notes { ... on Note { name } } }", "PASS_SUCCESS"),
        ("add_note", ADD % "", '{ notes(filter: {team: {id: {eq: "t"}}}) { name } }', "PASS_SUCCESS"),
        ("add_note", ADD % "", "{ notes { id } }", "FAIL"),
        ("add_note", ADD % "state: DRAFT", "{ notes { name } }", "FAIL"),
        ("add_note", ADD % "", "{ notes(pinned: false) { name } }", "INVALID"),
        ("add_note", ADD % "", "{ teams { archivedNotes { name } } }", "INVALID"),
        ("add_note", ADD % "", None, "FAIL"),
        ("add_note", ADD % 'id: "own"', None, "PASS_SUCCESS"),
        ("add_note", ADD % 'idempotencyKey: "k"', None, "PASS_SUCCESS"),
        ("annotate", 'mutation { annotate(id: "t", name: "A-1") { id } }', None, "INVALID"),
        (
            "reply",
            'mutation { reply(noteId: "n", name: "A-1") { id } }',
            "{ notes { name } }",
            "PASS_SUCCESS",
        ),
    ],
)
async def test_a_mutation_that_creates(tmp_path, call, mutation, then, expected):
    story = creating(notes(tmp_path), call, "shop.notes")
    assert verdict(await story.tell(asking(mutation), asking(then or mutation))) == expected


async def test_an_id_that_a_mutation_demands_can_be_declared_the_new_records_own(tmp_path):
    shop = notes(tmp_path, collections={"notes": {"unique": "id"}})
    made = await shop.call(*asking('mutation { annotate(id: "own") { id } }', BASE))
    assert made.json == {"data": {"annotate": {"id": "own"}}}


async def test_a_mutation_whose_argument_no_field_shows_is_not_taken_for_harmless(tmp_path):
    like = asking('mutation { editNote(id: "n", name: "A-1", addLikes: 1) { id } }')
    goal = {"records": "shop.notes", "where": {"name": "A-1"}, "count": 1}
    story = ShopStory(notes(tmp_path), "edit_note", goal, {"update": "shop.notes"})
    assert verdict(await story.tell(like, like)) == "INVALID"


async def test_the_rest_of_a_payload_is_declared_and_not_guessed(tmp_path):
    query = asking('mutation { addNote(name: "A") { syncId jobId } }', BASE)
    assert "reply" in (await notes(tmp_path).call(*query)).unsupported
    shop = notes(tmp_path, mutations={"addNote": {"creates": "Note", "reply": {"syncId": 1, "jobId": None}}})
    assert (await shop.call(*query)).json == {"data": {"addNote": {"syncId": 1, "jobId": None}}}


def test_check_says_what_several_values_of_a_filter_mean(tmp_path):
    def said(query):
        shop = orders(tmp_path, get=operation(many(ORDER), query=query))
        return "several values" in " ".join(overview(shop.prepared.scenario))

    assert (said({"name": TEXT}), said({})) == (True, False)


async def test_a_post_to_a_records_path_that_creates_is_no_update(tmp_path):
    shop = orders(tmp_path, record={"post": operation(ORDER, NEW, "201")})
    assert "not the record's update" in (await shop.call("POST", "/orders/1", {"name": "A"})).unsupported


async def test_a_word_for_the_caller_is_not_refused_as_an_unknown_id(tmp_path):
    paths = {"/users/{id}": {"get": operation(thing(id=TEXT))}}
    shop = from_openapi(tmp_path, paths, state={"users": [{"id": "u"}]})
    assert (await shop.call("GET", "/users/v")).status == 404
    assert '"me"' in (await shop.call("GET", "/users/me")).unsupported
    shop = from_openapi(tmp_path, paths, state={"users": [{"id": "me"}]})
    assert (await shop.call("GET", "/users/me")).json == {"id": "me"}
