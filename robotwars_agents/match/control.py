"""How a caller follows one run, answers for a person in it, and stops it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from robotwars_agents.errors import Stop
from robotwars_agents.games.protocol import AnyGame, Json
from robotwars_agents.match.lines import Stepped
from robotwars_agents.match.state import Step
from robotwars_agents.models.stop_signal import StopSignal
from robotwars_agents.players.entrant import Entrant
from robotwars_agents.players.player import AskPerson, Question


class Planned(NamedTuple):
    """A match has passed its checks. Nothing is written yet, so raising here costs nothing."""

    game: AnyGame
    players: Sequence[Entrant]
    start: Json


class Asking(NamedTuple):
    """The players that are about to be asked."""

    players: Sequence[str]


class Decided(NamedTuple):
    """A player has decided."""

    player: str


class StepTaken(NamedTuple):
    """The engine has stepped to this position."""

    step: Stepped
    position: Json


async def _ask_nobody(question: Question) -> str:
    raise Stop(f"{question.player}: there is no person here to ask")


@dataclass
class RunControl:
    """The caller's side of one run.

    A match reports Planned, its MatchState once its record is open, then Asking, Decided and
    StepTaken. An evaluation reports EvaluationOpened, then MatchesFinished.
    """

    on_progress: Callable[[object], None] = lambda event: None
    # Called with every step of a match, as a replay would give it, even those before a resume.
    on_step: Callable[[Step], None] = field(default=lambda step: None, kw_only=True)
    ask: AskPerson = _ask_nobody  # gives the answers of a `human` entrant
    delay: float = 0  # the least time for which each turn is shown
    stop: StopSignal = field(default_factory=StopSignal)
    # Called with a Budget before the first call. With None, no time is spent on working one out.
    on_budget: Callable[[Any], None] | None = field(default=None, kw_only=True)
