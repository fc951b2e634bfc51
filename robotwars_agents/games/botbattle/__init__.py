"""Bot Battle: everyone sees everything, and they act one at a time in a shuffled order."""

from robotwars_agents.games.botbattle.game import BotBattle

__all__ = ["BotBattle"]
