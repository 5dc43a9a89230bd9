"""Adds an audit to a finished report and summary, which is far quicker than rendering a large run again."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from markupsafe import Markup

from ..core.base.errors import UserError
from ..core.base.files import write_text
from ..core.evidence.audit import Audit, Survivor
from ..core.evidence.run import REPORT_FILE, SUMMARY_FILE
from .audit_words import headline, notes
from .language import Lang, Language
from .markdown import capped, escaped
from .text import visible

_ROWS = 500
# Both formats escape what agents and records say, so nothing else can look like these marks.
_SECTION = re.compile(r'(?:<section id="audit">.*?</section>\n)?(?=<section id="limits">)', re.DOTALL)
_MARK = "\n<!-- audit -->\n"


def add_to_reports(run: Path, audit: Audit) -> None:
    """In the language that they have."""
    try:
        page, summary = ((run / name).read_text("utf-8") for name in (REPORT_FILE, SUMMARY_FILE))
    except (OSError, UnicodeError) as error:
        raise UserError(f"{run}: has no readable report. Write it with afterwrite report.") from error
    lang = language_of(run)
    write_text(run / REPORT_FILE, with_audit_html(page, audit, lang))
    write_text(run / SUMMARY_FILE, with_audit_markdown(summary, audit, lang))


def language_of(run: Path) -> Lang:
    """That of its report, if it has one."""
    with suppress(OSError), (run / REPORT_FILE).open("rb") as page:
        if b'<html lang="de">' in page.read(200):
            return "de"
    return "en"


def with_audit_html(page: str, audit: Audit, lang: Lang) -> str:
    section = "\n".join(['<section id="audit">', *_section(audit, Language(lang)), "</section>\n"])
    return _SECTION.sub(lambda _: section, page, count=1)


def with_audit_markdown(summary: str, audit: Audit, lang: Lang) -> str:
    t = Language(lang)
    holes = [f"- {escaped(f'{each.scenario}: {t(each.what, each.what_de)}')}" for each in audit.survivors]
    lines = [f"**{_title(t)}.** {headline(audit, t)}", *capped(holes, t)]
    return summary.partition(_MARK)[0] + _MARK + "\n".join(lines) + "\n"


def _title(t: Language) -> str:
    return t("Audit of the scenarios", "Prüfung der Szenarien")


def _html(template: str, *texts: str) -> str:
    return Markup(template).format(*map(visible, texts))


def _section(audit: Audit, t: Language) -> Iterator[str]:
    method = t(
        "The audit alters a passing trial as a careless agent would, and judges it again. A variant that "
        "still passes shows a hole in the scenario, not a mistake of the agent.",
        "Die Prüfung verändert einen bestandenen Durchlauf so, wie es ein nachlässiger Agent täte, und "
        "beurteilt ihn erneut. Eine Variante, die noch besteht, zeigt eine Lücke im Szenario, keinen Fehler "
        "des Agenten.",
    )
    yield _html('<h2>{}</h2>\n<p>{}</p>\n<p class="note">{}</p>', _title(t), headline(audit, t), method)
    yield from _table(audit.survivors, t("What closes the hole", "Was die Lücke schließt"), t)
    yield from _table(audit.accepted, t("Why it is accepted", "Warum es hingenommen wird"), t)
    yield from (_html('<p class="note">{}</p>', each) for each in notes(audit, t))


def _table(survivors: Sequence[Survivor], heading: str, t: Language) -> Iterator[str]:
    if not survivors:
        return
    headings = t("Scenario", "Szenario"), t("What would pass", "Was bestehen würde"), heading
    yield _html("<table>\n<thead><tr><th>{}<th>{}<th>{}</thead>", *headings)
    for each in survivors[:_ROWS]:
        row = "<tr><td>{}<td>{}<td>{}" if each.reason else "<tr><td>{}<td>{}<td><pre>{}</pre>"
        yield _html(row, each.scenario, t(each.what, each.what_de), each.reason or each.fix)
    yield '<tr><td colspan="3">…\n</table>' if survivors[_ROWS:] else "</table>"
