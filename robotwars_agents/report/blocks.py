"""A report is worded once, as blocks. The terminal, Markdown, the page and the tools draw them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from typing import Any, Literal

from robotwars_agents.review.review import Example


class Medium(Flag):
    """Where a block is shown."""

    TERMINAL = auto()
    PAGE = auto()
    MARKDOWN = auto()
    AGENT = auto()  # the text that a tool gives an agent


SCREENS = Medium.TERMINAL | Medium.PAGE
EVERYWHERE = SCREENS | Medium.MARKDOWN | Medium.AGENT


@dataclass(frozen=True, kw_only=True)
class Block:
    """One part of a report. All its text is plain, and is never read as markup."""

    media: Medium = SCREENS
    is_half: bool = False  # whether a page may put it beside another


@dataclass(frozen=True)
class Headline(Block):
    """An answer, and the sentences that back it."""

    text: str
    details: Sequence[str] = ()
    media: Medium = field(default=EVERYWHERE, kw_only=True)


@dataclass(frozen=True)
class Note(Block):
    """Some sentences, each on its own line."""

    lines: Sequence[str]


@dataclass(frozen=True)
class Cell:
    """A table's cell. Only a page draws more of it than its text and its emphasis."""

    text: str
    emphasis: Literal["", "strong", "bad", "faint"] = ""
    entrant: str | None = None  # whose badge or colour it has
    share: float | None = None  # how full its bar is, or how warm its colour
    hint: str = ""
    matchup: tuple[str, str] | None = None  # the entrant and opponent whose matches it lists
    run: str | None = None  # the run that it opens
    examples: Sequence[Example] | None = None  # the decisions that show it


@dataclass(frozen=True)
class Table(Block):
    """Columns of text, and then of numbers. A row of one cell is the title of the rows after it."""

    title: str
    headings: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    text_columns: int = 1
    note: str = ""  # how to read it on a page
    # A wide table always has its title, and is drawn as a list where it would not fit.
    look: Literal["plain", "wide", "bars", "heat"] = "plain"
    # The most columns of numbers that a terminal puts in one table. The rest go on in another.
    across: int | None = None


@dataclass(frozen=True)
class Item:
    """One sentence of a list, and the decisions that show it."""

    text: str
    examples: Sequence[Example] = ()
    link_texts: Sequence[str] = ()  # for its examples, in place of their matches and turns


@dataclass(frozen=True)
class Items(Block):
    """A list, with a title if it needs one."""

    title: str
    items: Sequence[Item]


@dataclass(frozen=True)
class Section(Block):
    """Blocks under a title. On a page, a section inside another can be folded."""

    title: str
    blocks: Sequence[Block]
    summary: str = ""
    entrant: str | None = None
    is_open: bool = True


@dataclass(frozen=True)
class Chart(Block):
    """A picture for a page. `plots.js` says what data each kind takes."""

    kind: Literal["scores", "cost", "interval", "rungs"]
    title: str
    data: dict[str, Any]
    note: str = ""
    media: Medium = field(default=Medium.PAGE, kw_only=True)


@dataclass(frozen=True)
class Diff(Block):
    """Two texts in one, as runs that are the `same`, or only in `a` or `b`."""

    runs: Sequence[tuple[str, str]]
    legend: tuple[str, str] | None = None
    media: Medium = field(default=Medium.PAGE, kw_only=True)


@dataclass(frozen=True)
class Resume:
    """Why a run stopped, and the command that carries it on if any would."""

    reason: str
    command: str | None
    lead: str = "Carry on with:"


@dataclass(frozen=True)
class Report:
    """A result in words: its answer, the evidence for that, and notes.

    A page and Markdown put the answer first. A terminal puts it last, where it is seen.
    """

    answer: Sequence[Block] = ()
    evidence: Sequence[Block] = ()  # the most important first
    notes: Sequence[Block] = ()
    is_answer_first: bool = False  # even on a terminal, where long tables would bury it
    title: str = ""
    conditions: Sequence[str] = ()  # what was played, and what that took
    out: str = ""  # the folder that its examples' matches are in

    def shown_in(self, medium: Medium) -> "Report":
        """The report with only the blocks that this medium shows."""
        return replace(
            self,
            answer=_shown(self.answer, medium),
            evidence=_shown(self.evidence, medium),
            notes=_shown(self.notes, medium),
        )


def _shown(blocks: Sequence[Block], medium: Medium) -> list[Block]:
    shown: list[Block] = []
    for block in blocks:
        is_empty = isinstance(block, Note) and not block.lines
        if is_empty or medium not in block.media:
            continue
        if isinstance(block, Section):
            shown.append(replace(block, blocks=_shown(block.blocks, medium)))
        else:
            shown.append(block)
    return shown


def cells(*texts: str) -> list[Cell]:
    """Cells of plain text."""
    return [Cell(text) for text in texts]


def number(value: float | None, form: str = "z.2f") -> str:
    """A formatted number, or a dash for None."""
    return "-" if value is None else format(value, form)


def span(interval: tuple[float, float] | None, form: str = "z.2f") -> str:
    """An interval as "0.25 to 0.75", or a dash for None."""
    return f"{interval[0]:{form}} to {interval[1]:{form}}" if interval else "-"
