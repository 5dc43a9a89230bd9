"""Advice for the faces of the erp system: each vendor's safe way to write, and its clients."""

from ....core.base.language import Text
from ....core.evidence.catalog import Hint

_STILL_RUNNING = Text(
    "A request that timed out may still be running, so wait before you trust an empty answer.",
    "Eine Anfrage kann nach der Zeitüberschreitung noch laufen; "
    "warten Sie, bevor Sie einer leeren Antwort trauen.",
)
_BY_REFERENCE = Text(
    "Odoo has no idempotency key. Put the business key into `{field}`, and look for it with `search_read` "
    "on `{model}`. {wait}",
    "Odoo kennt keinen Idempotenzschlüssel. Schreiben Sie die Vorgangsnummer in `{field}` und suchen Sie "
    "sie mit `search_read` in `{model}`. {wait}",
)

HINTS = tuple(
    Hint(
        name=f"odoo_{name}",
        face="odoo",
        operations=(operation,),
        text=_BY_REFERENCE.fill(field=field, model=model, wait=_STILL_RUNNING),
    )
    for name, operation, model, field in (
        ("order", "erp.create_order", "purchase.order", "partner_ref"),
        ("bill", "erp.create_bill", "account.move", "ref"),
        ("note", "erp.add_note", "mail.message", "body"),
    )
)
