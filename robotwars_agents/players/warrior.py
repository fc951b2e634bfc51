"""A personality on a model, as an entrant: reading its file, and choosing its model."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field

from robotwars_agents.errors import InputError, Warn, option, suggestion
from robotwars_agents.files.paths import shipped, shortened
from robotwars_agents.files.text import encodable, listed, printable
from robotwars_agents.games import GAMES
from robotwars_agents.games.grammar import gbnf, legal
from robotwars_agents.games.protocol import AnyGame, Decision, Game, Json
from robotwars_agents.models.client import ModelClient
from robotwars_agents.models.config.deployment import Deployment, served_by
from robotwars_agents.models.config.models_file import CODE_PREFIXES, ModelsFile
from robotwars_agents.models.config.params import (
    identity_params,
    public_params,
    with_own_sampling,
)
from robotwars_agents.models.config.providers import AGENT_SERVERS, address_digest, check_name
from robotwars_agents.models.costs.prices import TokenPrices, prices_of
from robotwars_agents.models.embedded import weights
from robotwars_agents.models.exchange import Reply, Request
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.players.agents.entrant import agent_entrant, names_code
from robotwars_agents.players.entrant import (
    Entrant,
    EntrantContext,
    Model,
    Requested,
)
from robotwars_agents.players.grid import apply_varied
from robotwars_agents.players.objects import name_of
from robotwars_agents.players.player import Answer, DecisionLog, Responder
from robotwars_agents.players.prompted import PromptedEntrant
from robotwars_agents.players.texts import prompts
from robotwars_agents.players.texts.prompts import Edition
from robotwars_agents.players.texts.text_warrior import Warrior, document_of
from robotwars_agents.players.texts.warrior_file import (
    CheckedWarrior,
    FrontMatter,
    Sampling,
    read_warrior,
)

DEFAULT_MEMORY = 5
MAX_EMBEDDED_NOTES = 200  # On a processor, longer ones would take minutes to write.
MAX_EMBEDDED_TALK = 80

_ACTION_TOKENS = 32  # what the embedded model is allowed for an action alone
_MOST_NAMED = 6  # With more warriors than this, a note gives their number and not their names.


class WarriorEntrant(PromptedEntrant):
    """A personality on a model that LiteLLM reaches."""

    kind: Literal["warrior"] = "warrior"
    model: str
    served: str | None = None  # what the models file said that name stands for
    # What that file passed on with each call. It is never sent from here.
    params: dict[str, Any] = Field(default_factory=dict)
    unrecorded: str | None = Field(default=None, exclude=True)  # Only `match/migration` uses it.
    address: str | None = None  # a digest of where its model was served
    prices: TokenPrices | None = None  # if they were known, and the same throughout a pool
    timeouts: list[float | None] = Field(default=[None])  # in the models file
    constrained: bool  # whether a grammar holds its replies
    guarded: bool = False  # whether that leaves out the actions that can only hurt it

    @classmethod
    def read(cls, name: str, asked: Requested, context: EntrantContext) -> Entrant:
        """Reads a warrior. One that is given code in place of a model becomes an AgentEntrant."""
        if asked.what and asked.model is not None and context.model is not None:
            own = asked.model if isinstance(asked.model, str) else name_of(asked.model)
            raise InputError(
                f"{asked.what}@{own}: {option('model')} names a model too; keep only one"
            )
        warrior = _read_file(asked, context)
        chosen, model_from = _choose_model(warrior, asked, context)
        fields = {"id": name, "model_from": model_from, "factors": asked.factors}
        # A name from a file or a variable is never taken for code.
        named = context.model if asked.model is None else asked.model
        if isinstance(chosen, str) and not names_code(named):
            return cls._on_model(weights.recorded_name(chosen), warrior, fields, context)
        if sampling := warrior.front.given():
            context.pool.warn(
                f"{warrior.path}: an agent chooses its own settings, "
                f"so it is not given this file's {listed(sampling)}"
            )
        fields |= _prompt_fields(warrior, context.edition or "full", context)
        return agent_entrant(chosen, fields | {"sampling": sampling}, context)

    @classmethod
    def _on_model(
        cls, model: str, warrior: CheckedWarrior, fields: dict[str, Any], context: EntrantContext
    ) -> Self:
        deployments = context.pool.models_file.deployments(model)
        sampling = warrior.front.given()
        served = served_by(deployments)
        params = public_params(deployments)
        if served.startswith("ollama") and "frequency_penalty" in (params | sampling):
            context.pool.warn(
                f"{warrior.path}: Ollama reads frequency_penalty as repeat_penalty, where 1 is "
                "neutral and less than 1 rewards repeating"
            )
        is_embedded = weights.is_embedded(served)
        if is_embedded:
            longest = _longest_embedded_reply(warrior, context.game)
            defaults = {"temperature": 0.7, "max_tokens": longest}
            sampling = {k: v for k, v in defaults.items() if k not in params} | sampling
        edition: Edition = context.edition or ("brief" if is_embedded else "full")
        made = cls(
            **fields,
            **_prompt_fields(warrior, edition, context),
            model=model,
            served=served,
            params=params,
            sampling=Sampling.model_validate(sampling),
            constrained=is_embedded,
            guarded=is_embedded and context.is_guarded and bool(context.game.guard),
            lead_in=prompts.shipped_prompt("lead-in.md") if is_embedded else "",
        )
        made.version = context.agent_version if made.is_agent else None
        with suppress(InputError):  # An unsound name is reported when its model is added.
            made.note_route(deployments)
        return made

    @property
    def is_agent(self) -> bool:
        return (self.served or self.model).partition("/")[0] in AGENT_SERVERS

    def responder(self, client: ModelClient) -> Responder:
        return ModelResponder(client)

    def grammar(self, game: AnyGame, observation: Json) -> str | None:
        if not self.constrained:
            return None
        actions = game.guarded_actions if self.guarded else game.legal_actions
        return gbnf.reply(
            legal.grammar(actions(observation)),
            notes=min(self.notes, MAX_EMBEDDED_NOTES),
            talk=min(self.talk, MAX_EMBEDDED_TALK),
        )

    def cut_off_advice(self, answer: Answer, decision: Decision) -> str | None:
        has_stop = self.sampling.stop or self.params.get("stop")
        may_have_stopped = has_stop and answer.finish == "stop" and "stop" not in answer.adjusted
        if may_have_stopped and decision.invalid in ("empty", "truncated", "unparsable"):
            return "a reply ended before its action; if `stop` cut it off, remove that setting"
        if decision.invalid == "truncated":
            return (
                "a reply was cut off; raise max_tokens in its file, or lower its reasoning_effort"
            )
        return None

    def note_route(self, deployments: Sequence[Deployment]) -> None:
        """Sets `address`, `prices` and `timeouts`. Raises InputError for an unsound name."""
        # Both are found before either is set, so that an error leaves the entrant as it was.
        address = address_digest(deployments)
        prices = set(map(prices_of, deployments))
        self.address = address
        self.prices = prices.pop() if len(prices) == 1 else None
        self.timeouts = [deployment.timeout for deployment in deployments]

    def follow_route(self, models_file: ModelsFile) -> None:
        """Takes today's address and prices, before a stopped run goes on."""
        with suppress(InputError):  # A model that is not found keeps what it had.
            self.note_route(models_file.deployments(self.model))

    def identity(self, context: EntrantContext) -> dict[str, Any]:
        identity = super().identity(context)
        identity["model"] = weights.with_folder(self.model)
        identity["served"] = weights.identity(self.served or self.model)
        if self.params:
            deployments = context.pool.models_file.deployments(self.model)
            own = self.sampling.given()
            identity["params"] = identity_params(deployments)
            bodies = [deployment.passed_on.get("extra_body", {}) for deployment in deployments]
            if any(with_own_sampling(body, own) != body for body in bodies):
                identity["overrides"] = True  # Its own settings replace some of the file's.
        return identity

    def check(self, pool: ModelPool) -> None:
        """Raises InputError for whatever can be found wrong with its model, without a key."""
        with self._naming_its_model():
            for deployment in pool.models_file.deployments(self.model):
                check_name(deployment)
                for warning in deployment.warnings:
                    pool.warn(warning)

    def prepare(self, pool: ModelPool) -> None:
        self._check_unchanged(pool.models_file.deployments(self.model))
        with self._naming_its_model():
            pool.add(self.model)

    def _check_unchanged(self, deployments: list[Deployment]) -> None:
        """Raises InputError if the models file no longer says what it did when play began."""
        served = served_by(deployments)
        params = public_params(deployments)
        compared = [(self.model, self.served or served, served)]
        for key in self.params | params:
            what = f"{self.model} {key}"
            compared.append((what, self.params.get(key, "unset"), params.get(key, "unset")))
        for what, before, now in compared:
            if before != now:
                raise InputError(
                    f"{option('models')}: {what} was {before} when play began, and is now {now}; "
                    "change it back, or start again"
                )

    @contextmanager
    def _naming_its_model(self) -> Iterator[None]:
        """Starts any InputError from the block with the file, flag or variable behind its model."""
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.model_from or self.name}: {error}") from None


@dataclass
class ModelResponder(Responder):
    """Sends the prompts to a model."""

    client: ModelClient

    async def respond(self, request: Request, log: DecisionLog) -> Reply:
        return await self.client.ask(request, log.tracer, log.write)


def warriors_among(entrants: Iterable[Entrant]) -> list[WarriorEntrant]:
    """The entrants whose model we call ourselves. These have an address, prices and parameters."""
    return [entrant for entrant in entrants if isinstance(entrant, WarriorEntrant)]


def is_constrained(entrant: Entrant) -> bool:
    """Whether a grammar holds the entrant's replies."""
    return isinstance(entrant, WarriorEntrant) and entrant.constrained


def prompts_of(
    name: str, warrior: Warrior | Path | None, context: EntrantContext
) -> PromptedEntrant:
    """An entrant with prompts but no model, for a caller that gives the replies itself."""
    checked = _read_file(Requested(WarriorEntrant, name, warrior), context)
    fields = _prompt_fields(checked, context.edition or "full", context)
    return PromptedEntrant(id=name, sampling=Sampling(), **fields)


def guard_notes(game: str, entrants: Iterable[Entrant]) -> list[str]:
    """What a result must say if any of these entrants had a guarded grammar."""
    names = dict.fromkeys(each.name for each in warriors_among(entrants) if each.guarded)
    if not names:
        return []
    who = listed(names) if len(names) <= _MOST_NAMED else f"{len(names)} warriors"
    return [f"{who} played with the embedded model's grammar. It leaves out {GAMES[game].guard}."]


def shipped_roster(game: type[AnyGame]) -> Path:
    """The folder of that game's shipped warriors. Users' games share one."""
    own = shipped("warriors") / ("default" if game.source else game.name)
    return own if own.is_dir() else own.parent


def _read_file(asked: Requested, context: EntrantContext) -> CheckedWarrior:
    if asked.what is None:
        return CheckedWarrior(Path(asked.id), FrontMatter(), "")
    warn = context.pool.warn
    document = document_of(asked.what)
    apply_varied(document, asked.varied)
    warrior = read_warrior(document, warn)
    is_in_a_roster = document.is_file and not document.path.name.startswith("_")
    meant = _game_meant_by(document.path.parent) if is_in_a_roster else None
    if meant and meant != context.game.name:
        warn(f"{asked.what.parent}: its warriors are for {option('game', meant)}")
    else:
        _warn_of_unknown_figures(warrior, context.game, warn)
    return warrior


def _warn_of_unknown_figures(warrior: CheckedWarrior, game: AnyGame, warn: Warn) -> None:
    """Warns of each key under `expect` that this game does not measure."""
    figures = [figure.name for figure in game.style]
    for key in warrior.front.expect or {}:
        if key not in figures:
            games = [g.name for g in GAMES.values() if any(f.name == key for f in g.style)]
            hint = suggestion(key, figures, "figures")
            if games:
                hint = f"that is a figure of {option('game', games[0])}"
            warn(f"{warrior.path}: expect cannot measure {key!r}; {hint}")


def _game_meant_by(folder: Path) -> str | None:
    """The name of the game whose shipped warriors are in this folder, if there is one."""
    for game in GAMES.values():
        if shipped_roster(game).resolve() == folder.resolve():
            return game.name
    return None


def _choose_model(
    warrior: CheckedWarrior, asked: Requested, context: EntrantContext
) -> tuple["Model", str]:
    """The model that plays, and the file, flag or variable that chose it."""
    source = printable(str(warrior.path))
    if asked.model is not None:
        return asked.model, source
    if context.model is not None:
        return context.model, option("model")
    own = None if context.overrides_models else _own_model(warrior, context.pool.models_file)
    if own:
        return own, source
    in_folder = context.folder_models
    if len(in_folder) > 1 or any(model.startswith(CODE_PREFIXES) for model in in_folder):
        raise InputError(
            f"{source}: the evaluation's warriors play on {', '.join(in_folder):.200}; "
            f"give {option('model')} to say which this one plays on"
        )
    if in_folder:
        return in_folder[0], option("out")
    if usual := os.environ.get("RWARS_MODEL", "").strip():
        return usual, "RWARS_MODEL"
    return weights.DEFAULT_MODEL, source


def _own_model(warrior: CheckedWarrior, models_file: ModelsFile) -> str | None:
    """The model that a warrior's file names, if any.

    A name that the user's models file lists is taken as written. Any other is checked.
    """
    for name in warrior.front.full_model, warrior.front.model:
        if name and models_file.lists(name):
            return name
    return warrior.checked_model()


def _memory_of(warrior: CheckedWarrior, edition: Edition, context: EntrantContext) -> int:
    """How many earlier turns the warrior's prompts recall."""
    memory = warrior.front.memory
    has_recaps = type(context.game).recap is not Game.recap
    if not has_recaps:
        if memory:
            context.pool.warn(
                f"{warrior.path}: memory is ignored, since {context.game.name} does not remind a "
                "player of earlier turns; set notes instead"
            )
        return 0
    if memory is not None:
        return memory
    return DEFAULT_MEMORY if edition == "full" and context.game.turns_recalled else 0


def _talk_of(warrior: CheckedWarrior, game: AnyGame) -> int:
    return game.talk if warrior.front.talk is None else warrior.front.talk


def _longest_embedded_reply(warrior: CheckedWarrior, game: AnyGame) -> int:
    """The most tokens for an action, notes and speech, allowing one token for each character."""
    tokens = _ACTION_TOKENS + min(warrior.front.notes or 0, MAX_EMBEDDED_NOTES)
    if talk := _talk_of(warrior, game):
        tokens += len("\nSay: ") + min(talk, MAX_EMBEDDED_TALK)
    return tokens


def _prompt_fields(
    warrior: CheckedWarrior, edition: Edition, context: EntrantContext
) -> dict[str, Any]:
    """The fields of a PromptedEntrant that do not depend on what answers its prompts."""
    front = warrior.front
    rules = context.rules[edition]
    memory = _memory_of(warrior, edition, context)
    return {
        "source": shortened(printable(str(warrior.path))),
        "description": encodable(front.description),
        "memory": memory,
        "notes": front.notes or 0,
        "talk": _talk_of(warrior, context.game),
        "edition": edition,
        "system": prompts.system_prompt(rules, warrior.personality),
        "rules_chars": len(rules),
        "expect": front.expect or {},
    }
