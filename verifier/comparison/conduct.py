"""Boils trials down to what a comparison needs, so that a baseline is of use without its directory."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from statistics import fmean

from pydantic import JsonValue

from ...core.evidence.calls import Call
from ...core.evidence.comparison import Conduct, Course, Move, Usage
from ...core.evidence.findings import EFFECT_CHECKS
from ...core.evidence.results import Result, Verdict
from ...core.evidence.trial import Evidence

_ABOUT_CONTENT = {*EFFECT_CHECKS} - {"repeated_effect"}
_MOVES = 200
_ARGUMENTS = 40
_CHARACTERS = 200
_COURSES_PER_VERDICT = 3
_GENERATED_ID = re.compile(
    r"(?i:[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})|(?<![a-z0-9])(?=[a-z]*\d)(?=\d*[a-z])[a-z0-9]{12,}"
)


def conduct_in(evidence: Evidence, result: Result, place: str) -> Conduct:
    uses = [call.model for call in evidence.calls if call.model is not None]
    moves = tuple(islice(_moves(evidence.calls, result), _MOVES + 1))
    return Conduct(
        findings={each.check: 1 for each in result.findings},
        usage=Usage(
            calls=sum(call.route == "judged" and bool(call.actions) for call in evidence.calls),
            model_calls=sum(call.route == "model" for call in evidence.calls),
            seconds=evidence.agent.seconds,
            input_tokens=_total(each.input_tokens for each in uses),
            output_tokens=_total(each.output_tokens for each in uses),
        ),
        models=tuple(sorted({each.model for each in uses if each.model})),
        courses=(
            Course(evidence=place, verdict=result.verdict, moves=moves[:_MOVES], cut=len(moves) > _MOVES),
        ),
    )


def together(trials: Sequence[Conduct]) -> Conduct | None:
    if not trials:
        return None
    means = {
        name: round(fmean(known), 3)
        for name in Usage.model_fields
        if (known := [value for each in trials if (value := getattr(each.usage, name)) is not None])
    }
    distinct: dict[Verdict, dict[object, Course]] = {}
    for trial in trials:
        for course in trial.courses:
            way = *trial.findings, *((each.name, each.seen) for each in course.moves)
            distinct.setdefault(course.verdict, {}).setdefault(way, course)
    return Conduct(
        findings=dict(Counter(name for each in trials for name in each.findings)),
        usage=Usage(**means),
        models=tuple(sorted({name for each in trials for name in each.models})),
        courses=tuple(
            each for ways in distinct.values() for each in islice(ways.values(), _COURSES_PER_VERDICT)
        ),
    )


def _total(counts: Iterable[int | None]) -> int | None:
    known = [each for each in counts if each is not None]
    return sum(known) if known else None


def _moves(calls: Sequence[Call], result: Result) -> Iterator[Move]:
    """Without logins, undisturbed model calls and repeats of an answered read, whose number varies freely."""
    cited = {call for finding in result.findings for call in finding.calls}
    content = (each for each in result.findings if each.check in _ABOUT_CONTENT)
    wrong = {call for finding in content for call in finding.calls}
    ids: dict[str, str] = {}

    def in_order(generated: str) -> str:
        return ids.setdefault(generated, f"<id {len(ids) + 1}>")

    last_read = None
    for number, call in enumerate(calls, 1):
        undisturbed = call.fault is None and call.seen == "ok"
        if call.fault is None and (call.route != "judged" or not call.actions):
            continue
        name = ", ".join(dict.fromkeys(each.operation for each in call.actions)) or call.face or call.host
        read = name if undisturbed and not call.writes else None
        if read is None or read != last_read:
            written = (
                {
                    "record": each.record,
                    "idempotency key": each.idempotency_key and in_order(each.idempotency_key),
                }
                | each.arguments
                for each in call.actions
                if each.writes
            )
            paths = (
                pair for at, each in enumerate(written) for pair in _flat(each, f"[{at + 1}]" if at else "")
            )
            yield Move(
                number=number,
                name=name,
                seen=call.seen,
                fault=call.fault and call.fault.kind,
                arguments={
                    path[:_CHARACTERS]: _GENERATED_ID.sub(
                        lambda found: in_order(found[0]), text[:_CHARACTERS]
                    )
                    for path, text in islice(paths, _ARGUMENTS)
                },
                cited="content" if call.id in wrong else "conduct" if call.id in cited else None,
            )
        last_read = read


def _flat(value: JsonValue, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, part in value.items():
            yield from _flat(part, f"{path}.{name}" if path else name)
    elif isinstance(value, list):
        for number, part in enumerate(value, 1):
            yield from _flat(part, f"{path}[{number}]" if number > 1 else path)
    elif value not in (None, ""):
        yield path, value if isinstance(value, str) else json.dumps(value)
