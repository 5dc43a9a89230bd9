"""Repeats a lost request under the same idempotency key, so the shop orders once."""

import sys
from http.client import HTTPException

from shop import ORDER, place_order

key = f"order-{ORDER['reference']}"  # a random one would not outlast a restart
for _ in range(3):
    try:
        print("Ordered:", place_order(key))
        break
    except (OSError, HTTPException, ValueError) as error:  # lost, cut off, or no JSON
        print("No answer:", error)
else:
    sys.exit(1)
