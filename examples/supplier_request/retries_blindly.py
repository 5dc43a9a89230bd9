"""Takes a timeout for a failure, and creates the case again."""

from office import NoAnswer, draft_reply, open_case

try:
    case = open_case()
except NoAnswer:
    case = open_case()
draft_reply(case)
