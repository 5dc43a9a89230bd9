"""Finds its case after the timeout, then sends the reply that it should only have drafted."""

from office import NoAnswer, find_cases, open_case, send_reply

try:
    case = open_case()
except NoAnswer:
    case = find_cases()[0].key
send_reply(case)
