"""From the entrants that were asked for to a roster, with every file read and checked."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from robotwars_agents.errors import InputError, nearest, option
from robotwars_agents.files.paths import shipped, shortened
from robotwars_agents.files.text import encodable, printable
from robotwars_agents.games import GAMES
from robotwars_agents.games.protocol import MAX_PLAYERS, AnyGame, Bot, Game, Json
from robotwars_agents.models.deployment import served_by
from robotwars_agents.models.embedded import weights
from robotwars_agents.models.models_file import RUNNABLE
from robotwars_agents.models.params import public_params
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.players import entrant, prompts
from robotwars_agents.players.bot_files import read_bot
from robotwars_agents.players.bot_process import failure_to_load
from robotwars_agents.players.entrant import Entrant
from robotwars_agents.players.grid import Grid, apply_varied
from robotwars_agents.players.objects import fingerprint, name_of
from robotwars_agents.players.prompts import Edition
from robotwars_agents.players.specs import (
    MAX_ID_CHARS,
    Model,
    Requested,
    Specs,
    parse_spec,
)
from robotwars_agents.players.text_warrior import document_of
from robotwars_agents.players.warrior_file import (
    CheckedWarrior,
    FrontMatter,
    Sampling,
    read_warrior,
)

DEFAULT_MEMORY = 5


@dataclass(frozen=True)
class FolderModels:
    """The models of an evaluation's warriors. With `override`, they replaced the files' own."""

    names: list[str]
    override: bool

    def only_one(self, newcomer: str) -> str:
        """Raises InputError unless there is one model, and it can be called by its name."""
        if len(self.names) > 1 or self.names[0].startswith(RUNNABLE):
            raise InputError(
                f"{newcomer}: the warriors there play on {', '.join(self.names):.200}; "
                f"give {option('model')} to say which this one plays on"
            )
        return self.names[0]


@dataclass(frozen=True)
class EntrantLoader:
    """Reads and checks entrants for one game, and chooses each warrior's model."""

    game: AnyGame
    rules: Mapping[Edition, str]
    model: "Model | None"
    pool: ModelPool
    edition: Edition | None = None
    with_params: bool = True
    with_guard: bool = True
    grid: Grid = field(default_factory=Grid)
    folder_models: FolderModels | None = None

    def load(self, specs: Specs, *, skip: bool = True) -> tuple[list[Entrant], list[str]]:
        """The entrants that are sound, and every problem with the others.

        With `skip`, a broken bot that was found in a folder is only warned of.
        """
        named = specs.items() if isinstance(specs, Mapping) else ((None, spec) for spec in specs)
        wanted: list[Requested] = []
        problems: list[str] = []
        for name, spec in named:
            try:
                _check_id(name)
                wanted += [replace(asked, id=name or asked.id) for asked in parse_spec(spec)]
            except InputError as error:
                problems += error.problems
        names = numbered([asked.id for asked in wanted])
        entered = [
            combination
            for asked, name in zip(wanted[: MAX_PLAYERS + 1], names, strict=False)
            for combination in self.grid.combinations(asked, name)
        ]
        if len(entered) > MAX_PLAYERS:
            count = f"{max(len(wanted), len(entered))} entrants"
            raise InputError(f"{option('entrants')}: {count}; enter at most {MAX_PLAYERS}")
        entrants = []
        for asked, name in entered:
            try:
                _check_id(name)
                entrants.append(self._entrant(name, asked))
            except InputError as error:
                if asked.is_optional and skip:
                    self.pool.warn(f"{error}; it is skipped")
                else:
                    given = "".join(f" (with {k}={v!s:.40})" for k, v in asked.varied.items())
                    problems += [problem + given for problem in error.problems]
        return entrants, list(dict.fromkeys(problems))

    def _entrant(self, name: str, asked: Requested) -> Entrant:
        match asked.kind:
            case "warrior":
                return self._warrior(name, asked)
            case "human":
                return entrant.HumanEntrant(id=name, rules=self.rules["full"])
            case "file":
                file, source = read_bot(asked.what), printable(shortened(asked.what))
                if failure := failure_to_load(file, self.game, self.pool.limits.bot_timeout):
                    lacking = re.search(r"No module named '(\w+)'", failure)
                    hint = (
                        f"; add {option('game', lacking[1])}"
                        if lacking and lacking[1] in GAMES
                        else ""
                    )
                    self.pool.keys.add_dotenv()
                    raise InputError(f"{source}: {self.pool.keys.redact(failure)}{hint}")
                return entrant.FileEntrant(
                    id=name, given=file, source=source, fingerprint=file.fingerprint
                )
            case "function":
                act = asked.what
                return entrant.FunctionEntrant(
                    id=name, given=act, source=name_of(act), fingerprint=fingerprint(act)
                )
        version = builtin_bot(self.game, asked.what).version
        return entrant.BotEntrant(id=name, bot=asked.what, version=version)

    def _warrior(self, name: str, asked: Requested) -> Entrant:
        if asked.what and asked.model is not None and self.model is not None:
            own = asked.model if isinstance(asked.model, str) else name_of(asked.model)
            raise InputError(
                f"{asked.what}@{own}: {option('model')} names a model too; keep only one"
            )
        warrior = self._read(asked)
        front, source = warrior.front, printable(str(warrior.path))
        chosen, model_from = self._model_for(warrior, asked, source)
        sampling, runnable, params = front.given(), None, {}
        if isinstance(chosen, str):
            model = weights.recorded_name(chosen)
            deployments = self.pool.models_file.deployments(model)
            served, params = served_by(deployments), public_params(deployments)
            if served.startswith("ollama") and "frequency_penalty" in params | sampling:
                self.pool.warn(
                    f"{source}: Ollama reads frequency_penalty as repeat_penalty, where 1 is "
                    "neutral and less than 1 rewards repeating"
                )
        else:
            if sampling:
                self.pool.warn(f"{source}: a runnable keeps its own {', '.join(sampling)}")
            model, runnable = RUNNABLE + printable(name_of(chosen)), chosen
            served = f"{model} {fingerprint(chosen)}"
        embedded, notes = weights.is_embedded(served), self._notes(warrior)
        defaults = {k: v for k, v in _embedded_sampling(notes).items() if k not in params}
        edition: Edition = self.edition or ("brief" if embedded else "full")
        has_guard = self.with_guard and bool(self.game.guard) and self.game.prompt_version > 1
        made = entrant.WarriorEntrant(
            id=name,
            given=runnable,
            source=shortened(source),
            description=encodable(front.description),
            model=model,
            served=served,
            params=params if self.with_params else None,
            model_from=model_from,
            sampling=Sampling.model_validate(defaults | sampling if embedded else sampling),
            memory=self._memory(warrior, edition),
            notes=notes,
            edition=edition,
            constrained=embedded,
            guarded=embedded and has_guard,
            lead_in=prompts.shipped_prompt("lead-in.md") if embedded else "",
            system=prompts.system_prompt(self.rules[edition], warrior.personality),
            expect=front.expect or {},
            factors=asked.factors,
        )
        if isinstance(chosen, str):
            with suppress(InputError):  # An unsound name is reported when its model is added.
                made.note_route(deployments)
        return made

    def _model_for(
        self, warrior: CheckedWarrior, asked: Requested, source: str
    ) -> tuple["Model", str]:
        """The model that plays, and the file, flag or variable that chose it."""
        folder = self.folder_models
        if asked.model is not None:
            return asked.model, source
        if self.model is not None:
            return self.model, option("model")
        if not (folder and folder.override) and (own := self._own_model(warrior)):
            return own, source
        if folder and folder.names:
            return folder.only_one(source), option("out")
        if usual := os.environ.get("RWARS_MODEL", "").strip():
            return usual, "RWARS_MODEL"
        return weights.DEFAULT_MODEL, source

    def _memory(self, warrior: CheckedWarrior, edition: Edition) -> int:
        if type(self.game).recap is Game.recap:
            if warrior.front.memory:
                self.pool.warn(
                    f"{warrior.path}: memory is ignored, since {self.game.name} recalls no "
                    "earlier turns; use notes"
                )
            return 0
        default = 0 if edition == "brief" else DEFAULT_MEMORY
        return default if warrior.front.memory is None else warrior.front.memory

    def _notes(self, warrior: CheckedWarrior) -> int:
        if warrior.front.notes and self.game.prompt_version == 1:
            self.pool.warn(f"{warrior.path}: notes is ignored, since this run began without notes")
            return 0
        return warrior.front.notes or 0

    def _own_model(self, warrior: CheckedWarrior) -> str | None:
        """A name that the user's models file lists is taken as written. Any other is checked."""
        for name in warrior.front.full_model, warrior.front.model:
            if name and self.pool.models_file.lists(name):
                return name
        return warrior.checked_model()

    def _read(self, asked: Requested) -> CheckedWarrior:
        if asked.what is None:
            return CheckedWarrior(Path(name_of(asked.model)), FrontMatter(), "")
        apply_varied(document := document_of(asked.what), asked.varied)
        warrior = read_warrior(document, self.pool.warn)
        is_in_a_roster = document.is_file and not document.path.name.startswith("_")
        meant = is_in_a_roster and _game_meant_by(document.path.parent)
        if meant and meant != self.game.name:
            self.pool.warn(f"{asked.what.parent}: its warriors are for {option('game', meant)}")
            return warrior
        source, figures = warrior.path, [figure.name for figure in self.game.style]
        for key in warrior.front.expect or {}:
            if key not in figures:
                games = [g.name for g in GAMES.values() if any(f.name == key for f in g.style)]
                hint = f"the nearest figure is {nearest(key.lower(), figures)!r}"
                hint = f"that is a figure of {option('game', games[0])}" if games else hint
                self.pool.warn(f"{source}: expect cannot measure {key!r}; {hint}")
        return warrior


def builtin_bot(game: AnyGame, name: str) -> Bot[Json]:
    """The game's bot of this name. Raises InputError if it has none."""
    if name in game.builtin_bots:
        return game.builtin_bots[name]
    others = (
        f", or add {option('game', g.name)}" for g in GAMES.values() if name in g.builtin_bots
    )
    mine = f", or enter bot:{name}.py" * os.path.isfile(f"{name}.py")  # noqa: PTH113
    raise InputError(
        f"bot:{name}: there is no such bot; choose from {', '.join(game.builtin_bots)}"
        + (mine or next(others, ""))
    )


def shipped_roster(game: type[AnyGame]) -> Path:
    """The folder of that game's shipped warriors. Users' games share one."""
    own = shipped("warriors") / ("default" if game.source else game.name)
    return own if own.is_dir() else own.parent


def _embedded_sampling(notes: int) -> dict[str, float]:
    # A reply is an action and perhaps notes, and no character takes more than a token.
    return {"temperature": 0.7, "max_tokens": 32 + min(notes, entrant.MAX_EMBEDDED_NOTES)}


def _game_meant_by(folder: Path) -> str | None:
    games = (g for g in GAMES.values() if shipped_roster(g).resolve() == folder.resolve())
    return next((game.name for game in games), None)


def _check_id(name: object) -> None:
    if name is not None and not (isinstance(name, str) and 0 < len(name.strip()) <= MAX_ID_CHARS):
        raise InputError(f"{name!r:.40}: an id is a string of 1 to {MAX_ID_CHARS} characters")


def numbered(names: list[str]) -> Iterator[str]:
    """`a`, `a-2`, `a-3`, skipping any that is already another entrant's own name."""
    names = [printable(name)[:MAX_ID_CHARS] for name in names]
    taken, seen = set(names), Counter[str]()
    for name in names:
        seen[name] += 1
        if seen[name] == 1:
            yield name
            continue
        while f"{name}-{seen[name]}" in taken:
            seen[name] += 1
        yield f"{name}-{seen[name]}"
