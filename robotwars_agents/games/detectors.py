"""How a game tells what a player did wrong, and how it lost."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

Observation = TypeVar("Observation")
Event = TypeVar("Event")


class Play(NamedTuple, Generic[Observation]):
    """What a player was told, and the action that it gave. An invalid reply has none."""

    seen: Observation
    action: str | None


class Loss(NamedTuple):
    """How one player lost one match."""

    cause: str
    how: str  # a phrase, such as "shot while resting"
    by: str | None  # the rival that did it, if any did


class Detectors(Generic[Observation, Event]):
    """A game's detectors. With these defaults, only invalid replies and endings are reported."""

    mistakes: ClassVar[Mapping[str, str]] = {}  # a phrase for each kind
    # For each ending, a phrase for a loser whom `losses` never named.
    endings: ClassVar[Mapping[str, str]] = {}
    cost_unit: ClassVar[str] = ""

    def __init__(self, settings: Any) -> None:
        self.settings = settings

    def see(self, seen: Observation) -> None:
        """Takes each observation of a player whose mistakes are sought, before its action."""

    def mistake(self, seen: Observation, action: str, *, is_brief: bool) -> str | None:
        """The kind of mistake that this legal action is, if that can be proved.

        This method is given nothing that was hidden from the player. With `is_brief`, the player
        read the brief turn prompt, and must not be blamed for what that leaves out.
        """
        return None

    def cost(self, play: Play[Observation], events: Sequence[Event]) -> float:
        """What a mistake or an invalid reply turned out to cost, in `cost_unit`."""
        return 0

    def losses(
        self, events: Sequence[Event], latest: Mapping[str, Play[Observation]]
    ) -> Iterable[tuple[str, Loss]]:
        """Each player that these events put out. `latest` has the last play of each player."""
        return ()
