"""The mistakes and losses that `explain` finds in Bot Battle."""

from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from robotwars_agents.games.botbattle.state import Event, Fighter, Observation
from robotwars_agents.games.botbattle.view import DIRECTIONS, Action
from robotwars_agents.games.detectors import Detectors, Loss, Play


class BotBattleDetectors(Detectors[Observation, Event]):
    """Bot Battle's detectors. Nothing is hidden, so an action that cannot work is a mistake."""

    mistakes: ClassVar = {
        "blocked": "walked into the edge or a bot",
        "empty_attack": "attacked an empty square",
    }

    def mistake(self, seen: Observation, action: str, *, is_brief: bool) -> str | None:
        me = seen["me"]
        others = seen["others"]
        x, y = _aimed_at(me, action)
        nearest = min(others, key=lambda other: _steps(other, me["x"], me["y"]))
        is_beside = _steps(nearest, me["x"], me["y"]) == 1
        # The brief prompt gives the way to the nearest rival, and no square, edge or hit points.
        known_rivals = [nearest] if is_brief else others
        is_taken = any(_steps(other, x, y) == 0 for other in known_rivals)
        if action.startswith("attack_"):
            is_excused = is_brief and is_beside
            return None if is_taken or is_excused else "empty_attack"
        is_on_grid = 0 <= x < seen["width"] and 0 <= y < seen["height"]
        hits_known_edge = not is_brief and not is_on_grid
        return "blocked" if is_taken or hits_known_edge else None

    def losses(
        self, events: Sequence[Event], latest: Mapping[str, Play[Observation]]
    ) -> Iterator[tuple[str, Loss]]:
        act, *deaths = events
        for death in deaths:
            name = death["bot"]
            if act["type"] == "forfeited":
                yield name, Loss("forfeit", "forfeited for lateness", None)
            else:
                when = _when_struck(latest.get(name))
                yield name, Loss("struck", f"struck down {when}", act["bot"])


def _when_struck(play: Play[Observation] | None) -> str:
    """A phrase for when a bot was struck down, given its last play."""
    if play is None:
        return "before it had acted"
    if play.action is None:
        return "after an invalid reply"
    if play.action == Action.WAIT:
        return "after waiting"
    return "after attacking" if play.action.startswith("attack_") else "after a step"


def _aimed_at(me: Fighter, action: str) -> tuple[int, int]:
    dx, dy = DIRECTIONS.get(Action(action.removeprefix("attack_")), (0, 0))
    return me["x"] + dx, me["y"] + dy


def _steps(fighter: Fighter, x: int, y: int) -> int:
    return abs(fighter["x"] - x) + abs(fighter["y"] - y)
