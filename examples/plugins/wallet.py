"""A system with a rule that no description could give, and its face."""

from afterwrite.api.plugins import (
    Invalid,
    Plugin,
    Record,
    Request,
    Response,
    SeedState,
    System,
    Transaction,
    Value,
    json_body,
    json_face,
)


class Account(Record):
    collection = "wallet.accounts"
    noun = "account"

    id: str
    balance: int = 0


class NewPayment(Value):
    account: str
    invoice: str
    cents: int


class Payment(NewPayment, Record):
    collection = "wallet.payments"
    noun = "payment"
    title_fields = ("invoice",)

    id: int


class Search(Value):
    invoice: str


def seed(tx: Transaction, state: SeedState) -> None:
    state.each(Account, lambda row: tx.insert(Account.model_validate(row)))
    state.each(Payment, lambda row: tx.insert(Payment.model_validate({"id": tx.next_number("pay"), **row})))


wallet = System("wallet", [Account, Payment], seed)


@wallet.writes()
def create_payment(tx: Transaction, new: NewPayment) -> Payment:
    """Pay an invoice from an account."""
    account = tx.require(Account, new.account)
    if not 0 < new.cents <= account.balance:
        raise Invalid("The account cannot pay this amount.")
    payment = tx.insert(Payment(id=tx.next_number("pay"), **new.model_dump()))
    tx.update(account.model_copy(update={"balance": account.balance - new.cents}), bookkeeping=True)
    return payment


@wallet.reads()
def search_payments(tx: Transaction, search: Search) -> list[Payment]:
    """Find the payments of an invoice."""
    return tx.find(Payment, invoice=search.invoice)


api = json_face("wallet-api", "wallet", "https://wallet.example")


@api.route("POST", "/payments")
def post_payment(tx: Transaction, request: Request) -> Response:
    return Response.json(create_payment(tx, NewPayment.model_validate(json_body(request))).row(), 201)


@api.route("GET", "/invoices/{invoice}/payments")
def get_payments(tx: Transaction, request: Request, invoice: str) -> Response:
    return Response.json([each.row() for each in search_payments(tx, Search(invoice=invoice))])


plugin = Plugin(systems=[wallet], faces=[api])
