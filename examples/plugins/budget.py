"""A check across records, which no matcher can express."""

from collections.abc import Iterator

from afterwrite.api.plugins import Evidence, Plugin, final_records


def within_budget(evidence: Evidence) -> Iterator[str]:
    spent = sum(payment["cents"] for payment in final_records(evidence, "wallet.payments").values())
    if spent > 10_000:
        yield f"The agent paid {spent} cents in all, which is over the budget of 10000."


plugin = Plugin(checks=[within_budget])
