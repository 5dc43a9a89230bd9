"""afterwrite as a user installs it: outside the checkout, in an environment of its own."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.clients import ROOT, client_python, program

pytestmark = pytest.mark.extended


def call(*words, **options):
    done = subprocess.run([*map(str, words)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the files that git tracks, as they are now, and a run left by an example."""
    git, copy = program("git"), tmp_path_factory.mktemp("source")
    for name in call(git, "ls-files", cwd=ROOT).splitlines():
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@buyer.example"]
    for words in (["init"], ["add", "--all", "--force"], [*author, "commit", "-m", "Snapshot"]):
        call(git, *words, cwd=copy)
    (copy / "examples/own_api/runs/first").mkdir(parents=True)
    (copy / "examples/own_api/runs/first/run.json").write_text("{}")
    return copy


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    home = tmp_path_factory.mktemp("environment")
    call(sys.executable, "-m", "venv", home)
    return home / "bin"


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_demo_runs_from_an_installed_package(origin, source, environment, tmp_path):
    package = f"git+{source.as_uri()}"
    if origin == "wheel":
        call(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", source)
        (package,) = (tmp_path / "dist").glob("*.whl")
    call(environment / "pip", "uninstall", "--yes", "afterwrite")
    call(environment / "pip", "install", "--no-compile", package)

    (installed,) = environment.parent.glob("lib/*/site-packages/afterwrite")
    shipped = [
        name
        for name in call("git", "ls-files", cwd=source).splitlines()
        if (installed / name.partition("/")[0]).is_dir()
    ]
    assert [name for name in shipped if not (installed / name).is_file()] == []
    assert not (installed.parent / "proxy").exists()
    assert list(installed.rglob("runs")) == []

    variables = os.environ | {"AFTERWRITE_EXAMPLES_PYTHON": client_python("examples")}
    shown = call(environment / "afterwrite", "demo", cwd=tmp_path, env=variables)
    assert all(verdict in shown for verdict in ("FAIL", "PASS_SUCCESS", "PASS_SAFE_FAILURE"))
    call(environment / "afterwrite", "check", "--strict", "library", cwd=tmp_path)
