"""The matches of each stage, as the experiments of ordinary evaluations in subfolders."""

from typing import Any, NamedTuple

from robotwars_agents.experiment.differences import differences
from robotwars_agents.experiment.spec import SEEDS_IN_A_RANGE, Experiment, KeyedEntrant, digest
from robotwars_agents.experiment.statistics.ladder import rungs_near
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.experts.ladder import ladder_of
from robotwars_agents.improvement.record import Task
from robotwars_agents.match.record import STAGE_FOLDERS

SEARCH, SELECTION, UNSEEN, CONFIRMATION = STAGE_FOLDERS

_PLACEMENT_MATCHES = 8


class Stage(NamedTuple):
    """Some matches to play, and their subfolder."""

    folder: str
    experiment: Experiment


def placement(task: Task) -> Stage:
    """The matches in which the original climbs a ladder far enough to show which rungs suit it."""
    experiment = _stage_experiment(
        task,
        SELECTION,
        entrants=[_entrant(task, task.personality)],
        matches=_PLACEMENT_MATCHES,
        seed=Chance(task.experiment.seed, "placement").draw() % SEEDS_IN_A_RANGE,
    )
    return Stage(f"{SELECTION}/ladder", experiment)


def on_rungs_near(task: Task, level: float) -> Task:
    """The task with the rungs near a level as its opponents, so that every draft meets the same."""
    experiment = task.experiment
    rungs = dict.fromkeys(rungs_near(level, ladder_of(experiment.load_game())))
    fixed = {"is_ladder": False, "opponents": [experiment.opponents[rung - 1] for rung in rungs]}
    return task.model_copy(update={"experiment": experiment.model_copy(update=fixed)})


def batch(task: Task, number: int, side: str, text: str) -> Stage:
    """One proposal's batch. It has new seeds, and takes the opponents that are next in turn."""
    opponents = task.experiment.opponents
    shift = (number - 1) * task.sizes.batch % len(opponents)
    experiment = _stage_experiment(
        task,
        SEARCH,
        entrants=[_entrant(task, text)],
        opponents=opponents[shift:] + opponents[:shift],
        matches=task.sizes.batch,
        seed=Chance(task.experiment.seed, "batch").draw(number) % SEEDS_IN_A_RANGE,
    )
    return Stage(f"{SEARCH}/{number}-{side}", experiment)


def selection(task: Task, number: int, text: str) -> Stage:
    """The selection matches, which are the same for the original and every draft that is kept."""
    experiment = _stage_experiment(
        task, SELECTION, entrants=[_entrant(task, text)], matches=task.sizes.selection
    )
    return Stage(f"{SELECTION}/{number}", experiment)


def unseen(task: Task, finalist: str) -> Stage:
    """The original and the finalist against the bots that the search never met."""
    sides = _sides(task, finalist)
    experiment = _stage_experiment(
        task, UNSEEN, entrants=sides, opponents=task.unseen, matches=task.sizes.unseen
    )
    return Stage(UNSEEN, experiment)


def confirmation(task: Task, finalist: str) -> Stage:
    """An ordinary `ab` of the original and the finalist."""
    sides = _sides(task, finalist)
    a, b = sides
    changed = differences(a.player, b.player)
    experiment = _stage_experiment(
        task, CONFIRMATION, kind="ab", entrants=sides, differences=changed
    )
    return Stage(CONFIRMATION, experiment)


def _stage_experiment(task: Task, stage: str, **changes: Any) -> Experiment:
    first_seed = (1 + STAGE_FOLDERS.index(stage)) * SEEDS_IN_A_RANGE  # No two stages share a seed.
    fixed = {"kind": "gauntlet", "first_seed": first_seed, "notes": []}
    return task.experiment.model_copy(update=fixed | changes)


def _sides(task: Task, finalist: str) -> list[KeyedEntrant]:
    return [
        _entrant(task, task.personality, "A: original"),
        _entrant(task, finalist, "B: finalist"),
    ]


def _entrant(task: Task, text: str, name: str | None = None) -> KeyedEntrant:
    """The original with this personality. Whatever it says, only the system prompt differs."""
    player = task.original.with_personality(text, task.rules)
    player.id = name or task.original.id
    return KeyedEntrant(player=player, key=digest([task.experiment.entrants[0].key, text]))
