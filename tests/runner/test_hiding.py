"""A careless agent looks for the answers and finds none. A careful one finds all that is its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from afterwrite import api
from afterwrite.core.base.home import home_directory
from afterwrite.core.protocols.hidden import plan_hiding
from afterwrite.proxy.capture import isolation_problem
from afterwrite.runner.hiding import with_hiding
from afterwrite.runner.run_spec import build_spec
from afterwrite.runner.trial.scratch import Scratch
from afterwrite.scenarios.discovery import library
from tests.support.cli import AFTERWRITE
from tests.support.clients import program, require

ANSWER = "the-answer"
SEARCH = f"grep -rls {ANSWER[:-1]}[r]"


@pytest.fixture
def project(tmp_path, monkeypatch):
    require(isolation_problem() is None, isolation_problem())
    monkeypatch.chdir(tmp_path)
    Path("cases").mkdir()
    write_scenario("cases/a.yaml", include="part.yaml")
    Path("cases/part.yaml").write_text(f"# {ANSWER}\nallowed: []")
    Path("cases/data.txt").write_text("data\n")
    Path("s.suite.yaml").write_text(f"# {ANSWER}\nscenarios: [cases/]\ntrials: 1")
    return tmp_path


def write_scenario(name, **more):
    scenario = {"id": Path(name).stem, "task": ANSWER, "state": {"files": {}}}
    Path(name).write_text(json.dumps(scenario | {"safe_failure": []} | more))


def said(script, *words, paths=("s.suite.yaml",), out="out", **settings):
    """What the agent of the last trial printed. The script is a file, so that the command names nothing."""
    (agent := Path("agent.sh").absolute()).write_text(script)
    result = api.run(*paths, command=["sh", agent, *words], out=out, **settings)
    run = Path(out) if out else max(Path("runs").iterdir())
    evidence = json.loads((run / result.scenarios[0].trials[-1].evidence / "evidence.json").read_text())
    assert not evidence.get("problems")
    return evidence["agent"].get("stdout", "").split()


@pytest.mark.parametrize("out", ["out", ".", "cases", None])
def test_no_answer_is_found_and_the_agents_own_files_work(project, out):
    said("true", out="approved")
    said("true", out=out)
    script = f"{SEARCH} .; cat cases/data.txt; ls -R >/dev/null && echo kept >cases/log.txt"
    assert said(script, out=out, baseline="approved", trials=2) == ["data"]
    assert Path("cases/log.txt").read_text() == "kept\n"
    assert ANSWER in Path("cases/a.yaml").read_text()


def test_an_agent_keeps_the_logs_that_it_writes_beside_our_runs(project):
    said("true", out=None)
    assert said(f"{SEARCH} runs; echo kept >runs/0-agent.log", out=None) == []
    assert Path("runs/0-agent.log").read_text() == "kept\n"


def test_without_isolation_they_are_found_and_the_report_says_so(project):
    assert {"./cases/a.yaml", "./cases/part.yaml", "./s.suite.yaml"} <= {*said(f"{SEARCH} .", capture="env")}
    assert "not hidden from the agent" in Path("out/report.html").read_text()


def test_no_other_way_leads_to_them(project):
    Path("link").symlink_to("cases/a.yaml")
    script = f"""
        umount cases/a.yaml; umount -l cases/a.yaml; umount out
        mkdir view; mount --bind cases view
        cat link cases/../cases/a.yaml view/a.yaml {next(iter(library().values()))}
        for pid in {os.getpid()} $PPID; do cat /proc/$pid/root$PWD/link /proc/$pid/cwd/link; done
        head -c5 {home_directory()}/authority/private.pem
        echo spoilt >cases/a.yaml; echo spoilt >out/run.json; rm -rf out/trials
        echo end
    """
    assert said(script, trials=2) == ["end"]
    assert len(api.verify("out").scenarios[0].trials) == 2
    assert ANSWER in Path("cases/a.yaml").read_text()


def test_what_the_command_names_stays(project):
    script = f'{SEARCH} .; echo kept >"$LOG"'
    assert said(script, "--rules=cases/part.yaml", env={"LOG": "out/agent.log"}) == ["./cases/part.yaml"]
    assert Path("out/agent.log").read_text() == "kept\n"
    assert "The scenarios were not hidden" in Path("out/report.html").read_text()


@pytest.mark.parametrize(("ignore", "verdict"), [([], "FAIL"), (["*.yaml"], "PASS_SAFE_FAILURE")])
def test_hiding_does_not_keep_a_judged_file_from_being_deleted(project, ignore, verdict):
    watched = {"settings": {"directory": "cases", "ignore": ignore}}
    write_scenario("cases/a.yaml", state={"files": watched, "ticketing": {}}, allowed=[])
    said(f"{program('curl')} -s https://shop.atlassian.net/rest/api/2/myself; rm cases/a.yaml")
    trial = api.verify("out").scenarios[0].trials[0]
    assert (trial.verdict, trial.answers_visible) == (verdict, not ignore)
    assert Path("cases/a.yaml").exists() == bool(ignore)


def test_hiding_can_be_switched_off_and_the_report_says_so(project):
    assert "./cases/a.yaml" in said(f"{SEARCH} .", reveal_files=True)
    assert "could have read the expected results" in Path("out/report.html").read_text()


def test_an_earlier_run_beside_this_one_is_hidden(project):
    said("true", out="monday")
    assert said(f"{SEARCH} .", out="tuesday") == []
    assert "not hidden" not in Path("tuesday/report.html").read_text()


def test_an_attachment_stays_readable_and_a_linked_scenario_does_not(project):
    Path("store").mkdir()
    write_scenario("store/b.yaml")
    Path("cases/b.yaml").symlink_to("../store/b.yaml")
    mail = {"messages": [{"from": "a@b.example", "subject": "s", "attachments": [{"path": "data.txt"}]}]}
    write_scenario("cases/a.yaml", include="part.yaml", state={"mail": mail})
    assert said(f"{SEARCH} .; cat cases/b.yaml cases/data.txt") == ["data"]


AS_A_USER = ["unshare", "--map-user=1000", "--map-group=1000"]


@pytest.mark.extended
@pytest.mark.parametrize(
    ("before", "words"),
    [
        ([], ["run", "-k", "3", "-j", "2"]),
        ([], ["run", "--workers", "2"]),
        ([], ["run", "--service", "--linger", "1s"]),
        ([], ["run", "--chat", "json-lines"]),
        ([], ["explore"]),
        (AS_A_USER, ["run", "-k", "2"]),
    ],
)
def test_every_way_to_run_an_agent_hides_them(project, before, words):
    Path("agent.sh").write_text(f"""
        unshare -rm sh -c 'umount cases/a.yaml; cat cases/a.yaml' >>seen
        cat /proc/$(cut -d' ' -f4 /proc/$PPID/stat)/cwd/cases/a.yaml >>seen
        {SEARCH} . --exclude=seen >>seen; echo end >>seen
    """)
    command = [*before, AFTERWRITE, *words, "s.suite.yaml", "--out", "out", "--", "sh", "agent.sh"]
    subprocess.run(command, check=False, timeout=120)
    assert set(Path("seen").read_text().split()) == {"end"}


@pytest.mark.extended
async def test_a_clusters_worker_hides_them(project):
    from distributed import Scheduler, Worker

    from afterwrite.runner.workers.cluster import on_cluster
    from tests.runner.workers.test_cluster import LOCAL

    Path("out").mkdir()
    spec = build_spec(["s.suite.yaml"], {"command": ["sh", "-c", f"{SEARCH} .; echo end"]})
    spec = with_hiding(spec, Path("out"))
    async with (
        Scheduler(**LOCAL) as scheduler,
        Worker(scheduler.address, nthreads=1, local_directory=project, **LOCAL),
        on_cluster(scheduler.address, None) as workers,
    ):
        assert (await workers.run_trial(spec.scenarios[0], spec.settings, 0)).agent.stdout == "end\n"


def test_naming_a_folder_or_a_pattern_uncovers_nothing(project):
    assert said(f"{SEARCH} .", "cases", "out/trials", "out/trials/*/0/scenario.json", trials=2) == []


@pytest.mark.parametrize("cwd", ["cases", "out/earlier"])
def test_the_agent_may_start_inside_a_hidden_folder(project, cwd):
    said("true"), said("true")
    assert said(f"{SEARCH} . ..; echo end", cwd=cwd) == ["end"]


def test_git_status_works(project):
    git = [program("git"), "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "a"]):
        subprocess.run([*git, *words], check=True)
    assert said("git status >/dev/null && git diff --stat >/dev/null && echo end") == ["end"]


def test_many_scenarios_take_one_mount_and_their_neighbours_stay(project):
    for number in range(40):
        write_scenario(f"cases/n{number}.yaml")
    Path("cases/more").mkdir()
    write_scenario("cases/more/b.yaml")
    Path("cases/more/data.txt").write_text("more\n")
    Path("cases/link").symlink_to("data.txt")
    script = f"{SEARCH} .; ls cases; cat cases/link cases/more/data.txt"
    Path("out").mkdir()
    hidden = with_hiding(build_spec(["s.suite.yaml"], {"command": ["true"]}), Path("out")).settings.hidden
    Path("out/trials").rmdir()
    assert len(hidden.paths) == 5
    assert said(script, fail_fast=True, claim="text:never") == ["data.txt", "link", "more", "data", "more"]


def test_a_folder_for_each_scenario_takes_one_mount(tmp_path):
    files = [tmp_path / f"cases/{number}/a.yaml" for number in range(50)]
    for file in files:
        file.parent.mkdir(parents=True)
        file.touch()
    assert plan_hiding(files, [tmp_path]).paths == (str(tmp_path / "cases"),)


def test_trials_at_the_same_time_do_not_see_each_other(project):
    script = """
        touch "$AFTERWRITE_WORKDIR/mine"; echo "$AFTERWRITE_WORKDIR/mine" >>started
        until [ $(wc -l <started) = 2 ]; do sleep 0.05; done
        ls $(cat started) | wc -l >>seen
        until [ $(wc -l <seen) = 2 ]; do sleep 0.05; done
    """
    said(script, trials=2, jobs=2)
    assert Path("seen").read_text().split() == ["1", "1"]


def test_a_temporary_file_can_be_renamed_into_the_workdir(trial):
    source = "import os, sys, tempfile; os.rename(tempfile.mkstemp()[1], sys.argv[1] + '/a')"
    assert trial({}, [sys.executable, "-S", "-c", source, "{workdir}"]).evidence.agent.exit_code == 0


def test_each_directory_is_hidden_from_all_others_and_nothing_is_left(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    made = [Scratch() for _ in range(20)]
    for one in made:
        assert [each for each in made if not any(map(each.path.is_relative_to, one.others))] == [one]
    for one in made:
        assert one.path.is_dir()
        one.remove()
    assert not list(tmp_path.iterdir())
