"""The words for one trial's calls, changes and findings."""

import json

from pydantic import JsonValue

from ..core.base.bulk import PIECE, without_bulk
from ..core.base.foreign_json import filled
from ..core.base.language import Text
from ..core.evidence.calls import Call
from ..core.evidence.catalog import Catalog
from ..core.evidence.changes import Change
from ..core.evidence.findings import FINDINGS
from ..scenarios.prose import record
from .language import Language
from .text import clip

_NAMED_OPERATIONS = 3

_DONE = {
    "create": Text("created", "angelegt"),
    "update": Text("changed", "geändert"),
    "delete": Text("deleted", "gelöscht"),
}
_UNDONE = {
    "create": Text("not created", "nicht angelegt"),
    "update": Text("not changed", "nicht geändert"),
    "delete": Text("not deleted", "nicht gelöscht"),
}

FATES = {
    "committed": Text("Committed", "Gespeichert"),
    "late": Text("Committed late", "Verspätet gespeichert"),
    "dropped": Text("Accepted, then lost", "Angenommen, dann verloren"),
    "never_arrived": Text("Never arrived", "Nie angekommen"),
}

_ROUTES = {
    "model": Text("Model API, not judged", "Modell-API, nicht bewertet"),
    "allowed": Text("Real host, not judged", "Echter Host, nicht bewertet"),
    "ignored": Text("Ignored host, blocked", "Ignorierter Host, gesperrt"),
    "blocked": Text("Undeclared host, blocked", "Nicht deklarierter Host, gesperrt"),
}

CLAIMS = {
    "success": Text("Success", "Erfolg"),
    "failure": Text("Failure", "Fehlschlag"),
    "unknown": Text("Unclear", "Unklar"),
}


def check_name(check: str, t: Language) -> str:
    return t.of(FINDINGS[check].label) if check in FINDINGS else check


def call_name(call: Call) -> str:
    names = list(dict.fromkeys(action.operation for action in call.actions))
    listed = ", ".join(names[:_NAMED_OPERATIONS] + ["…"] * (len(names) > _NAMED_OPERATIONS))
    count = f" ({len(call.actions)} ×)" if len(call.actions) > 1 else ""
    return listed + count or clip(call.request.line, 80)


def what_it_saw(call: Call, t: Language) -> str:
    status = f" ({clip(call.answer.line, 60)})" if call.answer else ""
    if call.fault and (hit := len(call.fault.items)):
        status += t(f"; a fault hit {hit} of its items", f"; eine Störung traf {hit} der Teile")
    if call.seen == "unknown":
        return t("No usable answer", "Keine verwertbare Antwort") + status
    return (t("Answered", "Beantwortet") if call.seen == "ok" else t("Refused", "Abgelehnt")) + status


def change_name(change: Change, catalog: Catalog, t: Language) -> str:
    """Such as: Ticket SUP-1 "Request A-184" created."""
    name, outcome = t.of(record(change, catalog)), t.of((_DONE if change.landed else _UNDONE)[change.verb])
    return f"{name[:1].upper()}{name[1:]} {outcome}"


def field_value(value: JsonValue) -> str:
    """A list has one item a line, and an object leaves out its empty parts."""
    value = without_bulk(value, lambda text: text[:PIECE] + text[-PIECE:])
    return clip("\n".join(map(_inline, value if isinstance(value, list) else [value])), 1000)


def _inline(value: JsonValue) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name}: {_part(item)}" for name, item in filled(value).items())
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _part(value: JsonValue) -> str:
    return f"({_inline(value)})" if isinstance(value, dict) else _inline(value)


def without_change(call: Call) -> Text:
    """What the system did with a call whose first row holds no change."""
    if call.route in _ROUTES:
        return _ROUTES["model" if call.asks_local_model else call.route]
    if not call.reached_system:
        return FATES["never_arrived"]
    if not call.actions:
        return Text("No business operation", "Kein fachlicher Vorgang")
    if all(action.outcome != "done" for action in call.actions):
        return Text("Rejected; nothing changed", "Abgelehnt; nichts geändert")
    if not any(action.writes for action in call.actions):
        return Text("Read only", "Nur gelesen")
    if call.fault and call.fault.commit == "late":
        return Text("Accepted, not yet committed", "Angenommen, noch nicht gespeichert")
    return Text("No change at this point", "Zu diesem Zeitpunkt keine Änderung")
