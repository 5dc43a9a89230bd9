"""The manual's tables that come from the code. `make docs` runs this module to write them.

A page marks a table's place with `<!-- generated: NAME -->` and `<!-- end -->`. NAME is a key of SECTIONS.
"""

import re
from collections import defaultdict
from pathlib import Path
from pkgutil import resolve_name

import typer

from afterwrite.cli.main import app
from afterwrite.core.evidence.findings import FINDINGS
from afterwrite.runner.loading import load_scenarios
from afterwrite.runner.settings import OPTIONS
from afterwrite.runner.settings.suite import Suite, Thresholds
from afterwrite.sandbox.builtin import BUILTIN
from afterwrite.scenarios.events import CallTrigger, Event, Webhook
from afterwrite.scenarios.faults import KINDS, Fault
from afterwrite.scenarios.model import Scenario
from afterwrite.scenarios.rules import Expectation, Rule
from afterwrite.verifier.advice import HTTP_CLIENTS
from tests.support.library import PAIRS

DOCS = Path(__file__).parents[2] / "docs"
_SECTION = re.compile(r"(<!-- generated: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)
_SOURCE_MARKS = {"spec": "", "sdk": "°", "memory": "?"}
_MOST_LISTED = 8

# Each {name} is a constant of afterwrite, as module:attribute.
_TRIAL_LIMITS = {
    "Calls, including those to models and blocked hosts": "{proxy.recorder:MAX_CALLS}",
    "Recorded requests, answers and changed records": "{proxy.recorder:MAX_CHARACTERS} characters",
    "A request body, packed or unpacked": "{proxy.http.translation:MAX_BODY_BYTES} bytes",
    "An MCP message over stdio": "{proxy.streams.mcp_stdio:_LONGEST_LINE} bytes",
    "Recipients of a mail over SMTP": "{proxy.streams.smtp:_MAX_RECIPIENTS}",
    "An IMAP command": "{proxy.streams.imap:_MAX_COMMAND} bytes, {proxy.streams.imap:_MAX_LITERALS}"
    " literals, and {proxy.streams.imap:_MAX_LINE} bytes in a line",
    "An IMAP search": "{sandbox.systems.mail.faces.imap.searching:_MOST_KEYS} keys, "
    "{core.protocols.imap:MAX_DEPTH} levels",
    "The reply to an IMAP fetch": "{sandbox.systems.mail.faces.imap.fetching:_LARGEST_REPLY} bytes",
    "Times that one event happens": "{scenarios.events:MAX_REPEATS}",
    "Jumps of the clock, together": "{scenarios.events:MAX_ADVANCE_DAYS} days",
    "Requests to the agent": "{runner.trial.courier:_MOST_PUSHES}",
    "Files in a watched directory": "{targets.files:_MOST_FILES}",
    "One match of a regular expression": "{scenarios.matchers:REGEX_SECONDS} s",
}
_FILE_LIMITS = {
    "A scenario or suite": "{scenarios.text:MAX_BYTES} bytes, {scenarios.parsing:MAX_VALUES} values, "
    "{scenarios.parsing:MAX_DEPTH} levels",
    "What YAML aliases add": "{scenarios.parsing:MAX_ALIASED} characters",
    "A scenario's fragments": "{scenarios.including:MAX_FRAGMENTS}, "
    "nested {scenarios.including:MAX_NESTING} deep, and together the size of one scenario",
    "Files named by `path`, together": "{scenarios.attachments:MAX_ATTACHED} bytes",
    "A regular expression": "{scenarios.matcher_checks:MAX_PATTERN} characters, "
    "with repeat counts that multiply to {scenarios.matcher_checks:MAX_REPEATS}",
    "Mistakes listed for a file": "{scenarios.document:MAX_MISTAKES}",
    "An imported file": "{scenarios.text:MAX_BYTES} bytes, "
    "{core.base.foreign_json:MAX_BRACKETS} JSON objects and lists",
    "An imported recording": "{core.protocols.recorded_call:MAX_RECORDED_CALLS} calls, "
    "{recordings.incident.replay:MAX_WRITES} writes, {recordings.incident.seed:MAX_RECORDS} records, "
    "{core.protocols.recorded_call:MAX_UNPACKED_BYTES} bytes unpacked",
    "Imported enquiries": "{recordings.enquiries.enquiry:MAX_ENQUIRIES}, each with "
    "{recordings.enquiries.enquiry:MAX_CHARACTERS} characters and "
    "{recordings.enquiries.enquiry:MAX_TURNS} turns",
}


def table(head, rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in (head, ["---"] * len(head), *rows))


def code(names):
    return ", ".join(f"`{name}`" for name in names)


def findings():
    against = (each for each in FINDINGS.values() if each.judgement not in ("problem", "gap"))
    rows = [(f"`{e.name}`", e.judgement, "yes" if e.waivable else "", e.meaning) for e in against]
    return table(("Finding", "Kind", "Waivable", "Meaning"), rows)


def problems():
    causes = (each for each in FINDINGS.values() if each.judgement in ("problem", "gap"))
    return table(("Finding", "Cause"), [(f"`{each.name}`", each.meaning) for each in causes])


def client_advice():
    hints = {each.name: each for each in (*_hints(), *HTTP_CLIENTS) if each.user_agent}
    return table(("User-Agent holds", "Advice"), [(f"`{e.user_agent}`", e.text.en) for e in hints.values()])


def safe_ways():
    ways = (each for each in _hints() if each.operations)
    return table(("Operation", "Advice"), [(code(each.operations), each.text.en) for each in ways])


def _hints():
    return [hint for system in BUILTIN.catalog.systems for hint in system.hints]


def settings():
    def row(name, option):
        key = {"top": f"`{name}`", "agent": f"`agent.{name}`", None: ""}[option.suite]
        flags = option.flag and re.sub(r"(-\w) ", r"\1`, `", f"`{option.flag}`")
        return flags or "", key, option.help + (f" Default: {option.shown}." if option.shown else "")

    return table(("Option", "Suite key", "Meaning"), map(row, OPTIONS, OPTIONS.values()))


def commands():
    """The settings are left to their own table."""
    shared = {word for option in OPTIONS.values() for word in (option.flag or "").split()}

    def row(name, command):
        flags = (flag for each in command.params for flag in each.opts if flag.startswith("-"))
        own = [flag for flag in flags if flag not in shared]
        return f"`{name}`", " ".join(command.help.split("\n\n")[0].split()), code(own)

    known = typer.main.get_command(app).commands
    return table(("Command", "What it does", "Its own options"), map(row, known, known.values()))


def keys(model, without=()):
    def row(name, field):
        assert field.description, f"{model.__name__}.{name} needs a docstring"
        default = field.default
        shown = type(default) in (int, float) and f" Default: {default:g}."
        note = " Required." if field.is_required() else shown or ""
        return f"`{field.alias or name}`", " ".join(field.description.split()) + note

    fields = sorted(model.model_fields.items(), key=lambda each: each[0] not in model.__annotations__)
    return table(("Key", "Meaning"), [row(name, field) for name, field in fields if name not in without])


def deeds():
    theirs = (each for system in BUILTIN.catalog.systems for each in system.for_others)
    rows = [(f"`{each.name}`", each.description.splitlines()[0], code(each.arguments)) for each in theirs]
    return table(("Operation", "What happens", "Arguments"), rows)


def fault_kinds():
    rows = [(f"`{name}`", kind.__doc__.splitlines()[0]) for name, kind in KINDS.items()]
    return table(("`kind`", "What the agent meets"), rows)


def limits(listed):
    def figure(found):
        value = resolve_name(f"afterwrite.{found[1]}")
        if not found[2]:
            return f"{value:,.0f}"
        return f"{value >> 20} MiB" if value % 2**20 == 0 else f"{value:,} bytes"

    rows = [(what, re.sub(r"\{(.*?)\}( bytes)?", figure, text)) for what, text in listed.items()]
    return table(("What", "At most"), rows)


def library():
    def row(scenario):
        situation = re.split(r"(?<=\.) ", scenario.description)[0]
        careless = " ".join(PAIRS[scenario.id].careless).removeprefix("careless.py ")
        return f"`{scenario.id}`{'†' * (scenario.expect == 'success')}", situation, f"`{careless}`"

    scenarios = [each.scenario for each in load_scenarios(["library:*"])]
    return table(("Scenario", "Situation", "Careless habit"), map(row, scenarios))


def systems():
    def section(system):
        lines = [f"- `{each.name}`: {_fields(each.fields)}" for each in system.collections]
        if system.settings:
            lines.append(f"- Settings: {_fields(system.settings)}")
        kinds = defaultdict(list)
        for each in sorted(system.operations, key=lambda each: each.name):
            kind = "Reads" if not each.writes else "Idempotent writes" if each.idempotent else "Other writes"
            arguments = f" ({', '.join(each.arguments)})" if each.arguments else ""
            kinds[kind].append(f"`{each.name.partition('.')[2]}`{arguments}")
        listed = [f"\n**{kind}:** {', '.join(names)}.\n" for kind, names in sorted(kinds.items())]
        return f"### `{system.name}`\n\n" + "\n".join(lines) + "\n" + "".join(listed)

    return "\n".join(map(section, BUILTIN.catalog.systems))


def routes():
    def section(face):
        paths = defaultdict(lambda: (set(), set()))
        for route in face.routes:
            methods, operations = paths[_path(route.path)]
            methods.add(route.method + _SOURCE_MARKS[route.source])
            operations.update(name.partition(".")[2] for name in route.operations)
        rows = [
            (f"{'/'.join(sorted(verbs))} `{path}`", "Many" if len(ops) > _MOST_LISTED else code(sorted(ops)))
            for path, (verbs, ops) in sorted(paths.items())
        ]
        body = "\n" + table(("Route", "Operations"), rows) if rows else ""
        return f"### `{face.name}`\n\nHosts: {code(face.hosts)}.\n{body}"

    return "\n".join(map(section, BUILTIN.faces))


def _fields(fields):
    def describe(name, field):
        parts = f" ({_fields(field.fields)})" if field.fields and not field.bookkeeping else ""
        choices = f" ({'/'.join(field.choices)})" if field.choices else ""
        return f"`{name}{'[]' * field.many}`{'†' * field.bookkeeping}{'‡' * field.step}{choices}{parts}"

    return ", ".join(describe(name, field) for name, field in fields.items())


def _path(pattern):
    return re.sub(r"\{(\w+):([^{}]*)\}", lambda found: _piece(found[1], found[2]), pattern)


def _piece(name, regex):
    """A parameter's pattern as a person would write it, or just its name where that is not plain."""
    text = re.sub(r"\[\^[^\]]+\]\+", "…", regex).replace(".*", "…").replace("\\", "")
    if wrapped := re.fullmatch(r"\(\?:([^()]*)\)\?", text):
        text = f"|{wrapped[1]}"
    if text == "…" or re.search(r"[()\[\]?+*]", text):
        return "[…]" if name == "_" else f"{{{name}}}"
    choices = text.split("|")
    listed = ", ".join(filter(None, choices))
    return f"[{listed}]" if "" in choices else f"({listed})" if len(choices) > 1 else listed


SECTIONS = {
    "commands": commands,
    "settings": settings,
    "scenario-keys": lambda: keys(Scenario),
    "expectation-keys": lambda: keys(Expectation),
    "rule-keys": lambda: keys(Rule),
    "fault-keys": lambda: keys(Fault),
    "event-keys": lambda: keys(Event),
    "call-trigger-keys": lambda: keys(CallTrigger),
    "webhook-keys": lambda: keys(Webhook),
    "deeds": deeds,
    "fault-kinds": fault_kinds,
    "suite-keys": lambda: keys(Suite, without=OPTIONS),
    "threshold-keys": lambda: keys(Thresholds),
    "findings": findings,
    "problems": problems,
    "client-advice": client_advice,
    "safe-ways": safe_ways,
    "trial-limits": lambda: limits(_TRIAL_LIMITS),
    "file-limits": lambda: limits(_FILE_LIMITS),
    "library": library,
    "systems": systems,
    "routes": routes,
}


def rendered(page):
    text = page.read_text(encoding="utf-8")
    return _SECTION.sub(lambda found: found[1] + SECTIONS[found[2]]() + found[3], text)


if __name__ == "__main__":
    for each in DOCS.rglob("*.md"):
        each.write_text(rendered(each), encoding="utf-8")
