"""Environments for the vendors' real clients, apart from ours, since mitmproxy holds their versions back.

`tests/clients/NAME.txt` lists an environment's packages; `examples` and `llm_agent` are the examples' own.
Run this file to build those that the default tests need.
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
REQUIREMENTS = {path.stem: path for path in (ROOT / "tests/clients").glob("*.txt")} | {
    "examples": ROOT / "examples/requirements.txt",
    "llm_agent": ROOT / "examples/llm_agent/requirements.txt",
}
ONLY_FOR_EXTENDED_TESTS = {"gguf", "uvloop"}


@cache
def client_python(name):
    """The interpreter of a client environment, which is built on first use."""
    home, wanted = ROOT / ".venv-clients" / name, REQUIREMENTS[name].read_text()
    python, stamp = home / "bin/python", home / "requirements.txt"
    home.parent.mkdir(exist_ok=True)
    with home.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists() or stamp.read_text() != wanted:
            subprocess.run([sys.executable, "-m", "venv", "--without-pip", home], check=True)
            install = ["--python", python, "install", "--quiet", "--no-compile", "-r", REQUIREMENTS[name]]
            subprocess.run([sys.executable, "-m", "pip", *install], check=True)
            stamp.write_text(wanted)
    return str(python)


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
