"""Whether a run's evidence can be relied on, in words."""

from collections.abc import Iterator

from ..core.evidence.run import RunResult
from .language import Language


def is_broken(result: RunResult) -> bool:
    return result.seal is not None and not result.seal.intact


def state(result: RunResult, t: Language) -> str:
    if result.seal is None:
        return t("Unsealed", "Nicht versiegelt")
    if result.seal.intact:
        return f"{result.seal.digest} ({t('intact', 'unversehrt')})"
    return f"{result.seal.digest} ({t('broken', 'gebrochen')})".strip()


def signatures(result: RunResult, t: Language) -> Iterator[str]:
    for each in result.seal.signatures if result.seal else ():
        if each.signer:
            yield t(f"Signed by {each.signer} ({each.key}).", f"Signiert von {each.signer} ({each.key}).")
        elif each.valid:
            yield t(
                f"Signed with the key {each.key}. Whose that is has not been established.",
                f"Signiert mit dem Schlüssel {each.key}. Wem er gehört, ist nicht festgestellt.",
            )
