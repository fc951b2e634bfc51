"""What the players of one match are called now.

A match is reused when its entrants are renamed or swapped, so the names in its record can be old.
"""

from pathlib import Path

from robotwars_agents.experiment.spec import stored_experiment
from robotwars_agents.match.lines import Setup
from robotwars_agents.match.record import MATCHES_FOLDER


def evaluation_of(folder: Path) -> Path | None:
    """The folder of the evaluation that this match's folder is part of, if there is one."""
    parents = folder.absolute().parents
    return parents[1] if parents and parents[0].name == MATCHES_FOLDER else None


def current_names(folder: Path, setup: Setup) -> dict[str, str]:
    """Each player's name by its id: the evaluation's if it still has this match, else its own."""
    if design := stored_experiment(evaluation_of(folder)):
        from robotwars_agents.experiment.kinds import kind_of  # A lone match needs no NumPy.

        key = folder.absolute().name
        matches = (match for one_round in kind_of(design).rounds() for match in one_round)
        for match in (each for each in matches if each.key == key):
            return {player: seat.name for player, seat in match.seats.items()}
    return {player.id: player.name for player in setup.players}
