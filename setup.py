"""Lists the packages: every folder below those that pyproject.toml maps to afterwrite.*."""

import tomllib
from pathlib import Path

from setuptools import find_namespace_packages, setup

config = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))
folders = config["tool"]["setuptools"]["package-dir"].values()
found = find_namespace_packages(
    include=[pattern for folder in folders for pattern in (folder, f"{folder}.*")],
    # Trying an example leaves runs/ in its folder.
    exclude=["*.__pycache__", "*.node_modules*", "*.runs", "*.runs.*"],
)
setup(packages=[f"afterwrite.{name}" for name in found])
