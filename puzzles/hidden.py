"""Where a duel's rival can be, and the most life it can have, from one turn prompt alone."""

from collections.abc import Iterator
from itertools import pairwise

from robotwars_agents.games.robotwars.actions import Attack, Move, action_of
from robotwars_agents.games.robotwars.board import Square, all_squares, distance, neighbours
from robotwars_agents.games.robotwars.observation import Observation
from robotwars_agents.games.robotwars.state import Robot, Settings, State


def hidden_positions(settings: Settings, seen: Observation) -> Iterator[State]:
    """Every position that fits what the player was told, and perhaps some that do not."""
    me = Robot(at=seen["at"], life=seen["life"], streak=seen["streak"], last=seen["last"])
    [rival] = set(seen["alive"]) - {seen["name"]}
    for square in possible_squares(seen):
        for life in range(most_life(settings, seen, square), 0, -1):
            # Its streak decides only what it claims, which is settled after any death.
            it = Robot(at=square, life=life, streak=1, last=None)
            yield State(
                seed=0,
                played=seen["turn"] - 1,
                robots={seen["name"]: me, rival: it},
                fallen={},
                owned=seen["owned"],
                claimed=seen["claimed"],
                claimed_on=seen["claimed_on"],
            )


def possible_squares(seen: Observation) -> list[Square]:
    """The squares that the rival can be on."""
    size, mine = (seen["width"], seen["height"]), {seen["at"], *_own_ground(seen)}
    if hit := _shot_that_hit(seen):
        return [hit.target]
    if fresh := [square for square in seen["claimed"] if square not in mine]:
        return fresh
    # The loser of a fight goes back or is pushed aside, and either way ends up next to it.
    near = neighbours(seen["at"], *size).values() if _won_a_fight(seen) else all_squares(*size)
    return [square for square in near if square not in mine]


def most_life(settings: Settings, seen: Observation, square: Square) -> int:
    """A robot gains at most 1 a turn, and a step costs it that point and another."""
    mine = _own_ground(seen)
    trail = sorted(seen["claimed_on"].keys() - mine, key=seen["claimed_on"].__getitem__)
    steps = sum(distance(*leg) for leg in pairwise([*trail, square]))
    # Being pushed is a step that can cost only 1, and each push gives the other robot a square.
    most = settings.life + seen["turn"] - 1 - 2 * steps + min(steps, len(mine))
    if hit := _shot_that_hit(seen):
        most -= hit.points
    return min(most, seen["life"] - 1) if _won_a_fight(seen) else most


def _own_ground(seen: Observation) -> set[Square]:
    return {square for square, owner in seen["owned"].items() if owner == seen["name"]}


def _shot_that_hit(seen: Observation) -> Attack | None:
    last = seen["last"]
    shot = action_of(last["action"] or "") if last and last.get("shot") == "hit" else None
    return shot if isinstance(shot, Attack) and shot.target != seen["at"] else None


def _won_a_fight(seen: Observation) -> bool:
    """Whether it stepped into one fight and won, and so has had more life ever since."""
    last = seen["last"]
    if not last or "damage" in last or not isinstance(action_of(last["action"] or ""), Move):
        return False
    return [bout["result"] for bout in last.get("fights", [])] == ["won"]
