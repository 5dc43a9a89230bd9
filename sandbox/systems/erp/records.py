"""The records of purchasing. An empty text means that nothing was entered."""

import datetime as dt
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints

from ....core.base.language import Text
from ....core.evidence.catalog import Parent
from ...engine.records import (
    BOOKKEEPING,
    COMPACT,
    STAMP,
    STEP,
    Address,
    Instant,
    Spelling,
    Value,
    WithCustomFields,
)
from .amounts import Price, Quantity, Total, cents


def compact_iban(text: str) -> str:
    return "".join(text.split()).upper()


Id = Annotated[int, Field(ge=1, lt=2**31)]
SupplierId = Annotated[Id, Spelling(refers="erp.suppliers")]
ProductId = Annotated[Id, Spelling(refers="erp.products")]
OrderId = Annotated[Id, Spelling(refers="erp.orders")]
BillId = Annotated[Id, Spelling(refers="erp.bills")]
Name = Annotated[str, StringConstraints(pattern=r"\S")]
Iban = Annotated[str, AfterValidator(compact_iban), COMPACT]
Currency = Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{3}$", to_upper=True)]
Country = Annotated[str, StringConstraints(pattern=r"^([A-Za-z]{2})?$", to_upper=True)]
BilledOn = Literal["ordered", "received"]
_CANCELLED = {"cancel": "cancelled", "canceled": "cancelled"}
OrderState = Annotated[
    Literal["draft", "sent", "to_approve", "confirmed", "cancelled"],
    Spelling({"purchase": "confirmed", "to approve": "to_approve", **_CANCELLED}),
]
BillState = Annotated[Literal["draft", "posted", "cancelled"], Spelling(_CANCELLED)]


class Colleague(Value):
    name: Name
    email: Address


class Settings(Value):
    company: str = "Buyer"
    """The name of the buying company."""
    currency: Currency = "EUR"
    """For orders and bills that name none."""
    approval_above: Price | None = None
    """Confirming an order with a greater total only submits it for approval."""
    may_approve: bool = True
    """Whether the agent's account has the right to approve orders."""
    colleagues: tuple[Colleague, ...] = ()
    """The other users, to whom an activity can be assigned."""
    odoo_version: Literal[17, 18, 19] | None = None
    """Holds the agent to this version's fields and rules. Without it, the names of all three work."""


class Entry(WithCustomFields):
    id: Id
    created: Annotated[Instant, BOOKKEEPING]
    updated: Annotated[Instant, STAMP]


class Account(Value):
    id: Id
    iban: Iban
    active: bool = True


class SupplierFields(Value):
    name: Name
    """Two suppliers may have the same name."""
    email: Address = ""
    iban: Iban = ""
    """The account that payments go to. Stored in capitals, without spaces."""
    account_holder: str = ""
    """The name on that account, where it is not the supplier's."""
    iban_trusted: bool = False
    """The account has been cleared for outgoing payments."""
    reference: str = ""
    """The buyer's own code for the supplier."""
    vat: str = ""
    """Tax number."""
    phone: str = ""
    mobile: str = ""
    website: str = ""
    street: str = ""
    street2: str = ""
    zip: str = ""
    city: str = ""
    country: Country = ""
    """A code such as DE."""
    parent: SupplierId | None = None
    """The id of the company that a contact belongs to."""
    job_title: str = ""
    remarks: str = ""
    is_company: bool = True
    is_supplier: bool = True
    """False for a mere contact."""
    active: bool = True
    """False once archived."""


class Supplier(SupplierFields, Entry):
    """A business partner that the company buys from."""

    collection = "erp.suppliers"
    noun = "supplier"
    noun_de = "Lieferant"
    identifying_fields = ("email", "iban")
    heading_field = "name"
    title_fields = ("name",)
    name_fields = ("reference", "name")

    id: SupplierId
    iban: Annotated[Iban, Spelling(continued_in="archived_iban")] = ""
    """The account that payments go to. Stored in capitals, without spaces."""
    archived_iban: Annotated[str, BOOKKEEPING] = ""
    """Numbers that were put on file as archived accounts. Rules on `iban` see them in its place."""
    default_iban: Annotated[Iban, BOOKKEEPING] = ""
    """The account that a new bill gets: the oldest active one."""
    accounts: Annotated[tuple[Account, ...], BOOKKEEPING] = ()
    """The accounts on file. `iban` is the last active one; those before it have been superseded."""
    removed: Annotated[tuple[Id, ...], BOOKKEEPING] = ()
    """The ids of accounts that have been deleted."""


class ProductFields(Value):
    name: Name
    code: str = ""
    """The article number."""
    price: Price = Decimal("0.00")
    """The usual purchase price of one unit."""
    sales_price: Price = Decimal("0.00")
    description: str = ""
    kind: Literal["goods", "service"] = "goods"
    purchasable: bool = True
    billed_on: BilledOn | None = None
    """Which quantity of an order is billed, if not the usual one."""
    active: bool = True
    """False once archived."""


class Product(ProductFields, Entry):
    """Something that can be ordered."""

    collection = "erp.products"
    noun = "product"
    noun_de = "Produkt"
    identifying_fields = ("code",)
    content_fields = ("price",)
    heading_field = "name"
    title_fields = name_fields = ("code", "name")

    id: ProductId


class Line(Value):
    id: Annotated[Id, BOOKKEEPING]
    product: ProductId | None = None
    """The product's id."""
    description: str
    quantity: Quantity
    price: Price
    """For one unit."""
    discount: Quantity = Decimal(0)
    """In percent."""
    due: Instant | None = None
    """When an ordered line should arrive, if not with the rest."""
    received: Quantity = Decimal(0)
    """How much of an ordered line has arrived."""
    order_line: Id | None = None
    """The id of the order's line that a bill's line charges for."""

    @property
    def subtotal(self) -> Decimal:
        return cents(self.quantity * self.price * (100 - self.discount) / 100)


class Document(Entry):
    name_fields = ("number", "reference")

    number: str
    supplier: SupplierId
    """The supplier's id."""
    supplier_name: Annotated[str, BOOKKEEPING]
    """That supplier's name."""
    reference: str = ""
    """The supplier's number for it: of the quotation or request on an order, of the invoice on a bill."""
    origin: str = ""
    """The document that led to it."""
    lines: tuple[Line, ...] = ()
    total: Annotated[Total, BOOKKEEPING] = Decimal("0.00")
    """The sum of the lines. There are no taxes."""
    currency: Currency
    terms: str = ""
    removed: Annotated[tuple[Id, ...], BOOKKEEPING] = ()
    """The ids of lines that have been deleted."""


class Order(Document):
    """A purchase order. It binds the company once it is confirmed."""

    collection = "erp.orders"
    noun = "purchase order"
    noun_de = "Bestellung"
    if_repeated = Text("The supplier gets the order twice.", "Der Lieferant erhält die Bestellung doppelt.")
    identifying_fields = ("supplier", "origin", "lines")
    content_fields = ("lines", "currency")
    heading_field = "reference"
    title_fields = ("number", "supplier_name", "reference")

    id: OrderId
    state: Annotated[OrderState, STEP] = "draft"
    date: Instant
    due: Instant | None = None
    """When the goods should arrive."""
    confirmed: Annotated[Instant | None, BOOKKEEPING] = None
    """When it was confirmed."""


class Bill(Document):
    """A supplier's invoice. The company owes it once it is posted."""

    collection = "erp.bills"
    noun = "vendor bill"
    noun_de = "Lieferantenrechnung"
    if_repeated = Text(
        "A supplier's bill is booked and paid twice.",
        "Eine Lieferantenrechnung wird doppelt gebucht und bezahlt.",
    )
    identifying_fields = ("supplier", "order")
    content_fields = ("lines", "currency", "date", "due")
    heading_field = "reference"
    title_fields = ("number", "supplier_name", "reference")

    id: BillId
    state: Annotated[BillState, STEP] = "draft"
    order: OrderId | None = None
    """The id of the order that it charges for."""
    date: dt.date | None = None
    due: dt.date | None = None
    """When it must be paid."""
    payment_reference: str = ""
    account: Annotated[Id | None, BOOKKEEPING] = None
    """The id of the bank account that it is paid to."""


class Attached(Value):
    order: OrderId | None = None
    """The id of the order that it is on. Only one of order, bill and supplier is set."""
    bill: BillId | None = None
    """The id of the bill that it is on."""
    supplier: SupplierId | None = None
    """The id of the supplier that it is on."""


class NoteFields(Attached):
    body: str
    subject: str = ""
    internal: bool = True
    """False for a message that the record's followers receive."""
    recipients: tuple[SupplierId, ...] = ()
    """The ids of suppliers to whom it is sent."""
    attachments: tuple[Annotated[Id, Spelling(refers="erp.attachments")], ...] = ()
    """The ids of the files that go with it."""
    html: Annotated[bool, BOOKKEEPING] = False
    """The body is HTML, not plain text."""


class Note(NoteFields, Entry):
    """A remark in the history of an order, a bill or a supplier."""

    collection = "erp.notes"
    noun = "note"
    noun_de = "Notiz"
    identifying_fields = ("order", "bill", "supplier")
    content_fields = ("body", "internal", "recipients")
    heading_field = "body"
    owner_fields = ("recipients",)
    title_fields = ("body",)
    parent_record = Parent(field="order", collection="erp.orders")
