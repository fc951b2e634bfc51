"""The placings for `opening=drawn`. They are part of the rules, since records depend on them."""

import json
from functools import cache
from importlib.resources import files

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.rockwar.position import Position
from robotwars_agents.games.rockwar.settings import Settings
from robotwars_agents.games.rockwar.state import Cell

# The book of openings is used only if these settings have their standard values.
_BOOK_SETTINGS = "width", "height", "obelisk_size", "setup_scouts"


def drawn_opening(position: Position, seed: int) -> list[Cell]:
    """The scouts' cells, in the order of placing. On the standard board, the opening is even."""
    rules = position.rules
    chance = Chance(seed, "opening")
    standard = Settings()
    if all(getattr(rules, name) == getattr(standard, name) for name in _BOOK_SETTINGS):
        return chance.pick(_book()).split()
    return chance.shuffled(list(position.map.cells))[: 2 * rules.setup_scouts]


@cache
def _book() -> list[str]:
    book: list[str] = json.loads((files(__package__) / "openings.json").read_bytes())
    return book
