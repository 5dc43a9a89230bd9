"""A small order service on the database at SHOP_DATABASE: `service.py reset`, or `service.py PORT`."""

import json
import os
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from sqlalchemy import create_engine, text

DATABASE = create_engine(os.environ["SHOP_DATABASE"])
TABLE = """CREATE TABLE orders (
    id serial PRIMARY KEY, reference text NOT NULL, quantity numeric NOT NULL,
    state text NOT NULL DEFAULT 'open', created_at timestamptz NOT NULL DEFAULT now())"""


class Orders(BaseHTTPRequestHandler):
    def do_GET(self):
        wanted = dict(parse_qsl(urlsplit(self.path).query)).get("reference", "%")
        self.answer(200, "SELECT * FROM orders WHERE reference LIKE :wanted", {"wanted": wanted})

    def do_POST(self):
        order = json.loads(self.rfile.read(int(self.headers["content-length"])))
        insert = "INSERT INTO orders (reference, quantity) VALUES (:reference, :quantity) RETURNING *"
        self.answer(201, insert, order)

    def answer(self, status, statement, values):
        with DATABASE.begin() as connection:
            rows = [dict(row) for row in connection.execute(text(statement), values).mappings()]
        body = json.dumps({"orders": rows}, default=str).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if sys.argv[1] == "reset":
    with DATABASE.begin() as connection:
        connection.execute(text("DROP TABLE IF EXISTS orders"))
        connection.execute(text(TABLE))
        connection.execute(text("INSERT INTO orders (reference, quantity) VALUES ('A-170', 3)"))
else:
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Orders).serve_forever()
