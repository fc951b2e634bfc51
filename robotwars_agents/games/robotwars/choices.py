"""What a person can click. Walking into a wall and shooting off the board are left to typists."""

from collections.abc import Iterator

from robotwars_agents.games.choices import Choice
from robotwars_agents.games.robotwars.board import neighbours, square_at
from robotwars_agents.games.robotwars.observation import Observation
from robotwars_agents.games.robotwars.spectator import cell_of
from robotwars_agents.games.robotwars.state import Settings


def choices(settings: Settings, seen: Observation) -> Iterator[Choice]:
    yield Choice("STAY", ("Stay",))
    for way, square in neighbours(seen["at"], settings.width, settings.height).items():
        yield Choice(f"MOVE {way}", ("Move", cell_of(settings, square)))
    for square in (square_at(x, y) for x in range(settings.width) for y in range(settings.height)):
        yield Choice(f"ATTACK {square}", ("Attack", cell_of(settings, square)), seen["life"])
    yield Choice("DEFEND", ("Defend",), seen["life"])
