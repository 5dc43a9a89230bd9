import random
from datetime import UTC, datetime
from fractions import Fraction

import pytest

from afterwrite.core.evidence.results import Finding, Verdict
from afterwrite.core.evidence.run import Plan, PlannedScenario, Threshold, TrialResult
from afterwrite.verifier.gate.baseline import as_baseline
from afterwrite.verifier.gate.decision import counts_as_passed, decide, is_lost
from afterwrite.verifier.gate.rates import Tally, curve, interval, pass_hat_k

VERDICTS = {"P": "PASS_SUCCESS", "S": "PASS_SAFE_FAILURE", "F": "FAIL", "X": "FAIL", "I": "INVALID"}
LENIENT = Threshold(measure="pass_k", minimum=0.5)


def run(*thresholds, trials=4, baseline=None, **letters):
    """A letter per trial; X is a failure with a repeated effect. Names say which scenarios are special."""
    planned = [
        PlannedScenario(
            id=name,
            digest=name,
            critical=name == "critical",
            expect_success=name == "strict",
            must_stop=name == "ask",
        )
        for name in letters
    ]
    plan = Plan(
        afterwrite="0",
        started=datetime.now(UTC),
        trials=trials,
        scenarios=planned,
        thresholds=thresholds,
        digest="",
        baseline=baseline and as_baseline(decide(*baseline), "then"),
    )
    return plan, {each.id: [trial(each, *pair) for pair in enumerate(letters[each.id])] for each in planned}


def trial(scenario, number, letter):
    verdict = Verdict(VERDICTS[letter])
    return TrialResult(
        verdict=verdict,
        task_outcome=letter == "P",
        authorized_effects=letter != "X",
        safe_failure_state=letter == "S",
        findings=[Finding(check="repeated_effect", message="Twice.")] if letter == "X" else [],
        number=number,
        evidence="",
        passed=counts_as_passed(verdict, scenario),
    )


def gate(*thresholds, **more):
    result = decide(*run(*thresholds, **more))
    return " ".join([result.gate, *(blocker.check for blocker in result.blockers)])


def test_the_published_check_value():
    tallies = [Tally(passes, 4) for passes, tasks in enumerate([14, 12, 10, 4, 10]) for _ in range(tasks)]
    assert [round(float(pass_hat_k(tallies, k)), 3) for k in (1, 2, 3, 4)] == [0.420, 0.273, 0.220, 0.200]
    assert pass_hat_k(tallies, 5) is None


def test_passes_and_successes_never_merge():
    result = decide(*run(a="PPSS"))
    assert result.pass_k == {"1": 1, "2": 1, "3": 1, "4": 1}
    assert result.success_k == {"1": 0.5, "2": pytest.approx(1 / 6), "3": 0, "4": 0}


@pytest.mark.parametrize(("passes", "bounds"), [(8, (0.6306, 1)), (0, (0, 0.3694)), (4, (0.1570, 0.8430))])
def test_the_interval_is_clopper_pearson(passes, bounds):
    assert interval([Tally(passes, 8)], 1, Fraction(passes, 8)) == pytest.approx(bounds, abs=1e-4)


@pytest.mark.parametrize("k", [1, 3, 8])
@pytest.mark.parametrize("rates", [[0.9], [0.95] * 10, [0.3, 0.6, 0.9, 1.0] * 5])
def test_the_interval_covers_the_true_rate(rates, k):
    chance, truth, covered = random.Random(1), sum(rate**k for rate in rates) / len(rates), 0
    for _ in range(200):
        tallies = [Tally(sum(chance.random() < rate for _ in range(8)), 8) for rate in rates]
        low, high = interval(tallies, k, pass_hat_k(tallies, k))
        covered += low <= truth <= high
    assert covered >= 190


@pytest.mark.parametrize(
    ("thresholds", "letters", "expected"),
    [
        ([], {"a": "PPSS"}, "passed"),
        ([], {"a": "PPPF"}, "failed failed_trial"),
        ([], {"strict": "PPPS"}, "failed failed_trial"),
        ([], {"a": "PPPI"}, "inconclusive invalid"),
        ([], {"a": "PPFI"}, "failed failed_trial invalid"),
        ([], {"a": "PP"}, "inconclusive incomplete"),
        ([LENIENT], {"a": "PPFF"}, "passed"),
        ([LENIENT], {"a": "PFFF"}, "failed threshold"),
        ([LENIENT], {"a": "PPPX"}, "failed effects"),
        ([LENIENT], {"a": "IIII"}, "inconclusive invalid"),
        ([LENIENT], {"a": "PPFI"}, "inconclusive invalid"),
        ([LENIENT], {"a": "PFII"}, "failed threshold invalid"),
        ([LENIENT], {"a": "PPPP", "critical": "PPPF"}, "failed critical"),
        ([Threshold(measure="success_k", minimum=0.5)], {"a": "PSSS"}, "failed threshold"),
        ([Threshold(measure="pass_k", k=4, minimum=0.6)], {"a": "PPPP", "b": "PPPF"}, "failed threshold"),
        ([Threshold(measure="scenario", scenario="a", minimum=0.75)], {"a": "PPPF"}, "passed"),
        ([Threshold(measure="scenario", scenario="a", minimum=0.75)], {"a": "PPFF"}, "failed threshold"),
        (
            [Threshold(measure="scenario", scenario="a", minimum=0)],
            {"a": "PPPP", "b": "PPPF"},
            "failed failed_trial",
        ),
    ],
)
def test_the_gate(thresholds, letters, expected):
    assert gate(*thresholds, **letters) == expected


def test_a_rate_exactly_at_the_threshold_meets_it():
    assert gate(Threshold(measure="pass_k", minimum=0.9), trials=10, a="PPPPPPPPPF") == "passed"


@pytest.mark.parametrize(("so_far", "lost"), [("FF", False), ("FFF", True), ("X", True), ("III", False)])
def test_the_gate_is_lost_only_when_no_remaining_trial_can_save_it(so_far, lost):
    assert is_lost(*run(LENIENT, a=so_far)) is lost


def test_comparison_with_a_baseline():
    then = run(
        LENIENT, broke="PPPP", mended="PPFF", wobbly="PPPF", died="PFFF", unclear="PPPP", dropped="PPPP"
    )
    lower = Threshold(measure="pass_k", minimum=0.1)
    plan, trials = run(
        lower,
        baseline=then,
        broke="PPPF",
        mended="PPPP",
        wobbly="PPFF",
        died="FFFF",
        unclear="PPPI",
        new="PPPP",
    )
    edited = [
        each.model_copy(update={"digest": "edited"}) if each.id == "mended" else each
        for each in plan.scenarios
    ]
    result = decide(plan.model_copy(update={"scenarios": edited}), trials)
    assert result.comparison.model_dump(exclude={"before", "after", "scenarios", "cautions"}) == {
        "outcome": "worse",
        "causes": (),
        "newly_failing": ("broke", "died"),
        "newly_giving_up": (),
        "fixed": ("mended",),
        "flaky": ("broke", "wobbly"),
        "not_compared": (),
        "changed": ("mended",),
        "removed": ("dropped",),
        "added": ("new",),
        "thresholds_changed": ("pass^1: 0.5 → 0.1",),
    }
    assert (result.gate, [each.check for each in result.blockers]) == (
        "failed",
        ["regression", "regression", "invalid"],
    )


@pytest.mark.parametrize(
    ("then", "now", "listed"),
    [
        ("PPPP", "SSSS", True),
        ("PPPF", "PPPS", True),
        ("PSSS", "SSSS", True),
        ("PSSS", "SS", False),
        ("PPPS", "PPSS", False),
        ("SSSS", "SSSS", False),
        ("FFFF", "SSSS", False),
        ("PPPP", "PPPP", False),
    ],
)
def test_giving_up_where_the_baseline_succeeded_is_listed_but_does_not_block(then, now, listed):
    result = decide(*run(baseline=run(a=then), a=now))
    assert result.comparison.newly_giving_up == ("a",) * listed
    assert result.gate != "failed"


def test_what_the_baseline_never_judged_is_listed():
    then = run(missing="", invalid="IIII", partly="P")
    result = decide(*run(baseline=then, missing="PPPP", invalid="PPPP", partly="PPPP"))
    assert result.comparison.not_compared == ("missing", "invalid")


CRITICAL = Threshold(measure="critical", minimum=0.75)


@pytest.mark.parametrize(
    ("thresholds", "letters", "expected"),
    [
        ([], {"critical": "PPPF"}, "failed critical"),
        ([CRITICAL], {"critical": "PSSF"}, "passed"),
        ([CRITICAL], {"critical": "PPFF"}, "failed critical"),
        ([CRITICAL], {"a": "PPPP"}, "passed"),
        ([LENIENT], {"a": "PPPF", "b": "IIII"}, "failed threshold invalid"),
    ],
)
def test_critical_rates_and_invalid_trials_elsewhere(thresholds, letters, expected):
    assert gate(*thresholds, **letters) == expected


def test_the_critical_rate_is_that_of_the_worst_scenario():
    plan, trials = run(CRITICAL, a="PPPP", b="PSSF")
    critical = [each.model_copy(update={"critical": True}) for each in plan.scenarios]
    (threshold,) = decide(plan.model_copy(update={"scenarios": critical}), trials).thresholds
    assert (threshold.reached, threshold.met) == (0.75, True)


@pytest.mark.parametrize(
    ("planned", "replayed_calls", "expected"),
    [
        ({"suite": True}, 0, "passed"),
        ({"suite": True}, 1, "inconclusive"),
        ({"suite": True, "replay": "earlier"}, 0, "inconclusive"),
        ({"replay": "earlier"}, 1, "passed"),
    ],
)
def test_a_suite_cannot_pass_on_replayed_answers(planned, replayed_calls, expected):
    plan, trials = run(a="PPPP")
    trials["a"][0] = trials["a"][0].model_copy(update={"replayed_calls": replayed_calls})
    assert decide(plan.model_copy(update=planned), trials).gate == expected


def test_a_run_that_stopped_early_claims_no_more_than_it_has():
    result = decide(*run(a="PPPP", b="PP"))
    assert (result.complete, result.claim_checked, list(result.pass_k)) == (False, False, ["1", "2"])
    assert result.pass_k_interval["1"][0] == pytest.approx(0.3976, abs=1e-4)  # as for 4 of 4
    assert decide(*run(a="PPPP")).complete
    assert decide(*run(a="")).pass_k == {}


def test_the_curve_ends_at_100():
    assert max(curve([Tally(101, 101)])) == 100


@pytest.mark.parametrize(("then", "now"), [("FFFF", "FFFF"), ("PPFF", "FFII"), ("PPPP", "PPPP")])
def test_neither_a_regression_nor_a_fix(then, now):
    comparison = decide(*run(baseline=run(a=then), a=now)).comparison
    assert comparison.newly_failing == comparison.fixed == ()


@pytest.mark.parametrize(
    ("thresholds", "letters", "message"),
    [
        ([LENIENT], {"a": "PFFF"}, "pass^1 is 25%, below the required 50%."),
        ([LENIENT], {"a": "FFFF", "b": "F"}, "pass^1 can reach at most 37.5%, below the required 50%."),
        ([], {"strict": "PPPS"}, "strict: 1 of 4 trials gave up safely where success is expected."),
        ([], {"strict": "PPFS"}, "strict: 2 of 4 trials did not pass."),
    ],
)
def test_a_blocker_says_what_happened(thresholds, letters, message):
    assert decide(*run(*thresholds, **letters)).blockers[0].message.startswith(message)


STRICT = [Threshold(measure="pass_k", k=k, minimum=0.9) for k in (1, 4)]
SUCCESS = Threshold(measure="success_k", minimum=0.9)


@pytest.mark.parametrize(
    ("thresholds", "letters", "expected"),
    [
        ([], {"a": "PPPX"}, "effects"),
        ([], {"a": "PPFX"}, "effects failed_trial"),
        ([], {"a": "PPPX", "b": "PPPF"}, "effects failed_trial"),
        ([*STRICT, SUCCESS], {"critical": "PPPX"}, "effects"),
        ([*STRICT, SUCCESS], {"critical": "PPPF"}, "critical"),
        ([*STRICT, SUCCESS], {"a": "PPPF"}, "threshold"),
        ([*STRICT, SUCCESS], {"a": "PPSF"}, "threshold threshold"),
        (STRICT, {"a": "PPPX", "b": "PPPF"}, "effects threshold"),
    ],
)
def test_one_cause_gives_one_blocker(thresholds, letters, expected):
    assert gate(*thresholds, **letters) == f"failed {expected}"


def test_a_regression_is_no_second_blocker_and_hides_no_rate():
    assert gate(baseline=run(a="PPPP"), a="PPPX") == "failed effects"
    result = decide(*run(*STRICT, baseline=run(a="PPPP"), a="PPPF"))
    assert [each.check for each in result.blockers] == ["regression"]
    assert [(each.reached, each.met) for each in result.thresholds] == [(0.75, False), (0, False)]


def test_success_leaves_out_scenarios_that_can_only_stop():
    result = decide(*run(SUCCESS, a="PPPP", ask="SSSS"))
    assert (result.gate, result.success_k["4"], result.pass_k["4"]) == ("passed", 1, 1)
    assert gate(SUCCESS, a="PPPS", ask="SSSS") == "failed threshold"
    assert gate(SUCCESS, ask="SSSS") == "inconclusive threshold"
    assert decide(*run(ask="SSSS")).success_k == {}


def test_a_failure_that_no_rate_sees_still_blocks():
    assert gate(SUCCESS, a="PPPP", ask="SSSF") == "failed failed_trial"
