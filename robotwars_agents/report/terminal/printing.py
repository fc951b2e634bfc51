"""Draws a report on a terminal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from rich import box
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.padding import Padding
from rich.table import Table as RichTable
from rich.text import Text

from robotwars_agents.files.text import printable
from robotwars_agents.report.blocks import (
    Block,
    Headline,
    Items,
    Medium,
    Note,
    Report,
    Section,
    Table,
)
from robotwars_agents.review.review import Example

_STYLES = {"": "", "strong": "bold", "bad": "bold red", "faint": "dim"}
_MATCHES_SHOWN = 2  # among one item's examples
_LEAST_WRAPPED = 24  # A column narrower than this would split a model's name.
_GAP = 2  # between columns


def paragraphs(report: Report) -> Iterator[RenderableType]:
    """The report's parts, between which blank lines belong."""
    report = report.shown_in(Medium.TERMINAL)
    if report.is_answer_first:
        blocks = [*report.answer, *report.evidence]
    else:
        blocks = [*reversed(report.evidence), *report.answer]
    for block in blocks:
        if not isinstance(block, Table):
            yield Group(*_lines(block, report.out, depth=0))
        elif block.look == "wide":
            yield _WideTable(block)
        else:
            yield from _tables(block)
    footer: list[RenderableType] = [plain(condition) for condition in report.conditions]
    for block in report.notes:
        footer += _lines(block, report.out, depth=0)
    if footer:
        yield Group(*footer)


def plain(text: str, style: str = "") -> Text:
    """Text that is shown as it is, with no markup or control character obeyed."""
    return Text(printable(text), style)


def _indented(content: RenderableType, depth: int) -> Padding:
    return Padding(content, (0, 0, 0, 2 * depth), expand=False)


def _lines(block: Block, out: str, depth: int) -> Iterator[RenderableType]:
    match block:
        case Headline(text, details):
            yield plain(text, "bold")
            yield from map(plain, details)
        case Note(lines):
            for text in lines:
                yield _indented(plain(text), depth) if depth else plain(text)
        case Items():
            yield from _item_lines(block, out, depth)
        case Table():
            yield from _table_lines(block, out, depth)
        case Section(title, blocks, summary):
            heading = plain(title, "bold") + plain(f": {summary}" if summary else "")
            yield _indented(heading, depth)
            for inner in blocks:
                yield from _lines(inner, out, depth + 1)


def _item_lines(block: Items, out: str, depth: int) -> Iterator[RenderableType]:
    if block.title:
        yield _indented(plain(block.title, "bold"), depth)
        depth += 1
    for item in block.items:
        yield _indented(plain(item.text), depth)
        for place in _places(item.examples, out):
            yield _indented(plain(place, "dim"), depth + 1)


def _table_lines(table: Table, out: str, depth: int) -> Iterator[RenderableType]:
    yield _indented(plain(table.title, "bold"), depth)
    for drawn in _tables(table):
        yield _indented(drawn, depth + 1)
    examples = next((cell.examples for cell in table.rows[0] if cell.examples), ())
    for index, place in enumerate(_places(examples, out)):
        lead = "and" if index else "For the first row, see"
        yield _indented(plain(f"{lead} {place}", "dim"), depth + 1)
    if table.note:
        yield _indented(plain(table.note, "dim"), depth + 1)


def _places(examples: Sequence[Example], out: str) -> Iterator[str]:
    """Where to find the examples: a line for each of the first few matches, with its turns."""
    matches = list(dict.fromkeys(each.match for each in examples))
    for match in matches[:_MATCHES_SHOWN]:
        all_turns = [each.turn for each in examples if each.match == match and each.step]
        turns = [turn for turn, _ in groupby(all_turns)]  # Several steps may be in one turn.
        parts = [] if match == "." else [str(Path(out, match))]
        if turns:
            parts.append(f"{'turns' if len(turns) > 1 else 'turn'} {', '.join(map(str, turns))}")
        yield ", ".join(parts)


def _tables(table: Table) -> Iterator[RichTable]:
    """The table in as many parts as `across` needs. Each part repeats the columns of text."""
    texts = table.text_columns
    width = len(table.headings)
    across = table.across or width
    for start in range(texts, max(width, texts + 1), across):
        columns = [*range(texts), *range(start, min(start + across, width))]
        drawn = RichTable(
            box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
        )
        for index in columns:
            heading = plain(table.headings[index].text)
            drawn.add_column(heading, justify="left" if index < texts else "right", overflow="fold")
        for row in table.rows:
            shown = (row[index] for index in columns if index < len(row))
            drawn.add_row(*(plain(cell.text, _STYLES[cell.emphasis]) for cell in shown))
        yield drawn


@dataclass(frozen=True)
class _WideTable:
    """A table that is drawn in columns if they fit, and otherwise with a line for each cell."""

    table: Table

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        headings = self.table.headings
        rows = self.table.rows
        yield plain(self.table.title, "bold")
        columns = zip(headings, *rows, strict=True)
        widths = (max(len(cell.text) for cell in column) for column in columns)
        if sum(min(width, _LEAST_WRAPPED) + _GAP for width in widths) <= options.max_width + _GAP:
            yield from _tables(self.table)
            return
        for name, *facts in rows:
            lines = RichTable.grid(padding=(0, _GAP))
            lines.add_column(style="dim")
            lines.add_column(overflow="fold")
            for heading, cell in zip(headings[1:], facts, strict=True):
                if cell.text != "-":
                    lines.add_row(plain(heading.text), plain(cell.text, _STYLES[cell.emphasis]))
            yield _indented(plain(name.text, "bold"), 1)
            yield _indented(lines, 2)
