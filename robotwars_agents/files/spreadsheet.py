"""CSV that a spreadsheet opens as it was meant."""

import csv
from collections.abc import Iterable
from io import StringIO

BYTE_ORDER_MARK = "\ufeff"  # It is how Excel knows UTF-8.


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    """Rows as text, with no cell that would run as a formula."""
    writer = csv.writer(text := StringIO(), quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(inert, row) for row in rows)
    return text.getvalue()


def inert(cell: object) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    starts_formula = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@\uff1d\uff0b"))
    return f"'{cell}" if starts_formula else cell
