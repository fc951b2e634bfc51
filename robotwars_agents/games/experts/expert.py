"""What an expert tells: a player's chances after each action, from what that player knows.

The ladder's opponents, the cost of a move, leaks, luck and rewards all come from that.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.experts.advice import Adviser

# `(observation, memory, chance) -> (reply, memory)`
Decide = Callable[[Any, Any, Chance], tuple[str, Any]]


class Kind(NamedTuple):
    """A kind of action, with words for playing it and for advising it."""

    name: str
    does: str  # such as "rests"
    advice: str  # such as "Resting"
    another: str = "Another choice of that kind"  # the advice for one who played this kind


INVALID_REPLY = Kind("invalid", "gives an invalid reply", "")


class Value(NamedTuple):
    """What one action is worth."""

    chances: float  # the score that the expert would go on to get
    odds: float = 0  # how often the expert would choose it
    is_proved: bool = False
    steps: int | None = None  # from now to the end of the match, if the proof says
    variance: float = 0  # of `chances`, if they come from a sample


class Option(NamedTuple):
    """An action that was open. An invalid reply has no action."""

    action: str | None
    kind: Kind
    value: Value


class Choice(NamedTuple):
    """A habit that a player could vary, what it chose, and how often the expert would choose so."""

    habit: str
    chosen: str
    odds: float


class Analysis(NamedTuple):
    """One decision, as the expert sees it."""

    situation: str | None  # a phrase such as "When attacked", if the game has any
    played: Option
    options: Sequence[Option]  # each legal action, or one of each kind if they are too many
    choices: Sequence[Choice] = ()
    facts: Any = None  # what the expert's `Adviser` needs to know of the decision


class Analyst(ABC):
    """Follows one player through one match. It must be given each of its decisions in turn."""

    @abstractmethod
    def analyse(self, observation: Any, action: str | None) -> Analysis:
        """Judges the player's next decision. An action of None is an invalid reply."""


class Outlooks(ABC):
    """Follows one player through one match, to measure its luck."""

    @abstractmethod
    def follow(self, observation: Any, action: str | None) -> None:
        """Takes the player's next decision."""

    @abstractmethod
    def outlooks(self, observations: Sequence[Any], rivals: Mapping[str, str]) -> list[float]:
        """The score that the player can expect, if each of these were its next observation.

        That allows for how it has played so far, and for which bot each rival is.
        """


class LuckModel(ABC):
    """What is needed to measure a player's luck against any of the game's built-in bots.

    It is only for a game in which every player acts at every step.
    """

    @abstractmethod
    def outlooks(self) -> Outlooks: ...

    @abstractmethod
    def other_start(self, start: Any, player: str, seed: int) -> Any:
        """A random start that looks to this player just as `start` does.

        Each such start must be as likely as it is in play.
        """

    @abstractmethod
    def reseeded(self, position: Any, seed: int) -> Any:
        """A copy of the position, with other chance to come."""


class Level(NamedTuple):
    """How one rung of a ladder plays."""

    positions: int  # how many it may search. It always looks one step ahead.
    noise: float  # how far it misjudges each action, in log-odds
    slips: float = 0  # the share of its actions that are random


class Ladder(NamedTuple):
    """Eight levels, the weakest first. The last is the expert."""

    levels: Sequence[Level]
    # The least and the most that one level may add to the log-odds of an entrant's score.
    steepness: tuple[float, float] = (0.05, 2.5)
    matches: int = 40  # how many an entrant plays on the ladder


class Expert(ABC):
    """A game's expert, under one set of settings."""

    # The name changes whenever the expert's answers could, so that stored answers are not mixed.
    name: str
    title: str  # how reports name it, such as "a search"
    bots: Mapping[str, Decide]  # `expert`, and any ladder's levels
    version: int = 1  # the version of those bots
    most_players: int | None = None
    ladder: Ladder | None = None
    luck: LuckModel | None = None
    # A slow expert works in other processes, and its review is kept. So it has no memory: its bots
    # keep none, and a new analyst can be given any decision.
    is_slow: bool = False
    is_rough: bool = False  # whether a good player may well judge better than it does
    can_prove: bool = False
    values_kinds: bool = False  # whether it values kinds of action, and not each action
    ignores_those_out: bool = False  # whether its chances are only against the rivals still in

    @abstractmethod
    def analyst(self) -> Analyst: ...

    @property
    def adviser(self) -> Adviser | None:
        """The adviser with which the gain from mending a leak is measured, if there is one.

        Without an adviser, a leak says only what its moves gave away.
        """
        return None

    def can_judge(self, players: int) -> bool:
        """Whether the expert can judge a match of this many players."""
        return self.most_players is None or players <= self.most_players

    @property
    def quick_bot(self) -> Decide | None:
        """A quick stand-in for the expert's slow bots, which plays matches about as long."""
        return None
