"""Scorecards side by side, and the promises on them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from rich.console import RenderableType
from rich.table import Table

from robotwars_agents.experiment.scorecard import REASONS, Promise, Scorecard
from robotwars_agents.files.text import dollars
from robotwars_agents.games.style import INVALID, Figure
from robotwars_agents.report.formatting import number, plain, table

_CARDS_ACROSS = 5


@dataclass(frozen=True)
class _Row:
    group: str
    label: str
    value: Callable[[Scorecard], float | None]
    form: str  # a format, or "$"

    def show(self, value: float | None) -> str:
        return dollars(value) if self.form == "$" else number(value, self.form)

    def change(self, a: Scorecard, b: Scorecard) -> str:
        before, after = self.value(a), self.value(b)
        if before is None or after is None:
            return "-"
        size = self.show(abs(after - before))
        return "" if size == self.show(0) else f"{'+' if after > before else '-'}{size}"


def scorecards(cards: Sequence[Scorecard], figures: Sequence[Figure]) -> Iterator[Table]:
    """Tables of scorecards, a few entrants to each."""
    for start in range(0, len(cards), _CARDS_ACROSS):
        yield _table(cards[start : start + _CARDS_ACROSS], list(_rows(cards, figures)), False)


def what_moved(a: Scorecard, b: Scorecard, figures: Sequence[Figure]) -> Table:
    """A's and B's scorecards side by side, with the change in each figure."""
    return _table([a, b], list(_rows([a, b], figures)), True)


def faithfulness(cards: Sequence[Scorecard], figures: Sequence[Figure]) -> Iterator[RenderableType]:
    """The table of promises and whether each was kept, if any were made."""
    shares = {figure.name for figure in figures if figure.is_share}
    shown = table("Faithfulness", "Promise", "Did", "", text_columns=2)
    for card in cards:
        for promise in card.faithfulness:
            form = ".1%" if promise.figure in shares else ".2f"
            verdict = {True: ("kept", ""), False: ("BROKEN", "bold red"), None: ("no data", "dim")}
            did = number(promise.actual, form)
            shown.add_row(
                plain(card.id), plain(_promised(promise, form)), did, plain(*verdict[promise.kept])
            )
    if shown.rows:
        yield shown


def _promised(promise: Promise, form: str) -> str:
    bounds = {"at least": promise.min, "at most": promise.max}
    said = [f"{word} {bound:{form}}" for word, bound in bounds.items() if bound is not None]
    return f"{promise.figure} {', '.join(said)}".replace(".0%", "%")


def _table(cards: Sequence[Scorecard], rows: list[_Row], with_change: bool) -> Table:
    shown, group = table("", *(card.id for card in cards), *["Change"] * with_change), ""
    for row in rows:
        if row.group != group:
            shown.add_row(plain(group := row.group, "bold"))
        values = [row.show(row.value(card)) for card in cards]
        shown.add_row(f" {row.label}", *values, *([row.change(*cards)] if with_change else []))
    return shown


def _rows(cards: Sequence[Scorecard], figures: Sequence[Figure]) -> Iterator[_Row]:
    def figure_row(figure: Figure) -> _Row:
        form = ".1%" if figure.group == "discipline" else ".0%" if figure.is_share else ".1f"
        return _Row(figure.group.title(), figure.label, lambda c: c.figures[figure.name], form)

    def reason_row(reason: str) -> _Row:
        return _Row("Discipline", f"  {reason}", lambda card: card.invalid[reason], ",")

    yield _Row("Strength", "Score", lambda card: card.score, ".2f")
    yield _Row("Strength", "Wins", lambda card: card.wins, ",")
    yield _Row("Strength", "Turns survived", lambda card: card.turns_survived, ".1f")
    for figure in figures:
        yield figure_row(figure)
        if figure is INVALID:
            yield from (reason_row(r) for r in REASONS if any(card.invalid[r] for card in cards))
    if any(card.forfeits for card in cards):
        yield _Row("Discipline", "Forfeits", lambda card: card.forfeits, ",")
    if any(card.model for card in cards):
        yield _Row("Cost", "Tokens in", lambda card: card.input_tokens, ",")
        yield _Row("Cost", "Tokens out", lambda card: card.output_tokens, ",")
        yield _Row("Cost", "Dollars", lambda card: card.cost_usd, "$")
        yield _Row("Cost", "Dollars a match", lambda card: card.cost_per_match, "$")
        yield _Row("Cost", "Seconds a reply", lambda card: card.seconds_per_reply, ".2f")
