"""Suite files: which matches an evaluation plays, and what it demands of the results."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PrivateAttr

from robotwars_agents.errors import USES_FLAGS, InputError, option, suggestion
from robotwars_agents.experiment.planning.puzzle_entries import PuzzleEntry
from robotwars_agents.experiment.spec import MAX_MATCHES, Gates
from robotwars_agents.files.paths import shipped
from robotwars_agents.files.text import printable, read_text
from robotwars_agents.files.yaml_mapping import YamlMapping
from robotwars_agents.games import DEFAULT_GAME
from robotwars_agents.games.experts.ladder import LEVELS, ladder_of
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.games.registry import (
    GameSpec,
    check_player_count,
    find_game,
    game_named,
    load_game,
    naming_sources,
)
from robotwars_agents.match.puzzle import Puzzle
from robotwars_agents.match.setup import MAX_SEED
from robotwars_agents.players.bots.builtin import why_no_ladder
from robotwars_agents.players.grid import varied_value
from robotwars_agents.players.texts.warrior_file import FrontMatter, check_model_name

QUICK_SUITE = "quick"  # the default of the tools
HARD_SUITE = "hard"  # the default of `eval`, `ab` and `improve`
_DEFAULT_MATCHES = 20  # for a user's game, against its bots
_MOST_CHARS = 200_000
_MOST_PUZZLES = 1000
# The keys of a suite that only some formats read.
_OWN_KEYS = {
    "gauntlet": {"opponents", "seats"},
    "tournament": {"seats"},
    "puzzles": {"puzzles"},
    "ladder": set(),
}
_REQUIRED_KEY = {"gauntlet": "matches", "tournament": "matches", "puzzles": "puzzles"}


def _one_or_many(given: object) -> object:
    return given if isinstance(given, list) else [given]


def _line_up(bots: object) -> object:
    if isinstance(bots, str):
        bots = [bots]
    if isinstance(bots, list):
        return [str(bot).removeprefix("bot:") for bot in bots]
    return bots  # Pydantic says what is wrong with anything else.


class Suite(BaseModel):
    """A checked suite file. docs/comparing.md describes its keys."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    description: str = ""
    game: str = DEFAULT_GAME
    format: Literal["gauntlet", "tournament", "puzzles", "ladder"] = "gauntlet"
    settings: dict[str, Any] = {}
    opponents: list[Annotated[list[str], BeforeValidator(_line_up), Field(min_length=1)]] = []
    seats: int | None = Field(default=None, ge=2)  # None is as few as the game allows.
    puzzles: list[PuzzleEntry] = Field(default=[], max_length=_MOST_PUZZLES)
    full_prompt: bool = False
    model: Annotated[list[str], BeforeValidator(_one_or_many)] = []
    vary: dict[str, Annotated[list[Any], BeforeValidator(_one_or_many)]] = {}
    matches: int | None = Field(default=None, ge=1, le=MAX_MATCHES)
    seed: int = Field(default=1, ge=-MAX_SEED, le=MAX_SEED)
    gates: Gates = Gates()
    _name: str = PrivateAttr(default="")
    _checked_puzzles: list[Puzzle] = PrivateAttr(default=[])

    @property
    def name(self) -> str:
        """The stem of the suite's file, or the game's name if there is no file."""
        return self._name or self.game

    @property
    def has_opponents(self) -> bool:
        return self.format in ("gauntlet", "ladder")

    def matches_in(self, game: AnyGame) -> int:
        """How many matches each entrant plays, unless an option overrides that."""
        return self.matches or len(self.puzzles) or ladder_of(game).matches

    @property
    def checked_puzzles(self) -> list[Puzzle]:
        return self._checked_puzzles

    def rivals_in(self, game: AnyGame) -> int:
        """How many seats a single opponent fills, with copies of itself."""
        return (self.seats or game.min_players) - 1

    def line_ups(self, game: AnyGame) -> list[list[str]]:
        """The bots of each line-up. A single bot fills every seat but the entrant's."""
        defaults = [[name] for name, bot in game.builtin_bots.items() if bot.is_default]
        if self.format == "ladder":
            if not (game.expert and game.expert.ladder):
                raise InputError(f"{self.name}: {why_no_ladder(game)}")
            defaults = [[level] for level in LEVELS]
        rivals = self.rivals_in(game)
        line_ups = self.opponents or defaults
        return [bots * rivals if len(bots) == 1 else bots for bots in line_ups]


def load_suite(name: str | None, spec: GameSpec = None) -> Suite:
    """Finds and checks a suite. The default is `quick`, or another game's own."""
    given = find_game(spec)
    if given.source and not name:
        return Suite(game=given.name, matches=_DEFAULT_MATCHES)
    if not name:
        name = QUICK_SUITE if given.name == DEFAULT_GAME else given.name
    path = _find(name)
    yaml = _read_yaml(path, given.name)
    suite = yaml.validate(Suite)
    suite._name = printable(path.stem)
    suite.vary = {key: _as_typed(yaml, key, values) for key, values in suite.vary.items()}
    _check_keys(suite, yaml)
    _take_settings_from_a_record(suite, yaml, path.parent)
    if spec and given.name != suite.game:
        fix = f"leave the suite out to play {given.name}'s own, or put `game: {given.name}` in it"
        raise InputError(f"{option('game')}: this suite is for {suite.game}; {fix}")
    game = given if spec else game_named(suite.game, yaml.place("game"))
    if suite.format == "ladder":
        suite.settings = {**game.ladder_settings, **suite.settings}
    with naming_sources({key: yaml.place("settings", key) for key in suite.settings}):
        rules = load_game(game, suite.settings)
    for index, model in enumerate(suite.model):
        check_model_name(model, yaml.place("model", str(index)), "a suite")
    _check_players(suite, yaml, rules)
    _play_out_puzzles(suite, yaml, rules, path.parent)
    return suite


def name_and_game_of(name: str, chosen_game: str) -> tuple[str, str]:
    """A suite's name, and that of its game. A ladder that names no game is for the chosen one."""
    path = _find(name)
    game = _read_yaml(path, chosen_game).data.get("game", DEFAULT_GAME)
    return printable(path.stem), str(game)


def _read_yaml(path: Path, game: str) -> YamlMapping:
    """A suite file's keys, with those that they imply. Raises InputError for an unknown one."""
    yaml = YamlMapping(read_text(path, _MOST_CHARS), path, aliases=False)
    yaml.data = {key: value for key, value in yaml.data.items() if value is not None}
    for key in yaml.data:
        if key not in Suite.model_fields:  # Ignoring a misspelt gate would pass everyone.
            hint = suggestion(key, Suite.model_fields, "keys")
            raise InputError(f"{yaml.place(key)}: unknown key {key!r}; {hint}")
    if "puzzles" in yaml.data:
        yaml.data.setdefault("format", "puzzles")
    if yaml.data.get("format") == "ladder":  # Every game with a ladder can play the same one.
        yaml.data.setdefault("game", game)
    return yaml


def _check_players(suite: Suite, yaml: YamlMapping, game: AnyGame) -> None:
    """Raises InputError if the suite's seats or line-ups do not fit the game."""
    bots = game.builtin_bots
    # A tournament's seats are cut to the number of its entrants, so it cannot have too many.
    if suite.seats and (suite.has_opponents or suite.seats < game.min_players):
        check_player_count(game, suite.seats, yaml.place("seats"))
    for index, line_up in enumerate(suite.opponents):
        place = yaml.place("opponents", str(index))
        if len(line_up) > 1:  # A single bot fills every seat that the game needs.
            check_player_count(game, 1 + len(line_up), place)
        unknown = set(line_up) - set(bots)
        if unknown:
            bot = min(unknown)
            raise InputError(f"{place}: there is no bot {bot!r}; choose from {', '.join(bots)}")


def _play_out_puzzles(suite: Suite, yaml: YamlMapping, game: AnyGame, folder: Path) -> None:
    """Fills `checked_puzzles`, by playing each entry up to its question."""
    for index, entry in enumerate(suite.puzzles):
        with _in_puzzle(yaml, index):
            puzzle = entry.puzzle(game, folder, f"puzzle-{index + 1}")
            if any(other.name == puzzle.name for other in suite.checked_puzzles):
                raise InputError(f"another puzzle is called {puzzle.name!r}; rename one")
        suite.checked_puzzles.append(puzzle)


def _as_typed(yaml: YamlMapping, key: str, values: list[Any]) -> list[Any]:
    """A sweep's values as `--vary` reads them. YAML reads `no` as false, and 010 as 8."""
    is_a_setting = key in FrontMatter.model_fields and key != "stop"
    typed = []
    for index, value in enumerate(values):
        written = yaml.written("vary", key, str(index))
        if written is None or isinstance(value, str | None):
            typed.append(value)
        elif is_a_setting and isinstance(value, float) and ":" not in written:
            # A setting's 0.50 is a number, while a parameter's 1.10 may be a version.
            typed.append(value)
        else:
            typed.append(varied_value(str(written)))
    return typed


def _check_keys(suite: Suite, yaml: YamlMapping) -> None:
    """Raises InputError for a key that the suite's format does not read, or needs and lacks."""
    of_any_format = {key for keys in _OWN_KEYS.values() for key in keys}
    of_other_formats = of_any_format - _OWN_KEYS[suite.format]
    if unused := min(yaml.data.keys() & of_other_formats, default=None):
        raise InputError(f"{yaml.place(unused)}: a {suite.format} has no {unused}; remove the key")
    required = _REQUIRED_KEY.get(suite.format)
    if required and not getattr(suite, required):
        raise InputError(f"{yaml.place(required)}: {required} is missing")


def _take_settings_from_a_record(suite: Suite, yaml: YamlMapping, folder: Path) -> None:
    """Gives a suite with no settings those of its first puzzle's record, and that record's game.

    A suite that names another game keeps it, with the default settings.
    """
    if suite.puzzles and "settings" not in yaml.data:
        with _in_puzzle(yaml, 0):
            if replay := suite.puzzles[0].replay(folder):
                suite.game = yaml.data.get("game", replay.setup.game)
                suite.settings = replay.setup.settings if suite.game == replay.setup.game else {}


@contextmanager
def _in_puzzle(yaml: YamlMapping, index: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{yaml.place('puzzles', str(index))}: {error}") from None


def is_a_suite(name: str) -> bool:
    """Whether `load_suite` would find a file for this name."""
    return bool(_files_for(name))


def _folders() -> list[Path]:
    return [Path("evals"), shipped("evals")]


def _files_for(name: str) -> list[Path]:
    by_stem = [folder / f"{name}{suffix}" for folder in _folders() for suffix in (".yaml", ".yml")]
    return [
        path for path in (Path(name), *by_stem) if path.is_file() and path.suffix.lower() != ".md"
    ]


def _find(name: str) -> Path:
    if files := _files_for(name):
        return files[0]
    stems = sorted({path.stem for folder in _folders() for path in folder.glob("*.y*ml")})
    message = f"{name}: there is no such suite; give a YAML file or one of {', '.join(stems)}"
    if USES_FLAGS.get():
        message += ", and put -w before each entrant"
    raise InputError(message)
