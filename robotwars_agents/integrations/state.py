"""What goes into a hosted match, what comes out, and what the host's checkpointer stores."""

from typing import TYPE_CHECKING, Annotated, Any, NotRequired, get_type_hints

from langgraph.channels import EphemeralValue
from typing_extensions import TypedDict  # Before Python 3.12, pydantic refuses typing's own.

from robotwars_agents.games.protocol import Json
from robotwars_agents.match.graph import GraphState, NodeInput, by_player
from robotwars_agents.match.result import Result, Standing


class MatchInput(TypedDict):
    """What the graph is invoked with."""

    seed: NotRequired[int | None]
    personalities: NotRequired[dict[str, str] | None]


if TYPE_CHECKING:
    MatchResult = dict[str, Any]
else:  # The graph gives Result as a dict, and its JSON schema is made from the same fields.
    PlayerResult = TypedDict("PlayerResult", get_type_hints(Standing))
    _FIELDS = get_type_hints(Result) | {"players": dict[str, PlayerResult]}
    MatchResult = TypedDict("MatchResult", _FIELDS)


class MatchOutput(TypedDict):
    """What the graph gives back."""

    result: MatchResult


class MatchIdentity(TypedDict):
    """Which match a checkpoint is of."""

    id: str
    seed: int
    terms: str  # a digest of the game, its settings and the players' ids
    versions: list[int]  # of the rules, the grammar and the prompts
    personalities: NotRequired[dict[str, str]]  # those from the input, as they are sent
    is_recorded: NotRequired[bool]


class HostedState(GraphState):
    """The match's state, and what a record would otherwise hold."""

    # Ephemeral, or the next match on this thread would reuse them.
    seed: Annotated[int | None, EphemeralValue]
    personalities: Annotated[dict[str, str] | None, EphemeralValue]
    ticket: MatchIdentity  # This key and `terms` are stored in hosts' checkpoints.
    replies: Annotated[dict[str, list[Json]], by_player]  # paid for in this step
    events: list[Json]  # of this turn
    totals: dict[str, Any]  # of the steps taken
    paused: bool
    result: MatchResult | None


class HostedNodeInput(NodeInput):
    """What a warrior's node is sent, with its replies from before a pause."""

    ticket: MatchIdentity
    turn: int
    replies: list[Json]
