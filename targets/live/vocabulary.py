"""What a scenario may say about its live systems."""

import re
from collections.abc import Collection, Iterator, Mapping

from ...core.base.errors import ContentError, suggestion
from ...core.base.model import Location
from ...core.evidence.catalog import CollectionInfo, FieldInfo, OperationInfo, SystemInfo, system_of
from ...scenarios.live import LiveOperation, LiveSystem, Probe, probes_of
from ...scenarios.matcher_checks import check_where
from ...scenarios.model import OwnSystems
from ...scenarios.text import quoted

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")


def describe_systems(own: OwnSystems, taken: Collection[str]) -> list[SystemInfo]:
    """Raises ContentError. `taken` are the names that other systems and faces have."""
    for mistake in _mistakes(own, taken):
        raise mistake
    return [
        SystemInfo(
            name=name,
            collections=tuple(describe_collection(*each) for each in probes_of(name, own.proof).items()),
            operations=tuple(
                OperationInfo(
                    name=f"{name}.{key}",
                    writes=operation.writes is not False,
                    idempotent=operation.idempotent,
                    idempotency_key=operation.idempotency_key or "",
                    open=True,
                )
                for key, operation in system.operations.items()
            ),
            implicit=True,
            live=True,
        )
        for name, system in own.live.items()
    ]


def describe_collection(name: str, probe: Probe) -> CollectionInfo:
    """It is closed, though records hold whatever the probe gives, so that a mistyped field is refused."""
    return CollectionInfo(
        name=name,
        noun=f"{name.partition('.')[2]} record",
        fields={
            field: FieldInfo(
                kind=probe.fields.get(field, "any"),
                bookkeeping=field in probe.bookkeeping,
                step=field in probe.steps,
            )
            for field in (*probe.id, *probe.fields, *probe.bookkeeping, *probe.steps)
        },
        title=tuple(field for field in probe.fields if field not in probe.id)[:1],
    )


def _mistakes(own: OwnSystems, taken: Collection[str]) -> Iterator[ContentError]:
    for name, probe in own.proof.items():
        system = own.live.get(system_of(name))
        if system is None or not _NAME.fullmatch(name.partition(".")[2]):
            example = f"{next(iter(own.live), 'shop')}.orders"
            message = f'{quoted(name)} must be a system under "live" and a collection, such as {example}.'
            yield ContentError(("proof", name), message)
        elif probe.http and probe.http.url.startswith("/") and not system.url:
            yield ContentError(
                ("proof", name, "http", "url"), 'must be a whole URL: the system has no "url".'
            )
    for name, system in own.live.items():
        if name in taken or name == "afterwrite":
            yield ContentError(("live", name), f"{quoted(name)} is the name of another system or face.")
        yield from _system_mistakes(name, system, probes_of(name, own.proof))


def _system_mistakes(name: str, system: LiveSystem, probes: Mapping[str, Probe]) -> Iterator[ContentError]:
    for at in (("live", name), *(("live", name, "operations", key) for key in system.operations)):
        if not _NAME.fullmatch(at[-1]):
            yield ContentError(at, f'{quoted(at[-1])} is not a name. Use letters, digits, "_" and "-".')
    if not probes:
        message = f'has no probe, so no write could be judged. Add "{name}.COLLECTION" under "proof".'
        yield ContentError(("live", name), message)
    collections = {key.partition(".")[2]: describe_collection(key, probe) for key, probe in probes.items()}
    for key, operation in system.operations.items():
        yield from _operation_mistakes(("live", name, "operations", key), operation, collections)


def _operation_mistakes(
    at: Location, operation: LiveOperation, collections: Mapping[str, CollectionInfo]
) -> Iterator[ContentError]:
    yield from check_where((*at, "where"), operation.where, {}, "the arguments")
    effect = operation.effect
    key, names = (f"{effect[0]}s", (effect[1],)) if effect else ("reads", operation.reads or ())
    for name in names:
        if name not in collections:
            message = f'{quoted(name)} has no probe under "proof". {suggestion(name[:100], collections)}'
            yield ContentError((*at, key), message)
    if not names or (collection := collections.get(names[0])) is None:
        return
    for part, fields in (("sets", operation.sets or {}), ("selects", operation.selects)):
        for field in fields:
            if (field if part == "sets" else field.partition(".")[0]) not in collection.fields:
                offer = suggestion(field[:100], collection.fields)
                message = f"{quoted(field)} is not a field of {collection.name}. {offer}"
                yield ContentError((*at, part, field), message)
