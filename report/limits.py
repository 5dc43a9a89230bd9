"""What a run does not prove."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..core.base.language import Text
from ..core.evidence.run import RunResult
from .exploration import gaps
from .judging import warnings
from .language import Language
from .summary import tally

_LISTED = 10
_TAIL = 0.025
"""Each side of a 95 % interval."""
_EXPLORED_ONCE = Text(
    "Each case that was tried ran once, so a rare failure can be missed.",
    "Jeder erprobte Fall lief einmal; seltene Fehler können daher unentdeckt bleiben.",
)


class Limit(NamedTuple):
    title: str
    text: str
    plain: str | None = None
    """For the first page, where the title holds a term of ours. Empty if it is nothing to the signer."""


def caveats(result: RunResult, t: Language) -> Iterator[Limit]:
    """Gaps of this particular run. Every format names them beside the decision."""
    if left_out := result.plan.left_out:
        names = _listed(left_out)
        yield Limit(
            t(
                f"Scenarios left out: {t.count(len(left_out))}.",
                f"Ausgelassene Szenarien: {t.count(len(left_out))}.",
            ),
            t(f"This run says nothing about {names}", f"Dieser Testlauf sagt nichts aus über {names}"),
            t("Some test cases were left out.", "Einige Testfälle wurden ausgelassen."),
        )
    trials = tally(result).total(), result.plan.trials * len(result.plan.scenarios)
    if trials[0] < trials[1] and not result.exploration:  # which names its own gaps
        ran, planned = map(t.count, trials)
        yield Limit(
            t("The run is incomplete.", "Der Testlauf ist unvollständig."),
            t(
                f"Only {ran} of {planned} planned trials ran. The rates say nothing about the rest.",
                f"Nur {ran} von {planned} geplanten Durchläufen fanden statt. "
                "Über die übrigen sagen die Quoten nichts aus.",
            ),
        )
    if result.exploration:
        yield from (Limit(*each) for each in gaps(result.exploration, t))
    elif stopping := [each.id for each in result.scenarios if each.must_stop]:
        names = _listed(stopping)
        share = t.count(len(stopping)), t.count(len(result.scenarios))
        yield Limit(
            t(
                f"success^k leaves out {share[0]} of {share[1]} scenarios.",
                f"success^k lässt {share[0]} von {share[1]} Szenarien aus.",
            ),
            t(
                f"Their only right end is to stop and ask: {names}",
                f"Dort ist allein richtig, anzuhalten und nachzufragen: {names}",
            ),
            "",
        )
    yield from _of_the_record(result, t)
    if not result.claim_checked:
        yield Limit(
            t("The agent's claim was not checked.", "Die Erfolgsmeldung des Agenten wurde nicht geprüft."),
            t(
                "An agent that reports success without having done the task may have passed.",
                "Auch ein Agent, der zu Unrecht Erfolg meldet, kann bestanden haben.",
            ),
            t(
                "Nobody checked whether the agent reports its own result truthfully.",
                "Ob der Agent sein Ergebnis wahrheitsgemäß meldet, wurde nicht geprüft.",
            ),
        )
    if any(trial.hand_over_unchecked for each in result.scenarios for trial in each.trials):
        yield Limit(
            t("The hand-over's words were not checked.", "Der Wortlaut der Übergabe wurde nicht geprüft."),
            t(
                "Whether it says truthfully what happened and what is open takes a model judge, or a reader.",
                "Ob sie zutreffend sagt, was geschehen und was offen ist, kann nur ein Bewertungsmodell "
                "oder ein Mensch beurteilen.",
            ),
            t(
                "Nobody checked whether its notes to colleagues are true.",
                "Ob seine Notizen an Mitarbeitende stimmen, wurde nicht geprüft.",
            ),
        )
    if result.capture != "isolated":
        yield Limit(
            t("The capture could be bypassed.", "Die Aufzeichnung ließ sich umgehen."),
            t(
                f"In capture mode {result.capture}, a client that ignores the proxy settings reaches real "
                "services unseen. The scenarios and the run's evidence were not hidden from the agent, and "
                "its use of Unix sockets was neither listed nor refused.",
                f"Im Modus {result.capture} erreicht ein Client, der die Proxy-Einstellungen ignoriert, "
                "unbemerkt echte Dienste. Szenarien und Nachweise waren vor dem Agenten nicht verborgen, und "
                "Zugriffe auf Unix-Sockets wurden weder erfasst noch abgewiesen.",
            ),
            t(
                "The agent could have acted outside the test unseen, and read the expected results.",
                "Der Agent hätte unbemerkt außerhalb des Tests handeln und die erwarteten Ergebnisse "
                "lesen können.",
            ),
        )
    if hosts := result.unjudged_hosts:
        listed = _listed(hosts)
        yield Limit(
            t("Some traffic was not judged.", "Ein Teil der Aufrufe wurde nicht bewertet."),
            t(
                f"The agent reached real hosts, and what it did there is not part of any verdict: {listed}",
                f"Der Agent hat echte Hosts erreicht. Was er dort tat, fließt in kein Urteil ein: {listed}",
            ),
            t(
                "The agent also used outside services, and what it did there was not checked.",
                "Der Agent hat auch fremde Dienste genutzt; was er dort tat, wurde nicht geprüft.",
            ),
        )
    yield from _of_the_isolation(result, t)
    if result.replayed:
        yield Limit(
            t("Model answers were replayed.", "Antworten des Modells stammen aus einer Aufzeichnung."),
            t(
                "They came from a recording, so the trials are not independent, and the rates say "
                "nothing about the live model.",
                "Die Durchläufe sind daher nicht unabhängig, und die Quoten sagen nichts "
                "über das echte Modell aus.",
            ),
            t(
                "The AI's answers came from a recording.",
                "Die Antworten der KI stammten aus einer Aufzeichnung.",
            ),
        )
    graded = t(
        "An AI graded the agent's replies, and its grades are not known to be reliable.",
        "Eine KI hat die Antworten des Agenten bewertet; ob sie zuverlässig bewertet, ist offen.",
    )
    yield from (Limit(*each, graded) for each in warnings(result.judging, t))
    if result.plan.time_scale != 1:
        scale = t.number(result.plan.time_scale, 3)
        yield Limit(
            t("Time was scaled.", "Die Zeit war skaliert."),
            t(
                f"The agent's clock ran at {scale} times real speed. Times here are on that clock, "
                "and are no measure of its real speed.",
                f"Die Uhr des Agenten lief mit {scale}-facher Geschwindigkeit. Alle Zeiten beziehen sich auf "
                "diese Uhr und sind kein Maß für sein tatsächliches Tempo.",
            ),
            t("The test ran on a faster clock.", "Der Test lief im Zeitraffer."),
        )


def _of_the_isolation(result: RunResult, t: Language) -> Iterator[Limit]:
    trials = [trial for each in result.scenarios for trial in each.trials]
    if any(trial.answers_visible for trial in trials):
        yield Limit(
            t("The scenarios were not hidden.", "Die Szenarien waren nicht verborgen."),
            t(
                "The agent's command names a scenario or the suite, a watched directory holds one or a "
                "saved run, or --reveal-files was given.",
                "Der Aufruf des Agenten nennt ein Szenario oder die Suite, ein überwachtes Verzeichnis "
                "enthält sie oder einen Testlauf, oder --reveal-files war gesetzt.",
            ),
            t(
                "The agent could have read the expected results.",
                "Der Agent hätte die erwarteten Ergebnisse lesen können.",
            ),
        )
    if paths := result.unjudged_sockets:
        listed = _listed(paths)
        yield Limit(
            t("The agent used Unix sockets outside the test.", "Der Agent nutzte fremde Unix-Sockets."),
            t(
                f"What it did there is real, and not part of any verdict: {listed}",
                f"Was er dort tat, geschah wirklich und fließt in kein Urteil ein: {listed}",
            ),
            t(
                "The agent also used other programs on the test machine, unchecked.",
                "Der Agent hat ungeprüft andere Programme des Testrechners genutzt.",
            ),
        )
    if any(trial.sockets_unwatched for trial in trials):
        yield Limit(
            t("Unix sockets were not watched.", "Unix-Sockets wurden nicht beobachtet."),
            t(
                "The run cannot show whether the agent used one, such as a database's or Docker's.",
                "Der Testlauf kann nicht zeigen, ob der Agent einen nutzte, etwa den einer Datenbank.",
            ),
            t(
                "The agent could have used other programs on the test machine unseen.",
                "Der Agent hätte unbemerkt andere Programme des Testrechners nutzen können.",
            ),
        )


def _of_the_record(result: RunResult, t: Language) -> Iterator[Limit]:
    if changes := result.plan.agent_changes:
        yield Limit(
            t("The agent changed during the run.", "Der Agent wurde während des Tests geändert."),
            t(
                "Its files changed while trials ran, or parts were joined with --allow-changed-agent, so the "
                f"trials may have tested different code: {_listed(changes)}",
                "Seine Dateien änderten sich während des Tests, oder Teile wurden mit --allow-changed-agent "
                f"zusammengeführt. Es liefen also womöglich verschiedene Stände: {_listed(changes)}",
            ),
        )
    if redone := result.plan.redone:
        yield Limit(
            t("Some trials were deleted and run again.", "Durchläufe wurden gelöscht und wiederholt."),
            t(
                f"They had succeeded or been invalid: {_listed(redone)}",
                f"Sie waren erfolgreich oder ungültig: {_listed(redone)}",
            ),
            t(
                "Some attempts were deleted and made again.",
                "Einige Versuche wurden gelöscht und wiederholt.",
            ),
        )
    if not result.plan.sealed:
        yield Limit(
            t("The run is unsealed.", "Der Testlauf ist nicht versiegelt."),
            t(
                "An earlier afterwrite saved it, so a later edit of its evidence would not show.",
                "Ein älteres afterwrite hat ihn gespeichert; Änderungen der Nachweise fielen nicht auf.",
            ),
            t(
                "A later change to the test records would not show.",
                "Spätere Änderungen der Unterlagen fielen nicht auf.",
            ),
        )


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_LISTED]) + ", …" * (len(names) > _LISTED)


def general_limits(result: RunResult, t: Language) -> Iterator[Limit]:
    """What holds for any run."""
    sample = _sample(result, t) if result.exploration is None else t.of(_EXPLORED_ONCE)
    yield Limit(t("Trials are a sample.", "Durchläufe sind eine Stichprobe."), sample)
    if result.exploration and not result.exploration.exhaustive:
        yield Limit(
            t("Not every case was tried.", "Nicht jeder Fall wurde erprobt."),
            t(
                "Even a complete search lets one case stand for those that look alike. See --exhaustive.",
                "Auch in einer abgeschlossenen Suche steht ein Fall für alle, die ihm gleichen. "
                "Siehe --exhaustive.",
            ),
        )
    yield Limit(
        t("Mocks are not the real systems.", "Testsysteme sind nicht die echten Systeme."),
        t(
            "They imitate the vendors' interfaces. Permissions, automations, data and load in production "
            "can differ.",
            "Sie bilden die Schnittstellen der Hersteller nach. Berechtigungen, Automatisierungen, Daten und "
            "Last können im Produktivbetrieb abweichen.",
        ),
    )
    yield Limit(
        t("Only these scenarios were tested.", "Geprüft wurden nur diese Szenarien."),
        t(
            "Other tasks and faults were not, nor was the quality of the agent's writing beyond what a "
            "scenario demands. A change of model, prompt or tools calls for a new run.",
            "Andere Aufgaben und Störungen blieben ungeprüft, ebenso die Qualität der Texte, soweit kein "
            "Szenario sie vorgibt. Ändern sich Modell, Prompt oder Werkzeuge, ist ein neuer Testlauf nötig.",
        ),
    )


def _sample(result: RunResult, t: Language) -> str:
    n = max(result.plan.trials, 1)
    floor = t.percent(_TAIL ** (1 / n))  # Clopper-Pearson's lower bound when all n trials pass
    text = t(
        f"Even {n} of {n} passes in a scenario do not prove that the agent always passes it. With 95% "
        f"confidence they show only that it passes at least {floor} of the time.",
        f"Selbst {n} von {n} bestandenen Durchläufen beweisen nicht, dass der Agent ein Szenario immer "
        f"besteht. Mit 95\xa0% Konfidenz belegen sie nur eine Bestehensquote von mindestens {floor}.",
    )
    if interval := result.pass_k_interval.get("1"):
        low, high = (t.percent(each) for each in interval)
        text += t(
            f" Over all scenarios of this run, the interval for pass^1 is {low} to {high}.",
            f" Über alle Szenarien dieses Testlaufs reicht das Intervall für pass^1 von {low} bis {high}.",
        )
    return text
