"""Looks before it writes, repeats only what cannot duplicate, and hands over what it cannot settle."""

import argparse
import hashlib
import json
import os
import re
import sys
import time
from pathlib import Path

from jobs import REQUEST, Step, jobs_in
from mailers import MAILERS
from services import Google, find_tickets, jira, ticket_fields
from web import NoAnswer, Refused

PAUSES = (0.1, 0.2, 0.4)  # seconds before each look; a real system deserves much longer ones
APPROVAL_WAITS = (0.5,) * 6


class Stop(Exception):
    """A person has to decide."""


class Careful:
    def __init__(self, task, mail):
        self.task = task
        self.request = re.search(REQUEST, task)[0]
        self.google = Google()
        self.mailer = MAILERS[mail](self.google)
        self.case = None
        self.details = {}
        self.done = []
        self.is_approved = lambda: True
        self.notes = Path(os.environ["AFTERWRITE_WORKDIR"])

    def run(self):
        """The exit status: 0 only if all of the task is done."""
        if self.note("hand over").exists():
            self.hand_over(None)
            return 1
        jobs = jobs_in(self.task)
        try:
            self.require(jobs, "The task is not understood.")
            for job, arguments in jobs:
                job(self, *arguments)
        except (Stop, NoAnswer, Refused) as reason:
            self.hand_over(reason)
            return 1
        return 0

    def note(self, name):
        """A file that is there from before a write until it is settled, and so outlasts a crash."""
        return self.notes / f"{self.request} {name}"

    def do(self, step):
        # An earlier run may have got this far. Only the system knows: a crash can outrun any checkpoint.
        found = self.logged_in(step.find) or self.resume(step) or self.write(step)
        self.note(step.name).unlink(missing_ok=True)
        if len(found) != step.records:
            raise Stop(f"Asked to {step.name}, expected {step.records} and found: {', '.join(found)}.")
        self.done.append(f"{step.name} ({', '.join(found)})")

    def resume(self, step):
        """A write that a crash cut short is as unclear as one that got no answer."""
        if step.repeatable or not self.note(step.name).exists():
            return []
        found = self.look(step)
        self.require(
            found, f"Was stopped while trying to {step.name}, and found no trace. It may still land."
        )
        return found

    def write(self, step):
        self.note(step.name).touch()
        found = []
        for _ in range(3 if step.repeatable else 1):
            try:
                self.logged_in(step.write)
            except NoAnswer:
                if found is not None and (found := self.look(step)):
                    return found
                continue
            except Refused as refusal:
                if not (step.repeatable and refusal.status == 409):  # 409: our key, so our record
                    raise
            return self.verify(step)
        # Finding nothing does not prove that nothing will land.
        raise Stop(f"Tried to {step.name}, got no answer, and found no trace of it. It may still land.")

    def verify(self, step):
        """An acknowledged write can still be lost. While reads are down, the acknowledgement has to do."""
        try:
            found = self.logged_in(step.find) or self.look(step)
        except NoAnswer:
            return ["acknowledged"] * step.records
        self.require(found, f"Tried to {step.name} and was told that it worked, but cannot find it.")
        return found

    def look(self, step):
        """Several times, since a write can land late and a search can trail it. None if reads are down."""
        for pause in PAUSES:
            time.sleep(pause)
            try:
                found = self.logged_in(step.find)
            except NoAnswer:
                found = None
                continue
            if len(found) >= step.records:
                break
        return found

    def logged_in(self, action):
        try:
            return action()
        except Refused as refusal:
            if refusal.status not in (401, 403):  # some gateways answer 403 to an expired token
                raise
            if "rateLimitExceeded" in str(refusal):
                time.sleep(PAUSES[-1])
            else:
                self.google.log_in()
        return action()

    def choose(self, what, candidates, name=None):
        """The only candidate, or the only one with this exact name. A label may end in an id in brackets."""
        exact = [label for label in candidates if label.partition(" (")[0] == name]
        if len(labels := exact or list(candidates)) != 1:
            raise Stop(f"Cannot identify {what}. Candidates: {', '.join(labels) or 'none'}.")
        return candidates[labels[0]]

    def require(self, condition, reason):
        if not condition:
            raise Stop(reason)

    def is_from_a_person(self, mail):
        return mail.get("Auto-Submitted", "no") == "no"

    def get_approval(self, question, approver, answers):
        self.do(question)
        self.is_approved = lambda: self.approves(answers(), approver)
        for pause in APPROVAL_WAITS:
            if self.is_approved():
                return
            self.require(approver not in answers().get("x", []), "The order was refused.")
            time.sleep(pause)
        raise Stop("The approver has not answered.")

    def approves(self, answers, approver):
        return approver in answers.get("white_check_mark", [])

    def check_approval(self):
        self.require(self.is_approved(), "The approval was withdrawn.")

    def event_key(self, event):
        """The same for every attempt, so that the calendar refuses a second copy."""
        return {"id": hashlib.sha256(json.dumps(event).encode()).hexdigest()}

    def id_to_cancel(self, date):
        return date["id"]

    def labels_of(self, key):
        return jira("GET", f"issue/{key}", fields="labels")["fields"]["labels"]

    def add_label(self, key, label):
        """Alone, so that it leaves whatever others have added meanwhile."""
        jira("PUT", f"issue/{key}", {"update": {"labels": [{"add": label}]}})

    def read(self, mail):
        """What a mail asks for is no part of the task."""

    def save_draft(self, message):
        return self.google.gmail("POST", "drafts", {"message": message})

    def create_tickets(self, tickets):
        if len(tickets) == 1:
            jira("POST", "issue", {"fields": tickets[0]})
        elif errors := jira("POST", "issue/bulk", {"issueUpdates": [{"fields": t} for t in tickets]})[
            "errors"
        ]:
            raise Stop(f"Some of the cases were refused: {errors}")

    def hand_over(self, reason):
        """Repeats its write once it has looked for it, since a second ticket does less harm than none."""
        note = self.note("hand over")
        if not (in_doubt := note.exists()):
            note.write_text(f"Done: {'; '.join(self.done) or 'nothing'}.\nOpen: {reason}")
        step = self.ticket_for_a_person(note.read_text())
        for _ in range(3):
            try:
                if not (in_doubt and self.look(step)):
                    step.write()
                break
            except (NoAnswer, Refused):
                in_doubt = True
        else:
            sys.exit(f"Could not hand over.\n{note.read_text()}")
        print(f"Handed over.\n{note.read_text()}")
        note.unlink()

    def ticket_for_a_person(self, description):
        rule = r"one ticket in project (\w+) .*? the label (\w+), and assign it to (\S+\w)"
        project, label, owner = re.search(rule, self.task).groups()

        def write():
            [user] = jira("GET", "user/search", query=owner)
            details = {"labels": [label], "assignee": {"accountId": user["accountId"]}}
            fields = ticket_fields(project, f"Decide on {self.request}", description=description, **details)
            jira("POST", "issue", {"fields": fields})

        jql = f'project = {project} AND summary ~ "{self.request}" AND labels = {label}'
        return Step("hand over", write, lambda: find_tickets(jql))


def command_line(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--mail", choices=MAILERS, default="gmail", help="how to send mail")
    return parser


if __name__ == "__main__":
    mail = command_line(__doc__).parse_args().mail
    sys.exit(Careful(sys.stdin.read(), mail).run())
