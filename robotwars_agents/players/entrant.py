"""An entrant: as it was asked for, and with everything resolved, as a record stores it.

Each kind is a subclass of `Entrant`. Other code asks an entrant what it can do, and never its kind.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple, TypeAlias, get_args

from pydantic import AfterValidator, BaseModel, Field

from robotwars_agents.errors import InputError
from robotwars_agents.files.text import printable
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.players.player import MatchContext, Player
from robotwars_agents.players.texts.prompts import Edition, rules_text

if TYPE_CHECKING:
    from langchain_core.runnables import Runnable

    from robotwars_agents.players.texts.text_warrior import Warrior

Location = str | os.PathLike[str]
Model: TypeAlias = "str | Runnable[Any, Any]"
Spec: TypeAlias = "Location | Model | tuple[Location, Model] | Callable[[Any], Any] | Warrior"
Specs: TypeAlias = "Iterable[Spec] | Mapping[str, Spec]"
Entrants: TypeAlias = "Spec | Specs | None"  # None stands for the shipped roster.

Id = Annotated[str, AfterValidator(printable), Field(min_length=1, max_length=300)]

# These fields say nothing of how an entrant plays.
_COSMETIC = {"id", "entrant", "source", "description", "expect", "factors", "rules_chars"}
# These say where its model is served, at what price and with what timeouts.
_ROUTE = {"address", "prices", "timeouts"}


class BuiltinBot(NamedTuple):
    """Which of a game's own bots an entrant is."""

    name: str
    version: int


@dataclass(frozen=True)
class Requested:
    """One entrant as it was asked for, before any file is read."""

    kind: "type[Entrant]"
    id: str
    # A warrior's file or text (none for a bare runnable), a bot's name or file, or the function.
    what: Any = None
    model: "Model | None" = None
    is_optional: bool = False  # A bot that was found in a folder is skipped if it is broken.
    varied: Mapping[str, Any] = field(default_factory=dict)  # what a sweep sets in its front matter
    factors: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class EntrantContext:
    """What the entrants of one run are read with."""

    game: AnyGame
    pool: ModelPool
    model: "Model | None" = None  # for every warrior
    rules_file: Path | None = None
    fixed_rules: Mapping[Edition, str] = field(default_factory=dict)  # in place of the game's
    reask: int | None = None
    agent_version: str | None = None
    edition: Edition | None = None  # of every warrior's prompts; by default, each model's own
    # With this, the embedded model's grammar leaves out the actions that can only hurt a player.
    # Puzzles turn it off, or it would rule out the very answers that they count as wrong.
    is_guarded: bool = True
    # For a warrior that joins an evaluation: the models of the warriors already in it, and whether
    # those models replaced the ones that the warriors' files name.
    folder_models: Sequence[str] = ()
    overrides_models: bool = False

    @cached_property
    def rules(self) -> dict[Edition, str]:
        """The rules in each edition. A user's own rules file serves for both."""
        return {
            edition: self.fixed_rules.get(edition)
            or rules_text(self.game, self.rules_file, edition)
            for edition in get_args(Edition)
        }


class Entrant(BaseModel):
    """The base of every kind of entrant. The defaults are those of one that needs nothing."""

    is_instant: ClassVar[bool] = False  # It needs no graph node, and its replies are not recorded.
    needs_graph: ClassVar[bool] = True  # If no player does, LangGraph is not even imported.
    is_person: ClassVar[bool] = False
    reads_prompts: ClassVar[bool] = False
    open_files: ClassVar[int] = 0  # how many it holds during a match

    id: Id  # what the game and its rivals call it
    entrant: Id | None = None  # who it really is, when the id is a neutral one

    @classmethod
    def read(cls, name: str, asked: Requested, context: EntrantContext) -> "Entrant":
        """Reads and checks what was asked for. Raises InputError."""
        raise NotImplementedError

    def player(self, match: MatchContext) -> Player:
        """The player that decides for it in one match."""
        raise NotImplementedError

    @property
    def name(self) -> str:
        return self.entrant or self.id

    @property
    def origin(self) -> str:
        """Where it comes from, in a few words."""
        raise NotImplementedError

    @property
    def hears(self) -> bool:
        """Whether it is told what other players say."""
        return self.is_person or self.reads_prompts

    @property
    def talk_limit(self) -> int:
        """How many characters it may say with a decision."""
        return 0

    @property
    def model_name(self) -> str | None:
        """Its model, or what stands in a model's place for an agent."""
        return None

    @property
    def builtin(self) -> BuiltinBot | None:
        """The game's own bot that this entrant is, if it is one."""
        return None

    def content(self, *, objects: bool = True) -> dict[str, Any]:
        """The fields that decide how it plays.

        With `objects` off, the fields that tell one Python object from another are left out.
        """
        return self.model_dump(exclude=_COSMETIC | _ROUTE)

    def is_same(self, recorded: "Entrant", *, objects: bool = True) -> bool:
        """Whether it plays as a recorded one did."""
        return self.content(objects=objects) == recorded.content(objects=objects)

    def identity(self, context: EntrantContext) -> dict[str, Any]:
        """Its content, and all else that could change its play and that no record holds."""
        return self.content()

    def prepare(self, pool: ModelPool) -> None:
        """Adds to the pool what it needs. Raises InputError if it could not play."""

    def attach(self, named: Sequence[object]) -> None:
        """Finds any code of its own again, among the bot files, agents and programs named."""


class CodeEntrant(Entrant):
    """An entrant that runs the user's own code. A record has only a fingerprint of that."""

    fingerprint: str
    given: Any = Field(default=None, exclude=True)  # the code itself, once the user has named it

    @property
    def is_object(self) -> bool:
        """Whether it is a Python object that no command can name, and so only Python can resume."""
        return False

    @property
    def flags_to_resume(self) -> list[str]:
        """The flags that give `resume` its code, since a record never causes code to run."""
        return []

    def content(self, *, objects: bool = True) -> dict[str, Any]:
        content = super().content()
        if self.is_object and not objects:
            del content["fingerprint"]
        return content

    def identity(self, context: EntrantContext) -> dict[str, Any]:
        identity = super().identity(context)
        if self.is_object:  # Two different objects can have the same fingerprint.
            return identity | {"id": self.id}
        return identity

    def prepare(self, pool: ModelPool) -> None:
        if self.given is None and self.is_object:
            raise InputError(
                f"{self.name} is a Python object, which a record cannot store; carry on from "
                "Python, with the same entrants and `out`"
            )
        if self.given is None:
            raise InputError(
                f"{self.name} plays through {self.model_name}, which is run only if you name it; "
                f"add {' '.join(self.flags_to_resume)}"
            )
        pool.add_users_code()

    def check_can_be_sent(self, *, is_local: bool) -> None:
        """Raises InputError if a worker, on this machine or another, could not play it."""
        raise InputError(
            f"{self.name}: this Python object can play only in this process; a worker "
            "needs a runnable that is defined at the top level of a file"
        )

    def check_loads(self, game: AnyGame, pool: ModelPool) -> None:
        """Raises InputError if its code does not load on this machine."""

    def changed_files(self, imports: Mapping[str, str]) -> list[str]:
        """The files that have changed since its code loaded them. `imports` has their digests."""
        return []


def code_among(entrants: Iterable[Entrant]) -> list[CodeEntrant]:
    """The entrants that run the user's own code."""
    return [entrant for entrant in entrants if isinstance(entrant, CodeEntrant)]


def hand_over_code(entrants: Sequence[Entrant], recorded: Sequence[Entrant]) -> None:
    """Gives each recorded entrant the code of the one in its place."""
    for entrant, stored in zip(entrants, recorded, strict=True):
        if isinstance(entrant, CodeEntrant) and isinstance(stored, CodeEntrant):
            stored.given = entrant.given
