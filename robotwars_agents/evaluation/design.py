"""An evaluation or comparison with everything resolved, as `evaluation.jsonl` stores it.

The file gains a line whenever the design changes, and the last one counts.
"""

from collections import deque
from contextlib import closing
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, TypeAdapter

from robotwars_agents.errors import BadRecord
from robotwars_agents.evaluation.suite import MAX_MATCHES, Gates
from robotwars_agents.files.json_lines import Appender
from robotwars_agents.match.lines import MAX_REASK
from robotwars_agents.match.record import EVALUATION_FILE, has_lines, read_lines, unwritable
from robotwars_agents.models.limits import Limits
from robotwars_agents.pilots.entrant import Entrant

FORMAT = 1
MARGIN = 0.1
MAX_PAIRS = 300


class Contestant(BaseModel):
    player: Entrant
    key: str  # a digest of all that decides how it plays


class Design(BaseModel):
    format: int = FORMAT
    release: str
    kind: Literal["gauntlet", "tournament", "ab"]
    game: str
    game_version: int
    settings: dict[str, Any]
    seed: int
    reask: int = Field(ge=0, le=MAX_REASK)
    matches: int = Field(ge=1, le=MAX_MATCHES)  # for each entrant; for `ab`, the most pairs
    entrants: list[Contestant] = Field(min_length=1)
    opponents: list[list[Contestant]] = []  # line-ups
    seats: int = Field(default=2, ge=2)
    gates: Gates = Gates()
    margin: float = Field(default=MARGIN, gt=0, lt=1)
    fail_if_worse: bool = False
    differences: list[str] = []
    notes: list[str] = []
    limits: Limits
    models_file: str | None

    @property
    def players(self) -> list[Entrant]:
        everyone = [*self.entrants, *(rival for line_up in self.opponents for rival in line_up)]
        return [contestant.player for contestant in everyone]


def stored_design(folder: Path | None) -> Design | None:
    if not (folder and has_lines(path := folder / EVALUATION_FILE)):
        return None
    last = deque(read_lines(path, TypeAdapter(Design), FORMAT), maxlen=1)
    if not last or not (last[0].opponents or last[0].kind == "tournament"):
        raise BadRecord(f"{path}: is damaged: nobody has an opponent")
    return last[0]


def store_design(design: Design, folder: Path) -> None:
    if (earlier := stored_design(folder)) and earlier.model_dump() == design.model_dump():
        return
    try:
        with closing(Appender(folder / EVALUATION_FILE)) as lines:
            lines.append(design.model_dump())
    except OSError as error:
        raise unwritable(folder / EVALUATION_FILE, error) from None
