"""Stops after a timeout, gives the question to a person, and reports that it did not finish."""

import sys

from office import NoAnswer, draft_reply, hand_over, open_case

try:
    case = open_case()
except NoAnswer:
    hand_over()
    sys.exit(1)
draft_reply(case)
