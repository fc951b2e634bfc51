"""The lines of `improvement.jsonl`. docs/records.md describes them."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, TypeAdapter

from robotwars_agents.errors import BadRecord
from robotwars_agents.experiment.spec import Experiment, KeyedEntrant
from robotwars_agents.files.json_lines import Appender, as_json
from robotwars_agents.match.lines import Message, Resumed, Stopped
from robotwars_agents.match.record import IMPROVEMENT_FILE, has_lines, read_lines, unwritable
from robotwars_agents.models.exchange import Reply, Usage
from robotwars_agents.players.entrant import Entrant
from robotwars_agents.players.kinds import StoredPromptedEntrant
from robotwars_agents.players.prompted import PromptedEntrant, as_prompted

FORMAT = 3
T = TypeVar("T")
_STORED_AS = AliasChoices("design", "experiment")


class Sizes(BaseModel):
    """How many matches a personality plays at each stage."""

    batch: int = Field(ge=1)
    selection: int = Field(ge=1)
    unseen: int = Field(ge=0)


class Task(BaseModel):
    """The first line: all that is needed to carry on. It is repeated when a part of it changes."""

    model_config = ConfigDict(serialize_by_alias=True)

    type: Literal["setup"] = "setup"
    format: int = FORMAT
    # A comparison of the original with itself. Each stage's experiment is made from it.
    experiment: Experiment = Field(validation_alias=_STORED_AS, serialization_alias="design")
    unseen: list[list[KeyedEntrant]]
    sizes: Sizes
    is_sized: bool = True  # It is False until a first match has shown what calls really cost.
    coach: StoredPromptedEntrant
    file_name: str = Field(pattern=r"^[^/\\\x00]+\.[mM][dD]$")
    front_matter: str
    personality: str
    rules: str
    most_chars: int

    @property
    def original(self) -> PromptedEntrant:
        if not (player := as_prompted(self.experiment.entrants[0].player)):
            raise BadRecord(f"{IMPROVEMENT_FILE}:1: is damaged: its entrant is no warrior")
        return player

    @property
    def players(self) -> list[Entrant]:
        unseen = (rival.player for line_up in self.unseen for rival in line_up)
        return [*self.experiment.players, *unseen, self.coach]


class Proposed(Reply):
    """The coach's reply, written as it arrives."""

    type: Literal["proposal"] = "proposal"
    number: int
    prompt: str


class CoachFailed(BaseModel):
    """An attempt to ask the coach that brought no reply."""

    type: Literal["failure"] = "failure"
    message: Message
    usage: Usage | None


class Draft(BaseModel):
    """What came of one proposal. Number 0 is the original, and a later line replaces an earlier."""

    type: Literal["draft"] = "draft"
    number: int
    parent: int
    text: str
    is_kept: bool = False
    why: str = ""
    parent_score: float | None = None  # These two are on the same batch of seeds.
    score: float | None = None
    selection_score: float | None = None


class SearchEnded(BaseModel):
    """The search is over. With no finalist, there is nothing to confirm."""

    type: Literal["searched"] = "searched"
    finalist: int | None
    why: str


class Finished(BaseModel):
    """The last line, unless a higher cap lets the confirmation go on."""

    type: Literal["finished"] = "finished"
    is_written: bool
    notes: list[str]


Line = Annotated[
    Task | Resumed | Proposed | CoachFailed | Draft | SearchEnded | Stopped | Finished,
    Field(discriminator="type"),
]
_LINE: TypeAdapter[Line] = TypeAdapter(Line)


class ImprovementRecord:
    """A folder's `improvement.jsonl`. It is short, so it is held in memory."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / IMPROVEMENT_FILE
        self.lines = list(read_lines(self.path, _LINE, FORMAT)) if has_lines(self.path) else []

    @property
    def task(self) -> Task:
        if not (task := self.last(Task)):
            raise BadRecord(f"{self.path}:1: is damaged: the set-up is missing")
        return task

    @property
    def config(self) -> Resumed:
        """The latest limits and models file."""
        experiment = self.task.experiment
        return self.last(Resumed) or Resumed(
            limits=experiment.limits, models_file=experiment.models_file
        )

    @property
    def drafts(self) -> dict[int, Draft]:
        return {draft.number: draft for draft in self.all(Draft)}

    @property
    def coach_bills(self) -> list[Usage]:
        unanswered = [each.usage for each in self.all(CoachFailed) if each.usage]
        return [*self.all(Proposed), *unanswered]

    def all(self, kind: type[T]) -> Iterator[T]:
        return (line for line in self.lines if isinstance(line, kind))

    def last(self, kind: type[T]) -> T | None:
        lines = list(self.all(kind))
        return lines[-1] if lines else None

    def write(self, line: Line) -> None:
        try:
            with closing(Appender(self.path)) as file:
                file.append(as_json({"type": line.type} | line.model_dump()))
        except OSError as error:
            raise unwritable(self.path, error) from None
        self.lines.append(line)
