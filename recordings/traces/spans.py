"""Reads spans from the files that OpenTelemetry's exporters, Jaeger and Langfuse write."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from pydantic import JsonValue

from ...core.base.errors import UserError
from ...core.base.foreign_json import MAX_BRACKETS, at, json_in, list_at, object_at, parse_json, text_at
from ...core.base.model import Row
from ...scenarios.matchers import as_instant
from ..calls import UNDATED, check_count

MAX_DEPTH = 150
"""OTLP spends three levels on each one of a value."""

_NESTED = (
    *("resourceSpans", "resource_spans", "batches", "scopeSpans", "scope_spans"),
    *("instrumentationLibrarySpans", "spans", "data", "traces", "trace", "observations"),
)
_NEXT_DOCUMENT = re.compile(r"(?<=[}\]])[ \t]*\n\s*?(?<=\n)(?=\ufeff?\{)")


@dataclass(frozen=True)
class Span:
    trace: str
    name: str
    kind: str
    """In lower case, such as "client", "server" or "tool"."""
    started: datetime
    seconds: float
    attributes: Row
    error: str

    def first(self, *names: str) -> JsonValue:
        return next((value for name in names if (value := self.attributes.get(name)) not in (None, "")), None)


def read_spans(text: str, name: str) -> list[Span]:
    """In the order of time. Exporters write a span when it ends."""
    found = [each for document in _documents(text, name) for each in _span_objects(_shallow(document, name))]
    check_count(len(found), name, "spans")
    spans = [_span(each) for each in found]
    earliest = min((each.started for each in spans if each.started != UNDATED), default=UNDATED)
    return sorted(spans, key=lambda each: earliest if each.started == UNDATED else each.started)


def unwrapped(value: JsonValue) -> JsonValue:
    """Exports hold JSON as text, at times twice over."""
    for _ in range(2):
        if isinstance(value, str) and value.lstrip().startswith(("{", "[", '"')):
            value = json_in(value.encode(errors="replace")) or value
    return value


def _documents(text: str, name: str) -> Iterator[JsonValue]:
    """A collector writes a document on each line, and a console exporter one after the other."""
    if text.lstrip().startswith("[") or text.count("{") + text.count("[") > MAX_BRACKETS:
        yield parse_json(text, name)
        return
    if (whole := json_in(text.encode())) is not None:
        yield whole
        return
    line, start = 1, 0
    for end in (*(each.end() for each in _NEXT_DOCUMENT.finditer(text)), len(text)):
        yield parse_json(text[start:end].lstrip("\ufeff"), name, line)
        line, start = line + text.count("\n", start, end), end


def _shallow(document: JsonValue, name: str) -> JsonValue:
    level = [document]
    for _ in range(MAX_DEPTH):
        level = [inner for each in level for inner in object_at(each).values() or list_at(each)]
    if level:
        raise UserError(f"{name}: is nested deeper than the limit of {MAX_DEPTH} levels.")
    return document


def _span_objects(value: JsonValue) -> Iterator[Row]:
    if isinstance(value, dict) and not value.keys().isdisjoint(("name", "operationName", "input")):
        yield value
    for inner in [value.get(key) for key in _NESTED] if isinstance(value, dict) else list_at(value):
        if isinstance(inner, dict | list):
            yield from _span_objects(inner)


def _span(row: Row) -> Span:
    metadata = unwrapped(row.get("metadata"))
    attributes = _attributes(unwrapped(at(metadata, "attributes")))  # Langfuse keeps OpenTelemetry's here
    events = [_attributes(at(each, "attributes")) for each in list_at(row, "events")]
    for more in (object_at(metadata), *events, _attributes(row.get("attributes") or row.get("tags"))):
        attributes |= more
    attributes |= {key: row[key] for key in ("input", "output") if row.get(key) is not None}
    started = _moment(_text(row, "startTimeUnixNano", "start_time_unix_nano", "startTime", "start_time"))
    started = started or _moment(_text(row, "timestamp"))
    ended = _moment(_text(row, "endTimeUnixNano", "end_time_unix_nano", "endTime", "end_time"))
    kind = (_text(row, "type", "kind") or text_at(attributes, "span.kind")).lower()
    return Span(
        trace=_text(row, "traceId", "trace_id", "traceID")
        or text_at(row, "context", "trace_id")
        or _text(row, "id"),
        name=_text(row, "name", "operationName"),
        kind="server" if kind == "2" else re.split(r"[._]", kind)[-1],
        started=started or UNDATED,
        seconds=(ended - started).total_seconds() if started and ended else 0,
        attributes=attributes,
        error=_error(row, attributes),
    )


def _text(row: Row, *names: str) -> str:
    return next(filter(None, (text_at(row, name).strip() for name in names)), "")


def _attributes(given: JsonValue) -> Row:
    pairs = ((text_at(each, "key"), at(each, "value")) for each in list_at(given))
    return object_at(given) | {key: _value(value) for key, value in pairs}


def _value(typed: JsonValue) -> JsonValue:
    """OTLP wraps each value in an object that names its type."""
    if not isinstance(typed, dict):
        return typed
    kind, inner = next(iter(typed.items()), ("", None))
    values = list_at(inner, "values")
    if kind.startswith("kvlist"):
        return {text_at(each, "key"): _value(at(each, "value")) for each in values}
    return [_value(each) for each in values] if kind.startswith("array") else inner


def _moment(text: str) -> datetime | None:
    if re.fullmatch("[0-9]{10,19}", text):  # since 1970, in any unit from seconds to nanoseconds
        return datetime.fromtimestamp(float(f"{text[:10]}.{text[10:]}"), UTC)
    moment = as_instant(text)
    return moment.astimezone(UTC) if moment and 1971 < moment.year < 8999 else None


def _error(row: Row, attributes: Row) -> str:
    status = object_at(row, "status")
    code = _text(status, "code", "status_code") or _text(row, "level", "status_code")
    if code != "2" and not code.upper().endswith("ERROR") and attributes.get("error") is not True:
        return text_at(attributes, "error.type")
    said = (
        _text(attributes, "exception.type", "error.type"),
        _text(status, "message", "description")
        or _text(row, "statusMessage", "status_message")
        or _text(attributes, "exception.message", "otel.status_description"),
    )
    return ": ".join(filter(None, said)) or "an error"
