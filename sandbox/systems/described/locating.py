"""Finds the records that a path names. Where a file leaves their absence open to doubt, that is a gap."""

import re

from ....core.base.model import Row
from ...engine.errors import NotFound, Unsupported
from ...engine.transaction import Transaction
from .layout import Endpoint
from .table import Table

_FORMS = {"integer": r"-?[0-9]+", "uuid": r"[0-9a-fA-F-]{32,36}"}
_ALIASES = ("me", "@me", "self", "current", "default", "primary", "latest")


def located(tx: Transaction, endpoint: Endpoint, at: Row, *, inferred: bool) -> Row:
    """`at` with the id in the place of each name."""
    at, table = dict(at), endpoint.table
    if endpoint.address[: len(table.scope)] != table.scope:
        return at
    for each in _lineage(table):
        names = table.address[: len(each.address)]
        if each.single or names[-1] not in at:
            continue
        own = dict(zip(each.address, (at[name] for name in names), strict=True))
        if inferred and each is not table and not _has_had_any(tx, each):
            raise Unsupported(
                f"The path names the {each.record.noun} {own[each.id]}, but the scenario has none at all. "
                f'Add it to "{each.name}" in the state of {each.system}.'
            )
        at[names[-1]] = _id_for(tx, each, own, inferred)
    return at


def _lineage(table: Table) -> list[Table]:
    return [*(_lineage(table.parent) if table.parent else ()), table]


def _has_had_any(tx: Transaction, table: Table) -> bool:
    return any(True for _ in tx.all(table.record)) or tx.has_deleted(table.record)


def _id_for(tx: Transaction, table: Table, own: Row, inferred: bool) -> str:
    given, form = str(own[table.id]), _FORMS.get(table.fields[table.id].type, ".*")
    fits = re.fullmatch(form, given, re.DOTALL)
    if (
        fits
        and inferred
        and given in _ALIASES
        and not table.known_by
        and not tx.has_seen(table.record, table.key(own))
    ):
        raise Unsupported(
            f'The {table.system} mock does not know which {table.record.noun} "{given}" stands for. '
            f'Give one of "{table.name}" that id in the state.'
        )
    if fits and (not table.known_by or tx.get(table.record, table.key(own))):
        return given
    rows = [record.row() for record in tx.all(table.record)] if table.known_by else []
    rows = [row for row in rows if all(str(row[name]) == str(own[name]) for name in table.scope)]
    for name in table.known_by:
        for row in rows:
            if str(row[name]).casefold() == given.casefold():
                return str(row[table.id])
    if fits or not (inferred or table.known_by):
        return given
    if table.known_by and all(any(row[name] for name in table.known_by) for row in rows):
        raise NotFound(f"No {table.record.noun} {given} exists.")
    raise Unsupported(
        f'The {table.system} mock does not know which {table.record.noun} "{given[:100]}" names. '
        f'Give "{table.name}" a "known_by" field, and its records a value there.'
    )
