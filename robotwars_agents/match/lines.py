"""The lines of `match.jsonl`. docs/records.md describes them; a change here is a new format."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, Field

from robotwars_agents.errors import InputError, Stop, StopKind
from robotwars_agents.files.paths import shareable
from robotwars_agents.games.protocol import AnyGame, Decision, Outcome
from robotwars_agents.games.registry import load_game, recorded_game
from robotwars_agents.games.replies import GRAMMAR_VERSION
from robotwars_agents.games.talk import Speech
from robotwars_agents.match.migration.entrants import continues
from robotwars_agents.match.puzzle import Puzzle
from robotwars_agents.models.exchange import FailureKind, Usage
from robotwars_agents.models.limits import Limits
from robotwars_agents.players.kinds import StoredEntrant
from robotwars_agents.players.player import Answer
from robotwars_agents.players.texts.prompts import PROMPT_VERSION

FORMAT = 4
MAX_REASK = 10
KILLED = "the process was ended"  # the reason for a stop that left no line

Message = Annotated[str, AfterValidator(shareable)]


class Conditions(BaseModel):
    """The rules and limits that a match or an evaluation is played under, and their versions."""

    format: int = FORMAT
    release: str
    game: str
    game_source: str | None = None  # the fingerprint of a user's game
    game_version: int = Field(ge=1)
    # The versions of the grammar and the prompts are those under which play began.
    grammar_version: int = Field(default=GRAMMAR_VERSION, ge=1)
    prompt_version: int = Field(default=PROMPT_VERSION, ge=1)
    settings: dict[str, Any]
    seed: int
    reask: int | None = Field(ge=0, le=MAX_REASK)  # None asks once more after an unreadable reply.
    limits: Limits
    models_file: str | None  # the file's alias

    def load_game(self) -> AnyGame:
        """The game, with the rules that it had in this version."""
        game = load_game(recorded_game(self.game, self.game_source), self.settings)
        game.version = self.game_version
        return game

    @property
    def is_game_edited(self) -> bool:
        """Whether the game is a user's own, and its source has changed since play began."""
        source = recorded_game(self.game, self.game_source).source
        return bool(source and source.fingerprint != self.game_source)

    def require_same_game(self) -> None:
        """Raises InputError if the game was edited. Its record may be read, but not played on."""
        if self.is_game_edited:
            raise InputError(
                f"the source of the game {self.game} has changed since play began; "
                "change it back, or start again"
            )

    def edit_notes(self) -> list[str]:
        """The notes for a result that is read under an edited game."""
        if not self.is_game_edited:
            return []
        return [
            f"The source of the game {self.game} has changed since play began, "
            "but the recorded turns still replay."
        ]

    def older_versions(self) -> str:
        """The versions of the grammar and the prompts that differ from today's, in words."""
        versions = {
            "reply grammar": (self.grammar_version, GRAMMAR_VERSION),
            "prompts": (self.prompt_version, PROMPT_VERSION),
        }
        return " and ".join(
            f"version {then} of the {what} (now {now})"
            for what, (then, now) in versions.items()
            if then != now
        )

    def version_notes(self) -> list[str]:
        """The notes for a run that began under an older grammar or older prompts, and goes on."""
        if not (older := self.older_versions()):
            return []
        strict = " Nobody is asked again after an invalid reply." if self.reask == 0 else ""
        return [
            f"This began under {older}. Its recorded decisions stand, and its warriors keep "
            "the rules that they were given. Any further turns use today's grammar and turn "
            f"prompts.{strict}"
        ]


class Setup(Conditions):
    """The first line: all that is needed to play the match, with no other file."""

    type: Literal["setup"] = "setup"
    id: str = Field(pattern="^[0-9a-f]{32}$")  # in a command, also the id of its trace
    created: str
    players: list[StoredEntrant]
    start: Any  # the opening position
    scored: list[str] = []  # in an evaluation, the players whose results count
    round: int | None = None  # in an evaluation, from 1
    value_function: str | None = None  # what measures its entrant's luck, if anything does
    puzzle: Puzzle | None = None
    is_reused: bool = False  # whether it was copied from a cache, and so paid for elsewhere

    @property
    def listeners(self) -> list[str]:
        """The players that hear what is said, which no bot does."""
        return [player.id for player in self.players if player.hears]

    def scripted(self, step: int, player: str) -> Decision | None:
        """The decision that a puzzle makes for this player, which is none of its own doing."""
        return self.puzzle.scripted(step, player) if self.puzzle else None

    def is_same_match(self, recorded: "Setup", *, objects: bool) -> bool:
        """Whether two set-ups are of one match. Without `objects`, Python objects may differ."""
        rules = {"game", "game_source", "settings", "seed", "reask"}
        if self.model_dump(include=rules) != recorded.model_dump(include=rules):
            return False
        seats = [(player.id, player.entrant) for player in self.players]
        recorded_seats = [(player.id, player.entrant) for player in recorded.players]
        if seats != recorded_seats:
            return False
        return all(
            continues(player, earlier, objects=objects)
            for player, earlier in zip(self.players, recorded.players, strict=True)
        )


class Resumed(BaseModel):
    """What a stopped match went on with."""

    type: Literal["resumed"] = "resumed"
    format: int = FORMAT  # A record of an older format may be resumed by this release.
    limits: Limits
    models_file: str | None
    notes: list[str] = []  # how it went on in another way than it began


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
    said: list[Speech] = Field(default=[], exclude_if=lambda said: not said)


class Stopped(BaseModel):
    """The match was stopped, and can be resumed."""

    type: Literal["stopped"] = "stopped"
    reason: Message
    kind: StopKind
    remedy: str = ""  # flags for `resume`

    @classmethod
    def of(cls, stop: Stop) -> Self:
        return cls(reason=str(stop), kind=stop.kind, remedy=stop.remedy)


class Finished(BaseModel):
    """The last line: how the match ended."""

    type: Literal["finished"] = "finished"
    winner: str | None
    ending: str
    ranks: dict[str, int]
    payoffs: dict[str, float] | None = Field(default=None, exclude_if=lambda given: not given)
    luck: float | None = Field(default=None, allow_inf_nan=False)  # its entrant's, as measured
    summary: str | None = None  # in words, so that a list of runs need not replay the match

    @classmethod
    def of(cls, outcome: Outcome, luck: float | None = None) -> Self:
        return cls(
            winner=outcome.winner,
            ending=outcome.ending,
            ranks=outcome.ranks,
            payoffs=outcome.payoffs,
            luck=luck,
            summary=outcome.summary,
        )


Line = Annotated[
    Setup | Resumed | Answered | Failed | Waited | Stepped | Stopped | Finished,
    Field(discriminator="type"),
]


def last_line(
    outcome: Outcome | None, stop: Stop | None, luck: float | None = None
) -> Finished | Stopped:
    """The line that ends a run of a match."""
    if outcome:
        return Finished.of(outcome, luck)
    return Stopped.of(stop or Stop(KILLED))
