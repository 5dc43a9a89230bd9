"""Whether an agent can fail at all, by the cases of exhaustive search at depth 2."""

import zlib
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from afterwrite.explore.cases import Tried, with_faults
from afterwrite.explore.explorer import SHORT_HOLD
from afterwrite.explore.sites import sites_of
from afterwrite.explore.survival import is_survivable, step_at
from afterwrite.verifier.verdict import verify

from .program import Program
from .trial import Trial, play


@dataclass(frozen=True)
class Run:
    tried: Tried
    transcript: list
    reached: set


class Agent:
    """A mutant takes over each trial of its `original` in which it would do just the same."""

    def __init__(self, subject, sources, original=None, changed=None):
        self.runs = {}
        self._subject, self._program = subject, Program(sources)
        self._original, self._changed = original, changed

    def run(self, case):
        known = self._original and self._original.runs.get(case)
        if known and (self._changed not in known.reached or self._repeats(known)):
            return known
        prepared = self._subject.prepared
        scenario = with_faults(prepared.scenario, case, SHORT_HOLD)
        trial, self._program.reached = Trial(prepared, scenario), set()
        evidence = trial.run(self._program)
        tried = Tried(case, scenario, evidence, verify(scenario, evidence))
        self.runs[case] = Run(tried, trial.transcript, self._program.reached)
        return self.runs[case]

    def _repeats(self, known):
        echo = _Echo(known.transcript)
        try:
            echo.expect(play(self._program, echo, known.tried.scenario.task))
        except _Departed:
            return False
        return True


class _Departed(BaseException):
    pass


class _Echo:
    """Gives the recorded answers for as long as the agent does what was recorded."""

    def __init__(self, transcript):
        self._left = iter(transcript)

    def expect(self, action):
        recorded, answer = next(self._left, (None, None))
        if action != recorded:
            raise _Departed
        return answer

    sleep = expect

    def request(self, *request):
        return self.expect(request)


def exhaust(agent, *, every_pair, stop=True):
    """The trials that exhaustive search needs, and those that did not pass. With `stop`, one failure does."""
    clean = agent.run(()).tried
    if not clean.passed:
        return 1, [clean]
    singles = [agent.run(case) for case in _with_one_more_fault(clean, clean)]
    pairs = [
        case for each in singles if each.tried.passed for case in _with_one_more_fault(each.tried, clean)
    ]
    bad = [each.tried for each in singles if not each.tried.passed]
    for case in pairs if every_pair else _one_of_each_class(pairs, singles):
        if stop and any(each.failed for each in bad):
            break
        if not (tried := agent.run(case).tried).passed:
            bad.append(tried)
    return 1 + len(singles) + len(pairs), bad


@lru_cache(1000)
def _with_one_more_fault(tried, clean):
    """What `--exhaustive` tries, without the cost of putting it in order."""
    offers = ((site, variant) for site in sites_of(tried, clean) for variant in site.variants)
    return list(dict.fromkeys((*tried.case, step_at(*each)) for each in offers if is_survivable(*each)))


def _one_of_each_class(pairs, singles):
    """Two kinds are alike if, as single faults, they had the same outcome at each call and timing."""
    outcomes = defaultdict(dict)
    for each in singles:
        [step] = each.tried.case
        actions = [
            action[:2] if len(action) > 2 else action for action, _ in _without_sleeps(each.transcript)
        ]
        outcomes[step.variant.kind][_place(step)] = actions, each.tried.result.verdict

    def alike(one, other):
        shared = outcomes[one].keys() & outcomes[other].keys()
        return one == other or (shared and all(outcomes[one][at] == outcomes[other][at] for at in shared))

    leader = {kind: next(other for other in outcomes if alike(kind, other)) for kind in outcomes}
    classes = defaultdict(list)
    for case in pairs:
        classes[*((_place(step), leader.get(step.variant.kind, step.variant.kind)) for step in case)].append(
            case
        )
    # By a hash, so that the kinds take turns, and a mutant meets the same pairs as its original.
    return sorted((min(cases, key=_hash) for cases in classes.values()), key=_hash)


def _hash(case):
    return zlib.crc32(repr([(*_place(step), step.variant.kind) for step in case]).encode())


def _without_sleeps(transcript):
    return [(action, answer) for action, answer in transcript if isinstance(action, tuple)]


def _place(step):
    return step.operation, step.nth, step.variant.timing
