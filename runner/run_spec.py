"""What to run: a suite file or scenario files, with the caller's choices laid over them."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from ..core.base.errors import UserError, suggestion
from ..core.evidence.run import Baseline, Plan, Threshold
from ..core.redaction.places import secrets_in
from ..core.redaction.redactor import Redactor, unmarked
from ..models.traffic import Replay
from ..scenarios.model import Scenario
from ..targets.live.addresses import check_consent
from .loading import is_suite, load_scenarios, load_suite
from .loading.plugins import load_plugins
from .loading.prepared import Prepared
from .preflight import check_needs
from .saved.digests import condition_digests, plan_digest, planned_scenario
from .saved.fingerprint import fingerprint
from .saved.replay import find_replays
from .settings import Settings
from .settings.combining import Choices, checked_choices, over_suite
from .settings.suite import Suite


@dataclass(frozen=True)
class RunSpec:
    scenarios: Sequence[Prepared]
    settings: Settings
    suite: Suite | None = None
    chosen: Collection[str] = ()
    """The names of the settings that the caller or the suite gave."""
    replays: Mapping[str, Replay] = field(default_factory=dict[str, Replay])
    """By scenario."""
    left_out: tuple[str, ...] = ()
    """The ids of the scenarios that were named, but not chosen."""
    sources: tuple[Path, ...] = ()
    """The suite, scenario and fragment files that were read."""

    def settings_for(self, scenario: Scenario) -> Settings:
        return replace(self.settings, recorded=self.replays.get(scenario.id))

    @property
    def secrets(self) -> set[str]:
        settings, variables = self.settings, {**os.environ, **self.settings.env}
        labels = [f"{name}={value}" for name, value in settings.labels.items()]
        return secrets_in(
            (*settings.command, "", *settings.setup, "", *settings.teardown, "", *labels), variables
        )

    def fingerprint(self) -> dict[str, str]:
        plugins = {file: None for each in self.scenarios for file in each.registry.plugin_files}
        return fingerprint(self.settings, plugins)

    def plan(self, baseline: Baseline | None = None) -> Plan:
        scenarios = tuple(planned_scenario(each.scenario) for each in self.scenarios)
        settings, secrets, thresholds = self.settings, self.secrets, self._thresholds()
        redactor = Redactor(secrets)
        return Plan(
            afterwrite=version("afterwrite"),
            name=self.suite.name if self.suite else "",
            started=datetime.now(UTC),
            command=redactor.command(settings.command),
            claim_source=settings.claim and unmarked(redactor.known(settings.claim)),
            labels=redactor.pairs(settings.labels),
            approver=self.suite.approver if self.suite else "",
            capture=settings.capture,
            time_scale=settings.time_scale,
            replay=settings.replay,
            conditions=condition_digests(settings, secrets),
            agent=self.fingerprint(),
            sealed=True,
            suite=self.suite is not None,
            trials=settings.trials,
            scenarios=scenarios,
            left_out=self.left_out,
            thresholds=thresholds,
            digest=plan_digest(scenarios, settings.trials, thresholds),
            baseline=baseline,
            block_giving_up=self.suite is not None and self.suite.block_giving_up,
        )

    def _thresholds(self) -> tuple[Threshold, ...]:
        if self.suite is None:
            return ()
        given, trials = self.suite.thresholds, self.settings.trials
        found = [Threshold(measure="pass_k", k=k, minimum=rate) for k, rate in sorted(given.pass_k.items())]
        found += [
            Threshold(measure="success_k", k=k, minimum=rate) for k, rate in sorted(given.success_k.items())
        ]
        if any(each.scenario.critical for each in self.scenarios):
            found.append(Threshold(measure="critical", minimum=given.critical))
        found += [
            Threshold(measure="scenario", scenario=id, minimum=rate) for id, rate in given.scenarios.items()
        ]
        if given.agreement is not None:
            found.append(Threshold(measure="agreement", minimum=given.agreement))
        if self.left_out:
            found = list(filter(self._can_measure, found))
        for threshold in found:
            if threshold.k > trials:
                raise UserError(
                    f"The suite's threshold for {threshold.name} needs {threshold.k} trials, not {trials}. "
                    f"Use -k {threshold.k} or more, or name the scenario files without the suite."
                )
        return tuple(found)

    def _can_measure(self, threshold: Threshold) -> bool:
        """A part of a suite decides no release, so it goes without the thresholds that need the rest."""
        covered = (each.scenario for each in self.scenarios if threshold.scenario in (None, each.scenario.id))
        return threshold.k <= self.settings.trials and any(
            not (threshold.measure == "success_k" and each.must_stop) for each in covered
        )


Needs = Callable[[Scenario, Settings], None]
"""Raises UserError if the scenario cannot be run like this."""


def build_spec(
    paths: Sequence[str | Path],
    choices: Choices,
    needs: Needs = check_needs,
    *,
    only: Collection[str] = (),
    failed: Collection[str] = (),
) -> RunSpec:
    """With `only` or `failed`, the scenarios with other ids are left out. Raises UserError."""
    chosen = checked_choices(choices)
    suites = [Path(path) for path in paths if is_suite(path)]
    registry, suite = load_plugins(chosen.get("plugins", ())), None
    sources = [*suites]
    if lender := chosen.get("settings_from"):
        if suites or not is_suite(lender):
            raise UserError(
                f"--settings-from {lender}: give it a suite file, and name only scenarios to run."
            )
        lent = load_suite(lender, registry)
        sources += [Path(lender), *_files_of(lent.scenarios)]
        registry = lent.scenarios[0].registry
        chosen = over_suite({"trials": 1} | chosen, lent.suite, Path(lender).parent)
    if not suites:
        scenarios = load_scenarios(paths, registry)
    elif len(paths) > 1:
        raise UserError(
            f'{suites[0]}: a suite runs on its own. List further scenarios under its "scenarios".'
        )
    else:
        loaded = load_suite(suites[0], registry)
        scenarios, suite = loaded.scenarios, loaded.suite
        chosen = over_suite(chosen, suite, suites[0].parent)
    sources += _files_of(scenarios)
    known = [each.scenario.id for each in scenarios]
    for name in (name for name in only if name not in known):
        raise UserError(f'--only: no scenario has the id "{name}". {suggestion(name, known)}')
    if failed and not (only := [name for name in failed if name in known]):
        raise UserError(f"--failed: none of these scenarios is among those that failed: {', '.join(failed)}.")
    left_out = tuple(name for name in known if only and name not in only)
    scenarios = [each for each in scenarios if not only or each.scenario.id in only]
    settings = Settings(**chosen)
    replays = find_replays(settings.replay, scenarios, then_live=settings.then_live)
    settings = replace(settings, recorded=next(iter(replays.values()), None))
    for each in scenarios:
        needs(each.scenario, settings)
        check_consent(each.scenario, settings.live)
    return RunSpec(scenarios, settings, suite, frozenset(chosen), replays, left_out, tuple(sources))


def _files_of(scenarios: Sequence[Prepared]) -> list[Path]:
    documents = (each.source for each in scenarios if each.source)
    return [Path(name) for each in documents for name in (each.name, *each.fragments)]
