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
_MATCHES_SHOWN = 2
_LEAST_WRAPPED, _GAP = 24, 2  # A column narrower than this would split a model's name.


def paragraphs(report: Report) -> Iterator[RenderableType]:
    """The report's parts, between which blank lines belong."""
    report = report.shown_in(Medium.TERMINAL)
    blocks = [*reversed(report.evidence), *report.answer]
    for block in [*report.answer, *report.evidence] if report.is_answer_first else blocks:
        if isinstance(block, Table):
            yield from [_WideTable(block)] if block.look == "wide" else _tables(block)
        else:
            yield Group(*_lines(block, report.out, depth=0))
    notes = (line for block in report.notes for line in _lines(block, report.out, depth=0))
    if last := [*map(plain, report.conditions), *notes]:
        yield Group(*last)


def plain(text: str, style: str = "") -> Text:
    """Text that is shown as it is, with no markup or control character obeyed."""
    return Text(printable(text), style)


def _lines(block: Block, out: str, depth: int) -> Iterator[RenderableType]:
    def line(text: Text, deeper: int = 0) -> Padding:
        return Padding(text, (0, 0, 0, 2 * (depth + deeper)), expand=False)

    match block:
        case Headline(text, details):
            yield from (plain(text, "bold"), *map(plain, details))
        case Note(lines):
            yield from (line(plain(text)) if depth else plain(text) for text in lines)
        case Items(title, items):
            if title:
                yield line(plain(title, "bold"))
            for item in items:
                yield line(plain(item.text), bool(title))
                for place in _places(item.examples, out):
                    yield line(plain(place, "dim"), bool(title) + 1)
        case Table(title):
            yield line(plain(title, "bold"))
            for drawn in _tables(block):
                yield Padding(drawn, (0, 0, 0, 2 * (depth + 1)), expand=False)
            examples = next((cell.examples for cell in block.rows[0] if cell.examples), ())
            for place in _places(examples, out):
                yield line(plain(f"For the first, see {place}", "dim"), 1)
            yield from [line(plain(block.note, "dim"), 1)] if block.note else []
        case Section(title, blocks, summary):
            yield line(plain(title, "bold") + plain(f": {summary}" if summary else ""))
            for inner in blocks:
                yield from _lines(inner, out, depth + 1)


def _places(examples: Sequence[Example], out: str) -> Iterator[str]:
    for match in list(dict.fromkeys(each.match for each in examples))[:_MATCHES_SHOWN]:
        turns = [
            turn for turn, _ in groupby(e.turn for e in examples if e.match == match and e.step)
        ]
        parts = [] if match == "." else [str(Path(out, match))]
        if turns:
            parts.append(f"{'turns' if len(turns) > 1 else 'turn'} {', '.join(map(str, turns))}")
        yield ", ".join(parts)


def _tables(table: Table) -> Iterator[RichTable]:
    texts, width = table.text_columns, len(table.headings)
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
    """Columns where there is room to read them, and otherwise a line for each cell."""

    table: Table

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        headings, rows = self.table.headings, self.table.rows
        yield plain(self.table.title, "bold")
        widths = (max(len(cell.text) for cell in its) for its in zip(headings, *rows, strict=True))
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
            yield Padding(plain(name.text, "bold"), (0, 0, 0, 2), expand=False)
            yield Padding(lines, (0, 0, 0, 4), expand=False)
