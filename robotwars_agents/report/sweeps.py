"""A sweep on the terminal: its short answer, and tables with a row for each combination."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.table import Table

from robotwars_agents.experiment.leaderboard import Evaluation, Placing
from robotwars_agents.experiment.sweep import Sweep
from robotwars_agents.files.text import dollars
from robotwars_agents.games.style import Figure
from robotwars_agents.report.formatting import number, plain, span, table


def answer_lines(report: Evaluation, sweep: Sweep) -> list[str]:
    """The best and the best for the money, in words."""
    cards = {card.id: card for card in report.leaderboard}

    def named(card: Placing) -> str:
        cost = f", at {dollars(card.cost_per_match)} a match" if card.cost_per_match else ""
        return f"{card.id}, scoring {number(card.score)} ({span(card.interval)}){cost}."

    lines = [f"Best: {named(cards[sweep.best])}"]
    if sweep.best_value:
        value = named(cards[sweep.best_value])
        lines.append(f"Best for the money, the cheapest within {sweep.margin:g} of that: {value}")
    else:
        is_free = all(card.cost_usd == 0 for card in cards.values())
        why = "every one is free" if is_free else "a price is not known"
        lines.append(f"There is no best for the money, since {why}.")
    if (contenders := sum(card.ranks[0] == 1 for card in cards.values())) > 1:
        lines.append(f"{contenders} of the {len(cards)} could still be first.")
    return lines


def short_answer(report: Evaluation, sweep: Sweep) -> Iterator[RenderableType]:
    """The answer, then each factor's effect."""
    first, *rest = answer_lines(report, sweep)
    yield Group(plain(first, "bold"), *map(plain, rest))
    shown = table("Factor", "Level", "Against", "Effect", "95% interval", text_columns=3)
    for effect in sweep.effects:
        texts = map(plain, (effect.factor, effect.level, effect.against))
        shown.add_row(*texts, number(effect.difference, "+z.2f"), span(effect.interval, "+z.2f"))
    if shown.rows:
        yield shown


def figures_by_row(cards: Sequence[Placing], figures: Sequence[Figure]) -> Iterator[Table]:
    """The figures in which the entrants differ, under the names that `expect` uses."""
    figures = [f for f in figures if len({card.figures[f.name] for card in cards}) > 1]
    shown = table("Style", *(figure.name for figure in figures), "promises")
    for card in cards:
        values = (number(card.figures[f.name], ".0%" if f.is_share else ".1f") for f in figures)
        broken = [promise.figure for promise in card.faithfulness if promise.kept is False]
        kept = f"breaks {', '.join(broken)}" if broken else "kept" if card.faithfulness else "-"
        shown.add_row(plain(card.id), *values, plain(kept))
    if figures or any(card.faithfulness for card in cards):
        yield shown
