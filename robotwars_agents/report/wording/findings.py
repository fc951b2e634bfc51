"""Words the findings: how each entrant lost, what it did wrong, and what changed from A to B."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice

from robotwars_agents.errors import command
from robotwars_agents.experiment.explanation import Explanation, FindingsInSuite, Highlights
from robotwars_agents.files.text import counted
from robotwars_agents.report.blocks import (
    EVERYWHERE,
    Block,
    Cell,
    Item,
    Items,
    Medium,
    Note,
    Report,
    Section,
    Table,
    cells,
    number,
)
from robotwars_agents.review.changes import Change
from robotwars_agents.review.findings import Findings, Mistake, Pattern
from robotwars_agents.review.leaks import Leak

# How many findings of each kind are shown.
_MOST_ON_A_TERMINAL = 6
_MOST_FOR_AN_AGENT = 4
_UNFOLDED_ON_A_PAGE = 6
_MOST_STRENGTHS = 3

_EXAMPLES_IN_A_TABLE = 3
_ABOUT_GAINS = (
    "Gain is what that one change added to the score in trials. Pairs is roughly how many pairs "
    "of matches `rwars-agents ab` needs to show the gain. For a gain under 0.1, give it a smaller "
    "--margin and enough --max-pairs."
)
_ABOUT_COSTS = (
    "Cost is the score that those moves lose in an average match, compared with the expert's moves."
)


def explanation_report(explained: Explanation) -> Report:
    """Each entrant's findings, then what changed, then how to open a turn."""
    entrants = [
        replace(each, id=f"{each.id} on {each.suite}")
        if isinstance(each, FindingsInSuite)
        else each
        for each in explained.entrants
    ]
    answer: list[Block] = []
    for medium, most in (Medium.TERMINAL, _MOST_ON_A_TERMINAL), (Medium.AGENT, _MOST_FOR_AN_AGENT):
        answer += (_entrant_section(findings, medium, most) for findings in entrants)
        answer += what_changed(explained.changes, medium, most)
    watch = Note([f"To watch these turns: {command('view', explained.out)}"])
    return Report(answer, notes=[Note(explained.notes, media=EVERYWHERE), watch], out=explained.out)


def why_they_lost(entrants: Sequence[Findings], out: str | None, unfolded: int) -> Iterator[Block]:
    """The entrants' findings. `unfolded` is how many entrants a page begins by showing.

    A page has every finding, an agent the first few, and a terminal the first of each kind.
    """
    folds = [
        replace(_entrant_section(findings, Medium.PAGE), is_open=index < unfolded)
        for index, findings in enumerate(entrants)
    ]
    yield Section("Why they lost", folds, media=Medium.PAGE)
    yield from (
        _entrant_section(findings, Medium.AGENT, _MOST_FOR_AN_AGENT) for findings in entrants
    )
    firsts = [
        Items(each.id, [Item(found.sentence) for found in _first_of_each_kind(each)])
        for each in entrants
        if _first_of_each_kind(each)
    ]
    if firsts and unfolded:
        more = f"; for more: {command('explain', out)}" if out else ""
        leak = "costliest leak, " if any(each.leaks for each in entrants) else ""
        title = f"The {leak}commonest loss and costliest mistake{more}"
        yield Section(title, firsts, media=Medium.TERMINAL)


def what_changed(changes: Sequence[Change], medium: Medium, most: int) -> Iterator[Block]:
    """The largest changes between A and B: at most this many each in leaks, mistakes and losses."""
    kinds = groupby(changes, key=lambda change: change.of)
    largest = [Item(each.sentence) for _, of_kind in kinds for each in islice(of_kind, most)]
    if largest:
        title = "From A to B, over the same pairs (small changes may be chance)"
        yield Section(title, [Items("", largest, media=medium)], media=medium)


def _costliest_moves(findings: Findings, medium: Medium) -> Items:
    """The single decisions that gave most away."""
    moves = [Item(each.sentence, each.examples) for each in findings.costliest_moves]
    return Items("Its costliest moves", moves, media=medium)


def _first_of_each_kind(findings: Findings) -> list[Leak | Pattern | Mistake]:
    return [*findings.leaks[:1], *findings.patterns[:1], *findings.mistakes[:1]]


def _leaks(leaks: Sequence[Leak], medium: Medium) -> Block:
    title = "Leaks, costliest first"
    is_tried = leaks[0].pairs is not None
    if medium is Medium.AGENT:
        return Items(title, [Item(each.sentence) for each in leaks], media=medium)
    rows = []
    for leak in leaks:
        does = Cell(leak.does, examples=leak.examples[:_EXAMPLES_IN_A_TABLE])
        worth = Cell(number(leak.cost, ".2f" if leak.cost >= 0.01 else ".3f"), "strong")
        row = [Cell(leak.when), does, Cell(leak.better), Cell(leak.how_often), worth]
        if is_tried:
            row.append(Cell(number(leak.pairs, ",")))
        rows.append(row)
    figures = ["Gain", "Pairs"] if is_tried else ["Cost"]
    return Table(
        title,
        cells("When", "What it does", "Better", "How often", *figures),
        rows,
        text_columns=3,
        note=_ABOUT_GAINS if is_tried else _ABOUT_COSTS,
        look="wide",
        media=medium,
    )


def _losing_moves(findings: Findings, medium: Medium, most: int) -> list[Block]:
    """The move that lost each match. There may be hundreds, so only the first few are shown."""
    title = "The move that lost each match"
    moves = [Item(each.sentence, each.examples) for each in findings.losing_moves]
    shown, rest = moves[:most], moves[most:]
    if not rest:
        return [Items(title, shown, media=medium)]
    if medium is Medium.PAGE:
        count = counted(len(rest), "move")
        fold = Section(f"More by {findings.id}", [Items("", rest)], count, is_open=False)
        return [Items(title, shown), fold]
    more = Item(f"And {counted(len(rest), 'more move')}{_where_to_see_all(medium)}.")
    return [Items(title, [*shown, more], media=medium)]


def _other_costly_moves(findings: Findings, medium: Medium, most: int | None) -> list[Block]:
    """The costliest moves that are not already listed as moves that lost a match."""
    listed = [each.examples for each in findings.losing_moves[:most]]
    others = [each for each in findings.costliest_moves if each.examples not in listed]
    if not others:
        return []
    title = "Its other costly moves" if listed else "Its costliest moves"
    return [Items(title, [Item(each.sentence, each.examples) for each in others], media=medium)]


def _how_it_lost(findings: Findings, medium: Medium, most: int | None) -> Items:
    ways = [Item(each.sentence, each.examples) for each in findings.patterns[:most]]
    if rarer := sum(each.count for each in findings.patterns[len(ways) :]):
        ways.append(Item(f"It lost {rarer:,} more in rarer ways{_where_to_see_all(medium)}."))
    return Items("How it lost", ways, media=medium)


def _where_to_see_all(medium: Medium) -> str:
    return "; --json and `rwars-agents view` show them all" if medium is Medium.TERMINAL else ""


def _entrant_section(findings: Findings, medium: Medium, most: int | None = None) -> Section:
    blocks: list[Block] = []
    if leaks := findings.leaks[:most]:
        blocks.append(_leaks(leaks, medium))
    if strengths := list(map(Item, findings.strengths[:_MOST_STRENGTHS])):
        blocks.append(Items("What it does well", strengths, media=medium))
    if habits := [Item(each.sentence) for each in findings.habits[:most]]:
        blocks.append(Items("Habits that cost nothing here", habits, media=medium))
    if findings.losing_moves:
        blocks += _losing_moves(findings, medium, most or _UNFOLDED_ON_A_PAGE)
    if not (leaks and medium is Medium.AGENT):
        blocks += _other_costly_moves(findings, medium, most)
    if findings.patterns:
        blocks.append(_how_it_lost(findings, medium, most))
    if mistakes := [Item(each.sentence, each.examples) for each in findings.mistakes]:
        blocks.append(Items("Mistakes, costliest first", mistakes, media=medium))
    elif findings.were_mistakes_sought and not leaks:
        blocks.append(Note(["No mistake can be proved from what it knew."], media=medium))
    blocks.append(Note(findings.notes, media=medium))
    return Section(findings.id, blocks, findings.sentence, entrant=findings.id, media=medium)


def highlights_report(highlights: Highlights, people: Collection[str]) -> Report:
    """What `run` ends with. A person who played is also shown their costliest moves."""
    own = [each for each in highlights.entrants if each.id in people and each.costliest_moves]
    blocks: list[Block] = [
        Section(each.id, [_costliest_moves(each, Medium.TERMINAL)]) for each in own
    ]
    lines = list(highlights.lines)
    if any(each.reviewed for each in highlights.entrants):
        lines.append(f"To see the better moves: {command('view', highlights.out)}")
    return Report(blocks, notes=[Note(lines)], out=highlights.out)
