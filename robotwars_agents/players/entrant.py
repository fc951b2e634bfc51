"""An entrant with everything resolved, as the record stores it."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, field_serializer

from robotwars_agents.files.text import printable
from robotwars_agents.games import GAMES
from robotwars_agents.games.protocol import AnyGame, Json
from robotwars_agents.games.replies import read_notes
from robotwars_agents.models.deployment import Deployment
from robotwars_agents.models.exchange import Reply
from robotwars_agents.models.models_file import RUNNABLE
from robotwars_agents.models.prices import TokenPrices, prices_of
from robotwars_agents.models.providers import address_digest
from robotwars_agents.players import prompts
from robotwars_agents.players.prompts import Edition
from robotwars_agents.players.warrior_file import MAX_MEMORY, MAX_NOTES, Bounds, Sampling

MAX_EMBEDDED_NOTES = 200  # On a processor, longer ones would take minutes to write.
ROUTE_FIELDS = "address", "prices", "timeouts"  # They are no part of a warrior's identity.
_MOST_NAMED = 6

Id = Annotated[str, AfterValidator(printable), Field(min_length=1, max_length=300)]


class _BaseEntrant(BaseModel):
    id: Id  # what the game and its rivals call it
    entrant: Id | None = None  # who it really is, when the id is a neutral one
    given: Any = Field(default=None, exclude=True)  # the object or code, which no record holds

    @property
    def name(self) -> str:
        return self.entrant or self.id

    @property
    def is_object(self) -> bool:
        return False


class WarriorEntrant(_BaseEntrant):
    """A personality on a model, or a caller's runnable."""

    kind: Literal["warrior"] = "warrior"
    source: str
    description: str
    model: str
    served: str | None = None  # what the models file said that name stands for
    # What that file passed on with each call. It is never sent from here.
    # It is None if play began in format 1, when nothing was passed on, and then nothing is.
    params: dict[str, Any] | None = None
    address: str | None = None  # a digest of where its model was served
    prices: TokenPrices | None = None  # if they were known, and the same throughout a pool
    timeouts: list[float | None] = Field(default=[None])  # in the models file
    sampling: Sampling  # Typed, so that a stored record cannot add other options to a call.
    memory: int = Field(ge=0, le=MAX_MEMORY)
    notes: int = Field(default=0, ge=0, le=MAX_NOTES)  # how many characters it may keep
    edition: Edition
    constrained: bool
    guarded: bool = False  # whether its grammar leaves out the actions that can only hurt it
    lead_in: str
    system: str
    expect: dict[str, Bounds]
    factors: dict[str, str] = {}  # its place in a sweep's grid
    model_from: str = Field(default="", exclude=True)  # the file, flag or variable, for errors

    @property
    def is_object(self) -> bool:
        return self.model.startswith(RUNNABLE)

    @property
    def origin(self) -> str:
        return self.source

    def note_route(self, pool: Sequence[Deployment]) -> None:
        """Sets `address`, `prices` and `timeouts`. Raises InputError for an unsound name."""
        self.address, prices = address_digest(pool), set(map(prices_of, pool))
        self.prices = prices.pop() if len(prices) == 1 else None
        self.timeouts = [deployment.timeout for deployment in pool]

    def turn_prompt(
        self, game: AnyGame, observation: Json, earlier: Sequence[Json] = (), notes: str = ""
    ) -> str:
        """The user message for one decision."""
        report = prompts.turn_prompt(game, self.edition, observation, earlier)
        if not self.notes:
            return report
        return prompts.shipped_prompt("notes.md", report=report, limit=self.notes, notes=notes)

    def notes_after(self, notes: str, replies: Iterable[Reply]) -> str:
        """Its notes once it has given these replies. They last until it writes new ones."""
        for reply in replies if self.notes else ():
            if (written := read_notes(reply.text)) is not None:
                notes = written[: self.notes]
        return notes

    @field_serializer("sampling")
    def _only_what_is_set(self, sampling: Sampling) -> dict[str, object]:
        return sampling.given()


class BotEntrant(_BaseEntrant):
    """One of the game's baseline bots."""

    kind: Literal["bot"] = "bot"
    bot: str
    version: int

    @property
    def origin(self) -> str:
        return f"bot:{self.bot}"


class _Code(_BaseEntrant):
    source: str  # the function's name, or the file's path
    fingerprint: str

    @property
    def origin(self) -> str:
        return f"{self.source} ({self.fingerprint})"


class FunctionEntrant(_Code):
    """A caller's `act(view)` function."""

    kind: Literal["function"] = "function"

    @property
    def is_object(self) -> bool:
        return True


class FileEntrant(_Code):
    """A Python bot file."""

    kind: Literal["file"] = "file"


class HumanEntrant(_BaseEntrant):
    """A person, and the rules that they are shown."""

    kind: Literal["human"] = "human"
    rules: str

    @property
    def origin(self) -> str:
        return "human"


class ScriptEntrant(_BaseEntrant):
    """A rival in a puzzle, which plays what the puzzle says."""

    kind: Literal["script"] = "script"

    @property
    def origin(self) -> str:
        return "script"


Entrant = Annotated[
    WarriorEntrant | BotEntrant | FileEntrant | FunctionEntrant | HumanEntrant | ScriptEntrant,
    Field(discriminator="kind"),
]


def guard_notes(game: str, players: Iterable[Entrant]) -> list[str]:
    """What a result must say if any of these players had a guarded grammar."""
    names = dict.fromkeys(p.name for p in players if p.kind == "warrior" and p.guarded)
    who = ", ".join(names) if len(names) <= _MOST_NAMED else f"{len(names)} warriors"
    return [f"{who}: the embedded model's grammar leaves out {GAMES[game].guard}."] if names else []
