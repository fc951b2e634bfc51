"""What the page calls the figure that an expert gives for a player."""

from dataclasses import dataclass

from robotwars_agents.games.protocol import AnyGame, Outcome


@dataclass(frozen=True)
class Measure:
    """The name and the meaning of an expert's figure in one match."""

    name: str
    meaning: str
    ends_at_score: bool = True  # whether a player's final score is on the same scale


def measure_of(game: AnyGame, players: int, outcome: Outcome | None) -> Measure:
    """The figure is always a score to expect. Only in a duel is that the chance of winning."""
    if game.has_payoffs:
        # After a forfeit there are no payoffs, and the scores go by rank.
        is_paid = bool(outcome and outcome.payoffs)
        return Measure("Expected payoff", "100% is a payoff of 1", ends_at_score=is_paid)
    if players == 2:
        is_drawn = outcome is not None and not outcome.winners
        return Measure("Expected score" if is_drawn else "Winning chances", "a draw counts half")
    if game.expert and game.expert.ignores_those_out:
        meaning = "the share of remaining rivals outranked"
        return Measure("Expected score", meaning, ends_at_score=False)
    return Measure("Expected score", "the share of rivals outranked")
