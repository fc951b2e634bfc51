"""Suite files: which matches an evaluation plays, and what it demands of the results."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from robotwars_agents.errors import USES_FLAGS, InputError, nearest, option
from robotwars_agents.evaluation.design import MAX_MATCHES, Gates
from robotwars_agents.evaluation.kinds import SUITE_FORMATS, Gauntlet
from robotwars_agents.files.folders import shipped
from robotwars_agents.files.text import read_text
from robotwars_agents.files.yaml_mapping import YamlMapping
from robotwars_agents.games import DEFAULT_GAME, game_named, load_game, naming_sources
from robotwars_agents.match.plan import MAX_SEED

DEFAULT_SUITE = "quick"


def _line_up(bots: object) -> object:
    bots = [bots] if isinstance(bots, str) else bots
    return [str(bot).removeprefix("bot:") for bot in bots] if isinstance(bots, list) else bots


class Suite(BaseModel):
    """A checked suite file. docs/evaluating.md describes its keys."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    description: str = ""
    game: str = DEFAULT_GAME
    format: Literal[*SUITE_FORMATS] = Gauntlet.name  # type: ignore[valid-type]
    settings: dict[str, Any] = {}
    opponents: list[Annotated[list[str], BeforeValidator(_line_up), Field(min_length=1)]] = []
    seats: int = Field(default=2, ge=2)
    matches: int = Field(ge=1, le=MAX_MATCHES)
    seed: int = Field(default=1, ge=-MAX_SEED, le=MAX_SEED)
    gates: Gates = Gates()


def load_suite(name: str | None, game: str | None = None) -> Suite:
    """Finds and checks a suite. The default is `quick`, or another game's own."""
    own = game_named(game).name
    path = _find(name or (DEFAULT_SUITE if own == DEFAULT_GAME else own))
    yaml = YamlMapping(read_text(path, 20_000), path, aliases=False)
    yaml.data = {key: value for key, value in yaml.data.items() if value is not None}
    for key in yaml.data:
        if key not in Suite.model_fields:  # Ignoring a misspelt gate would pass everyone.
            known = nearest(key.lower(), Suite.model_fields)
            raise InputError(f"{yaml.place(key)}: unknown key {key!r}; did you mean {known!r}?")
    suite = yaml.validate(Suite)
    if game and game != suite.game:
        fix = f"name none to get {game}'s own"
        raise InputError(f"{option('game')}: this suite is for {suite.game}; {fix}")
    bots = game_named(suite.game, yaml.place("game")).bots
    with naming_sources({key: yaml.place("settings", key) for key in suite.settings}):
        load_game(suite.game, suite.settings)
    if (
        unused := "seats" if SUITE_FORMATS[suite.format].has_opponents else "opponents"
    ) in yaml.data:
        raise InputError(f"{yaml.place(unused)}: a {suite.format} has no {unused}; remove the key")
    for index, line_up in enumerate(suite.opponents):
        for bot in set(line_up) - set(bots):
            place = yaml.place("opponents", str(index))
            raise InputError(f"{place}: there is no bot {bot!r}; choose from {', '.join(bots)}")
    return suite


def _find(name: str) -> Path:
    folders = Path("evals"), shipped("evals")
    by_stem = [folder / f"{name}{suffix}" for folder in folders for suffix in (".yaml", ".yml")]
    for path in Path(name), *by_stem:
        if path.is_file() and (path.suffix.lower() != ".md"):
            return path
    stems = sorted({path.stem for folder in folders for path in folder.glob("*.y*ml")})
    raise InputError(
        f"{name}: there is no such suite; give a YAML file or one of {', '.join(stems)}"
        + ", and put -w before each entrant" * USES_FLAGS.get()
    )
