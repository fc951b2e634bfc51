"""Rock War: two players, no chance, nothing hidden, and many choices a turn."""

from robotwars_agents.games.rockwar.game import RockWar

__all__ = ["RockWar"]
