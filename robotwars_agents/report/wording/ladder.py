"""Words the entrants' levels on a ladder."""

from collections.abc import Iterator, Sequence

from robotwars_agents.experiment.scoring.leaderboard import Placing
from robotwars_agents.experiment.scoring.scorecard import Scorecard
from robotwars_agents.experiment.statistics.ladder import ABOVE, TOP
from robotwars_agents.files.text import counted, dollars
from robotwars_agents.report.blocks import (
    Block,
    Cell,
    Chart,
    Headline,
    Medium,
    Table,
    cells,
)
from robotwars_agents.report.wording.scorecards import named, rank_text
from robotwars_agents.report.wording.ties import ties_among

_UNKNOWN = "not known"
WHAT_A_LEVEL_IS = (
    "An entrant is at level N if it would score a half against bot:level-N. Level 8 is the expert."
)


def level_text(card: Scorecard) -> str:
    """An entrant's level, such as "4.3", or "above 8" if that is all that is known."""
    if card.level is None or card.level_interval is None:
        return "-"
    low, high = card.level_interval
    if low < 1 and high > TOP:
        return _UNKNOWN
    if low >= TOP:
        return f"above {TOP}"
    if high <= 1:
        return "below 1"
    if card.level > TOP:
        return f"{TOP} or above"
    return "1 or below" if card.level < 1 else f"{card.level:.1f}"


def interval_text(card: Scorecard) -> str:
    """A level's interval. Nothing is known of how far it goes past an end of the ladder."""
    if card.level_interval is None:
        return "-"
    low, high = card.level_interval
    if low < 1 <= high <= TOP:
        return f"up to {high:.1f}"
    if 1 <= low <= TOP < high:
        return f"{low:.1f} and up"
    return " to ".join(dict.fromkeys(map(_bound, card.level_interval)))


def level_with_interval(card: Scorecard) -> str:
    """A level for a table's cell, such as "level 4.3 (3.2 to 5.1)" or "above level 8"."""
    side, _, end = level_text(card).partition(" ")
    if level_text(card) == _UNKNOWN:
        return f"level {_UNKNOWN}"
    if side in ("above", "below"):
        return f"{side} level {end}"
    return f"level {level_text(card)} ({interval_text(card)})"


def _bound(level: float) -> str:
    if level > TOP:
        return f"above {TOP}"
    return "below 1" if level < 1 else f"{level:.1f}"


def level_in_words(card: Scorecard) -> str:
    """A sentence on one entrant's level."""
    side, _, end = level_text(card).partition(" ")
    matches = counted(card.matches, "match")
    if level_text(card) == _UNKNOWN:
        return f"The level of {card.id} is not known after {matches}."
    if side in ("above", "below"):
        return f"{card.id} is {side} level {end}, after {matches}."
    interval = f"95% interval {interval_text(card)}"
    return f"{card.id} is at level {level_text(card)} ({interval}), after {matches}."


def headline(cards: Sequence[Placing], *, is_final: bool) -> Headline:
    """The highest entrant's level."""
    best = level_in_words(cards[0])
    return Headline(best if is_final else f"So far: {best}", [*ties_among(cards), WHAT_A_LEVEL_IS])


def levels(cards: Sequence[Scorecard]) -> Iterator[Block]:
    """The levels as a table for text, and as two charts for a page."""
    yield _levels_table(cards)
    yield _levels_chart(cards)
    yield _rungs_chart(cards)


def _levels_table(cards: Sequence[Scorecard]) -> Table:
    rows = [
        [
            Cell(rank_text(card)),
            named(card),
            Cell(level_text(card)),
            Cell(interval_text(card)),
            Cell(f"{card.matches:,}"),
            Cell(f"{card.decisions:,}"),
            Cell(dollars(card.cost_usd)),
        ]
        for card in cards
    ]
    headings = cells("Rank", "Entrant", "Level", "95% interval", "Matches", "Decisions", "Cost")
    return Table("Levels", headings, rows, text_columns=2, media=~Medium.PAGE)


def _levels_chart(cards: Sequence[Scorecard]) -> Chart:
    bars = [
        {
            "entrant": card.id,
            "rank": rank_text(card),
            "about": card.model,
            "score": (card.level or 0) / ABOVE,
            "interval": [each / ABOVE for each in card.level_interval or (0, ABOVE)],
            "texts": [level_text(card), interval_text(card)],
        }
        for card in cards
    ]
    scale = [[level / ABOVE, str(level)] for level in range(1, TOP + 1)]
    note = "Each entrant's level, with its 95% interval."
    return Chart("scores", "Levels", {"rows": bars, "marks": [], "scale": scale}, note)


def _rungs_chart(cards: Sequence[Scorecard]) -> Chart:
    lines = [
        {
            "entrant": card.id,
            "rungs": [[level, each.score, each.matches] for level, each in card.rungs.items()],
        }
        for card in cards
    ]
    note = (
        "A larger dot stands for more matches. An entrant's level is where it would cross a half."
    )
    return Chart(
        "rungs", "Score against each rung", {"lines": lines, "top": TOP}, note, is_half=True
    )
