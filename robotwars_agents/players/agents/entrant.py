"""A user's own agent or program, as an entrant. It is sent a warrior's prompts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from robotwars_agents.errors import USES_FLAGS, InputError, Stop
from robotwars_agents.files.fingerprint import CodeLocation, fingerprint
from robotwars_agents.files.text import printable
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.models.client import ModelClient
from robotwars_agents.models.config.models_file import AGENT, CODE_PREFIXES, PROGRAM
from robotwars_agents.models.exchange import Reply, Request
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.players.agents.code import Agent, is_a_file
from robotwars_agents.players.agents.program import (
    SHELL_OPERATORS,
    Program,
    ProgramResponder,
    own_file,
)
from robotwars_agents.players.entrant import CodeEntrant, Entrant, EntrantContext, Model
from robotwars_agents.players.player import DecisionLog, Responder
from robotwars_agents.players.prompted import PromptedEntrant, is_none


class AgentEntrant(PromptedEntrant, CodeEntrant):
    """A runnable, a graph, its factory, or a function of the messages."""

    kind: Literal["agent"] = "agent"
    agent: str  # its name
    spec: str | None = Field(default=None, pattern=f"^{AGENT}", exclude_if=is_none)
    location: CodeLocation | None = Field(default=None, exclude_if=is_none)  # of its own file

    @property
    def model(self) -> str:
        """What stands in a model's place in results, traces and caps."""
        return AGENT + self.agent

    @property
    def served(self) -> str:
        digest = self.fingerprint
        if self.location:  # Two copies of a file must not look alike.
            digest = fingerprint(digest.encode(), self.location.relative.encode())
        return f"{self.spec or self.model} ({digest})"

    @property
    def origin(self) -> str:
        return self.served

    @property
    def is_agent(self) -> bool:
        return True

    @property
    def is_object(self) -> bool:
        return not self.spec

    @property
    def flags_to_resume(self) -> list[str]:
        spec = self.given.spec if self.given else self.spec
        return ["-w", spec] if spec else []

    def responder(self, client: ModelClient) -> Responder:
        if self.given is None:  # A finished match is only read, and needs no code.
            return _NotNamed(self.name)
        if isinstance(self.given, Program):
            return ProgramResponder(self.given, client)
        from robotwars_agents.players.agents.in_python import AgentResponder  # A slow import.

        return AgentResponder(self.given, client)

    def content(self, *, objects: bool = True) -> dict[str, Any]:
        content = super().content(objects=objects)
        if self.location:  # A project is the same one wherever it is checked out.
            content["location"] = self.location.relative
        left_out = {"spec"}
        if self.is_object and not objects:
            left_out.add("agent")
        return {key: value for key, value in content.items() if key not in left_out}

    def is_same(self, recorded: Entrant, *, objects: bool = True) -> bool:
        if isinstance(recorded, AgentEntrant) and recorded.may_be_at(self.location, self.spec):
            recorded = recorded.model_copy(update={"location": self.location})
        return super().is_same(recorded, objects=objects)

    def identity(self, context: EntrantContext) -> dict[str, Any]:
        # An agent is sent no sampling settings.
        return super().identity(context) | {"sampling": {}}

    def prepare(self, pool: ModelPool) -> None:
        super().prepare(pool)
        for secret in self.given.secrets():
            pool.keys.add_secret(secret)

    def check_loads(self, game: AnyGame, pool: ModelPool) -> None:
        here = self._fingerprint_here(pool)
        if here != self.given.fingerprint:
            raise InputError(
                f"{self.model}: the copy here differs from the one that was entered; "
                "make the two the same"
            )

    def check_can_be_sent(self, *, is_local: bool) -> None:
        if self.given is not None and not self.given.place:
            super().check_can_be_sent(is_local=is_local)

    def attach(self, named: Sequence[object]) -> None:
        in_place = self.in_its_place(named)
        same = [each for each in in_place if each.fingerprint == self.fingerprint]
        if not same and self.namesakes(in_place):
            raise InputError(
                f"{self.model} has changed since play began; change it back, or repeat the first "
                "command to play its matches again"
            )
        if not same and self.namesakes(named):
            raise InputError(
                f"{self.name} plays through {self.spec or self.model}, but the agent that you "
                "named is in another place; name it as the first command did"
            )
        self.take_code(same)

    def take_code(self, candidates: Sequence[Agent | Program]) -> None:
        """Plays with these candidates' code, if there are any. They must all be the same."""
        if len({(each.fingerprint, each.location) for each in candidates}) > 1:
            raise InputError(
                f"{self.name}: you named more than one {self.model}, and the record does not show "
                "which of them played; name only that one"
            )
        self.given = candidates[0] if candidates else None

    def namesakes(self, named: Sequence[object]) -> list[Agent | Program]:
        """The named code that has this recorded agent's name."""
        return [each for each in self._of_its_kind(named) if each.name == self.agent]

    def in_its_place(self, named: Sequence[object]) -> list[Agent | Program]:
        """The named code that is where this recorded agent's was."""
        alike = self._of_its_kind(named)
        found = [each for each in alike if self.may_be_at(each.location, each.recorded_spec)]
        # From another working folder, its relative path may lead to a copy of it.
        unmoved = [each for each in found if self._is_unmoved(each.location)]
        return unmoved or found

    def may_be_at(self, location: CodeLocation | None, spec: str | None) -> bool:
        """Whether this recorded agent may be the code there. Some code has no file to locate."""
        if self.location and location:
            return self.location.is_same_place(location)
        if self.spec and spec:
            return self.spec == spec
        return True

    def _of_its_kind(self, named: Sequence[object]) -> list[Agent | Program]:
        kind = Agent if self.kind == "agent" else Program
        return [each for each in named if isinstance(each, kind)]

    def _is_unmoved(self, location: CodeLocation | None) -> bool:
        return bool(self.location and location and self.location.absolute == location.absolute)

    def _fingerprint_here(self, pool: ModelPool) -> str:
        _export_keys(pool)
        return str(self.given.fingerprint_here())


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
    def flags_to_resume(self) -> list[str]:
        return ["-w", self.given.spec if self.given else f"{PROGRAM}COMMAND"]

    def check_can_be_sent(self, *, is_local: bool) -> None:
        pass

    def _fingerprint_here(self, pool: ModelPool) -> str:
        return Program.named(self.given.spec).fingerprint


@dataclass
class _NotNamed(Responder):
    """Stands in for an agent whose code the user has not named, and stops if it is asked."""

    name: str

    async def respond(self, request: Request, log: DecisionLog) -> Reply:
        raise Stop(
            f"one of {self.name}'s matches was removed from the cache during this run; "
            "resume to play it"
        )


def names_code(model: "Model | None") -> bool:
    """Whether this stands for the user's own code, in place of a model's name."""
    return model.startswith(CODE_PREFIXES) if isinstance(model, str) else model is not None


def read_code_spec(model: Model, pool: ModelPool) -> Agent | Program:
    """Reads and checks an agent or a program.

    This may run code, so call it only for what the user named in this command or call.
    """
    if isinstance(model, str):
        _export_keys(pool)
        if model.startswith(PROGRAM):
            program = Program.named(model)
            for word in sorted(SHELL_OPERATORS.intersection(program.words)):
                pool.warn(
                    f"{PROGRAM}{program.name}: the command is run without a shell, "
                    f"so {word} is passed to the program as an argument"
                )
            return program
    from robotwars_agents.players.agents.in_python import check_agent  # LangChain imports slowly.

    agent = Agent.named(model, pool.id) if isinstance(model, str) else Agent.given(model, pool.id)
    check_agent(agent)
    return agent


def _export_keys(pool: ModelPool) -> None:
    if USES_FLAGS.get():  # A host program's environment is its own.
        pool.keys.export_dotenv()


def agent_entrant(model: Model, fields: dict[str, Any], context: EntrantContext) -> AgentEntrant:
    """The entrant for an agent or a program. `fields` come from the warrior that prompts it."""
    given = read_code_spec(model, context.pool)
    fields = fields | {
        "given": given,
        "agent": printable(given.name),
        "fingerprint": given.fingerprint,
        "spec": given.recorded_spec,
        "location": given.location,
        "version": context.agent_version,
    }
    kind = ProgramEntrant if isinstance(given, Program) else AgentEntrant
    return kind.model_validate(fields)


def code_name(spec: str) -> str:
    """The name of an agent, or the stem of a program's own file."""
    if spec.startswith(PROGRAM):
        return own_file(spec).stem
    return spec.rpartition(":")[2] or spec


def names_by_file(specs: Sequence[str]) -> dict[str, str]:
    """New names, by spec, for the agents and programs that share a name.

    Each is named after the file or the folder that tells it apart.
    """
    paths = {spec: _path_parts(spec) for spec in specs if spec.startswith(CODE_PREFIXES)}
    names = {}
    for spec, path in paths.items():
        namesakes = [
            other_path
            for other_spec, other_path in paths.items()
            if other_path != path and code_name(other_spec) == code_name(spec)
        ]
        if not namesakes:
            continue
        name = _distinct_name(path, namesakes)
        if name is not None:
            names[spec] = name
    return names


def _distinct_name(path: tuple[str, ...], others: list[tuple[str, ...]]) -> str | None:
    """The shortest ending of a path that no other has, or only its first part if that will do."""
    for depth in range(1, len(path) + 1):
        ending = path[-depth:]
        other_endings = [other[-depth:] for other in others]
        if ending not in other_endings:
            is_first_part_shared = any(other[0] == ending[0] for other in other_endings)
            return "/".join(ending) if is_first_part_shared else ending[0]
    return None


def _path_parts(spec: str) -> tuple[str, ...]:
    where = spec.removeprefix(AGENT).rpartition(":")[0]
    if spec.startswith(AGENT) and not is_a_file(where):
        return tuple(where.split("."))
    file = own_file(spec) if spec.startswith(PROGRAM) else Path(where)
    return (*file.resolve().parent.parts, file.stem)
