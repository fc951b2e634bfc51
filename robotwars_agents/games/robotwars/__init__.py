"""RobotWars: everyone acts at once, nobody sees a rival, and the last robot alive wins."""

from robotwars_agents.games.robotwars.game import RobotWars

__all__ = ["RobotWars"]
