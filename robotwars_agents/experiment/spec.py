"""An evaluation or comparison with everything resolved, as `evaluation.jsonl` stores it.

The file gains a line whenever the experiment changes, and the last one counts.
"""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, model_validator

from robotwars_agents.games.experts.ladder import LEVELS
from robotwars_agents.match.lines import Conditions
from robotwars_agents.match.migration.folders import entrant_as_keyed
from robotwars_agents.match.puzzle import Puzzle
from robotwars_agents.match.record import EVALUATION_FILE, append_line, has_lines, read_lines
from robotwars_agents.models.limits import Spend
from robotwars_agents.options import Requirement
from robotwars_agents.players.entrant import Entrant, EntrantContext
from robotwars_agents.players.kinds import StoredEntrant

FORMAT = 4
MAX_MATCHES = 1_000_000
SEEDS_IN_A_RANGE = 1_000_000_000

Share = Annotated[float, Field(ge=0, le=1)]


ConditionName = Literal["game_version", "grammar_version", "prompt_version", "reask"]
Measure = Literal["score", "level", "difference"]


class Gates(BaseModel):
    """What every entrant must achieve."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    min_score: Share | None = None
    max_invalid_rate: Share | None = None
    faithful: bool = False


class Baseline(BaseModel):
    """An earlier evaluation's scores, by entrant and then by round."""

    scores: dict[str, dict[int, Share]]
    luck: dict[str, dict[int, float]] = {}  # what was taken out of them
    missing: list[str] = []  # its entrants that are not entered now


class KeyedEntrant(BaseModel):
    """An entrant, and a digest of all that decides how it plays."""

    player: StoredEntrant
    key: str


class Experiment(Conditions):
    """Entrants, the cases that they play, and when to stop.

    The cases are `puzzles`, or seeds against `opponents`, or with neither seeds against each other.
    """

    format: int = FORMAT
    kind: Literal["gauntlet", "tournament", "puzzles", "ab", "ab-puzzles"]
    suite: str = ""  # its name, if it has one
    matches: int = Field(ge=1, le=MAX_MATCHES)  # for each entrant; in a comparison, the most pairs
    entrants: list[KeyedEntrant] = Field(min_length=1)
    opponents: list[list[KeyedEntrant]] = []  # line-ups
    is_ladder: bool = False  # On a ladder `opponents` are the rungs. An entrant meets the nearest.
    puzzles: list[Puzzle] = []
    tables_share_seeds: bool = False  # whether a tournament's round is all played on one seed
    value_function: str | None = None  # what measures luck, where the opponents allow that
    first_seed: int = Field(default=0, ge=0)  # Its rounds' seeds are in the range that starts here.
    seats: int = Field(default=2, ge=2)
    gates: Gates = Gates()
    margin: float = Field(default=0.1, gt=0, lt=1)
    fail_if_worse: bool = False
    require: Requirement | None = None
    waits_out_luck: bool = False  # whether a verdict waits while a side's luck is in doubt
    baseline: Baseline | None = None
    uncounted: Spend = Spend()  # With `add`, what was spent before, which its caps leave out.
    overrides_models: bool = False  # whether a model was given for every warrior
    differences: list[str] = []
    notes: list[str] = []
    # By key, the folders of any of its matches that a newer experiment has set aside.
    superseded: dict[str, str] = Field(default={}, exclude=True)

    @model_validator(mode="after")
    def _has_its_cases(self) -> Self:
        needs_puzzles = "puzzles" in self.kind
        needs_opponents = self.kind in ("gauntlet", "ab")
        if bool(self.puzzles) != needs_puzzles or bool(self.opponents) != needs_opponents:
            raise ValueError("its puzzles or its opponents do not fit its kind")
        if self.is_ladder and len(self.opponents) != len(LEVELS):
            raise ValueError("its opponents are not the rungs of a ladder")
        return self

    @property
    def is_tournament(self) -> bool:
        return self.kind == "tournament"

    @property
    def has_gate(self) -> bool:
        return bool(self.gates != Gates() or self.baseline or self.require or self.fail_if_worse)

    @property
    def measures_luck(self) -> bool:
        """Whether its scores have luck taken out, and so are not confined to 0 to 1."""
        return any(map(self.luck_measure_against, self.opponents))

    def luck_measure_against(self, line_up: Sequence[KeyedEntrant]) -> str | None:
        """The name of today's expert, if it is to measure luck against this line-up.

        Luck can be measured only if every opponent is a built-in bot.
        """
        if not (self.value_function and line_up and all(each.player.builtin for each in line_up)):
            return None
        expert = self.load_game().expert
        if expert and expert.luck and expert.can_judge(1 + len(line_up)):
            return expert.name
        return None

    @property
    def conditions(self) -> dict[str, int | None]:
        """The part of its `schedule_digest` in which a later evaluation may differ from it."""
        return self.model_dump(include=set(get_args(ConditionName)))

    @property
    def noun(self) -> str:
        """What messages call it. An experiment may replace only one that has the same noun."""
        return "a comparison" if self.stops_at_verdict else "an evaluation"

    @property
    def measure(self) -> Measure:
        """The figure that it is played to find."""
        if self.stops_at_verdict:
            return "difference"
        return "level" if self.is_ladder else "score"

    @property
    def stops_at_verdict(self) -> bool:
        return self.kind.startswith("ab")

    @property
    def players(self) -> list[Entrant]:
        everyone = [*self.entrants, *(rival for line_up in self.opponents for rival in line_up)]
        return [entrant.player for entrant in everyone]


class Part(NamedTuple):
    """One experiment of a plan, and the folder that it is played in."""

    experiment: Experiment
    out: Path | None


class Plan(NamedTuple):
    """What one run plays under its caps: an experiment, or a league with one for each suite."""

    parts: list[Part]
    out: Path | None
    is_league: bool = False

    @classmethod
    def of(cls, experiment: Experiment, out: Path | None) -> Self:
        return cls([Part(experiment, out)], out)

    @property
    def players(self) -> list[Entrant]:
        return [player for part in self.parts for player in part.experiment.players]


_EXPERIMENT = TypeAdapter(Experiment)


def stored_experiment(folder: Path | None) -> Experiment | None:
    """The experiment in this folder, if it holds one."""
    experiments = stored_experiments(folder)
    return experiments[-1] if experiments else None


def stored_experiments(folder: Path | None) -> list[Experiment]:
    """Every experiment that this folder has had, oldest first."""
    if not folder:
        return []
    path = folder / EVALUATION_FILE
    if not has_lines(path):
        return []
    return list(read_lines(path, _EXPERIMENT, FORMAT))


def store_experiment(experiment: Experiment, folder: Path, *, is_new: bool = False) -> None:
    """Adds the experiment to the folder's file, if it is new or differs from the last one there."""
    earlier = None if is_new else stored_experiment(folder)
    if earlier and earlier.model_dump() == experiment.model_dump():
        return
    append_line(folder / EVALUATION_FILE, experiment)


def digest(value: object) -> str:
    """A short hash of a JSON value."""
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def schedule_digest(experiment: Experiment) -> str:
    """A digest of all that decides an evaluation's matches, except who enters and how many."""
    fixed = {"game", "settings", "seed", "first_seed", "reask", "kind", "puzzles"}
    fixed |= {"game_version", "grammar_version", "prompt_version"}
    if experiment.game_source:
        fixed.add("game_source")
    if experiment.is_ladder:
        fixed.add("is_ladder")
    opponents = [[each.key for each in line_up] for line_up in experiment.opponents]
    return digest([experiment.model_dump(mode="json", include=fixed), opponents])


def keyed(players: Iterable[Entrant], context: EntrantContext) -> list[KeyedEntrant]:
    """Gives each player its key.

    Identical players get different keys, since sharing matches would hide how a model varies.
    """
    seen: Counter[str] = Counter()
    entrants = []
    for player in players:
        content = digest(entrant_as_keyed(player.identity(context)))
        entrants.append(KeyedEntrant(player=player, key=digest([content, seen[content]])))
        seen[content] += 1
    return entrants


def as_opponents(
    players: Iterable[Entrant], context: EntrantContext, entrants: list[KeyedEntrant]
) -> list[KeyedEntrant]:
    """Gives each opponent its key and its name.

    An opponent that is also an entrant takes that entrant's name, and no other opponent may.
    """
    names = {entrant.key: entrant.player.id for entrant in entrants}
    opponents = []
    for player in players:
        [opponent] = keyed([player], context)
        name = player.builtin.name if player.builtin else player.id
        while name in names.values():
            name += " (opponent)"
        opponent.player = player.model_copy(update={"id": names.get(opponent.key, name)})
        opponents.append(opponent)
    return opponents
