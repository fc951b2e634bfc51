"""The lines of `match.jsonl`. docs/records.md describes them; a change here is a new format."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field

from robotwars_agents.games.protocol import AnyGame, Decision, Json, Outcome
from robotwars_agents.models.exchange import FailureKind
from robotwars_agents.models.limits import Limits
from robotwars_agents.pilots.entrant import Entrant
from robotwars_agents.pilots.protocol import Answer

FORMAT = 1
MAX_REASK = 10


class Setup(BaseModel):
    """The first line: all that is needed to play the match, with no other file."""

    type: Literal["setup"] = "setup"
    format: int = FORMAT
    release: str
    id: str = Field(pattern="^[0-9a-f]{32}$")  # also the id of its trace
    created: str
    game: str
    game_version: int
    settings: dict[str, Any]
    seed: int
    reask: int = Field(ge=0, le=MAX_REASK)
    players: list[Entrant]
    start: Any  # the opening position
    limits: Limits
    models_file: str | None
    scored: list[str] = []  # In an evaluation: the players for whose sake the match is played.

    def outcome(self, game: AnyGame, position: Json) -> Outcome | None:
        ended = game.outcome(position)
        return ended or (game.decided(position, self.scored) if self.scored else None)


class Resumed(BaseModel):
    """The terms on which the match went on."""

    type: Literal["resumed"] = "resumed"
    limits: Limits
    models_file: str | None


class Answered(Answer):
    type: Literal["reply"] = "reply"
    step: int
    player: str


class Failed(BaseModel):
    type: Literal["failure"] = "failure"
    step: int
    player: str
    kind: FailureKind
    message: str


class Stepped(BaseModel):
    type: Literal["step"] = "step"
    step: int
    turn: int
    decisions: dict[str, Decision]
    events: list[Any]


class Stopped(BaseModel):
    type: Literal["stopped"] = "stopped"
    reason: str


class Finished(BaseModel):
    type: Literal["finished"] = "finished"
    winner: str | None
    ending: str
    ranks: dict[str, int]

    @classmethod
    def of(cls, outcome: Outcome) -> Self:
        return cls(winner=outcome.winner, ending=outcome.ending, ranks=outcome.ranks)


Line = Annotated[
    Setup | Resumed | Answered | Failed | Stepped | Stopped | Finished, Field(discriminator="type")
]
