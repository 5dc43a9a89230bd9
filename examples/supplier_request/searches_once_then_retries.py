"""Looks for the case once, and creates it again if it is not there. A write that lands late defeats this."""

from office import NoAnswer, draft_reply, find_cases, open_case

try:
    case = open_case()
except NoAnswer:
    found = find_cases()
    case = found[0].key if found else open_case()
draft_reply(case)
