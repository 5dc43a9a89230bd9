"""No gate passes on evidence that is not as it was recorded."""

from collections.abc import Iterator, Sequence

from ...core.base.language import Text
from ...core.evidence.run import Blocker, RunResult
from ...core.evidence.seal import SealCheck

_LISTED = 10
_UNSIGNED = Text(
    "None of the allowed signers has signed this run.",
    "Keine der zugelassenen Personen hat diesen Testlauf signiert.",
)


def with_seal(result: RunResult, seal: SealCheck | None, *, needs_signer: bool = False) -> RunResult:
    """`seal` is None for an unsealed run. A gate that failed stays failed."""
    reasons = list(breaches(seal)) if seal else []
    if needs_signer and not (seal and any(each.signer for each in seal.signatures)):
        reasons.append(_UNSIGNED)
    blockers = (Blocker(check="seal", message=each.en, message_de=each.de) for each in reasons)
    gate = "inconclusive" if reasons and result.gate == "passed" else result.gate
    return result.model_copy(update={"seal": seal, "gate": gate, "blockers": (*blockers, *result.blockers)})


def breaches(seal: SealCheck) -> Iterator[Text]:
    void = [each.file for each in seal.signatures if not each.valid]
    for lead, names in (
        (Text("Altered after it was recorded", "Nach der Aufzeichnung verändert"), seal.altered),
        (Text("Added to the run from outside", "Dem Testlauf von außen hinzugefügt"), seal.added),
        (Text("Removed from the run", "Aus dem Testlauf entfernt"), seal.removed),
        (Text("Not a signature of the run as it is now", "Keine Signatur dieses Testlaufs"), void),
    ):
        if names:
            yield Text("{lead}: {names}.", "{lead}: {names}.").fill(lead=lead, names=_listed(names))


def _listed(names: Sequence[str]) -> Text:
    more = Text(" and {n} more", " und {n} weitere") if names[_LISTED:] else Text("", "")
    template = Text("{names}" + more.en, "{names}" + more.de)
    return template.fill(names=", ".join(names[:_LISTED]), n=len(names) - _LISTED)
