"""Reads enquiries from CSV files as spreadsheets and help desks export them."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from io import StringIO
from itertools import islice

from ...core.base.errors import UserError
from ...scenarios.text import quoted
from .enquiry import TEXT_NAMES, Enquiry, loosely_named, plain_name

_DELIMITERS = ";,\t|"
_SUBJECT_NAMES = ("subject", "title", "summary", "shortdescription", "betreff", "titel", "thema")
_HEAD_ROWS = 30
_HEAD_CHARACTERS = 200_000

_Line = tuple[int, list[str]]
"""The line on which a row begins, and its cells."""


def read_table(text: str, name: str, column: str | None) -> Iterator[Enquiry]:
    delimiter, (header_line, header) = _header(text, name, column)
    texts = loosely_named(header, [plain_name(column)] if column else TEXT_NAMES)
    if len(texts) > 1:
        raise UserError(
            f"{name}:{header_line}: several columns may hold the enquiry. Name one with --column, or rename "
            f"the others: {', '.join(map(quoted, texts))}."
        )
    subjects = [each for each in loosely_named(header, _SUBJECT_NAMES) if each != texts[0]]
    if len(header) == 1:  # a spreadsheet quotes only its own delimiter, which a single column does not show
        delimiter = "\x1f"
    for line, cells in _rows(text, delimiter, name, header_line):
        if any(cell.strip() for cell in cells[len(header) :]):
            raise UserError(
                f"{name}:{line}: has {len(cells)} cells, but the header has {len(header)}. "
                f"Put quotes around a text that holds {quoted(delimiter)}."
            )
        row = dict(zip(header, cells, strict=False))
        if cells != header:
            yield Enquiry(
                f"{name}:{line}", row.get(texts[0], ""), row.get(subjects[0], "") if subjects else ""
            )


def _header(text: str, name: str, column: str | None) -> tuple[str, _Line]:
    """Titles may stand above it. The right delimiter splits it into the most columns."""
    rows = [(delimiter, row) for delimiter in _DELIMITERS for row in _head(text, delimiter)]
    wanted = [plain_name(column)] if column else TEXT_NAMES
    fitting = [(delimiter, row) for delimiter, row in rows if loosely_named(row[1], wanted)]
    if fitting:
        # A title may itself be a word such as "Anfrage".
        return min(fitting, key=lambda each: (_width(each[1]) == 1, each[1][0], -len(each[1][1])))
    widest = max((row for _, row in rows), key=_width, default=(1, list[str]()))
    problem = f"has no column {quoted(column)}" if column else "no column is known to hold the enquiry"
    found = ", ".join(quoted(cell) for cell in widest[1][:20] if cell) or "none"
    raise UserError(
        f"{name}:{widest[0]}: {problem}. Name one from the header row with --column. Found: {found}."
    )


def _width(row: _Line) -> int:
    return sum(bool(cell.strip()) for cell in row[1])


def _head(text: str, delimiter: str) -> Iterator[_Line]:
    with suppress(UserError):  # with the wrong delimiter, quotes are misplaced
        yield from islice(_rows(text[:_HEAD_CHARACTERS], delimiter, "", 0), _HEAD_ROWS)


def _rows(text: str, delimiter: str, name: str, after: int) -> Iterator[_Line]:
    # Spaces after a closing quote are common in typed files, and the strict reader would refuse them.
    tidy = re.sub(rf'(?<=[^"]") +(?={re.escape(delimiter)}|\n|\Z)', "", text)
    reader = csv.reader(StringIO(tidy), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if line > after and any(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise UserError(
            f"{name}:{line}: a quoted text that begins in this row does not end properly ({error}). "
            'Close it, and write a quote inside it as "".'
        ) from error
