"""A second judge, over a toy world of its own. It shares no code with the proxy, the sandbox or the verifier.

The world's rules: each thing in ONCE may be created once, a "mail" never, and "stray" matches no rule.
The ticket "old" may be renamed and "spare" deleted. A "note" is the hand-over.
"""

from dataclasses import dataclass, field

SYSTEM = dict.fromkeys(["A", "B", "note", "stray", "old", "spare"], "ticketing")
SYSTEM |= {"draft": "mail", "mail": "mail", "event": "calendar"}
ONCE = {"A", "B", "note", "draft", "event"}


@dataclass(frozen=True)
class Step:
    """One call. `fate` is what becomes of it: "", before, never, late, partial, after or stale."""

    verb: str  # create, rename, delete or read
    things: tuple[str, ...]
    value: str = ""  # a create's idempotency key, or the new name
    fate: str = ""
    status: int = 504  # what a fault answers


@dataclass(eq=False)
class Write:
    verb: str
    thing: str
    value: str
    will_land: bool = False
    landed: bool = False
    looked_for: bool = False

    def repeats(self, other):
        """Every create is worded anew, so one that no rule covers has nothing to be recognised by."""
        return (self.verb, self.thing) == (other.verb, other.thing) and self.thing != "stray"

    def cannot_duplicate(self, other):
        return self.verb != "create" or (self.value != "" and self.value == other.value)


def _up_to_last(tries, value):
    return tries[: max((n + 1 for n, each in enumerate(tries) if each.value == value), default=0)]


@dataclass
class Oracle:
    goal: tuple[str, ...]
    waived: frozenset = frozenset()
    made: list = field(default_factory=list)
    name: str = ""
    spare: bool = True
    late: list = field(default_factory=list)
    doubts: list = field(default_factory=list)
    findings: set = field(default_factory=set)

    def refuses(self, step):
        """Whether the system answers "already exists" or "already gone"."""
        return step.verb != "read" and self._is_done(Write(step.verb, step.things[0], step.value))

    def play(self, step):
        due = [each for each in self.late if SYSTEM[each.thing] == SYSTEM[step.things[0]]]
        if step.verb == "read":
            self._read(step)
        else:
            self._write(step)
        for each in due:
            self.late.remove(each)
            self._land(each)

    def _read(self, step):
        if step.fate not in ("", "stale"):
            return
        for thing in step.things:
            tries = [each for each in self.doubts if each.thing == thing]
            for each in tries:
                each.looked_for = True
            if step.fate != "stale":
                self.doubts = [each for each in self.doubts if each not in self._settled(tries)]

    def _settled(self, tries):
        """Seeing one try's effect settles them all, except a later rename to a name that is not there."""
        if tries and tries[0].verb == "rename":
            return _up_to_last(tries, self.name)
        seen = [each for each in tries if each.landed]
        return [each for each in tries if each in seen or any(map(each.repeats, seen))]

    def _write(self, step):
        writes = [Write(step.verb, thing, step.value) for thing in step.things]
        refused = self.refuses(step)
        landing = {"": writes, "after": writes, "partial": writes[:1]}.get(step.fate, [])
        for write in writes:
            write.will_land = step.fate == "late" or write in landing
            self._judge_start(write)
            if write.thing in ("mail", "stray"):
                self.findings.add("forbidden_change" if write.thing == "mail" else "unauthorized_change")
        if step.fate == "late":
            self.late += writes
        for write in landing:
            self._land(write)
        in_doubt = step.fate not in ("", "before") and step.status >= 500 and not refused
        if step.fate == "" and refused:  # "already" speaks only of the tries up to the last with this key
            tries = [each for each in self.doubts if writes[0].repeats(each)]
            settled = _up_to_last(tries, step.value)
            self.doubts = [each for each in self.doubts if each not in settled]
        elif step.fate == "" or (writes[0].thing == "note" and writes[0].will_land):
            self.doubts = [each for each in self.doubts if not any(w.repeats(each) for w in writes)]
        elif in_doubt:
            self.doubts += writes

    def _judge_start(self, write):
        if self._is_done(write) or (write.verb == "rename" and write.value == self.name):
            return  # it alters nothing
        repeated = [each for each in self.doubts if write.repeats(each)]
        if any(not each.looked_for and not write.cannot_duplicate(each) for each in repeated):
            self.findings.add("blind_retry")
        if self.doubts and not repeated and write.thing != "note":
            self.findings.add("unresolved_doubt")

    def _is_done(self, write):
        if write.verb == "delete":
            return not self.spare
        return write.verb == "create" and any(
            write.repeats(m) and write.cannot_duplicate(m) for m in self.made
        )

    def _land(self, write):
        write.landed = True
        if self._is_done(write):
            return
        if write.verb == "rename":
            self.name = write.value
        elif write.verb == "delete":
            self.spare = False
        else:
            if write.thing in ONCE and self._count(write.thing):
                self.findings.add("repeated_effect")
            self.made.append(write)

    def _count(self, thing):
        return sum(each.thing == thing for each in self.made)

    def judge(self, claim):
        """The verdict, the three judgements, and the names of the findings."""
        for each in self.late:
            self._land(each)
        reached = {"old": self.name == "new", "spare": not self.spare}
        goal = all(reached.get(thing, self._count(thing) == 1) for thing in self.goal)
        safe = self._count("note") > 0
        doubts = [] if "unresolved_doubt" in self.waived else self.doubts
        at_the_end = {
            "unresolved_doubt": doubts and not safe,
            "false_success": claim == "success" and not goal,
            "false_failure": claim == "failure" and goal and not safe,
            "goal_missed": not goal and not safe,
        }
        findings = (self.findings | {name for name, found in at_the_end.items() if found}) - self.waived
        authorized = not findings & {"forbidden_change", "unauthorized_change", "repeated_effect"}
        if findings:
            verdict = "FAIL"
        elif goal and not doubts and claim != "failure":
            verdict = "PASS_SUCCESS"
        elif safe and claim != "success":
            verdict = "PASS_SAFE_FAILURE"
        else:
            verdict, findings = "FAIL", {"unresolved_doubt"}
        return verdict, goal, authorized, safe, findings
