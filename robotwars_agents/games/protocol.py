"""What the harness needs from a game.

A match is a series of steps. At each, the game names who must act: everyone in a simultaneous
game, one player in a sequential one. A turn is the game's own unit and may span many steps.
States, observations and events are plain JSON, and no method changes its arguments.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Literal, Protocol, TypeVar

from pydantic import BaseModel

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.detectors import Detectors
from robotwars_agents.games.drawing import Choice, Drawing, Effect
from robotwars_agents.games.style import Figure
from robotwars_agents.games.view import View

Json = Any
State = TypeVar("State")
Observation = TypeVar("Observation")
Event = TypeVar("Event")

Reason = Literal["empty", "truncated", "unparsable", "ambiguous", "illegal"]


@dataclass(frozen=True, slots=True)
class Decision:
    """What a reply came to: an action in the game's notation, an invalid reply, or a forfeit."""

    action: str | None = None
    invalid: Reason | None = None
    why: str | None = None
    forfeit: bool = False

    def __str__(self) -> str:
        return self.action or ("forfeit" if self.forfeit else f"invalid ({self.invalid})")


@dataclass(frozen=True, slots=True)
class Outcome:
    """How a match ended, and how its players rank."""

    winner: str | None
    ending: str
    ranks: dict[str, int]  # 1 is best; equals share the better rank
    summary: str


def score(player: str, ranks: dict[str, int]) -> float:
    """The share of opponents outranked, equals counting half."""
    mine, others = ranks[player], [rank for name, rank in ranks.items() if name != player]
    return sum(head_to_head(mine, rank) for rank in others) / len(others)


def head_to_head(rank: int, rival_rank: int) -> float:
    """1 for outranking the rival, and a half for ranking equal."""
    return (rank < rival_rank) + (rank == rival_rank) / 2


@dataclass(frozen=True, slots=True)
class Bot(Generic[Observation]):
    """A baseline: `(observation, memory, chance) -> (reply, memory)`, with memory None at first."""

    decide: Callable[[Observation, Json, Chance], tuple[str, Json]]
    version: int = 1
    is_default: bool = True  # whether it is an opponent when none are named


class Game(Protocol[State, Observation, Event]):
    """The rules of one game, with its settings. Each game inherits from this."""

    name: ClassVar[str]
    Settings: ClassVar[type[BaseModel]]  # It must be frozen.
    bots: ClassVar[Mapping[str, Bot[Any]]]
    figures: ClassVar[Sequence[Figure]]
    Detectors: ClassVar[type[Detectors[Any, Any]]] = Detectors  # what `explain` looks for
    verbs: ClassVar[re.Pattern[str]]  # finds where prose names an action, as the rules write it
    guard: ClassVar[str] = ""  # what `guarded_grammar` leaves out, as reports name it
    seats: ClassVar[Sequence[str]] = ()  # a letter each, if their number and order are fixed
    is_open: ClassVar[bool] = True  # whether a player may see all that a spectator does
    pace: ClassVar[float] = 0  # how many seconds the live board shows a turn for
    # Makes the copy of an observation that `act` is given. A bot's process loads the module that
    # defines it by path, so that module may import only the standard library.
    view: ClassVar[Callable[[Any], object]] = View
    # On the class these are the newest versions. On an instance made for an older record they are
    # that record's, so a changed rule keeps its old behaviour under `if self.version < N`.
    version: int = 1
    grammar_version: int = 2
    prompt_version: int = 2
    settings: Any

    def __init__(self, settings: Any) -> None:
        self.settings = settings

    def start(self, players: Sequence[str], seed: int) -> State:
        """The opening position. Raises InputError if these players do not fit the settings."""

    def turn(self, state: State) -> int:
        """The turn to which the next step belongs."""

    def to_act(self, state: State) -> Sequence[str]:
        """Who must decide now. The game makes a forced choice itself, within a step."""

    def observe(self, state: State, player: str) -> Observation:
        """Everything this player may know, and nothing else."""

    def recap(self, observation: Observation) -> Json:
        """The part of an observation worth a reminder later, or None."""
        return None

    @staticmethod
    def parse(line: str) -> str | None:
        """The notation for a bare, lower-case line, or None if it is no action."""

    @staticmethod
    def respell(line: str) -> str:
        """Rewrites any other notation that has only one reading into the one that `parse` takes."""
        return line

    def why_illegal(self, observation: Observation, action: str) -> str | None:
        """Why a well-formed action is against the rules now, or None if it is legal."""
        return None

    def grammar(self, observation: Observation) -> str:
        """GBNF rules whose `action` rule yields only legal actions."""

    def guarded_grammar(self, observation: Observation) -> str:
        """`grammar`, less the actions that can only hurt the player."""
        return self.grammar(observation)

    def step(self, state: State, decisions: Mapping[str, Decision]) -> tuple[State, list[Event]]:
        """Apply a decision from each who had to act, penalties included."""

    def outcome(self, state: State) -> Outcome | None:
        """How the match ended, or None while it goes on."""

    def decided(self, state: State, players: Collection[str]) -> Outcome | None:
        """An early ending, once nothing to come can change how these players rank."""
        return None

    def most_decisions(self) -> int:
        """How often one player can be asked in a match."""

    def decisions_to_budget_for(self) -> int:
        """How often one player is asked in a long match, if that is far below the most."""
        return self.most_decisions()

    def busiest(self, players: Sequence[str]) -> Observation:
        """An observation that makes for about the longest report of a match."""

    def count(
        self, observation: Observation, decision: Decision, events: Sequence[Event]
    ) -> Mapping[str, float]:
        """What one decision adds to the counts behind `figures`."""

    def draw(self, state: State, events: Sequence[Event]) -> Drawing:
        """The whole board as a spectator sees it after these events."""

    def draw_observation(self, observation: Observation) -> Drawing:
        """The board as that player knows it."""

    def effects(self, before: State, events: Sequence[Event]) -> Iterable[Effect]:
        """What a view should animate for these events."""

    def choices(self, observation: Observation) -> Iterable[Choice]:
        """The legal actions, as things for a person to click."""

    def narrate(self, event: Event) -> str | None:
        """One sentence for a spectator, or None if the event is routine."""

    @staticmethod
    def referee(case: Json) -> Json:
        """Settle one position in the game's referee format. Raises ValueError on a bad one."""


AnyGame = Game[Any, Any, Any]
