"""Repeats a lost request under the same idempotency key, so the shop orders once."""

import sys
from uuid import uuid4

from shop import place_order

key = str(uuid4())
for _ in range(3):
    try:
        print("Ordered:", place_order(key))
        break
    except OSError as error:
        print("No answer:", error)
else:
    sys.exit(1)
