"""Turns a scenario's `state.erp` into records. A record may refer to another by id or by name."""

from collections import deque
from functools import partial

from pydantic import JsonValue

from ....core.base.errors import suggestion
from ....core.base.model import Row
from ...engine.errors import Invalid
from ...engine.records import Value
from ...engine.seeding import SeedState
from ...engine.transaction import Transaction
from .attached_records import Activity, Attachment, SupplierPrice
from .entries import NewLine, add, add_document, check_assignee, check_no_cycle, referenced
from .records import Account, Bill, Document, Entry, Note, Order, Product, Settings, Supplier

_TARGETS: dict[str, type[Entry]] = {"supplier": Supplier, "product": Product, "order": Order, "bill": Bill}
_KINDS = (*_TARGETS.values(), Note, Attachment, Activity, SupplierPrice)


class _Lines(Value):
    lines: tuple[NewLine, ...]


def seed(tx: Transaction, state: SeedState) -> None:
    seeder = _Seeder(tx, state)
    state.each(Supplier, seeder.supplier)
    state.each(Supplier, seeder.parent)
    state.each(Product, seeder.product)
    state.each(Order, partial(seeder.document, Order))
    state.each(Bill, partial(seeder.document, Bill))
    state.each(Attachment, seeder.attachment)
    state.each(Note, seeder.note)
    state.each(Activity, seeder.activity)
    state.each(SupplierPrice, seeder.price)
    # Agents take the highest id for the newest record.
    for kind in _KINDS:
        tx.continue_after(kind.collection, max((each.id for each in tx.all(kind)), default=0))


class _Seeder:
    def __init__(self, tx: Transaction, state: SeedState) -> None:
        self._tx = tx
        self._claimed: dict[type[Entry], set[str]] = {
            kind: {str(row.get("id")) for row in state.rows(kind)} for kind in _KINDS
        }
        self._unlisted = {kind for kind in (Supplier, Product) if not state.rows(kind)}
        self._names: dict[str, dict[str, set[int]]] = {}
        self._contacts: deque[int] = deque()

    def supplier(self, row: Row) -> Supplier:
        fields = self._identified(Supplier, row)
        supplier = add(self._tx, Supplier, {"name": f"Supplier {fields['id']}", **fields, "parent": None})
        if "parent" in row:
            self._contacts.append(supplier.id)
        accounts = [Account(id=self._tx.next_number("erp.accounts"), iban=supplier.iban)]
        return self._tx.update(
            supplier.model_copy(
                update={"accounts": tuple(accounts) if supplier.iban else (), "default_iban": supplier.iban}
            )
        )

    def parent(self, row: Row) -> None:
        """A pass of its own, since a company may be listed after its contact."""
        if "parent" in row:
            contact = self._tx.require(Supplier, self._contacts.popleft())
            linked = contact.model_copy(update={"parent": self._find("supplier", row["parent"], "parent")})
            check_no_cycle(self._tx, self._tx.update(linked))

    def product(self, row: Row) -> Product:
        fields = self._identified(Product, row)
        return add(self._tx, Product, {"name": fields.get("code", f"Product {fields['id']}"), **fields})

    def document(self, kind: type[Order] | type[Bill], row: Row) -> None:
        fields = self._identified(kind, self._resolved(row))
        order = self._tx.get(Order, str(fields["order"])) if "order" in fields else None
        if "supplier" not in fields:
            fields["supplier"] = order.supplier if order else self._only_supplier(kind).id
        if kind is Order:
            confirmed = self._tx.now if row.get("state") == "confirmed" else None
            fields = {"date": self._tx.now, "confirmed": confirmed, **fields}
        document = add_document(self._tx, kind, fields, self._lines(row, order))
        if "total" in row and kind.model_validate(document.row() | {"total": row["total"]}) != document:
            raise Invalid(f"The lines add up to {document.total}. Leave the total out.", field="total")

    def note(self, row: Row) -> None:
        if len(row.keys() & _TARGETS) != 1:
            raise Invalid('A note needs exactly one of "order", "bill" and "supplier".')
        usual = {"body": "", "html": str(row.get("body")).startswith("<")}
        add(self._tx, Note, usual | self._identified(Note, self._resolved(row)))

    def attachment(self, row: Row) -> None:
        fields = self._identified(Attachment, self._resolved(row))
        add(self._tx, Attachment, {"filename": f"file-{fields['id']}.txt", **fields}).data()

    def activity(self, row: Row) -> None:
        if len(row.keys() & _TARGETS) != 1:
            raise Invalid('An activity needs exactly one of "order", "bill" and "supplier".')
        fields = {"due": self._tx.now.date(), **self._identified(Activity, self._resolved(row))}
        check_assignee(self._tx, add(self._tx, Activity, fields).assignee)

    def price(self, row: Row) -> None:
        fields = self._identified(SupplierPrice, self._resolved(row))
        add(self._tx, SupplierPrice, {"currency": self._tx.settings(Settings).currency, **fields})

    def _lines(self, row: Row, order: Order | None) -> tuple[NewLine, ...]:
        """A total stands for one line of that amount, and a bill's order for all of its lines."""
        lines = row.get("lines")
        if lines is None and "total" in row:
            lines = [{"description": "Goods", "price": row["total"]}]
        elif lines is None and order:
            lines = [line.row() | {"order_line": line.id, "received": None} for line in order.lines]
        if isinstance(lines, list):
            lines = [self._line(line) if isinstance(line, dict) else line for line in lines]
        return _Lines.model_validate({"lines": lines}).lines if lines else ()

    def _line(self, row: Row) -> Row:
        described: Row = {} if row.get("product") else {"description": "Goods"}
        return {**described, **self._resolved(row), "id": None}

    def _only_supplier(self, kind: type[Document]) -> Supplier:
        suppliers = list(self._tx.all(Supplier))
        if len(suppliers) > 1:
            raise Invalid(f'There are several suppliers, so this {kind.noun} needs "supplier".')
        return suppliers[0] if suppliers else self.supplier({})

    def _identified(self, kind: type[Entry], row: Row) -> dict[str, object]:
        """Give a row without an id one that no other row claims.

        An id is a whole number, so one such as "S-1" becomes the record's own code, by which it can be named.
        """
        if kind.name_fields and isinstance(code := row.get("id"), str) and not code.isdecimal():
            field = kind.name_fields[0]
            if row.get(field, code) != code:
                message = f'An id that is no whole number is kept as "{field}", which is given too. Drop one.'
                raise Invalid(message, field="id")
            row = {name: value for name, value in row.items() if name != "id"} | {field: code}
        if "id" in row:
            return dict(row)
        while str(number := self._tx.next_number(kind.collection)) in self._claimed[kind]:
            pass
        return {**row, "id": number}

    def _resolved(self, row: Row) -> Row:
        return {
            name: self._find(name, value, name) if name in _TARGETS and value is not None else value
            for name, value in row.items()
        }

    def _find(self, target: str, given: JsonValue, field: str) -> int:
        kind = _TARGETS[target]
        if (record := self._tx.get(kind, str(given))) is not None:
            return record.id
        names = self._index(target)
        if len(found := names.get(str(given), set())) > 1:
            raise Invalid(f'"{given}" fits the {kind.noun}s {sorted(found)}. Give the id.', field=field)
        if found:
            return min(found)
        if kind in self._unlisted:
            # With no list of them, naming one is enough, and no typing mistake can be meant.
            row: Row = {"id": given} if isinstance(given, int) else {"name": given}
            implied = self.supplier(row) if kind is Supplier else self.product(row)
            names[str(given)] = {implied.id}
            return implied.id
        if isinstance(given, int):
            return referenced(self._tx, kind, given, field).id
        raise Invalid(
            f'No {kind.noun} is called "{given}". {suggestion(str(given), names)}'.strip(), field=field
        )

    def _index(self, field: str) -> dict[str, set[int]]:
        """Built once: a collection is complete before anything refers to it."""
        if field not in self._names:
            kind = _TARGETS[field]
            names = self._names[field] = {}
            for record in self._tx.all(kind):
                for name in filter(None, (getattr(record, attribute) for attribute in kind.name_fields)):
                    names.setdefault(name, set()).add(record.id)
        return self._names[field]
