"""How a game values a player's position, for taking luck out of scores and for judging moves."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

ANY_SITUATION = "At any time"  # for a kind of action that is wrong wherever it is played


class Option(NamedTuple):
    """One kind of action that was open."""

    value: float  # the score to expect after it
    odds: float  # how often the game's strongest bot would choose it
    action: str  # an example


class Choice(NamedTuple):
    """Something that a player could vary, what it chose, and how often that bot would."""

    habit: str
    chosen: str
    odds: float


class Judgement(NamedTuple):
    """One decision, judged only by what the player could know.

    A value is the score that the game's strongest bot would go on to get in its place.
    """

    situation: str  # a phrase, such as "After a rival's fresh claim"
    kind: str  # of the action that it took
    before: float
    after: float  # once it has chosen, and before anything has come of that
    options: Mapping[str, Option]  # by kind
    choices: Sequence[Choice]

    @property
    def cost(self) -> float:
        """It is below 0 for a move that is better than that bot's usual one."""
        return self.before - self.after

    @property
    def variance(self) -> float:
        """That of the cost, if the bot itself were choosing."""
        return sum(each.odds * (each.value - self.before) ** 2 for each in self.options.values())

    @property
    def best(self) -> str:
        """The best kind of action among those that the bot plays here."""
        played = (kind for kind, option in self.options.items() if option.odds)
        return max(played, key=lambda kind: self.options[kind].value)


class Appraiser(ABC):
    """Follows one player through one match. Call `see` and then `judge` for each decision."""

    @abstractmethod
    def see(self, observation: Any) -> None: ...

    @abstractmethod
    def judge(self, action: str | None) -> Judgement:
        """None is an invalid reply."""

    @abstractmethod
    def note(self, action: str | None) -> None:
        """In place of `judge`, and quicker."""

    @abstractmethod
    def outlooks(self, observations: Sequence[Any], rivals: Mapping[str, str]) -> list[float]:
        """The score that this player can expect, if each of these were its next observation.

        Unlike a Judgement, that allows for how it has played so far, and for which bot each rival
        is.
        """


class ValueFunction(ABC):
    """For a game in which every player acts at every step, and against any of its built-in bots.

    It must be fixed before the matches that it values, so a new one gets a new `name`.
    """

    name: str
    most_players: int
    # For each kind of action: what a player does, and the same as advice.
    kinds: Mapping[str, tuple[str, str]]

    @abstractmethod
    def appraiser(self) -> Appraiser: ...

    @abstractmethod
    def other_start(self, start: Any, player: str, seed: int) -> Any:
        """A random start in which this player sees the same. All must be as likely as in play."""

    @abstractmethod
    def reseeded(self, position: Any, seed: int) -> Any:
        """The same position, with other chance to come."""
