"""What goes into a hosted match, what comes out, and what the host's checkpointer stores."""

from typing import Annotated, Any, Literal, NotRequired

from langgraph.channels import EphemeralValue
from typing_extensions import TypedDict  # Before Python 3.12, pydantic takes no other.

from robotwars_agents.games.protocol import Json
from robotwars_agents.match.graph import MatchState, Seat, by_player


class MatchInput(TypedDict):
    seed: NotRequired[int | None]


class PlayerResult(TypedDict):
    rank: int | None
    score: float | None
    decisions: int
    invalid: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None


class MatchResult(TypedDict):
    status: Literal["finished", "stopped"]
    game: str
    seed: int
    turns: int
    winner: str | None
    ending: str | None
    out: None
    players: dict[str, PlayerResult]
    reason: str | None


class MatchOutput(TypedDict):
    result: MatchResult


class Ticket(TypedDict):
    """Which match a checkpoint is of."""

    id: str
    seed: int
    terms: str  # a digest of the rules and the players' ids


class HostedState(MatchState):
    # Not kept, or the thread's next match would take it for its own.
    seed: Annotated[int | None, EphemeralValue]
    ticket: Ticket
    replies: Annotated[dict[str, list[Json]], by_player]  # paid for in this step
    events: list[Json]  # of this turn
    totals: dict[str, Any]  # of the steps taken
    paused: bool
    result: MatchResult | None


class HostedSeat(Seat):
    ticket: Ticket
    turn: int
    replies: list[Json]
