"""What the players of one match are called now.

A match is reused when its entrants are renamed or swapped, so the names in its record can be old.
"""

from itertools import chain
from pathlib import Path

from robotwars_agents.experiment.spec import stored_experiment
from robotwars_agents.match.lines import Setup
from robotwars_agents.match.record import MATCHES_FOLDER


def current_names(folder: Path, setup: Setup) -> dict[str, str]:
    """Each player's name by its id: the evaluation's if it still has this match, else its own."""
    folder = folder.absolute()
    experiment = folder.parent.name == MATCHES_FOLDER and stored_experiment(folder.parents[1])
    if experiment:
        from robotwars_agents.experiment.schedule import Schedule  # A lone match needs no NumPy.

        schedule = Schedule(experiment)
        # A puzzle keeps its key when it moves to another round.
        number = None if setup.puzzle or experiment.puzzles else setup.round
        candidates = chain.from_iterable(
            [schedule.possible_matches(number)] if number else schedule.rounds()
        )
        if match := next((each for each in candidates if each.key == folder.name), None):
            return {player: seat.name for player, seat in match.seats.items()}
    return {player.id: player.name for player in setup.players}
