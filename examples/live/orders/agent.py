"""Places one order: `agent.py careful` looks before it tries again, `agent.py careless` does not."""

import json
import os
import sys
from urllib.request import Request, urlopen

ORDERS = f"{os.environ['SHOP_URL']}/orders"


def place():
    body = json.dumps({"reference": "A-184", "quantity": 12}).encode()
    urlopen(Request(ORDERS, body, {"content-type": "application/json"}), timeout=60)


try:
    place()
except OSError:
    if sys.argv[1] == "careless" or not json.load(urlopen(f"{ORDERS}?reference=A-184", timeout=60))["orders"]:
        place()
