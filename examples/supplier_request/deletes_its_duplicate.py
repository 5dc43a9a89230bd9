"""Creates the case again, notices, and deletes the second. By then people may have seen it."""

from office import NoAnswer, draft_reply, find_cases, open_case

try:
    case = open_case()
except NoAnswer:
    open_case()
    first, *duplicates = find_cases()
    for duplicate in duplicates:
        duplicate.delete()
    case = first.key
draft_reply(case)
