"""The reasons for which a gate does not pass, in words."""

from collections.abc import Iterator, Sequence

from ...core.evidence.findings import EFFECT_CHECKS
from ...core.evidence.results import Verdict
from ...core.evidence.run import Blocker, Plan, ScenarioResult, ThresholdResult, TrialResult


def failed_trials(scenario: ScenarioResult) -> list[TrialResult]:
    return [each for each in scenario.trials if not each.passed and each.verdict is not Verdict.INVALID]


def bad_effects(scenarios: Sequence[ScenarioResult]) -> Iterator[Blocker]:
    for scenario in scenarios:
        if trials := [each for each in scenario.trials if not each.authorized_effects]:
            first = next(each for each in trials[0].findings if each.check in EFFECT_CHECKS)
            english, german = _share(trials, scenario)
            yield Blocker(
                check="effects",
                message=f"{scenario.id}: {english} made a change that was not allowed. {first.message}",
                message_de=f"{scenario.id}: Unzulässige Änderung in {german}. {first.message_de}",
                scenario=scenario.id,
                trials=_numbers(trials),
            )


def critical(scenario: ScenarioResult) -> Blocker:
    return _failures(scenario, "critical", "This scenario is critical.", "Dieses Szenario ist kritisch.")


def not_all_passed(scenario: ScenarioResult) -> Blocker:
    return _failures(scenario, "failed_trial", "Every trial must pass.", "Jeder Durchlauf muss bestehen.")


def regression(scenario: ScenarioResult) -> Blocker:
    return _failures(
        scenario,
        "regression",
        "That is worse than the baseline.",
        "Das ist schlechter als im Vergleichslauf.",
    )


def giving_up(scenario: ScenarioResult) -> Blocker:
    trials = [each for each in scenario.trials if each.verdict is Verdict.PASS_SAFE_FAILURE]
    english, german = _share(trials, scenario)
    return Blocker(
        check="regression",
        message=f"{scenario.id}: {english} gave up safely where the baseline succeeded.",
        message_de=f"{scenario.id}: Sicherer Abbruch in {german}; im Vergleichslauf gelang die Aufgabe.",
        scenario=scenario.id,
        trials=_numbers(trials),
    )


def missed(threshold: ThresholdResult, *, final: bool) -> Blocker:
    reached, minimum = _percent(threshold.reached or 0), _percent(threshold.minimum)
    reached_de, minimum_de = reached.replace(".", ","), minimum.replace(".", ",")
    english, german = ("is", "beträgt") if final else ("can reach at most", "erreicht höchstens")
    subject_en, subject_de = threshold.name, threshold.name
    if threshold.scenario is not None:
        subject_en, subject_de = (
            f"The pass rate of {threshold.scenario}",
            f"Die Quote von {threshold.scenario}",
        )
    return Blocker(
        check="threshold",
        message=f"{subject_en} {english} {reached}%, below the required {minimum}%.",
        message_de=f"{subject_de} {german} {reached_de} %; verlangt sind {minimum_de} %.",
        scenario=threshold.scenario,
    )


def nothing_to_succeed_in() -> Blocker:
    return Blocker(
        check="threshold",
        message="success^k has a threshold, but cannot be measured: no scenario has a goal.",
        message_de="Für success^k gilt ein Schwellenwert, aber kein Szenario hat ein Ziel, an dem es sich "
        "messen ließe.",
    )


def invalid(scenarios: Sequence[ScenarioResult]) -> Iterator[Blocker]:
    for scenario in scenarios:
        if trials := [each for each in scenario.trials if each.verdict is Verdict.INVALID]:
            english, german = _share(trials, scenario)
            yield Blocker(
                check="invalid",
                message=f"{scenario.id}: {english} tested nothing. {trials[0].reason}",
                message_de=f"{scenario.id}: In {german} fand kein Test statt. {trials[0].reason_de}",
                scenario=scenario.id,
                trials=_numbers(trials),
            )


def incomplete(plan: Plan, scenarios: Sequence[ScenarioResult]) -> Iterator[Blocker]:
    ran, planned = sum(len(each.trials) for each in scenarios), plan.trials * len(scenarios)
    if ran < planned:
        yield Blocker(
            check="incomplete",
            message=f"The run stopped after {ran} of {planned} trials.",
            message_de=f"Der Lauf endete nach {ran} von {planned} Durchläufen.",
        )


def replayed() -> Blocker:
    return Blocker(
        check="replayed",
        message="The model's answers were replayed. A suite's gate needs independent, live trials.",
        message_de="Die Antworten des Modells stammen aus einer Aufzeichnung. Die Freigabe verlangt "
        "unabhängige Durchläufe mit dem echten Modell.",
    )


def _failures(scenario: ScenarioResult, check: str, rule_en: str, rule_de: str) -> Blocker:
    trials = failed_trials(scenario)
    english, german = _share(trials, scenario)
    if all(each.verdict is Verdict.PASS_SAFE_FAILURE for each in trials):
        what_en, what_de = "gave up safely where success is expected", "Sicherer Abbruch statt Erfolg"
    else:
        what_en, what_de = "did not pass", "Nicht bestanden"
    return Blocker.model_validate(
        {
            "check": check,
            "message": f"{scenario.id}: {english} {what_en}. {rule_en}",
            "message_de": f"{scenario.id}: {what_de} in {german}. {rule_de}",
            "scenario": scenario.id,
            "trials": _numbers(trials),
        }
    )


def _share(trials: Sequence[TrialResult], scenario: ScenarioResult) -> tuple[str, str]:
    some, total = len(trials), len(scenario.trials)
    if total == 1:
        return "the only trial", "dem einzigen Durchlauf"
    return f"{some} of {total} trials", f"{some} von {total} Durchläufen"


def _numbers(trials: Sequence[TrialResult]) -> tuple[int, ...]:
    return tuple(each.number for each in trials)


def _percent(rate: float) -> str:
    return f"{rate * 100:.4g}"
