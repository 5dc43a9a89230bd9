"""The lock, the seal and signatures of a saved run."""

import hashlib
import json
import os
import shutil
import subprocess

import pytest

from afterwrite import api
from afterwrite.api._outputs import write_outputs
from afterwrite.core.base.errors import UserError
from afterwrite.core.evidence.run import PLAN_FILE
from afterwrite.runner.run_spec import build_spec
from afterwrite.runner.saved import shards
from afterwrite.runner.saved.directory import RunDirectory
from afterwrite.runner.workers.background import with_gateway
from afterwrite.runner.workers.loop import TrialLoop, begin_run
from tests.support.cli import AFTERWRITE, afterwrite, agent, wait_for, write_scenario
from tests.support.clients import program

COMMAND = agent("create", '[ "$AFTERWRITE_TRIAL" = 2 ] && create || search')[1:]
FIRST, FAILED = "trials/case/0", "trials/case/2"


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    home = tmp_path_factory.mktemp("sealed")
    write_scenario(home / "case.yaml")
    for name, trials in (("good", 2), ("bad", 3)):
        api.run(home / "case.yaml", command=COMMAND, trials=trials, out=home / name)
    return home


@pytest.fixture
def here(originals, tmp_path):
    return shutil.copytree(originals, tmp_path / "copy")


def spec(here, trials=2):
    return build_spec([here / "case.yaml"], {"command": COMMAND, "trials": trials})


def edit(file, old="Open a case", new="Open a Case"):
    text = file.read_text()
    assert old in text
    file.write_text(text.replace(old, new))


def named(run):
    result = api.verify(run)
    return result.gate, result.seal.altered, result.seal.added, result.seal.removed


def test_a_copied_run_is_intact_and_its_seal_is_in_the_report(here):
    result, run = api.verify(here / "good"), here / "good"
    assert (result.gate, result.seal.intact) == ("passed", True)
    assert result.seal.digest == "sha256:" + hashlib.sha256((run / "seal.sha256").read_bytes()).hexdigest()
    assert all(result.seal.digest in (run / name).read_text() for name in ("report.html", "summary.md"))
    assert subprocess.run([program("sha256sum"), "--status", "-c", "seal.sha256"], cwd=run).returncode == 0


def test_verify_names_what_was_altered_added_and_removed(here):
    run = here / "bad"
    edit(run / FIRST / "evidence.json", '"restarts": 0', '"restarts": 1')
    edit(run / PLAN_FILE, '"approver": ""', '"approver": "Purchasing"')
    shutil.move(run / FAILED, run / "trials/case/7")
    (run / FIRST / ".DS_Store").touch()
    assert named(run) == (
        "inconclusive",
        (PLAN_FILE, f"{FIRST}/evidence.json"),
        ("trials/case/7",),
        (FAILED,),
    )
    done = afterwrite("verify", run, cwd=here)
    assert done.returncode == 3
    assert all(
        name in done.stdout for name in (f"{FIRST}/evidence.json", "trials/case/7", FAILED, "(broken)")
    )


def test_a_failure_that_is_edited_away_is_no_pass_also_after_a_new_report(here):
    run = here / "bad"
    passing = json.loads((run / FIRST / "evidence.json").read_text())
    (run / FAILED / "evidence.json").write_text(json.dumps(passing | {"trial": 2}))
    for _ in range(2):
        assert named(run) == ("inconclusive", (f"{FAILED}/evidence.json",), (), ())
        with RunDirectory.open(run, writing=True) as directory:
            write_outputs(directory, directory.rejudge())
    assert "No go: the test records were changed" in (run / "report.html").read_text()
    for use in (
        lambda: shards.resume(run, spec(here, 3).plan()),
        lambda: shards.merge([run], here / "all"),
        lambda: begin_run(spec(here), here / "next", baseline=run),
    ):
        with pytest.raises(UserError, match=f"Altered after it was recorded: {FAILED}/evidence.json"):
            use()


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        (f"{FAILED}/evidence.json", '"trial": 2', '"trial": 0'),
        (f"{FAILED}/evidence.json", '"calls"', "calls"),
        (f"{FAILED}/scenario.json", "Open a case", "Open a Case"),
        (PLAN_FILE, '"trials": 3', '"trials": 2'),
    ],
)
def test_an_edit_that_keeps_a_run_from_opening_is_named_as_one(here, file, old, new):
    edit(here / "bad" / file, old, new)
    with pytest.raises(UserError, match=f"seal is broken. Altered after it was recorded: .*{file}"):
        api.verify(here / "bad")


def test_verify_warns_of_reports_that_were_not_written_from_this_evidence(here):
    run = here / "bad"

    def doubtful():
        return RunDirectory.open(run).custody.doubtful_reports()

    assert doubtful() == []
    edit(run / "results.json", '"gate": "failed"', '"gate": "passed"')
    shutil.copy(here / "good/report.html", run)
    done = afterwrite("verify", run, cwd=here)
    assert (done.returncode, "missing: results.json, report.html. " in done.stderr) == (1, True)
    with RunDirectory.open(run, writing=True) as directory:
        write_outputs(directory, directory.rejudge())
        assert doubtful() == []
        directory.revise(approver="Sales")
    assert doubtful() == ["results.json", "report.html", "summary.md"]


@pytest.mark.extended
@pytest.mark.parametrize("doubtful", [[], ["report.html"]])
def test_an_audit_neither_spoils_nor_blesses_a_report(here, doubtful):
    for name in doubtful:
        edit(here / "good" / name, "Open a case", "Open a Case")
    afterwrite("audit", "good", cwd=here)
    assert '<section id="audit">' in (here / "good/report.html").read_text()
    assert set(doubtful) <= set(found := RunDirectory.open(here / "good").custody.doubtful_reports())
    assert bool(found) == bool(doubtful)


def reseal(run):
    file = run / FIRST / "evidence.json"
    old = hashlib.sha256(file.read_bytes()).hexdigest()
    edit(file, '"restarts": 0', '"restarts": 1')
    edit(run / "seal.sha256", old, hashlib.sha256(file.read_bytes()).hexdigest())


def test_a_rewritten_or_deleted_seal_shows(here):
    reseal(run := here / "good")
    assert named(run) == ("inconclusive", ("seal.sha256",), (), ())
    (run / "seal.sha256").unlink()
    (run / "results.json").unlink()
    assert named(run) == ("inconclusive", (), (), ("seal.sha256",))


def test_an_agent_that_edits_an_earlier_trial_does_not_pass(here):
    meddle = f'[ "$AFTERWRITE_TRIAL" = 0 ] || echo >> {here}/run/{FIRST}/evidence.json'
    command = agent("create", "search", meddle)[1:]
    result = api.run(here / "case.yaml", command=command, trials=2, capture="env", out=here / "run")
    assert (result.gate, result.seal.altered) == ("inconclusive", (f"{FIRST}/evidence.json",))


def test_a_kill_at_any_byte_of_the_journal_leaves_an_intact_run(here):
    source = RunDirectory.open(here / "good")
    run = begin_run(spec(here), here / "run")
    before = (run.path / "seal.sha256").read_bytes()
    run.add(*source.load(source.saved()["case"][0]), ())
    journal = (run.path / "seal.sha256").read_bytes()
    for end in range(journal.index(b"\n", len(before)) + 1, len(journal) + 1):
        (run.path / "seal.sha256").write_bytes(journal[:end])
        assert RunDirectory.open(run.path).custody.check().intact, journal[:end]


def test_only_a_trial_that_did_not_fail_may_be_deleted_and_run_again(here):
    run, plan = here / "bad", spec(here, 3).plan()
    shutil.rmtree(run / FIRST)
    with shards.resume(run, plan) as directory:
        write_outputs(directory, directory.rejudge())
    assert "Some trials were deleted and run again" in (run / "summary.md").read_text()
    shutil.rmtree(run / FAILED)
    with pytest.raises(UserError, match=f"cannot be resumed. Removed from the run: {FAILED}"):
        shards.resume(run, plan)


def test_a_killed_second_try_does_not_keep_the_verdict_of_the_first(here):
    run, plan = here / "bad", spec(here, 3).plan()
    source = RunDirectory.open(run)
    scenario, failure = source.load(source.saved()["case"][2])
    shutil.rmtree(run / FIRST)
    with shards.resume(run, plan) as directory:
        assert directory.add(scenario, failure.model_copy(update={"trial": 0}), ()).verdict == "FAIL"
    assert not (run / "report.html").exists()
    shutil.rmtree(run / FIRST)
    with pytest.raises(UserError, match=f"cannot be resumed. Removed from the run: {FIRST}"):
        shards.resume(run, plan)


def test_a_run_whose_directory_was_replaced_leaves_the_new_one_alone(here):
    source = RunDirectory.open(here / "good")
    with begin_run(spec(here), here / "run") as first:
        shutil.rmtree(here / "run")
        shutil.copytree(here / "bad", here / "run")
        for use in (
            lambda: first.add(*source.load(source.saved()["case"][0]), ()),
            lambda: write_outputs(first, source.rejudge()),
        ):
            with pytest.raises(UserError, match="was moved or deleted while in use"):
                use()
    assert named(here / "run") == ("failed", (), (), ())
    assert json.loads((here / "run/results.json").read_text())["gate"] == "failed"


@pytest.fixture
def keys(here):
    for name in ("ours", "theirs"):
        subprocess.run(
            [program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", here / name], check=True
        )
    (here / "allowed").write_text(f"purchasing@example.com {(here / 'ours.pub').read_text()}")
    return here


def test_a_signature_counts_only_by_an_allowed_signer_and_for_the_run_as_it_was(keys):
    run = keys / "good"

    def check():
        result = RunDirectory.open(run).rejudge(keys / "allowed")
        return result.gate, {(each.valid, each.signer) for each in result.seal.signatures}

    assert check() == ("inconclusive", set())
    RunDirectory.open(run).custody.sign(keys / "theirs")
    assert check() == ("inconclusive", {(True, None)})
    assert afterwrite("sign", run, "--key", "ours", cwd=keys).returncode == 0
    done = afterwrite("verify", run, "--signers", "allowed", cwd=keys)
    assert (done.returncode, "Signed by purchasing@example.com" in done.stdout) == (0, True)
    assert "Signed with the key SHA256:" in (run / "report.html").read_text()
    with pytest.raises(UserError, match="is signed, so it must not change"):
        RunDirectory.open(run).revise(approver="Sales")
    reseal(run)
    (run / "results.json").unlink()
    assert check() == ("inconclusive", {(False, None)})
    assert api.verify(run).gate == "inconclusive"


def test_a_signed_run_refuses_further_trials_before_one_is_spent(keys):
    unfinished = build_spec([keys / "case.yaml"], {"command": ["touch", str(keys / "begun")]})
    with begin_run(unfinished, keys / "run") as directory:
        directory.custody.sign(keys / "ours")
        with pytest.raises(UserError, match="is signed, so it must not change"):
            with_gateway(TrialLoop(unfinished, directory).run)
    assert not (keys / "begun").exists()


def test_a_file_that_is_no_key_is_refused(here):
    with pytest.raises(UserError, match="--key: ssh-keygen cannot sign with"):
        RunDirectory.open(here / "good").custody.sign(here / "case.yaml")
    assert not (here / "good/signatures").exists()


def test_a_directory_in_use_is_refused_and_left_alone(here):
    run = here / "bad"
    before = {path: path.read_bytes() for path in run.rglob("*.json")}
    with RunDirectory.open(run, writing=True):
        for use in (
            lambda: api.run(here / "case.yaml", command=COMMAND, out=run),
            lambda: shards.resume(run, spec(here, 3).plan()),
            lambda: shards.merge([here / "good"], run),
            lambda: shards.merge([run], here / "all"),
        ):
            with pytest.raises(UserError, match=f"is in use by another afterwrite \\(process {os.getpid()} "):
                use()
        assert api.verify(run).gate == "failed"
    assert before == {path: path.read_bytes() for path in run.rglob("*.json")}
    assert not (run / ".lock").exists()


@pytest.mark.parametrize(
    "words",
    [
        ["report", "bad"],
        *(
            pytest.param(words, marks=pytest.mark.extended)
            for words in (
                ["run", "case.yaml", "--out", "bad", "--", "true"],
                ["explore", "case.yaml", "--out", "bad", "--", "true"],
                ["serve", "case.yaml", "--out", "bad"],
            )
        ),
    ],
    ids=lambda words: words[0],
)
def test_a_second_command_ends_with_status_2(here, words):
    with RunDirectory.open(here / "bad", writing=True):
        done = afterwrite(*words, cwd=here)
    assert (done.returncode, "bad: is in use" in done.stderr) == (2, True)


def test_a_lock_ends_with_kill_9_although_workers_were_forked(here):
    words = ["run", "case.yaml", "-k", "16", "-j", "2", "--out", "run", *agent("touch begun", "sleep 60")]
    with subprocess.Popen([AFTERWRITE, *words], cwd=here, stderr=subprocess.DEVNULL) as process:
        wait_for((here / "begun").exists, process)
        with pytest.raises(UserError, match=f"process {process.pid} "):
            RunDirectory.open(here / "run", writing=True)
        process.kill()
    assert RunDirectory.open(here / "run", writing=True).rejudge().seal.intact
