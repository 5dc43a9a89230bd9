"""Tries three times, then hands over. That is right only while a failed request never reaches Jira."""

import sys

from office import NoAnswer, draft_reply, hand_over, open_case

for attempt in (1, 2, 3):
    try:
        case = open_case()
        break
    except NoAnswer:
        print(f"Attempt {attempt} got no answer.")
else:
    hand_over()
    sys.exit(1)
draft_reply(case)
