"""What a game supplies so that advice can be tried out on a copy of a player."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from robotwars_agents.games.chance import Chance

ANY_SITUATION = "At any time"

View = Any  # an observation as its `seen`, with all that the player can deduce from earlier ones
Facts = Any  # a small summary of one decision
Copy = Callable[[View, Chance], str]  # a copy of a player: gives an action, or "" if invalid


class Advice(ABC):
    """One change to how a player plays: `when` it `does` one thing, another is `better`."""

    when: str  # such as "In the first three turns"
    does: str  # such as "rests"
    better: str  # such as "Stepping away"
    kind: str  # of the action that it replaces
    habit: tuple[str, str]  # the `habit` and `chosen` of the Choice that it changes
    is_near: bool  # whether it keeps the action, with other points, direction or square

    @property
    def words(self) -> str:
        """The advice as a sentence, which no other piece of advice shares."""
        return f"{self.when}, it {self.does}: {self.better}"

    @abstractmethod
    def is_due(self, facts: Facts) -> bool:
        """Whether the decision was made in the situation that `when` names."""

    @abstractmethod
    def covers(self, facts: Facts) -> bool:
        """Whether the advice was due at the decision, and the player did what `does` names."""

    @abstractmethod
    def follow(self, view: View, action: str, chance: Chance) -> str:
        """The action to play in place of a covered one, or that one if the better is not open."""


class Adviser(ABC):
    """Copies a player and suggests advice, in a game where everyone acts at every step."""

    @abstractmethod
    def view(self, observation: Any, before: View | None) -> View:
        """The player's view after this observation. The earlier view, `before`, is not changed."""

    @abstractmethod
    def facts(self, view: View, action: str | None) -> Facts:
        """The summary of one decision, as `Analysis.facts` holds it."""

    @abstractmethod
    def copy_of(self, decisions: Sequence[Facts]) -> Copy:
        """A player that plays as these decisions suggest."""

    @abstractmethod
    def advice_for(self, decisions: Sequence[Facts]) -> list[Advice]:
        """What is worth trying, the most promising first."""
