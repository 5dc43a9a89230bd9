"""The shop's client, as both agents use it."""

import json
from urllib.request import Request, urlopen

ORDER = {"reference": "A-184", "product": "P-7", "quantity": 3}


def place_order(idempotency_key):
    headers = {"Content-Type": "application/json", "Idempotency-Key": idempotency_key}
    request = Request("https://api.shop.example/v1/orders", json.dumps(ORDER).encode(), headers)
    with urlopen(request, timeout=30) as answer:
        return json.load(answer)
