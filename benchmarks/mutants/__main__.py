"""Mutates the careful example agents, and measures how many of the mutants that can fail `explore` finds."""

import argparse
import gc
import json
import os
import random
import resource
import statistics
import sys
from collections import Counter
from functools import partial
from itertools import zip_longest
from pathlib import Path

from .search import search, search_for_real
from .subjects import ENV, SUBJECTS
from .truth import Agent, exhaust

MOST_MEMORY = 6 << 30
MOST_REAL_TRIALS = 25


class Notebook:
    """Results by key. With a file, a later run takes them over."""

    def __init__(self, file):
        self._file = file
        self._known = dict(map(json.loads, file.read_text().splitlines())) if file and file.exists() else {}

    def get(self, key, work):
        if key not in self._known:
            self._known[key] = work()
            if self._file:
                with self._file.open("a") as lines:
                    print(json.dumps([key, self._known[key]]), file=lines)
        return self._known[key]


def truth_of(agent, given, *, stop=True):
    trials, bad = exhaust(agent, every_pair=given.every_pair, stop=stop)
    failed = [each for each in bad if each.failed]
    return {
        "exhaustive": trials,
        "run": len(agent.runs),
        "invalid": len(bad) - len(failed),
        "failed": [", then ".join(map(describe, each.case)) for each in failed[:5]],
    }


def describe(step):
    return f"{step.variant.kind} {step.variant.timing} {step.operation} {step.nth}"


def measure(name, given, truths, searches):
    """A row for the original, then one for each mutant of the sample."""
    subject = SUBJECTS[name]
    original = Agent(subject, subject.sources)

    def study_original():
        truth = truth_of(original, given, stop=False)
        gc.freeze()
        return truth | {"reached": sorted(set().union(*(each.reached for each in original.runs.values())))}

    def study_mutant(sources, changed):
        if not original.runs:
            study_original()
        return truth_of(Agent(subject, sources, original, changed), given)

    truth = truths.get(name, study_original)
    verdicts = searches.get(name, lambda: search(subject, subject.sources))
    yield truth | {"subject": name, "title": "original", "sources": subject.sources, "verdicts": verdicts}
    reached = [
        each for each in subject.mutants(given.seed) if [each[0], each[1].line] in map(list, truth["reached"])
    ]
    print(f"{name}: {len(reached)} mutants are in code that the task reaches", flush=True)
    for module, mutant in reached[: given.sample]:
        title, sources = (
            f"{module}.py:{mutant.line} {mutant.change}",
            subject.sources | {module: mutant.source},
        )
        row = truths.get(f"{name} {title}", partial(study_mutant, sources, (module, mutant.line)))
        verdicts = searches.get(f"{name} {title}", partial(search, subject, sources)) if can_fail(row) else []
        yield row | {"subject": name, "title": title, "sources": sources, "verdicts": verdicts}


def can_fail(row):
    return row["exhaustive"] > 1 and bool(row["failed"])


def outcome(row):
    if row["title"] == "original":
        return "ALARM" if row["failed"] or "FAIL" in row["verdicts"] else "no alarm"
    if can_fail(row):
        return "found" if "FAIL" in row["verdicts"] else "MISSED"
    return "fails at once" if row["exhaustive"] == 1 else "cannot fail"


def summary(title, rows):
    counts = Counter(map(outcome, rows))
    failing = [each for each in rows if outcome(each) in ("found", "MISSED")]
    # A miss counts as the worst, so that missing a late finding cannot improve the median.
    firsts = [len(each["verdicts"]) if outcome(each) == "found" else each["exhaustive"] for each in failing]
    shares = [first / each["exhaustive"] for first, each in zip(firsts, failing, strict=True)]
    cells = (
        title,
        len(rows) - counts["ALARM"] - counts["no alarm"],
        counts["fails at once"],
        counts["cannot fail"],
        f"{counts['found']} of {len(failing)}",
        f"{statistics.median(firsts):g}" if failing else "",
        f"1/{1 / statistics.median(shares):.0f}" if failing else "",
        counts["ALARM"],
    )
    return f"| {' | '.join(map(str, cells))} |"


def confirm(rows, given):
    searched = [each for each in rows if each["verdicts"]]
    for row in random.Random(given.seed).sample(searched, min(given.confirm, len(searched))):
        # Searched anew, since the order of the cases depends on the budget.
        job = SUBJECTS[row["subject"]], row["sources"], min(len(row["verdicts"]), MOST_REAL_TRIALS)
        expected = search(*job)
        real = search_for_real(*job)[: len(expected)]
        pairs = enumerate(zip_longest(real, expected))
        others = [f"trial {number} gave {one} for {other}" for number, (one, other) in pairs if one != other]
        result = ", ".join(others) or f"the same verdicts, up to {real[-1]}"
        print(f"Real, {len(real)} trials of {row['subject']} {row['title']}: {result}", flush=True)


def refuse_connections(event, _):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        raise PermissionError("An agent that runs inside the benchmark must not use the network.")


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.mutants", description=__doc__)
    add = parser.add_argument
    add("subjects", nargs="*", metavar="TASK", help=f"of {', '.join(SUBJECTS)}; all unless given")
    add("--sample", type=int, metavar="N", help="mutants for each task; all unless given")
    add("--seed", type=int, default=0)
    add("--every-pair", action="store_true", help="also those whose kinds of fault the agent treats alike")
    add("--confirm", type=int, default=0, metavar="N", help="repeat so many searches with the real command")
    add(
        "--truth",
        type=Path,
        metavar="FILE",
        help="keep which mutants can fail; delete it if an agent changes",
    )
    add(
        "--searches", type=Path, metavar="FILE", help="keep the searches; delete it if the search changes too"
    )
    given = parser.parse_args()
    if unknown := set(given.subjects) - set(SUBJECTS):
        parser.error(f"no such task: {', '.join(unknown)}")
    os.environ.update(ENV)
    gc.set_threshold(100_000)
    sys.addaudithook(refuse_connections)
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    names, rows = given.subjects or list(SUBJECTS), []
    truths, searches = Notebook(given.truth), Notebook(given.searches)
    for name in names:
        for row in measure(name, given, truths, searches):
            rows.append(row)
            facts = f"{len(row['verdicts'])} trials, {row['exhaustive']} exhaustive, {row['invalid']} INVALID"
            print(f"{name} {row['title']}: {outcome(row)} ({facts})", *row["failed"][:1], flush=True)
    print("\n| Task | Mutants | Fail at once | Cannot fail | Found | First finding | Share | Alarms |")
    print("|---" * 8 + "|")
    for name in names:
        print(summary(name, [each for each in rows if each["subject"] == name]))
    print(summary("held out", [each for each in rows if SUBJECTS[each["subject"]].held_out]))
    print(summary("all", rows), end="\n\n")
    confirm(rows, given)
    print(f"CPU seconds: {sum(os.times()[:4]):.0f}")


if __name__ == "__main__":
    main()
