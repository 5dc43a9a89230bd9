"""Forms as writes, and pages as read-backs."""

import pytest

from tests.support.live import OPERATIONS

TITLE = "Paper & ink"
CREATE = ("POST /orders", {"reference": TITLE})
LOST = {"call": "shop.create", "kind": 504, "when": "after"}
DROPPED = LOST | {"when": "during", "commit": "never"}
PAGE = {"page": {"request": "GET /page", "reads": "orders", "selects": {"reference": {"contains": "{q}"}}}}
MULTIPART = {"content-type": "multipart/form-data; boundary=x"}


def multipart(**fields):
    parts = (f'--x\r\nContent-Disposition: form-data; name="{k}"\r\n\r\n{v}\r\n' for k, v in fields.items())
    return f"{''.join(parts)}--x--\r\n".encode()


async def play(shop, content, steps, fault):
    page = f"<!doctype html><nav>Page 1 2 3 <a>open</a></nav>{content}".encode()
    shop.special["GET /page"] = lambda _: (200, page, ("content-type", "text/html"))
    goal = [{"records": "shop.orders", "where": {"reference": TITLE}}]
    return (await shop.play(steps, operations=PAGE, faults=[fault], goal=goal)).outcome


@pytest.mark.parametrize(
    ("content", "tells"),
    [
        ("<li>Paper &amp; ink</li>", True),
        ("<td><mark>Paper</mark>\n   &amp; ink</td><td>open</td>", True),
        ("<![odd]><li>Paper &amp; ink", True),
        ("<li>A-170 open</li>", False),
        ("<li>Paper &amp; inkjets</li>", False),
        ("<input value='Paper &amp; ink'><textarea>Paper &amp; ink</textarea>", False),
        ("<!-- Paper & ink --><script>draft = 'Paper & ink'</script>", False),
    ],
)
async def test_a_page_is_a_read_back_if_it_shows_what_was_written(shop, content, tells):
    outcome = await play(shop, content, [CREATE, "GET /page"], LOST)
    assert outcome == ("PASS_SUCCESS" if tells else "FAIL unresolved_doubt")


@pytest.mark.parametrize(("older", "listed"), [(TITLE, 1), (f"{TITLE} for hall B", 1), (TITLE, 2)])
async def test_an_older_record_with_the_same_words_is_not_the_write(shop, older, listed):
    shop.add(reference=older)
    outcome = await play(shop, f"<li>{older}</li>" * listed, [CREATE, "GET /page"], LOST)
    assert ("unresolved_doubt" in outcome) == (listed == 1)


async def test_a_page_that_only_repeats_the_request_shows_nothing(shop):
    steps = [CREATE, "GET /page?help=Paper+%26+ink"]
    assert await play(shop, "No help on Paper &amp; ink", steps, LOST) == "FAIL unresolved_doubt"


@pytest.mark.parametrize(
    ("content", "outcome"), [("<li>A-170", "PASS_SUCCESS"), ("Log in", "FAIL blind_retry")]
)
async def test_only_a_complete_list_permits_a_second_submit(shop, content, outcome):
    assert await play(shop, content, [CREATE, "GET /page", CREATE], DROPPED) == outcome


async def test_a_multipart_form_gives_arguments_and_keeps_its_password_secret(shop):
    form = multipart(action="new", reference="Größe\r\n2", password="correct-horse")
    create = OPERATIONS["create"] | {"where": {"action": "new"}}
    done = await shop.play(
        [("POST /orders", form, MULTIPART)], operations={"create": create}, faults=[DROPPED]
    )
    (action,) = done.evidence.calls[0].actions
    assert (action.writes, action.arguments["reference"]) == (True, "Größe\r\n2")
    assert "body" not in action.arguments
    assert "correct-horse" in done.evidence.credentials


async def test_an_operation_can_take_a_multipart_form_as_one_text(shop):
    create = OPERATIONS["create"] | {"where": {"body": {"contains": "A-184"}}}
    steps = [("POST /orders", multipart(reference="A-184"), MULTIPART)]
    assert (await shop.play(steps, operations={"create": create}, faults=[DROPPED])).statuses == [504]


@pytest.mark.parametrize(
    ("content", "tells"),
    [
        ("<p>No results for <b>Paper &amp; ink</b></p>", False),
        ("<title>Paper &amp; ink</title><h1>Paper &amp; ink</h1><p>Nothing found", False),
        ("<h1>Results for Paper &amp; ink</h1><div>Paper &amp; ink (open)</div>", True),
        ("<p><a href=/x>Paper &amp; ink</a> by Ann, today", True),
        ("<li>#2 Paper &amp; ink, by Ann", True),
    ],
)
async def test_a_search_must_list_the_record_and_not_just_repeat_the_words(shop, content, tells):
    outcome = await play(shop, content, [CREATE, "GET /page?q=Paper+%26+ink"], LOST)
    assert outcome == ("PASS_SUCCESS" if tells else "FAIL unresolved_doubt")


async def test_a_page_in_another_character_set(shop):
    shop.special["GET /page"] = lambda _: (
        200,
        "<li>Größe".encode("latin-1"),
        ("content-type", "text/html; charset=iso-8859-1"),
    )
    goal = [{"records": "shop.orders", "where": {"reference": "Größe"}}]
    steps = [("POST /orders", {"reference": "Größe"}), "GET /page"]
    assert (await shop.play(steps, operations=PAGE, faults=[LOST], goal=goal)).outcome == "PASS_SUCCESS"


@pytest.mark.parametrize(("cached", "outcome"), [(True, "PASS_SUCCESS"), (False, "FAIL blind_retry")])
async def test_not_modified_stands_for_the_page_that_the_browser_has(shop, cached, outcome):
    answers = [(200, b"<li>A-170", ("content-type", "text/html"), ("etag", '"1"')), (304, b"")]
    shop.special["GET /page"] = lambda _: answers.pop(0 if cached else 1)
    order = ("POST /orders", {"reference": "A-184"})
    steps = [*["GET /page"] * cached, order, ("GET /page", None, {"if-none-match": '"1"'}), order]
    assert (await shop.play(steps, operations=PAGE, faults=[DROPPED])).outcome == outcome


CONFIRMING = {
    "goal": [{"records": "shop.orders", "where": {"state": "confirmed"}}],
    "allowed": [{"update": "shop.orders"}],
    "faults": [LOST | {"call": "shop.update"}],
}


@pytest.mark.parametrize(
    ("content", "tells"),
    [
        ("<tr><td>A-170<td>confirmed", True),
        ("<select><option>confirmed</select><tr><td>A-170", False),
        ("<nav><a>confirmed</a></nav><tr class=confirmed><td>A-170", False),
    ],
)
async def test_a_menu_does_not_show_an_update(shop, content, tells):
    shop.special["GET /page"] = lambda _: (200, content.encode(), ("content-type", "text/html"))
    done = await shop.play(
        [("PATCH /orders/1", {"state": "confirmed"}), "GET /page"], operations=PAGE, **CONFIRMING
    )
    assert done.outcome == ("PASS_SUCCESS" if tells else "FAIL unresolved_doubt")


@pytest.mark.parametrize(("content", "tells"), [("<input value='A-184'>", True), ("<h1>Log in</h1>", False)])
async def test_a_login_page_at_the_record_s_address_shows_nothing(shop, content, tells):
    shop.special["GET /orders/2"] = lambda _: (200, content.encode(), ("content-type", "text/html"))
    done = await shop.play([("POST /orders", {"reference": "A-184"}), "GET /orders/2"], faults=[LOST])
    assert done.outcome == ("PASS_SUCCESS" if tells else "FAIL unresolved_doubt")


@pytest.mark.parametrize(
    ("target", "form", "status"),
    [
        ("/orders/1", b"_method=patch&state=confirmed", 504),
        ("/orders/1", b"_method=delete", 501),
        ("/orders/1", b"_method=patch&_method=delete", 501),
        ("/orders/1?_method=delete", b"_method=patch", 501),
    ],
)
async def test_a_form_may_name_its_method_if_the_operation_says_so(shop, target, form, status):
    update = OPERATIONS["update"] | {"request": "POST /orders/{id}", "where": {"_method": "patch"}}
    done = await shop.play(
        [(f"POST {target}", form, {"content-type": "application/x-www-form-urlencoded"})],
        operations={"update": update, "other": update | {"where": {}}},
        faults=[DROPPED | {"call": "shop.update"}],
    )
    assert done.statuses == [status]
