"""Draws a report as text: Markdown for a pull request or a post, and plain lines for an agent."""

import re
from collections.abc import Iterator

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

_MARKS = re.compile(r"[\\`*\[\]<>|~&#$]|(?<![^\W_])_|_(?![^\W_])")  # Inside a word, _ is no mark.


def as_markdown(report: Report) -> str:
    """The answer, the tables, and what they were measured under."""
    report = report.shown_in(Medium.MARKDOWN)
    parts = []
    for block in (*report.answer, *report.evidence, *report.notes):
        match block:
            case Headline(text, details):
                parts.append(_escaped(" ".join([text, *details])))
            case Note(lines):
                parts += map(_escaped, lines)
            case Table(title, look="wide"):
                parts += [f"### {_escaped(title)}", _table(block)]
            case Table():
                parts.append(_table(block))
    parts.append(_escaped(" ".join(report.conditions)))
    return "\n\n".join(filter(None, parts)) + "\n"


def for_an_agent(report: Report) -> str:
    """The report as plain lines for an agent, in few tokens and with no local path."""
    report = report.shown_in(Medium.AGENT)
    blocks = *report.answer, *report.evidence, *report.notes
    return "\n".join(line for block in blocks for line in _lines(block))


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Headline(text, details):
            yield text
            yield from details
        case Note(lines):
            yield from lines
        case Items(title, items):
            if title:
                yield f"{title}:"
            yield from (f"- {item.text}" for item in items)
        case Section(title, blocks, summary):
            yield f"{title}: {summary}".rstrip()
            for inner in blocks:
                yield from _lines(inner)
        case Table():
            yield from _sentences(block)


def _sentences(table: Table) -> Iterator[str]:
    """A line for each entrant, whether that is a row of the table or a column."""
    grid = [table.headings, *(row for row in table.rows if len(row) > 1)]
    if table.headings[1].entrant:  # The entrants are the columns, so they are made the rows.
        grid = list(zip(*grid, strict=True))
    labels, *rows = grid
    for name, *values in rows:
        if not name.entrant:
            continue
        pairs = zip(labels[1:], values, strict=True)
        said = ", ".join(f"{label.text.strip()} {cell.text}" for label, cell in pairs)
        yield f"{table.title}, {name.text}: {said}."


def _table(table: Table) -> str:
    headings = [_escaped(cell.text) for cell in table.headings]
    lines = [headings, ["---"] * len(headings)]
    for row in table.rows:
        lines.append([_escaped(cell.text) for cell in row])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _escaped(text: str) -> str:
    """Text that Markdown shows as it is."""
    return _MARKS.sub(r"\\\g<0>", printable(text))
