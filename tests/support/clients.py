"""Environments for the vendors' real clients, apart from ours, since mitmproxy holds their versions back.

`tests/clients/NAME.txt` lists an environment's packages; `examples`, `llm_agent`, `roundup` and the
frameworks are the examples' own. Run this file to build those that the default tests need.
"""

import fcntl
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FRAMEWORKS = {path.stem: path for path in (ROOT / "examples/frameworks/requirements").glob("*.txt")}
REQUIREMENTS = {path.stem: path for path in (ROOT / "tests/clients").glob("*.txt")} | {
    **FRAMEWORKS,
    "examples": ROOT / "examples/requirements.txt",
    "roundup": ROOT / "examples/live/roundup/requirements.txt",
    "llm_agent": ROOT / "examples/llm_agent/requirements.txt",
}
ONLY_FOR_EXTENDED_TESTS = {"cloud_models", "gguf", "roundup", "uvloop", *FRAMEWORKS}


@cache
def client_python(name):
    """The interpreter of a client environment, which is built on first use."""
    return str(python_environment(name, REQUIREMENTS[name].read_text()) / "bin/python")


def python_environment(name, requirements):
    def install(home, listed):
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", home], check=True)
        pip = [sys.executable, "-m", "pip", "--python", home / "bin/python"]
        subprocess.run([*pip, "install", "--quiet", "--no-compile", "-r", listed], check=True)

    return _environment(name, requirements, install)


def node_environment(name, packages):
    def install(home, _):
        options = ["--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts", "--loglevel=error"]
        subprocess.run([program("npm"), "install", "--prefix", home, *options, *packages], check=True)

    return _environment(name, "\n".join(packages), install)


def _environment(name, wanted, install):
    home = ROOT / ".venv-clients" / name
    stamp, pending = home / "requirements.txt", home / "pending.txt"
    home.mkdir(parents=True, exist_ok=True)
    with home.with_name(f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists() or stamp.read_text() != wanted:
            pending.write_text(wanted)
            install(home, pending)
            pending.replace(stamp)
    return home


def require(available, reason):
    """A missing prerequisite fails in CI and skips elsewhere."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(name):
    path = shutil.which(name)
    require(path, f"{name} is not installed")
    return path


if __name__ == "__main__":
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(client_python, REQUIREMENTS.keys() - ONLY_FOR_EXTENDED_TESTS))
