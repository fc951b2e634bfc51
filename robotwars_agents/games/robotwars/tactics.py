"""Small moves that several bots make."""

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.robotwars.actions import Attack, Move, action_of
from robotwars_agents.games.robotwars.board import Square, coordinates, neighbours, square_at
from robotwars_agents.games.robotwars.observation import Observation


def open_directions(seen: Observation) -> list[str]:
    """The steps that neither a wall nor a rival's ground blocks."""
    me = seen["name"]
    around = neighbours(seen["at"], seen["width"], seen["height"])
    return [way for way, square in around.items() if seen["owned"].get(square, me) == me]


def step(seen: Observation, chance: Chance) -> Move | None:
    """A move to a random neighbour that no rival owns, if there is one."""
    ways = open_directions(seen)
    return Move(chance.pick(ways, "direction")) if ways else None


def any_other_square(seen: Observation, chance: Chance) -> Square:
    """A random square that is not the robot's own."""
    x, y = coordinates(seen["at"])
    width = seen["width"]
    squares = width * seen["height"]
    # With the squares numbered row by row, any offset from 1 up gives another square.
    offset = chance.pick(range(1, squares), "target")
    other = (y * width + x + offset) % squares
    return square_at(other % width, other // width)


def last_target(seen: Observation) -> Square | None:
    """The square that the robot attacked last turn, if it did."""
    action = action_of(seen["last"]["action"] or "") if seen["last"] else None
    return action.target if isinstance(action, Attack) else None
