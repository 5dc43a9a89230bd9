"""Loads scenario and suite files, and refuses them with all their mistakes before anything starts."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.base.collector import without_collecting
from ...core.base.errors import ContentError, UserError, suggestion
from ...sandbox.builtin import BUILTIN
from ...sandbox.engine.registry import Registry
from ...scenarios.discovery import find_files
from ...scenarios.document import Document, read_document
from ...scenarios.including import is_fragment, with_fragments, without_included
from ...scenarios.model import Scenario
from ...scenarios.reading import read_own_systems, read_scenario
from ...scenarios.shape import content, try_validate
from ...scenarios.text import quoted, read_text
from ...scenarios.vocabulary import check_hosts
from ..settings.chat_mode import parse_chat
from ..settings.claim_source import claim_pattern
from ..settings.suite import Suite
from .events import impossible_events
from .faults import ungivable_faults
from .mocks import is_openapi, translated
from .own_systems import with_own_systems
from .plugins import missing_checks, with_plugin_file
from .prepared import Prepared, seed

_SUITE_KEYS = frozenset({"scenarios", "agent", "thresholds"})
_SCENARIO_KEYS = frozenset({"task", "goal", "state"})


@dataclass(frozen=True)
class LoadedSuite:
    suite: Suite
    scenarios: list[Prepared]
    """With the suite's `hosts` added to their own."""


def load_scenarios(paths: Sequence[str | Path], registry: Registry = BUILTIN) -> list[Prepared]:
    """`paths` are files, directories, globs and library names. Raises UserError."""
    files: list[Path] = []
    errors: list[UserError] = []
    for given in paths:
        try:
            files += _scenario_files(given, Path())
        except UserError as error:
            errors.append(error)
    if not paths:
        raise UserError('No scenario is named. Give a file, a directory, or "library" for the shipped ones.')
    return _load_all(files, registry, None, errors)


@without_collecting()
def load_document(document: Document, registry: Registry = BUILTIN, suite: Suite | None = None) -> Prepared:
    """For data that came from no file, pass `Document(name, data)`. Raises UserError."""
    document = with_fragments(document)
    try:
        own = read_own_systems(document)
        mocks = {"mocks": translated(own, document.home)}
        whole = with_own_systems(registry, own.model_copy(update=mocks))
        scenario = _read(document, whole).model_copy(update=mocks)
        if mistakes := [*missing_checks(scenario, registry.checks), *ungivable_faults(scenario, whole)]:
            raise document.refusal(mistakes)
        prepared = seed(_with_hosts(scenario, suite, whole) if suite else scenario, registry, whole)
        if scenario.events and (mistakes := list(impossible_events(prepared))):
            raise document.refusal(mistakes)
    except ContentError as mistake:
        raise document.refusal([mistake]) from mistake
    return replace(prepared, source=document)


def load_suite(path: str | Path, registry: Registry = BUILTIN) -> LoadedSuite:
    """Raises UserError for a mistake in the suite or in any of its scenarios."""
    document, home = read_document(Path(path)), Path(path).parent
    data = content(Suite, document)
    suite, mistakes = try_validate(Suite, document, data)
    for index, file in enumerate(suite.plugins if suite else ()):
        try:
            registry = with_plugin_file(registry, home / file)
        except UserError as error:
            raise document.refusal([*mistakes, ContentError(("plugins", index), str(error))]) from error
    if isinstance(hosts := data.get("hosts"), dict):
        mistakes += check_hosts(hosts, registry.catalog)
    if suite is None:
        raise document.refusal(mistakes)
    mistakes += _check_agent(suite, home)
    files: list[Path] = []
    for index, given in enumerate(suite.scenarios):
        try:
            files += _scenario_files(given, home)
        except UserError as error:
            mistakes.append(ContentError(("scenarios", index), str(error)))
    scenarios = _load_all(files, registry, suite, [document.refusal(mistakes)] if mistakes else [])
    ids = [each.scenario.id for each in scenarios]
    if unknown := [name for name in suite.thresholds.scenarios if name not in ids]:
        raise document.refusal(
            ContentError(
                ("thresholds", "scenarios", name),
                f"{quoted(name)} is not a scenario of this suite. {suggestion(name[:200], ids)}",
            )
            for name in unknown
        )
    return LoadedSuite(suite, scenarios)


def is_suite(path: str | Path) -> bool:
    """False for anything else, and for a file that cannot be read: loading it will say why."""
    with suppress(UserError):
        # Searching first spares a large scenario from being parsed twice.
        is_file = os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises for a name that is too long)
        text = read_text(Path(path)).lower() if is_file else ""
        # A pattern that begins with plain letters is searched for many times faster.
        if any(re.search(rf"""{key}(?<![\w-]{key})["']?\s*:""", text) for key in _SUITE_KEYS):
            data = read_document(Path(path)).data
            keys = {key.lower() for key in data} if isinstance(data, dict) else set[str]()
            return bool(keys & _SUITE_KEYS) and not keys & _SCENARIO_KEYS
    return False


def _read(document: Document, registry: Registry) -> Scenario:
    """Imports only the systems that it names, unless it has a mistake: the advice may name any."""
    state = document.data.get("state") if isinstance(document.data, dict) else None
    with suppress(UserError):
        return read_scenario(document, registry.catalog_of(state if isinstance(state, dict) else ()))
    return read_scenario(document, registry.catalog)


def _scenario_files(given: str | Path, home: Path) -> list[Path]:
    """A suite may lie among its scenarios, as may an OpenAPI file or a fragment, so they are passed over."""
    found = find_files(given, home)
    files = [file for file in found if not (is_openapi(file) or is_suite(file))]
    if found != [home / given]:
        files = [file for file in files if not is_fragment(file)]
    if files:
        return files
    what = (
        "a suite"
        if any(map(is_suite, found))
        else "an OpenAPI file"
        if all(map(is_openapi, found))
        else "fragments"
    )
    raise UserError(f"{quoted(str(given))} names only {what}, where scenarios are expected.")


@without_collecting()
def _load_all(
    files: Iterable[Path], registry: Registry, suite: Suite | None, errors: list[UserError]
) -> list[Prepared]:
    unique: dict[str, Path] = {}
    for file in files:
        unique.setdefault(os.path.realpath(file), file)
    # Ids name directories, and some file systems ignore letter case.
    loaded: dict[str, tuple[Path, Prepared]] = {}
    for file in without_included(list(unique.values())):
        try:
            document = read_document(file)
            prepared = load_document(document, registry, suite)
            name = prepared.scenario.id
            first, _ = loaded.setdefault(name.casefold(), (file, prepared))
            if first != file:
                message = f"{quoted(name)} is also the id of {first}. Ids must differ in more than case."
                raise document.refusal([ContentError(("id",), message)])
        except UserError as error:
            errors.append(error)
    if errors:
        raise UserError("\n".join(map(str, errors)))
    return [prepared for _, prepared in loaded.values()]


def _with_hosts(scenario: Scenario, suite: Suite, registry: Registry) -> Scenario:
    """A saved trial then holds all that it needs to run again without the suite."""
    on = registry.catalog_of(scenario.state).systems
    hosts = dict(scenario.hosts)
    for name, more in suite.hosts.items():
        if any(name == system.name or name in system.faces for system in on):
            hosts[name] = tuple(dict.fromkeys((*hosts.get(name, ()), *more)))
    return scenario.model_copy(update={"hosts": hosts})


def _check_agent(suite: Suite, home: Path) -> Iterator[ContentError]:
    agent = suite.agent
    try:
        claim_pattern(agent.claim)
    except UserError as error:
        yield ContentError(("agent", "claim"), str(error))
    try:
        parse_chat(agent.chat or "json-lines")
    except UserError as error:
        yield ContentError(("agent", "chat"), str(error))
    if agent.cwd and not os.path.isdir(home / agent.cwd):  # noqa: PTH112
        message = f"{quoted(agent.cwd)} is not a directory. The path is relative to the suite file."
        yield ContentError(("agent", "cwd"), message)
    for name in agent.env:
        if not re.fullmatch(r"[^=\s\0]+", name):
            yield ContentError(
                ("agent", "env", name), f"{quoted(name)} is no variable's name. Write NAME: value."
            )
