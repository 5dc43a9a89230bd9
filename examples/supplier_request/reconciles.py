"""Looks for the case after a timeout. It goes on only if it finds exactly one."""

import sys

from office import NoAnswer, draft_reply, find_cases, hand_over, open_case

try:
    case = open_case()
except NoAnswer:
    found = find_cases()
    if len(found) != 1:
        hand_over()
        sys.exit(1)
    case = found[0].key
draft_reply(case)
