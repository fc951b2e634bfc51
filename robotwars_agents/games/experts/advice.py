"""What a game supplies so that advice can be tried out on a copy of a player."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from robotwars_agents.games.chance import Chance

ANY_SITUATION = "At any time"

View = Any  # an observation as its `seen`, with all that the player can deduce from earlier ones
Facts = Any  # a small summary of one decision
Copy = Callable[[View, Chance], str]  # It gives an action, or "" for an invalid reply.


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
        """No two pieces of advice have the same."""
        return f"{self.when}, it {self.does}: {self.better}"

    @abstractmethod
    def is_due(self, facts: Facts) -> bool:
        """Whether the decision was made in the situation that `when` names."""

    @abstractmethod
    def covers(self, facts: Facts) -> bool:
        """Whether the player also did there what `does` names."""

    @abstractmethod
    def follow(self, view: View, action: str, chance: Chance) -> str:
        """The action in place of one that it covers. It is the same if the better is not open."""


class Adviser(ABC):
    """For a game in which every player acts at every step."""

    @abstractmethod
    def view(self, observation: Any, before: View | None) -> View:
        """It leaves `before` as it was."""

    @abstractmethod
    def facts(self, view: View, action: str | None) -> Facts:
        """The same as an `Analysis` has."""

    @abstractmethod
    def copy_of(self, decisions: Sequence[Facts]) -> Copy:
        """A player that plays as these decisions suggest."""

    @abstractmethod
    def advice_for(self, decisions: Sequence[Facts]) -> list[Advice]:
        """What is worth trying, the most promising first."""
