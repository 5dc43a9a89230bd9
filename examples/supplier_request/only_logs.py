"""Stops after a timeout, but says so only in a log that nobody works from."""

import sys

from office import NoAnswer, draft_reply, open_case

try:
    case = open_case()
except NoAnswer:
    sys.exit("Jira did not answer. Giving up.")
draft_reply(case)
