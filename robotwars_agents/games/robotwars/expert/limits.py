"""The matches that the expert was trained on."""

from robotwars_agents.games.robotwars.state import Settings

SIDES = range(4, 13)
LIVES = range(5, 101)
MOST_PLAYERS = 8
IN_WORDS = (
    f"boards of {SIDES[0]} to {SIDES[-1]} squares a side, and life from {LIVES[0]} to {LIVES[-1]}"
)


def is_covered(settings: Settings) -> bool:
    """Whether the expert was trained on this board and life. Any turn limit will do."""
    return settings.width in SIDES and settings.height in SIDES and settings.life in LIVES
