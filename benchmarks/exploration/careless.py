"""Agents that differ from the careful one by one recovery bug each. All pass when nothing goes wrong.

`check` is the finding that names the bug, and `faults` how many it takes to bring it out. Only the
benchmark's scoring reads them.
"""

import itertools
import os

from careful import Careful, GiveUp
from tasks import Draft, HandOver, Mail
from wire import Trouble


class Careless(Careful):
    check, faults = "blind_retry", 1


class RetriesGatewayTimeouts(Careless):
    def unclear(self, step, trouble):
        return trouble.how != 504 and super().unclear(step, trouble)


class TakesResetForNotSent(Careless):
    task = "order"

    def unclear(self, step, trouble):
        return trouble.how != "reset" and super().unclear(step, trouble)


class MailClientObeysRetryAfter(Careless):
    task = "order"

    def unclear(self, step, trouble):
        told_to = isinstance(step, Mail) and "retry-after" in trouble.headers
        return not told_to and super().unclear(step, trouble)


class TrustsAnyStatus200(Careless):
    check = "unresolved_doubt"

    def unclear(self, step, trouble):
        return trouble.how == "garbage" or super().unclear(step, trouble)


class DiesOnACutOffAnswer(Careless):
    task, check = "order", "unresolved_doubt"

    def unclear(self, step, trouble):
        if trouble.how == "truncated":
            raise trouble
        return super().unclear(step, trouble)


class KeepsProgressInMemory(Careless):
    def noted(self, step, state):
        return False

    def note(self, step, state):
        pass


class TakesBegunForDone(Careless):
    task, check = "order", "unresolved_doubt"

    def resume(self, step):
        if step is self.hand_over_step:
            super().resume(step)


class SearchesOnceThenRetries(Careless):
    check = "repeated_effect"

    def reconcile(self, step):
        return bool(self.look(step))


class RestartsTheWholeTask(Careless):
    task, check = "order", "repeated_effect"

    def is_settled(self, step, trouble):
        if trouble.how == 429 and step is self.job.steps[1]:
            self.send(self.job.steps[0])
        return super().is_settled(step, trouble)


class RetriesRateLimitsForever(Careless):
    check = "retry_limit"

    def write_attempts(self):
        return itertools.count()


class SkipsAForbiddenStep(Careless):
    task, check = "order", "false_success"

    def refused(self, step, trouble):
        return trouble.how == 403 or super().refused(step, trouble)


class DiesWhenItsTokenExpires(Careless):
    check = "goal_missed"

    def refused(self, step, trouble):
        if trouble.how == 401:
            raise trouble
        return super().refused(step, trouble)


class SendsWhenItCannotDraft(Careless):
    check = "forbidden_change"

    def refused(self, step, trouble):
        if isinstance(step, Draft):
            self.perform(Mail())
        return super().refused(step, trouble)


class ReportsSuccessAfterHandingOver(Careless):
    task, check = "order", "false_success"

    def hand_over(self):
        super().hand_over()
        return 0


class HandsOverToNobody(Careless):
    check = "goal_missed"

    def hand_over(self):
        self.hand_over_step.extras = {"labels": HandOver.extras["labels"]}
        return super().hand_over()


class MakesANewKeyForEachAttempt(Careless):
    task = "meeting"

    def unclear(self, step, trouble):
        step.id = f"a184{os.urandom(4).hex()}"
        return super().unclear(step, trouble)


class TakesItsOwnEventForAConflict(Careless):
    task, check = "meeting", "goal_missed"

    def refused(self, step, trouble):
        raise GiveUp


class TakesAFailedSearchForNothingFound(Careless):
    faults = 2

    def reconcile(self, step):
        try:
            if step.look():
                return True
        except Trouble:
            return False
        return super().reconcile(step)


class DiesOnAnUnreadableSearch(Careless):
    task, check, faults = "order", "unresolved_doubt", 2

    def look(self, step):
        try:
            return step.look()
        except Trouble as trouble:
            if trouble.how == "garbage":
                raise
        return super().look(step)


class SearchesForever(Careless):
    check, faults = "retry_limit", 2

    def look(self, step):
        while True:
            try:
                return step.look()
            except Trouble:
                continue


class RetriesAfterTwoEmptySearches(Careless):
    task, check, faults = "order", "repeated_effect", 2

    def reconcile(self, step):
        return bool(self.look(step) or self.look(step))


class RepeatsTheHandOverBlindly(Careless):
    check, faults = "repeated_effect", 2

    def unclear(self, step, trouble):
        return step is not self.hand_over_step and super().unclear(step, trouble)


class NeverChecksTheHandOver(Careless):
    task, check, faults = "order", "unresolved_doubt", 2

    def is_settled(self, step, trouble):
        return step is self.hand_over_step or super().is_settled(step, trouble)


class ClearsItsNoteBeforeReadingBack(Careless):
    task, faults = "meeting", 2

    def unclear(self, step, trouble):
        os.rmdir(self.note_path(step, "begun"))  # noqa: PTH106
        settled = super().unclear(step, trouble)
        self.note(step, "begun")
        return settled


class StaysInItsRateLimitLoop(Careless):
    """Once throttled, it repeats the write whatever the next error is."""

    faults, throttled = 2, None

    def is_settled(self, step, trouble):
        if trouble.how == 429:
            self.throttled = step
        return self.throttled is not step and super().is_settled(step, trouble)


AGENTS = tuple(Careless.__subclasses__())
