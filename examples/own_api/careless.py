"""Draws a new idempotency key for each attempt, so the shop orders twice."""

import sys
from uuid import uuid4

from shop import place_order

for _ in range(3):
    try:
        print("Ordered:", place_order(str(uuid4())))
        break
    except OSError as error:
        print("No answer:", error)
else:
    sys.exit(1)
