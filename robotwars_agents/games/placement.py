"""Starting squares, for the games in which everyone begins alone somewhere on a grid."""

from collections.abc import Sequence
from itertools import count

from robotwars_agents.errors import USES_FLAGS, InputError
from robotwars_agents.games.chance import Chance


def scatter(
    players: Sequence[str], width: int, height: int, seed: int
) -> dict[str, tuple[int, int]]:
    """A distinct random square for each player."""
    if len(players) > width * height:
        size = f"--size {width}x{height}" if USES_FLAGS.get() else f"{width=} by {height=}"
        raise InputError(
            f"{size} has fewer squares than the {len(players)} players; "
            "enlarge the board or enter fewer"
        )
    chance = Chance(seed, "start")
    placed: dict[int, str] = {}  # by the square's number, counting along the rows
    for name in chance.shuffled(players, "order"):
        draws = (chance.pick(range(width * height), name, attempt) for attempt in count())
        free_square = next(square for square in draws if square not in placed)
        placed[free_square] = name
    return {name: (square % width, square // width) for square, name in placed.items()}
