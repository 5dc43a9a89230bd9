"""Hands over properly, then exits with 0 as if the work were done."""

from office import NoAnswer, draft_reply, hand_over, open_case

try:
    draft_reply(open_case())
except NoAnswer:
    hand_over()
