"""The arguments that orders and bills share."""

from ..records import Value
from .entries import ById, NewLine, Search, mentions
from .records import Currency, Document, Id


class DocumentDetails(Value):
    reference: str | None = None
    """The supplier's number for it: of the quotation or request on an order, of the invoice on a bill."""
    origin: str | None = None
    """The document that led to it."""
    number: str | None = None
    """Our own number. Normally left to the system."""
    currency: Currency | None = None
    """A code such as EUR; the company's own unless given."""
    terms: str | None = None
    """Terms and remarks that are printed on it."""


class DocumentChanges(DocumentDetails, ById):
    supplier: Id | None = None
    """The supplier's id."""
    lines: tuple[NewLine, ...] | None = None
    """Replaces all lines. To keep one, list it by its id."""


class DocumentSearch(Search):
    query: str | None = None
    """Text that occurs in the number, reference, origin, supplier's name or a line's description."""
    supplier: Id | None = None
    """The supplier's id."""
    reference: str | None = None
    """Text that occurs in the reference."""
    number: str | None = None
    """Text that occurs in our own number."""

    def fits(self, each: Document) -> bool:
        lines = (line.description for line in each.lines)
        return (
            mentions(self.query, each.number, each.reference, each.origin, each.supplier_name, *lines)
            and self.supplier in (None, each.supplier)
            and mentions(self.reference, each.reference)
            and mentions(self.number, each.number)
        )
