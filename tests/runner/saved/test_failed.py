from afterwrite.core.evidence.run import Threshold
from afterwrite.runner.saved.failed import unsettled
from afterwrite.verifier.gate.decision import decide
from tests.verifier.gate.test_decision import LENIENT, run


def test_what_failed_tested_nothing_or_never_ran_is_repeated():
    result = decide(*run(LENIENT, good="PPPP", stops="PPSS", tolerated="PPPF", invalid="PPPI", cut="PP"))
    assert unsettled(result) == ["tolerated", "invalid", "cut"]


def test_safe_failures_are_repeated_when_they_cost_the_gate():
    result = decide(*run(Threshold(measure="success_k", minimum=0.9), good="PPPP", stops="PPSS", ask="SSSS"))
    assert unsettled(result) == ["stops"]
