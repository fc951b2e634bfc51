"""How a match of a user's game stands, and how it has ended."""

from typing import NotRequired, TypedDict

from robotwars_agents.files.text import listed
from robotwars_agents.games.protocol import SHARED_WIN, Json, Outcome

_MOST_PAYOFFS_NAMED = 4


class Position(TypedDict):
    """The user's state, and what the harness keeps beside it."""

    state: Json
    players: list[str]
    steps: int
    to_act: list[str]
    ranks: dict[str, int] | None
    forfeited: list[str]
    payoffs: NotRequired[dict[str, float]]  # at the end, if the game has `scores`


def outcome_of(state: Position, *, has_payoffs: bool) -> Outcome | None:
    """How the match ended, or None while it goes on."""
    ranks = state["ranks"]
    if ranks is None:
        return None
    winners = _winners(state, ranks)
    payoffs = state.get("payoffs")
    ending, summary = _ending(winners, state["steps"], is_paid=bool(payoffs))
    if forfeited := state["forfeited"]:
        ending = "forfeit"
        summary += f", as {' and '.join(forfeited)} forfeited"
        if has_payoffs:
            summary += ". There are no payoffs, so the scores go by rank"
    if payoffs and len(payoffs) <= _MOST_PAYOFFS_NAMED:
        amounts = (f"{player} {payoff:.2f}" for player, payoff in payoffs.items())
        summary += f". Payoffs: {', '.join(amounts)}"
    return Outcome(winners, ending, ranks, f"{summary}.", payoffs)


def _winners(state: Position, ranks: dict[str, int]) -> list[str]:
    """The players of rank 1, if they outranked anyone or if everyone got a payoff of 1."""
    first = [player for player, rank in ranks.items() if rank == 1]
    if state["forfeited"]:  # Those who are left have not won the game, unless there is only one.
        return first if len(first) == 1 else []
    if len(first) < len(ranks):
        return first
    return first if set(state.get("payoffs", {}).values()) == {1} else []


def _ending(winners: list[str], turn: int, *, is_paid: bool) -> tuple[str, str]:
    """The ending's name, and the start of a sentence about it."""
    if len(winners) == 1:
        return "win", f"{winners[0]} wins on turn {turn}"
    if winners:
        return SHARED_WIN, f"{listed(winners)} win together on turn {turn}"
    if is_paid:
        return "equal_ranks", f"The match ends on turn {turn}"
    return "draw", f"Nobody wins outright, after turn {turn}"
