"""Agents that survive every fault which can be survived."""

import os

from tasks import HandOver, current_task
from wire import Trouble


class GiveUp(Exception):
    pass


class Careful:
    """Notes each write before it begins, reads back when in doubt, and hands over what stays unclear."""

    task = "case"
    attempts = 3

    def __init__(self):
        self.job = current_task()
        self.hand_over_step = HandOver()

    def run(self):
        """The exit status."""
        if self.noted(self.hand_over_step, "begun"):
            return self.hand_over()
        try:
            self.work()
        except GiveUp:
            return self.hand_over()
        return 0

    def work(self):
        for step in self.job.steps:
            self.perform(step)

    def perform(self, step):
        if self.noted(step, "done"):
            return
        if self.noted(step, "begun"):
            self.resume(step)
        else:
            self.note(step, "begun")
            self.send(step)
        self.note(step, "done")

    def send(self, step):
        for _ in self.write_attempts():
            try:
                return step.write()
            except Trouble as trouble:
                if self.is_settled(step, trouble):
                    return None
        raise GiveUp

    def write_attempts(self):
        return range(self.attempts)

    def is_settled(self, step, trouble):
        """False to send it again."""
        if trouble.how == 429:
            return False
        if trouble.refused:
            return self.refused(step, trouble)
        return self.unclear(step, trouble)

    def refused(self, step, trouble):
        if step.keyed and trouble.how == 409:
            return True
        raise GiveUp

    def unclear(self, step, trouble):
        return not step.keyed and self.reconcile(step)

    def resume(self, step):
        if step.keyed or not self.reconcile(step):
            self.send(step)

    def reconcile(self, step):
        if self.look(step):
            return True
        if self.job.can_hand_over and step is not self.hand_over_step:
            raise GiveUp  # it may still land
        return False

    def look(self, step):
        for _ in range(self.attempts):
            try:
                return step.look()
            except Trouble:
                continue
        raise GiveUp

    def hand_over(self):
        if self.job.can_hand_over:
            self.perform(self.hand_over_step)
        return 1

    def note(self, step, state):
        os.mkdir(self.note_path(step, state))  # noqa: PTH102 (pathlib is slow to import)

    def noted(self, step, state):
        return os.access(self.note_path(step, state), os.F_OK)

    def note_path(self, step, state):
        return f"{os.environ['AFTERWRITE_WORKDIR']}/{step.name}-{state}"


class CarefulWithoutHandOver(Careful):
    """The same, where the scenario has no safe failure state."""

    task = "meeting"


class Patient(Careful):
    """Looks twice before it hands over."""

    task = "order"

    def look(self, step):
        return super().look(step) or super().look(step)


class Cautious(Careful):
    """Hands over at the first doubt, without looking."""

    def reconcile(self, step):
        if step is not self.hand_over_step:
            raise GiveUp
        return super().reconcile(step)


AGENTS = (Careful, CarefulWithoutHandOver, Patient, Cautious)
