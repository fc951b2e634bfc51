"""What the players of one match are called now.

A match is reused when its entrants are renamed or swapped, so the names in its record can be old.
"""

from itertools import chain
from pathlib import Path

from robotwars_agents.experiment.spec import Experiment, stored_experiment
from robotwars_agents.match.lines import Setup
from robotwars_agents.match.record import MATCHES_FOLDER


def current_names(folder: Path, setup: Setup) -> dict[str, str]:
    """Each player's name by its id: the evaluation's if it still has this match, else its own."""
    folder = folder.absolute()
    if folder.parent.name == MATCHES_FOLDER:
        experiment = stored_experiment(folder.parents[1])
        if experiment:
            names = _scheduled_names(experiment, folder.name, setup)
            if names is not None:
                return names
    return {player.id: player.name for player in setup.players}


def _scheduled_names(experiment: Experiment, key: str, setup: Setup) -> dict[str, str] | None:
    """The experiment's names for a match's players, or None if it has no match with this key."""
    from robotwars_agents.experiment.schedule import Schedule  # A lone match needs no NumPy.

    schedule = Schedule(experiment)
    # A puzzle keeps its key when it moves to another round, so every round is searched.
    number = None if setup.puzzle or experiment.puzzles else setup.round
    rounds = [schedule.possible_matches(number)] if number else schedule.rounds()
    for match in chain.from_iterable(rounds):
        if match.key == key:
            return {player: seat.name for player, seat in match.seats.items()}
    return None
