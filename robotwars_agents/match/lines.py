"""The lines of `match.jsonl`. docs/records.md describes them; a change here is a new format."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, Field

from robotwars_agents.files.paths import shareable
from robotwars_agents.games.protocol import AnyGame, Decision, Json, Outcome
from robotwars_agents.games.registry import load_game, recorded_game
from robotwars_agents.match.puzzle import Puzzle
from robotwars_agents.models.exchange import FailureKind, Usage
from robotwars_agents.models.limits import Limits
from robotwars_agents.players.entrant import ROUTE_FIELDS, Entrant
from robotwars_agents.players.protocol import Answer

FORMAT = 3
MAX_REASK = 10

Message = Annotated[str, AfterValidator(shareable)]


class Conditions(BaseModel):
    """The rules and limits that a match or an evaluation is played under, and their versions."""

    format: int = FORMAT
    release: str
    game: str
    game_source: str | None = None  # the fingerprint of a user's game
    game_version: int = Field(ge=1)
    grammar_version: int = Field(default=1, ge=1)  # The first records did not name it.
    prompt_version: int = Field(default=1, ge=1)
    settings: dict[str, Any]
    seed: int
    reask: int = Field(ge=0, le=MAX_REASK)
    limits: Limits
    models_file: str | None  # its alias, or before format 3 its path

    def load_game(self) -> AnyGame:
        """The game as it was in these versions."""
        game = load_game(recorded_game(self.game, self.game_source), self.settings)
        game.version, game.grammar_version = self.game_version, self.grammar_version
        game.prompt_version = self.prompt_version
        return game


class Setup(Conditions):
    """The first line: all that is needed to play the match, with no other file."""

    type: Literal["setup"] = "setup"
    id: str = Field(pattern="^[0-9a-f]{32}$")  # also the id of its trace
    created: str
    players: list[Entrant]
    start: Any  # the opening position
    scored: list[str] = []  # in an evaluation, the players whose results count
    puzzle: Puzzle | None = None
    is_reused: bool = False  # whether it was copied from a cache, and so paid for elsewhere

    def scripted(self, step: int, player: str) -> Decision | None:
        """The decision that a puzzle makes for this player, which is none of its own doing."""
        return self.puzzle.scripted(step, player) if self.puzzle else None

    def outcome(self, game: AnyGame, position: Json, last: "Stepped | None") -> Outcome | None:
        """How the match ended. An evaluation's ends once the scored players' ranks are known."""
        if self.puzzle and last and last.step == len(self.puzzle.steps):
            return self.puzzle.outcome(last.decisions[self.puzzle.solver])
        ended = game.outcome(position)
        return ended or (game.decided(position, self.scored) if self.scored else None)

    def is_same_match(self, other: "Setup", *, objects: bool) -> bool:
        """Whether both are of one match. Without `objects`, a Python object may have changed."""

        def identity(setup: Setup) -> object:
            cosmetic = {"source", "description", *ROUTE_FIELDS}
            of_object = {"model", "served", "fingerprint"}
            loose = cosmetic if objects else cosmetic | of_object
            players = [
                p.model_dump(exclude=loose if p.is_object else cosmetic) for p in setup.players
            ]
            return setup.game, setup.game_source, setup.settings, setup.seed, setup.reask, players

        return identity(self) == identity(other)


class Resumed(BaseModel):
    """The limits and the models file with which a stopped match went on."""

    type: Literal["resumed"] = "resumed"
    format: int = FORMAT  # A record of an older format may be resumed by this release.
    limits: Limits
    models_file: str | None


class Answered(Answer):
    """A reply, written as it arrives."""

    type: Literal["reply"] = "reply"
    step: int
    player: str


class Failed(BaseModel):
    """An attempt that brought no reply."""

    type: Literal["failure"] = "failure"
    step: int
    player: str
    kind: FailureKind
    message: Message
    usage: Usage | None = None  # if the provider may bill the attempt


class Waited(BaseModel):
    """An attempt has been out for some seconds. If nothing follows it, the process was killed."""

    type: Literal["waiting"] = "waiting"
    step: int
    player: str
    usage: Usage  # an estimate


class Stepped(BaseModel):
    """One step of the engine."""

    type: Literal["step"] = "step"
    step: int
    turn: int
    decisions: dict[str, Decision]
    events: list[Any]


class Stopped(BaseModel):
    """The match was stopped, and can be resumed."""

    type: Literal["stopped"] = "stopped"
    reason: Message


class Finished(BaseModel):
    """The last line: how the match ended."""

    type: Literal["finished"] = "finished"
    winner: str | None
    ending: str
    ranks: dict[str, int]

    @classmethod
    def of(cls, outcome: Outcome) -> Self:
        return cls(winner=outcome.winner, ending=outcome.ending, ranks=outcome.ranks)


Line = Annotated[
    Setup | Resumed | Answered | Failed | Waited | Stepped | Stopped | Finished,
    Field(discriminator="type"),
]
