"""`Game`, the base class of every game, and the values that it deals in.

A match is a series of steps. At each, the game names who must act: everyone in a simultaneous
game, one player in a sequential one. A turn is the game's own unit and may span many steps.
States, observations and events are plain JSON, and no method changes its arguments.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import Any, ClassVar, Generic, Literal

from pydantic import BaseModel, ConfigDict
from typing_extensions import TypeVar  # Before Python 3.13, typing's own takes no default.

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.detectors import Detectors
from robotwars_agents.games.drawing import Cell, Choice, Drawing, Effect, News, as_text
from robotwars_agents.games.experts.expert import Expert
from robotwars_agents.games.grammar import free_text, legal
from robotwars_agents.games.grammar.listed_actions import ListedActions
from robotwars_agents.games.grammar.notation import Notation
from robotwars_agents.games.style import INVALID, Figure
from robotwars_agents.games.view import view_of

Json = Any
State = TypeVar("State", default=Any)
Observation = TypeVar("Observation", default=Any)
Event = TypeVar("Event", default=Any)

MAX_PLAYERS = 256
SHARED_WIN = "shared_win"  # the ending of a match that several players won together

Reason = Literal["empty", "truncated", "unparsable", "ambiguous", "illegal"]


@dataclass(frozen=True, slots=True)
class Decision:
    """What a reply came to: an action in the game's notation, an invalid reply, or a forfeit."""

    action: str | None = None
    invalid: Reason | None = None
    why: str | None = None
    forfeit: bool = False

    def __str__(self) -> str:
        if self.action:
            return self.action
        return "forfeit" if self.forfeit else f"invalid ({self.invalid})"


@dataclass(frozen=True, slots=True)
class Outcome:
    """How a match ended, and how its players rank and score."""

    winners: list[str]
    ending: str
    ranks: dict[str, int]  # 1 is best; equals share the better rank
    summary: str
    payoffs: dict[str, float] | None = None  # if the game gave any

    @property
    def winner(self) -> str | None:
        """The player who won alone, if one did."""
        return self.winners[0] if len(self.winners) == 1 else None

    def score(self, player: str) -> float:
        return self.payoffs[player] if self.payoffs else share_outranked(player, self.ranks)


def share_outranked(player: str, ranks: dict[str, int]) -> float:
    """The share of opponents outranked, equals counting half."""
    mine = ranks[player]
    others = [rank for name, rank in ranks.items() if name != player]
    return sum(head_to_head(mine, rank) for rank in others) / len(others)


def head_to_head(rank: int, rival_rank: int) -> float:
    """The score against one rival: 1 for the better rank, a half for the same, or else 0."""
    if rank == rival_rank:
        return 0.5
    return 1.0 if rank < rival_rank else 0.0


@dataclass(frozen=True, slots=True)
class Bot(Generic[Observation]):
    """A built-in bot: `(observation, memory, chance) -> (reply, memory)`. Memory starts as None."""

    decide: Callable[[Observation, Json, Chance], tuple[str, Json]]
    version: int = 1
    is_default: bool = True  # whether it is an opponent when none are named
    is_slow: bool = False  # If so it keeps no memory, and a match asks it in another process.


class NoSettings(BaseModel):
    """The settings of a game that has none."""

    model_config = ConfigDict(frozen=True)


class Game(Generic[State, Observation, Event]):
    """A game is a `name`, the `rules` and six methods, from `start` to `ranks`.

    The members up to `action_for_click` are public, and docs/games.md describes them. The rest
    are private: this class or CheckedGame derives them from the public ones, and a shipped game
    may override them.
    """

    name: ClassVar[str]
    rules: str  # A shipped game has templates in `prompts/` instead.

    min_players: ClassVar[int] = 2
    max_players: ClassVar[int] = MAX_PLAYERS
    max_steps: ClassVar[int] = 10_000
    talk: ClassVar[int] = 0
    has_secrets: ClassVar[bool] = True  # If not, a player may see all that a spectator does.
    Settings: ClassVar[type[BaseModel]] = NoSettings
    prompt_template: ClassVar[str | None] = None
    aliases: ClassVar[Mapping[str, str]] = {}
    bots: ClassVar[Mapping[str, Callable[..., str]]] = {}
    figures: ClassVar[Mapping[str, Callable[..., float | None]]] = {}
    mistakes: ClassVar[Mapping[str, Callable[..., bool | None]]] = {}

    def __init__(self, settings: Any = None) -> None:
        if settings is not None:
            self.settings = settings

    @cached_property
    def settings(self) -> Any:
        """The `Settings` of this match."""
        return self.Settings()

    def start(self, players: list[str], seed: int) -> State:
        """The opening state. All chance must come from the seed."""
        raise NotImplementedError

    def to_act(self, state: State) -> Sequence[str]:
        """Who must decide now."""
        raise NotImplementedError

    def observe(self, state: State, player: str) -> Observation:
        """Everything this player may know, and nothing else."""
        raise NotImplementedError

    def legal_actions(self, observation: Observation, /) -> legal.LegalActions:
        """What the player may do now."""
        raise NotImplementedError

    def step(self, state: State, actions: Mapping[str, str]) -> State:
        """The next state, after a legal action from each player who had to act."""
        decisions = {player: Decision(action) for player, action in actions.items()}
        return self.settle(state, decisions)[0]

    def ranks(self, state: State) -> dict[str, int] | None:
        """Each player's rank, of which 1 is best, or None while the match goes on."""
        raise NotImplementedError

    def scores(self, state: State) -> Mapping[str, float]:
        """Each player's payoff from 0 to 1 at the end, in place of the share that it outranked."""
        raise NotImplementedError

    def audience(self, state: State, player: str) -> Sequence[str]:
        """Who may hear what this player says with the decision that it makes now."""
        raise NotImplementedError

    def move_values(self, observation: Observation) -> Mapping[str, float]:
        """The player's chances from 0 to 1 after each legal action. It gives the game an expert."""
        raise NotImplementedError

    def imagine(self, observation: Observation, random: Random) -> State:
        """A state that fits this observation. It lets our search be the game's expert.

        Whatever is hidden, and all chance to come, is drawn from `random`.
        """
        raise NotImplementedError

    def estimate(self, state: State, player: str) -> float:
        """A player's chances from 0 to 1, for the search to use in place of random playouts."""
        raise NotImplementedError

    def draw_board(self, shown: Any) -> Sequence[Sequence[str | None]] | None:
        """A state or an observation as rows of cells, each a player's id, other text or None."""
        return None

    def action_for_click(self, observation: Observation, column: int, row: int) -> str | None:
        """The action that a click on this cell of `draw_board` plays, if any. Both count from 0."""
        return None

    # Private: what a game is.

    title: ClassVar[str]
    source: ClassVar[Any] = None  # the GameSource of a game that is not shipped
    baselines: Mapping[str, Bot[Any]]  # its bots, except the expert's. One is called `random`.
    style: ClassVar[Sequence[Figure]] = (INVALID,)
    Detectors: ClassVar[type[Detectors[Any, Any]]] = Detectors  # what `explain` looks for
    guard: ClassVar[str] = ""  # what `guarded_actions` leaves out, as reports name it
    seats: ClassVar[Sequence[str]] = ()  # a letter for each seat, if their order matters
    hides_who_acts: ClassVar[bool] = False  # whether knowing who must act could give a role away
    turns_recalled: ClassVar[int] = 0  # how many of a player's past turns an observation tells
    pace: ClassVar[float] = 0  # how many seconds the live board shows a turn for
    legend: ClassVar[Mapping[str, str]] = {}  # what each mark and each kind of effect means
    # Makes the copy of an observation that `act` is given. A bot's process loads the module that
    # defines it by path, so that module may import only the standard library.
    view: ClassVar[Callable[[Any], object]] = view_of
    # On the class this is the newest version. On an instance made for an older record it is
    # that record's, so a changed rule keeps its old behaviour under `if self.version < N`.
    version: int = 1

    @property
    def has_payoffs(self) -> bool:
        """Whether the game's players are scored by `scores`, rather than by their ranks."""
        return False

    @property
    def unused_members(self) -> list[str]:
        """A sentence on each optional member that a user's game defines in an unusable way."""
        return []

    # Private: its expert.

    ladder_settings: ClassVar[Mapping[str, object]] = {}  # the settings of its ladder's matches

    @cached_property
    def expert(self) -> Expert | None:
        """What judges moves under these settings, if anything does."""
        return None

    @property
    def why_no_expert(self) -> str:
        """A clause that says why `expert` is None."""
        return f"{self.title} has no expert for these settings"

    @cached_property
    def builtin_bots(self) -> Mapping[str, Bot[Any]]:
        """The baselines, and then any expert and its levels."""
        bots = dict(self.baselines)
        if expert := self.expert:
            for name, decide in expert.bots.items():
                bots[name] = Bot(decide, expert.version, is_default=False, is_slow=expert.is_slow)
        return bots

    # Private: the course of a match.

    def settle(self, state: State, decisions: Mapping[str, Decision]) -> tuple[State, list[Event]]:
        """The next state and the step's events. Unlike `step`, it penalises invalid decisions."""
        raise NotImplementedError

    def own_state(self, state: State) -> Json:
        """The state as the game's own methods know it."""
        return state

    def turn(self, state: State) -> int:
        """The turn to which the next step belongs."""
        raise NotImplementedError

    def ending(self, state: State, winner: str | None) -> tuple[str, str]:
        """How a match that is over ended: a name for that, and a sentence."""
        raise NotImplementedError

    def outcome(self, state: State) -> Outcome | None:
        """How the match ended, or None while it goes on."""
        if (ranks := self.ranks(state)) is None:
            return None
        first = [player for player, rank in ranks.items() if rank == 1]
        winners = first if len(first) == 1 else []
        ending, summary = self.ending(state, winners[0] if winners else None)
        return Outcome(winners, ending, ranks, summary)

    def decided(self, state: State, players: Collection[str]) -> Outcome | None:
        """An early ending, once nothing to come can change how these players rank."""
        return None

    def recap(self, observation: Observation, decision: Decision) -> Json:
        """What is worth recalling of this decision at later ones, or None."""
        return None

    def count(
        self, observation: Observation, decision: Decision, events: Sequence[Event], /
    ) -> Mapping[str, float]:
        """What one decision adds to the counts behind `style`."""
        return {}

    def after_invalid_reply(self, observation: Observation, /) -> str | None:
        """The legal action that an invalid reply counts as, if it counts as any."""
        return None

    @staticmethod
    def referee(case: Json) -> Json:
        """Settle one position in the game's referee format. Raises ValueError on a bad one."""
        raise ValueError("only the shipped games have a referee format")

    # Private: what follows from the legal actions.

    def notation(self, observation: Observation) -> Notation:
        """How the lines of a reply are read."""
        actions = tuple(legal.every_action(self.legal_actions(observation)))
        return ListedActions(actions, tuple(self.aliases.items()))

    def why_illegal(self, observation: Observation, action: str) -> str | None:
        """Why a well-formed action is against the rules now, or None if it is legal."""
        return legal.why_illegal(self.legal_actions(observation), action)

    def guarded_actions(self, observation: Observation, /) -> legal.LegalActions:
        """The legal actions, less those that can only hurt the player."""
        return self.legal_actions(observation)

    def choice(self, observation: Observation, action: str, /) -> Choice | None:
        """The clicks that pick an action, or None if it can only be typed."""
        if free_text.takes_text(action):
            opening = action.removesuffix(free_text.PLACEHOLDER)
            return Choice(opening, (f"{opening}\u2026",), takes_text=True)
        return Choice(action, (action,))

    def choices(self, observation: Observation) -> Iterator[Choice]:
        """The legal actions, as things for a person to click."""
        for action, most in legal.offered(self.legal_actions(observation)):
            if choice := self.choice(observation, action):
                yield replace(choice, most=most)

    def click_areas(self, observation: Observation) -> Mapping[str, Sequence[Cell]]:
        """For each legal action that one click on the board can play, the cells that play it."""
        return {}

    # Private: what a match can cost.

    def most_decisions(self) -> int:
        """How often one player can be asked in a match."""
        return self.max_steps

    def decisions_to_budget_for(self) -> int:
        """How often one player is asked in a long match, if that is far below the most."""
        return self.most_decisions()

    def busiest(self, players: list[str]) -> Observation:
        """An observation that makes for about the longest turn prompt of a match."""
        raise NotImplementedError

    # Private: what the views show.

    def draw(self, state: State, events: Sequence[Event]) -> Drawing:
        """The whole position as a spectator sees it after these events."""
        return Drawing(self.title, text=as_text(state))

    def letters(self, state: State) -> Sequence[str]:
        """The letter that the rules give each seat, if they give any."""
        return self.seats

    def draw_observation(self, observation: Observation) -> Drawing:
        """The position as the player with this observation knows it."""
        return Drawing(self.title, text=as_text(observation))

    def draw_brief(self, observation: Observation) -> Drawing:
        """As much of an observation as the brief prompt tells."""
        return self.draw_observation(observation)

    def intent(self, observation: Observation, action: str, /) -> Iterable[Effect]:
        """A chosen action, drawn without anything that came of it."""
        return ()

    def news(self, observation: Observation, /) -> Iterable[News]:
        """What a player who cannot see the events learns of them."""
        return ()

    def effects(self, before: State, events: Sequence[Event]) -> Iterable[Effect]:
        """What a view should animate for these events."""
        return ()

    def narrate(self, event: Event) -> str | None:
        """One sentence for a spectator, or None if the event is routine."""
        return None

    def harmed(self, event: Event) -> Sequence[str]:
        """The players that an event harms. A view picks those that explain a death by this."""
        return ()


AnyGame = Game[Any, Any, Any]
