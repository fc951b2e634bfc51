"""The mistakes and losses that `explain` finds in Bot Battle."""

from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from robotwars_agents.games.botbattle.state import Event, Fighter, Observation
from robotwars_agents.games.botbattle.view import DIRECTIONS, Action
from robotwars_agents.games.detectors import Detectors, Loss, Play


class BotBattleDetectors(Detectors[Observation, Event]):
    """Nothing is hidden here, so an action that cannot work is a mistake."""

    mistakes: ClassVar = {
        "blocked": "walked into the edge or a bot",
        "empty_attack": "attacked an empty square",
    }

    def mistake(self, seen: Observation, action: str, *, is_brief: bool) -> str | None:
        me, others, (x, y) = seen["me"], seen["others"], _aimed_at(seen["me"], action)
        nearest = min(others, key=lambda other: _steps(other, me["x"], me["y"]))
        is_beside = _steps(nearest, me["x"], me["y"]) == 1
        # The brief prompt gives the way to the nearest rival, and no square, edge or hit points.
        is_taken = any(not _steps(other, x, y) for other in ([nearest] if is_brief else others))
        is_outside = not (is_brief or (0 <= x < seen["width"] and 0 <= y < seen["height"]))
        is_attack = action.startswith("attack_")
        if is_attack and is_taken:
            return None
        if is_attack and not (is_brief and is_beside):
            return "empty_attack"
        if not is_attack and (is_taken or is_outside):
            return "blocked"
        return None

    def losses(
        self, events: Sequence[Event], latest: Mapping[str, Play[Observation]]
    ) -> Iterator[tuple[str, Loss]]:
        act, *deaths = events
        for name in (death["bot"] for death in deaths):
            if act["type"] == "forfeited":
                yield name, Loss("forfeit", "forfeited for lateness", None)
            else:
                yield name, Loss("struck", f"struck down {_after(latest.get(name))}", act["bot"])


def _after(play: Play[Observation] | None) -> str:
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
