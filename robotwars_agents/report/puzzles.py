"""Answers to puzzles on the terminal: accuracy by skill, and a few of the failures."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.console import Group, RenderableType
from rich.table import Table

from robotwars_agents.experiment.scorecard import Scorecard
from robotwars_agents.report.formatting import number, plain, span, table

_FAILURES_SHOWN = 6
_CARDS_ACROSS = 3


def puzzle_sections(cards: Sequence[Scorecard], out: str | None) -> Iterator[RenderableType]:
    """Each entrant's first wrong answers, and then everyone's accuracy."""
    for card in cards:
        if card.wrong_answers:
            yield Group(*_wrong_answers(card, out))
    for start in range(0, len(cards), _CARDS_ACROSS):
        yield _accuracy(cards[start : start + _CARDS_ACROSS])
    yield plain("Puzzles show what a player gets wrong. They do not say who wins more matches.")


def _wrong_answers(card: Scorecard, out: str | None) -> Iterator[RenderableType]:
    yield plain(f"{card.id} got {len(card.wrong_answers):,} of {card.matches:,} wrong", "bold")
    for wrong in card.wrong_answers[:_FAILURES_SHOWN]:
        yield plain(f"  {wrong.puzzle}: {wrong.answer}. Right: {wrong.right}")
        if out:
            yield plain(f"    {Path(out, wrong.match)}", "dim")
    if len(card.wrong_answers) > _FAILURES_SHOWN:
        yield plain("  summary.json and view list them all.")


def _accuracy(cards: Sequence[Scorecard]) -> Table:
    shown = table("Accuracy (95% interval)", "Puzzles", *(card.id for card in cards))
    for name, skill in cards[0].skills.items():
        each = [card.skills[name] for card in cards]
        scores = (f"{number(one.score)} ({span(one.interval)})" for one in each)
        shown.add_row(plain(name), f"{skill.puzzles:,}", *scores)
    totals = (f"{number(card.score)} ({span(card.interval)})" for card in cards)
    shown.add_row("All", f"{cards[0].matches:,}", *totals, style="bold")
    shown.add_row("Invalid replies", "", *(number(card.invalid_rate, ".0%") for card in cards))
    return shown
