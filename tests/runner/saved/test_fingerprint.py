import subprocess

import pytest

from afterwrite.api import run
from afterwrite.core.base.errors import UserError
from afterwrite.report.markdown import render_markdown
from afterwrite.runner.run_spec import build_spec
from afterwrite.runner.saved.directory import RunDirectory
from afterwrite.runner.saved.shards import merge, resume
from tests.support.cli import write_scenario
from tests.support.clients import program

FILES = (
    "agent.sh",
    "tools.py",
    "prompt.txt",
    "my config.json",
    "pkg/__main__.py",
    "agent.jar",
    "agent.log",
    "said",
)


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_scenario(tmp_path / "case.yaml")
    (tmp_path / "pkg").mkdir()
    for name in FILES:
        (tmp_path / name).write_text("one")
    return tmp_path


def plan(*command, **settings):
    return build_spec(["case.yaml"], {"command": command or ["sh", "agent.sh"], **settings}).plan()


def git(*words):
    who = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run([program("git"), *who, *words], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("command", "file"),
    [
        (["sh", "agent.sh"], "agent.sh"),
        (["sh", "-c", "cd . && sh 'agent.sh' >> said"], "agent.sh"),
        (["sh", "agent.sh", "--prompt=prompt.txt", "x" * 5000], "prompt.txt"),
        (["sh", "agent.sh", "my config.json", "--log", "agent.log"], "my config.json"),
        (["python3", "-m", "pkg"], "pkg/__main__.py"),
        (["python3", "pkg"], "pkg/__main__.py"),
        (["sh", "-c", "cd pkg && python3 -m __main__"], "pkg/__main__.py"),
        (["sh", "-c", "uvicorn tools:app"], "tools.py"),
        (["sh", "-c", "java -cp agent.jar:lib Main"], "agent.jar"),
    ],
)
def test_a_file_that_the_command_names_must_not_change(here, command, file):
    RunDirectory.create(here / "run", plan(*command))
    for output in ("said", "agent.log"):
        (here / output).write_text("two")
    resume(here / "run", plan(*command))
    (here / file).write_text("two")
    with pytest.raises(UserError, match=f"the agent differs: {file}\\. .*--allow-changed-agent"):
        resume(here / "run", plan(*command))


@pytest.mark.parametrize(
    ("settings", "file"),
    [
        ({"env": {"PROMPT": "prompt.txt", "LOG": "said"}}, "prompt.txt"),
        ({"plugins": ["tools.py"]}, "tools.py"),
    ],
)
def test_a_prompt_in_a_variable_or_a_plug_in_must_not_change(here, settings, file):
    text = "from afterwrite.api.plugins import Plugin\nplugin = Plugin()"
    (here / file).write_text(text)
    RunDirectory.create(here / "run", plan(**settings))
    (here / "said").write_text("two")
    resume(here / "run", plan(**settings))
    (here / file).write_text(f"{text}  # edited")
    with pytest.raises(UserError, match=f"the agent differs: (the plug-in )?{file}\\. "):
        resume(here / "run", plan(**settings))


def test_the_repository_of_a_folder_that_the_command_names_counts(here):
    git("init", "other")
    (here / "other/Makefile").write_text("one")
    git("-C", "other", "add", ".")
    RunDirectory.create(here / "run", plan("sh", "-c", "make -C other"))
    (here / "other/Makefile").write_text("two")
    with pytest.raises(UserError, match="the agent differs: uncommitted changes of other"):
        resume(here / "run", plan("sh", "-c", "make -C other"))


def test_git_shows_changes_to_files_that_the_command_does_not_name(here):
    git("init")
    git("add", "agent.sh", "tools.py")
    git("commit", "-m", "first")
    RunDirectory.create(here / "run", plan())
    for noise in ("junit.xml", "run/summary.md", "agent.log", "notes.md"):
        (here / noise).write_text("two")
    resume(here / "run", plan())
    for change, named in (
        (lambda: (here / "prompt.txt").write_text("two"), "prompt.txt"),
        (lambda: (here / "tools.py").write_text("two"), "uncommitted changes"),
        (lambda: (here / "tools.py").write_text("three"), "uncommitted changes"),
        (lambda: git("commit", "-am", "second"), "Git commit, uncommitted changes"),
    ):
        change()
        with pytest.raises(UserError, match=f"the agent differs: {named}\\. "):
            resume(here / "run", plan())
        resume(here / "run", plan(), changed_agent=True)
    summary = render_markdown(resume(here / "run", plan()).rejudge())
    assert "The agent changed during the run." in summary
    assert "prompt.txt" in summary


@pytest.mark.parametrize(("edited", "shown"), [("agent.log", ()), ("prompt.txt", ("prompt.txt",))])
def test_an_edit_while_trials_run_is_shown(here, edited, shown):
    (here / "agent.sh").write_text(f"echo two > {edited}")
    result = run("case.yaml", command=["sh", "agent.sh", "prompt.txt"], out="run")
    assert (result.plan.agent_changes, result.seal.intact) == (shown, True)
    assert ("The agent changed during the run." in (here / "run/summary.md").read_text()) == bool(shown)


def test_shards_of_different_code_are_merged_only_on_request(here):
    RunDirectory.create(here / "1", plan())
    (here / "agent.sh").write_text("two")
    RunDirectory.create(here / "2", plan())
    with pytest.raises(UserError, match=r"the agent differs: agent\.sh"):
        merge([here / "1", here / "2"], here / "all")
    result = merge([here / "1", here / "2"], here / "all", changed_agent=True).rejudge()
    assert (result.plan.agent_changes, result.seal.intact) == (("agent.sh",), True)


def test_a_run_from_before_fingerprints_and_seals_is_resumed_and_stays_unsealed(here):
    RunDirectory.create(here / "run", plan().model_copy(update={"agent": {}, "sealed": False}))
    result = resume(here / "run", plan()).rejudge()
    assert result.seal is None
    assert "The run is unsealed." in render_markdown(result)
