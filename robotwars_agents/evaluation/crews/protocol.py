"""What the runner needs from a crew, and what a remote crew needs from an executor."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Protocol

from robotwars_agents.errors import BadRecord, InputError, Stop
from robotwars_agents.evaluation.design import Design
from robotwars_agents.evaluation.performance import Played
from robotwars_agents.evaluation.schedule import Fixture
from robotwars_agents.models.models_file import ModelsFile
from robotwars_agents.tracing.spans import Tracing

Spent = tuple[int, float]  # calls and dollars


class Crew(Protocol):
    """It stops when its arena's halt says so, and tells that halt when it has to."""

    @property
    def workers(self) -> int:
        """How many it uses besides this process."""

    @property
    def at_once(self) -> int:
        """How many matches keep it busy."""

    @property
    def spent(self) -> Spent: ...

    def admit(self, design: Design, listed: ModelsFile, spent: Spent) -> None:
        """Raises InputError if a player could not play."""

    def load(self, *, progress: bool) -> None: ...

    async def play(self, fixture: Fixture, folder: Path | None, tracing: Tracing) -> Played | None:
        """Begins the match or carries it on. None leaves only the folder to go by."""

    def close(self) -> None: ...


class WorkerLost(Exception):
    pass


# What a worker may raise on purpose. Anything else is a fault of ours.
FORESEEN = InputError, BadRecord, Stop, WorkerLost


# Calls a method of that worker's shift, and blocks. Many threads may call at once.
Worker = Callable[..., Any]


class Executor(Protocol):
    shares_disk: bool
    patience: float  # how long a worker goes on without news of the runner
    all_lost: str  # what to say when none answers

    def start(self, most: int) -> Mapping[str, Worker]:
        """By name."""

    def close(self) -> None: ...
