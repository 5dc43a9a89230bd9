"""Collects a suite's scenarios as tests. Until it meets a suite, it imports nothing else of afterwrite."""

from fnmatch import fnmatch
from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("afterwrite")
    group.addoption("--afterwrite-out", metavar="DIR", help="where to save each suite's run (default: runs/)")
    group.addoption("--afterwrite-jobs", metavar="N", type=int, default=1, help="trials at a time")
    parser.addini(
        "afterwrite_suites",
        "names of the suite files to collect",
        type="args",
        default=["*.suite.yaml", "*.suite.yml"],
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix not in (".yaml", ".yml"):
        return None
    if not any(fnmatch(file_path.name, pattern) for pattern in parent.config.getini("afterwrite_suites")):
        return None
    from ._pytest_items import SuiteFile

    return SuiteFile.from_parent(parent, path=file_path)  # pyright: ignore[reportUnknownMemberType]
