"""CSV that a spreadsheet opens as it was meant."""

import csv
from collections.abc import Iterable
from io import StringIO

BYTE_ORDER_MARK = "\ufeff"  # Excel needs this to read a file as UTF-8.

_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b")  # The last two are full-width = and +.


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    """Rows as text, with no cell that would run as a formula."""
    text = StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(inert, row) for row in rows)
    return text.getvalue()


def inert(cell: object) -> object:
    """The cell, with an apostrophe in front if a spreadsheet would run it as a formula."""
    starts_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if starts_formula else cell
