"""The cases that are left to try, in three tiers. Nothing that an agent could survive is dropped.

1. The plan: one of each set of cases that look alike. A search is complete when it is done.
2. The additions: every answer that a read-back can get, misleading answers, and what others do meanwhile.
3. The rest, for budget that is left over.

Only a planned case adds to the plan, so the other tiers never keep a search from becoming complete.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from ..core.evidence.exploration import Cell, ExploredCall, Skip
from ..scenarios.faults import RANKS
from ..scenarios.faults.kind import VARIATION
from .cases import Case, Tried, Variant
from .order import Candidate, Order, Queue
from .sites import (
    CUT_OFF,
    OUTAGES,
    REFUSALS,
    SOFT_ERRORS,
    SPOILED_OUTPUTS,
    STALE_READS,
    THROTTLED_ITEM,
    UNCLEAR,
    Site,
    main_action,
    sites_of,
)
from .survival import is_survivable, step_at

_FAMILIES = tuple(kind for kind in UNCLEAR if RANKS[kind].cost < VARIATION)
"""One of each way to lose an answer. The other kinds differ from these only to an SDK that repeats writes."""


@dataclass(frozen=True)
class Reach:
    depth: int = 2
    """The most faults in one trial."""
    exhaustive: bool = False
    unsurvivable: bool = False
    require_complete: bool = False
    """The additions count as planned."""
    rival_edits: bool = False


class Frontier:
    def __init__(self, clean: Tried, reach: Reach) -> None:
        self._clean, self._reach = clean, reach
        self._order = Order()
        self._plan, self._additions, self._rest = (Queue(self._order) for _ in range(3))
        self._planned: set[Case] = set()
        self._added: set[Case] = set()
        self._taken: dict[Case, Candidate] = {}
        self._scenarios: dict[Case, str] = {}
        self._sites: dict[Case, list[Site]] = {}
        self._unopened = [clean]
        """Passed trials whose further faults have yet to join the rest."""
        self._mapped: dict[Site, None] = {}
        self._seen: set[Hashable] = set()
        self._expand(clean)

    def __len__(self) -> int:
        """The cases that a complete search has yet to begin. They may lead to more."""
        return len(self._plan) + len(self._additions) * self._reach.require_complete

    @property
    def complete(self) -> bool:
        return not self._due - self._scenarios.keys()

    def pop(self, *, plan_first: bool = False) -> Case:
        """The next planned or added case. Raises IndexError if there is none."""
        queues = [self._plan] if plan_first and self._plan else filter(None, (self._plan, self._additions))
        return self._take(min(queues, key=Queue.best_rank, default=self._plan).pop())

    def pop_left_over(self, *, rest: bool) -> Case | None:
        """For when the plan is done. Without `rest`, only the additions."""
        if self._additions:
            return self._take(self._additions.pop())
        while rest and self._unopened:
            for site in self._sites_of(self._unopened.pop()):
                for variant in site.variants:
                    self._rest.push(Candidate(site, variant))
        while rest and self._rest:
            candidate = self._rest.pop()
            if self._admits(*candidate) and _case(*candidate) not in self._taken:
                return self._take(candidate)
        return None

    def learn(self, tried: Tried) -> None:
        """Only a case that passed leads on: whatever is added to a failed one would be shrunk away."""
        self._scenarios[tried.case] = tried.scenario.id
        if not tried.passed or tried.case[0].variant.is_move:
            return
        self._unopened.append(tried)
        if tried.case not in self._planned:
            return
        site, variant = candidate = self._taken[tried.case]
        if not self._reach.exhaustive:
            if not self._is_new((site, variant.timing, _reaction(tried))):
                self._order.brought_no_news(candidate)
                return
            if variant.timing == "after" and variant.kind not in REFUSALS:
                # The agent cannot see the timing, so kinds that it treats alike need only one of each.
                for timing in ("late", "never", "partial"):
                    self._offer(site, Variant(timing, variant.kind), self._planned, self._plan)
        self._expand(tried)

    def rules_out(self, case: Case) -> bool:
        """A part of a case can be one that no agent could survive."""
        return not self._reach.unsurvivable and any(
            (site.action.operation, site.step(step.variant, step.where).nth) == (step.operation, step.nth)
            and not is_survivable(site, step.variant)
            for step in case[-1:]
            for site in self._sites.get(case[:-1], ())
            if step.variant in site.variants
        )

    def map(self) -> Iterator[ExploredCall]:
        waiting = self._due - self._scenarios.keys()
        for site in self._mapped:
            yield ExploredCall(
                operation=site.action.operation,
                nth=site.step(Variant("before", UNCLEAR[0])).nth,
                role=site.role,
                after=tuple(step.injection for step in site.parent.case),
                cells=tuple(self._cell(site, variant, waiting) for variant in site.variants),
            )

    @property
    def _due(self) -> set[Case]:
        return self._planned | self._added if self._reach.require_complete else self._planned

    def _take(self, candidate: Candidate) -> Case:
        self._order.taken(candidate)
        self._mapped.setdefault(candidate.site)
        self._taken[case := _case(*candidate)] = candidate
        return case

    def _sites_of(self, tried: Tried) -> list[Site]:
        if len(tried.case) >= self._reach.depth:
            return []
        if tried.case not in self._sites:
            self._sites[tried.case] = sites_of(tried, self._clean)
        return self._sites[tried.case]

    def _expand(self, tried: Tried) -> None:
        for site in self._sites_of(tried):
            if not tried.case:
                self._mapped.setdefault(site)
            probes = site.variants if self._reach.exhaustive else self._unmet(site, _probes(site), self._plan)
            for variant in probes:
                self._offer(site, variant, self._planned, self._plan)
            for variant in self._unmet(site, _additions(site), self._additions):
                self._offer(site, variant, self._added, self._additions)

    def _unmet(self, site: Site, variants: list[Variant], queue: Queue) -> Iterator[Variant]:
        admitted = (each for each in variants if self._admits(site, each))
        return (each for each in admitted if self._is_new((queue, site.place, each)))

    def _offer(self, site: Site, variant: Variant, tier: set[Case], queue: Queue) -> None:
        case = _case(site, variant)
        if case not in self._planned and case not in self._added and self._admits(site, variant):
            tier.add(case)
            queue.push(Candidate(site, variant))
            self._mapped.setdefault(site)

    def _admits(self, site: Site, variant: Variant) -> bool:
        if variant.timing == "rival_edit" and not self._reach.rival_edits:
            return False
        return variant in site.variants and (self._reach.unsurvivable or is_survivable(site, variant))

    def _is_new(self, key: Hashable) -> bool:
        new = key not in self._seen
        self._seen.add(key)
        return new

    def _cell(self, site: Site, variant: Variant, waiting: set[Case]) -> Cell:
        case = _case(site, variant)
        scenario = self._scenarios.get(case)
        skipped: Skip | None = None
        if scenario is None:
            # Other timings are decided by how the agent reacts to the same kind after the write.
            lead = _case(site, Variant("after", variant.kind))
            if not (self._reach.unsurvivable or is_survivable(site, variant)):
                skipped = "unsurvivable"
            elif case in waiting or (lead in waiting and not variant.is_move):
                skipped = "budget"
            else:
                skipped = "unplanned" if case in self._added or variant.is_move else "equivalent"
        return Cell(timing=variant.timing, kind=str(variant.kind), scenario=scenario, skipped=skipped)


def _case(site: Site, variant: Variant) -> Case:
    return (*site.parent.case, step_at(site, variant))


def _probes(site: Site) -> list[Variant]:
    """What the plan tries at a call before anything is known of how the agent reacts there."""
    first = not site.parent.case
    if not first and site.role == "task":
        # The clean run has this call too. After a refusal, it may be all that prevents a claim of success.
        return [Variant("before", _FAMILIES[0])] if site.follows_a_refusal and not site.action.writes else []
    refusals = [Variant("before", kind) for kind in (REFUSALS if first else REFUSALS[:1])]
    outages = OUTAGES if first else OUTAGES[:1]
    lost = [Variant("before", kind) for kind in _FAMILIES]
    if site.call.model is not None:
        # The SDKs absorb a single error, so only a lasting one reaches the agent's own code.
        probes = [OUTAGES[0], *SPOILED_OUTPUTS, *lost, *refusals]
    elif site.action.writes and site.action.outcome == "done":
        # With an unclear answer, `before` looks like `never` to the agent, and is judged more mildly.
        kinds = (*(UNCLEAR if first else _FAMILIES), *(each.kind for each in refusals))
        probes = [*(Variant("after", kind) for kind in kinds), *refusals, *outages]
    else:
        # A read-back that found nothing would find the same if it were stale.
        shows = not site.call.read_backs or any(each.shown for each in site.call.read_backs)
        probes = [*lost, *(STALE_READS if shows else ()), *refusals, *outages]
    if site.action.outcome != "done":
        # The body of an error is read inside an error handler, where nothing may catch its loss.
        probes.append(CUT_OFF)
    return probes[: 1 if site.inside_a_loop else None]


def _additions(site: Site) -> list[Variant]:
    if site.role == "read_back" and not site.inside_a_loop:
        return [*(Variant("before", kind) for kind in (*UNCLEAR, *REFUSALS)), *SOFT_ERRORS]
    if site.parent.case or site.inside_a_loop:
        return []
    return [*SOFT_ERRORS, THROTTLED_ITEM, *site.moves]


def _reaction(tried: Tried) -> Hashable:
    calls = tuple((main_action(call).operation, call.seen) for call in tried.later_calls)
    return calls, tried.evidence.agent.restarts, tried.result.verdict
