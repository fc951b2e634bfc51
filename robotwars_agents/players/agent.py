"""A user's own agent or program, as an entrant. It is sent a warrior's prompts."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal

from pydantic import Field

from robotwars_agents.errors import USES_FLAGS, InputError
from robotwars_agents.files.text import printable
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.models.models_file import AGENT, CODE_PREFIXES, PROGRAM
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.players.agent_code import Agent
from robotwars_agents.players.entrant import Entrant, EntrantContext, Model
from robotwars_agents.players.program import SHELL_OPERATORS, Program
from robotwars_agents.players.prompted import PromptedEntrant, is_none


class AgentEntrant(PromptedEntrant):
    """A runnable, an agent graph or a function of the messages."""

    # It is reached through no server of ours, so it has none of a route's parts.
    params: ClassVar[dict[str, Any]] = {}
    address: ClassVar[None] = None
    prices: ClassVar[None] = None
    timeouts: ClassVar[list[None]] = [None]
    constrained: ClassVar[bool] = False
    guarded: ClassVar[bool] = False
    lead_in: ClassVar[str] = ""

    kind: Literal["agent"] = "agent"
    agent: str  # its name
    fingerprint: str
    code: str | None = Field(default=None, exclude_if=is_none)  # a digest of its source
    spec: str | None = Field(default=None, pattern=f"^{AGENT}", exclude_if=is_none)

    @property
    def model(self) -> str:
        """What stands in a model's place in results, traces and caps."""
        return AGENT + self.agent

    @property
    def served(self) -> str:
        return " ".join(filter(None, [self.model, self.fingerprint, self.code]))

    @property
    def origin(self) -> str:
        return self.served

    @property
    def makes_own_calls(self) -> bool:
        return True

    @property
    def is_object(self) -> bool:
        return not self.spec

    @property
    def is_source_known(self) -> bool:
        return bool(self.spec)

    @property
    def can_leave_process(self) -> bool:
        return bool(self.given is None or self.given.place)

    @property
    def flags_to_resume(self) -> list[str]:
        return ["-w", spec] if (spec := self.given.spec if self.given else self.spec) else []

    def content(self, *, objects: bool = True) -> dict[str, Any]:
        content = super().content(objects=objects)
        of_object = () if objects else ("agent", "fingerprint", "code")
        return {key: value for key, value in content.items() if key not in (*of_object, "spec")}

    def continues(self, recorded: Entrant, *, objects: bool = True) -> bool:
        """A record with no digest of its source is taken to have had this one."""
        if isinstance(recorded, AgentEntrant) and not recorded.code:
            recorded = recorded.model_copy(update={"code": self.code})
        return super().continues(recorded, objects=objects)

    def identity(self, context: EntrantContext) -> dict[str, Any]:
        return super().identity(context) | {"sampling": {}}  # None of that is sent.

    def prepare(self, pool: ModelPool) -> None:
        self._check_named()
        super().prepare(pool)
        pool.add_runnable(self.model)

    def check_loads(self, game: AnyGame, pool: ModelPool) -> None:
        if self.given:
            self.given.check_same_here()

    def attach(self, named: Sequence[object]) -> None:
        kind = Program if self.kind != "agent" else Agent
        alike = [each for each in named if isinstance(each, kind)]
        same = (a for a in alike if (a.fingerprint, a.code) == (self.fingerprint, self.code))
        self.given = next(iter(sorted(same, key=lambda each: each.name != self.agent)), None)
        if not self.given and any(each.name == self.agent for each in alike):
            raise InputError(
                f"{self.model} has changed since play began; change it back, or repeat the first "
                "command to play its matches again"
            )

    def _check_named(self) -> None:
        if self.given is None and not self.is_object:
            raise InputError(
                f"{self.name} plays through {self.model}, which is run only if you name it; "
                f"add {' '.join(self.flags_to_resume)}"
            )


class ProgramEntrant(AgentEntrant):
    """A program that is run for each decision."""

    open_files = 4  # the pipes of its process

    kind: Literal["program"] = "program"  # type: ignore[assignment]

    @property
    def model(self) -> str:
        return PROGRAM + self.agent

    @property
    def is_object(self) -> bool:
        return False

    @property
    def can_leave_process(self) -> bool:
        return True

    @property
    def flags_to_resume(self) -> list[str]:
        return ["-w", self.given.spec if self.given else f"{PROGRAM}COMMAND"]

    def prepare(self, pool: ModelPool) -> None:
        self._check_named()
        pool.add_program(self.model)
        for secret in self.given.secrets() if self.given else ():
            pool.keys.add_secret(secret)

    def check_loads(self, game: AnyGame, pool: ModelPool) -> None:
        if self.given and Program.named(self.given.spec).code != self.code:
            raise InputError(f"{self.model}: the program here is not the one that was entered")


def names_code(model: "Model | None") -> bool:
    """Whether this stands for the user's own code, in place of a model's name."""
    return model.startswith(CODE_PREFIXES) if isinstance(model, str) else model is not None


def read_code_spec(model: Model, pool: ModelPool) -> Agent | Program:
    """Call it only for what the user named in this command or call, since it may run code."""
    if not isinstance(model, str):
        return Agent.given(model)
    if USES_FLAGS.get():  # A host program's environment is its own.
        pool.keys.export_dotenv()
    if model.startswith(AGENT):
        return Agent.named(model)
    program = Program.named(model)
    for operator in sorted(SHELL_OPERATORS.intersection(program.target)):
        pool.warn(f"{PROGRAM}{program.name}: no shell runs it, so {operator} is only an argument")
    return program


def agent_entrant(model: Model, fields: dict[str, Any], context: EntrantContext) -> AgentEntrant:
    """`fields` are those of the warrior whose prompts it is sent."""
    given = read_code_spec(model, context.pool)
    fields = fields | {"given": given, "agent": printable(given.name), "code": given.code}
    fields |= {"fingerprint": given.fingerprint, "version": context.agent_version}
    if isinstance(given, Program):
        return ProgramEntrant.model_validate(fields)
    return AgentEntrant.model_validate(fields | {"spec": given.recorded_spec})
