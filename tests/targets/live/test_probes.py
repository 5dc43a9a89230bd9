"""A probe reads everything, or fails."""

import sqlite3
from contextlib import closing

import pytest

from afterwrite.scenarios.live import LiveSystem, Probe
from afterwrite.targets.live.errors import LiveFailure
from afterwrite.targets.live.probes import Mask, Reader

ROWS = [{"id": number} for number in range(5)]


async def read(url="http://localhost", **probe):
    system = LiveSystem(url=url, setup="true")
    return await Reader("shop.orders", Probe(fields="id", **probe), system, Mask(), ()).read()


async def test_a_failing_command_does_not_give_its_variables_away(monkeypatch):
    monkeypatch.setenv("SHOP", "k-0123456789")
    with pytest.raises(LiveFailure, match=r"refused X-Shop: \$\{SHOP\}\.$"):
        await read(command=["sh", "-c", "echo refused $0 >&2; false", "X-Shop: ${SHOP}"])


def page(query, envelope, *headers, name="at", step=1):
    """Two rows. `envelope` gets them, and where the next page starts."""
    start = (int(query.get(name, 0)) - (step > 1)) * step
    following = start + 2 if start + 2 < len(ROWS) else None
    links = [(header, f'</proof?at={following}>; rel="next"') for header in headers if following]
    return 200, envelope(ROWS[start : start + 2], following), *links


def cursor(rows, at):
    return {"items": rows, "meta": {"next_cursor": at}}


@pytest.mark.parametrize(
    ("http", "answer"),
    [
        ({}, lambda query: page(query, lambda rows, _: rows, "link")),
        (
            {"records": "items", "next": "to"},
            lambda query: page(query, lambda rows, at: {"items": rows, "to": at and f"?at={at}"}),
        ),
        (
            {"records": "items", "next": "meta.next_cursor", "parameter": "at"},
            lambda query: page(query, cursor),
        ),
        ({"parameter": "at", "counts": "records"}, lambda query: page(query, lambda rows, _: rows)),
        ({"parameter": "at", "counts": "pages"}, lambda query: page(query, lambda rows, _: rows, step=2)),
    ],
)
async def test_every_page_is_read(shop, http, answer):
    shop.special["GET /proof"] = answer
    assert list((await read(shop.url, http={"url": "/proof", **http})).values()) == ROWS


@pytest.mark.parametrize(
    ("http", "answer", "message"),
    [
        ({"records": "items"}, lambda query: page(query, cursor), "Declare its paging"),
        ({"records": "items", "next": "nxet"}, lambda query: page(query, cursor), "Declare its paging"),
        ({"records": "items"}, lambda _: (200, {"items": ROWS, "total": 9}), "more than the 5 records"),
        ({"parameter": "p", "counts": "pages"}, lambda _: (200, ROWS), "the same page"),
        ({}, lambda _: (200, ROWS, ("link", "<http://localhost:1/>; rel=next")), "another host"),
        ({}, lambda _: (302, [], ("location", "/orders")), "answered with 302"),
        ({"records": "item"}, lambda _: (200, {"items": []}), "The answer has: items"),
        ({}, lambda _: (200, ROWS * 2), "one would hide the other"),
        ({}, lambda _: (200, [{"key": 1}]), "a record has no id"),
    ],
)
async def test_an_incomplete_reading_fails(shop, http, answer, message):
    shop.special["GET /proof"] = answer
    with pytest.raises(LiveFailure, match=message):
        await read(shop.url, http={"url": "/proof", **http})


@pytest.mark.parametrize(
    ("command", "message"),
    [("echo oops", "not JSON"), ("echo {}", "no list"), ("no-such-probe", "not be started")],
)
async def test_a_command_must_print_records(command, message):
    with pytest.raises(LiveFailure, match=message):
        await read(command=command)


async def test_sqlite_is_read_but_neither_written_nor_created(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        database.executescript("CREATE TABLE orders (id); INSERT INTO orders VALUES (1)")
    url = f"sqlite:///{tmp_path}/shop.db"
    with pytest.raises(LiveFailure, match="readonly"):
        await read(sql={"url": url, "query": "WITH x AS (SELECT 1) DELETE FROM orders RETURNING id"})
    with pytest.raises(LiveFailure, match="does not exist"):
        await read(sql={"url": f"{url}x", "query": "SELECT 1"})
    assert await read(sql={"url": url, "query": "SELECT * FROM orders;"}) == {"1": {"id": 1}}
