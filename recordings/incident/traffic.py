"""Sorts a recording's calls by API, and reads what each of them says."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ...core.base.foreign_json import json_in, objects_in, text_at
from ...core.base.hosts import host_matches
from ...core.base.wire import Request
from ...core.protocols.recorded_call import Recorded
from ...core.redaction.places import secrets_in_headers
from ...sandbox.builtin import BUILTIN
from ...sandbox.engine.face import Face
from ...sandbox.engine.importer import Combined, Importer, Sighting
from .batches import unbatched
from .failures import Failure, failure_of

_SECRET_FIELDS = ("access_token", "refresh_token", "id_token", "client_secret", "password", "api_key", "key")


@dataclass(frozen=True, eq=False)
class Step:
    """A call to a system that has a mock."""

    call: Recorded
    face: Face
    request: Request
    """As the sandbox is to see it."""
    status: int | None
    failure: Failure | None
    named: tuple[Sighting, ...]
    shown: tuple[Sighting, ...]
    guesses: tuple[str, ...]

    @property
    def succeeded(self) -> bool:
        return self.failure is None and self.status is not None and self.status < 300

    @property
    def refused(self) -> bool:
        return self.failure is None and not self.succeeded


@dataclass
class Traffic:
    steps: list[Step] = field(default_factory=list[Step])
    hosts: dict[str, list[str]] = field(default_factory=dict[str, list[str]])
    """By face, those that are not the vendor's own."""
    strangers: Counter[str] = field(default_factory=Counter[str])
    """The number of calls to each host that no mock serves."""
    tunnels: set[str] = field(default_factory=set[str])
    """Mocked hosts whose traffic was not decrypted."""
    secrets: set[str] = field(default_factory=set[str])


def read_traffic(recorded: Iterable[Recorded]) -> Traffic:
    traffic = Traffic()
    served: list[tuple[Face, Recorded]] = []
    for call in sorted(recorded, key=lambda each: each.started):
        request = call.request
        face = _face(request)
        traffic.secrets.update(_secrets(call, face))
        if request.method in ("CONNECT", "OPTIONS"):
            traffic.tunnels.update([request.host] if face and request.method == "CONNECT" else [])
        elif face is None:
            traffic.strangers[request.host] += 1
        elif face.name in BUILTIN.importers and not request.path.endswith("/oauth/token"):
            served += [(face, each) for each in unbatched(call)]
            if not host_matches(request.host, (*face.hosts, *traffic.hosts.get(face.name, ()))):
                traffic.hosts.setdefault(face.name, []).append(request.host)
    traffic.tunnels -= {call.request.host for _, call in served}
    importers = {
        name: _importer(name, [call for face, call in served if face.name == name])
        for name in BUILTIN.importers
    }
    traffic.steps = [_step(call, face, importers[face.name]) for face, call in served]
    return traffic


def _importer(face: str, calls: list[Recorded]) -> Importer:
    parts = [kind(calls) for kind in BUILTIN.importers[face]]
    return parts[0] if len(parts) == 1 else Combined(parts)


def _face(request: Request) -> Face | None:
    at_host = [face for face in BUILTIN.faces if host_matches(request.host, face.hosts)]
    plain = re.fullmatch(r"[\w.-]+", request.host)
    self_hosted = [name for name, kinds in BUILTIN.importers.items() if kinds[0].self_hosted]
    anywhere = [face for face in BUILTIN.faces if face.name in self_hosted and plain]
    return next((face for face in at_host or anywhere if face.match(request)), next(iter(at_host), None))


def _step(call: Recorded, face: Face, importer: Importer) -> Step:
    request = call.request
    status = importer.status(call.response) if call.response else None
    failure = failure_of(call, status)
    usable = failure is None and status is not None and status < 300
    named = tuple(importer.named(request)) if usable or failure else ()
    shown = tuple(importer.shown(request, importer.answer(call.response))) if usable else ()
    guesses = tuple(importer.guesses(request))
    return Step(call, face, importer.for_sandbox(request), status, failure, named, shown, guesses)


def _secrets(call: Recorded, face: Face | None) -> Iterator[str]:
    """Nothing of a header or a login is ever copied. These are for when a record quotes one."""
    request = call.request
    yield from secrets_in_headers(request.headers)
    yield from face.credentials(request) if face else ()
    yield from (value for name in _SECRET_FIELDS for value in request.query.get(name, ()))
    if "token" in request.path or "authenticate" in request.path:
        bodies = (request.body, call.response.body if call.response else b"")
        nodes = (node for body in bodies for node in objects_in(json_in(body)))
        yield from (text_at(node, name) for node in nodes for name in _SECRET_FIELDS[:-1])
