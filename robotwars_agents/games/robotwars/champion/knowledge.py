"""What the rules let a robot deduce: where each robot was seen, and the most life it can have.

Nothing here assumes that a rival has habits, so a rival cannot mislead it by changing them.
"""

from typing import TypedDict

from robotwars_agents.games.robotwars.board import Square, distance
from robotwars_agents.games.robotwars.observation import Observation
from robotwars_agents.games.robotwars.tactics import last_target

_GROUND_KEPT = 4
_MISSES_KEPT = 3


class Clues(TypedDict):
    """What is known of one robot."""

    sighting: Square | None  # where a claim, a hit or a fight last showed it
    age: int  # turns since then
    life_then: int  # the most life that it had then
    checks: int  # shots that have missed that square since
    checked: int  # the age of the sighting at the latest of those shots
    ground: list[Square]  # its latest claims, the newest last
    # The most life that it can have in each kind of place, or 0 if it cannot be there.
    on_newest: int
    on_older: int
    arrived: int  # on unowned ground, with a streak of 1
    lingering: int  # on unowned ground, with a streak of 2


class Knowledge(TypedDict):
    """A robot's clues to its rivals, and the clues that it has given them."""

    full_life: int
    given: Clues
    rivals: dict[str, Clues]
    misses: list[Square]  # its latest missed shots, since it last saw a rival


def most_life(clues: Clues) -> int:
    """The most life that the robot can have, wherever it is."""
    return max(clues["on_newest"], clues["on_older"], clues["arrived"], clues["lingering"], 1)


def points_to_kill(seen: Observation, known: Knowledge, *, is_shot: bool) -> int:
    """The points beyond which more would change nothing, or all its life if that is less."""
    strongest = max(map(most_life, known["rivals"].values()), default=1)
    if is_shot:
        strongest += 1  # A rival that rests gains a point before shots land.
    return min(seen["life"], strongest)


def deduce(seen: Observation, known: Knowledge | None) -> Knowledge:
    """The knowledge after this observation."""
    me = seen["name"]
    last = seen["last"]
    if not (known and last):
        unseen = _first_clues(seen["life"])
        rivals = {name: unseen for name in seen["alive"] if name != me}
        return Knowledge(full_life=seen["life"], given=unseen, rivals=rivals, misses=[])
    claims = {seen["owned"][square]: square for square in seen["claimed"]}
    given = _advance(known["given"], claims.get(me), last["turn"])
    rivals = {
        name: _advance(known["rivals"][name], claims.get(name), last["turn"])
        for name in seen["alive"]
        if name != me
    }
    if "damage" in last:
        _note_hit(given, seen["at"], last["damage"])
    if "fights" in last and len(rivals) == 1:
        fight_damage = sum(fight["roll"] for fight in last["fights"])
        for clues in given, *rivals.values():
            _note_fight(clues, seen["at"], fight_damage)
    misses = known["misses"]
    target = last_target(seen)
    if target and last.get("shot") == "miss":
        misses = [*misses, target][-_MISSES_KEPT:]
        for clues in rivals.values():
            _note_miss(clues, target)
    elif target and last.get("shot") == "hit" and len(rivals) == len(known["rivals"]):
        victim = min(rivals.values(), key=lambda clues: _unlikeliness(clues, target))
        points = int(str(last["action"]).split()[-1])
        _note_hit(victim, target, points)
    if any(clues["sighting"] and clues["age"] == 0 for clues in rivals.values()):
        misses = []
    return Knowledge(full_life=known["full_life"], given=given, rivals=rivals, misses=misses)


def _first_clues(life: int) -> Clues:
    return Clues(
        sighting=None,
        age=0,
        life_then=life,
        checks=0,
        checked=0,
        ground=[],
        on_newest=0,
        on_older=0,
        arrived=life,
        lingering=0,
    )


def _advance(before: Clues, claim: Square | None, turn: int) -> Clues:
    """The clues one turn on. A rest gains a point, a step costs one, and a claim is public."""
    clues = before.copy()
    if claim:
        clues["ground"] = [*before["ground"], claim][-_GROUND_KEPT:]
        clues["on_newest"] = (before["lingering"] or most_life(before)) + 1
        clues["on_older"] = clues["arrived"] = clues["lingering"] = 0
        _note_sighting(clues, claim)
        return clues
    clues["age"] += 1
    arrived = before["arrived"]
    after_a_step = most_life(before) - 1
    squares_owned = len(before["ground"])
    clues["on_newest"] = clues["on_older"] = 0
    if squares_owned:
        rested = before["on_newest"] + 1 if before["on_newest"] else 0
        elsewhere = max(before["on_older"], arrived, before["lingering"], 1)
        clues["on_newest"] = max(rested, elsewhere - 1)
    if squares_owned > 1:
        rested = before["on_older"] + 1 if before["on_older"] else 0
        clues["on_older"] = max(rested, after_a_step)
    if turn == 1:  # Streaks begin at 0, so a first rest leaves a streak of 1.
        clues["arrived"] = arrived + 1
    else:
        clues["arrived"] = after_a_step
        clues["lingering"] = arrived + 1 if arrived else 0
    return clues


def _note_sighting(clues: Clues, square: Square) -> None:
    clues["sighting"] = square
    clues["life_then"] = most_life(clues)
    clues["age"] = clues["checks"] = clues["checked"] = 0


def _note_hit(clues: Clues, square: Square, damage: int) -> None:
    if square in clues["ground"]:
        clues["arrived"] = clues["lingering"] = 0
    if square not in clues["ground"][-1:]:
        clues["on_newest"] = 0
    if square not in clues["ground"][:-1]:
        clues["on_older"] = 0
    _note_damage(clues, damage)
    _note_sighting(clues, square)


def _note_fight(clues: Clues, near: Square, damage: int) -> None:
    _note_damage(clues, damage)
    if clues["age"]:  # A winner has just been seen claiming the square.
        _note_sighting(clues, near)
        clues["age"] = 1


def _note_damage(clues: Clues, damage: int) -> None:
    for place in "on_newest", "on_older", "arrived", "lingering":
        if clues[place]:
            clues[place] = max(clues[place] - damage, 1)


def _note_miss(clues: Clues, square: Square) -> None:
    if square == clues["sighting"]:
        clues["checks"] += 1
        clues["checked"] = clues["age"]
    if clues["ground"][-1:] == [square]:
        clues["on_newest"] = 0
    if clues["ground"][:-1] == [square]:
        clues["on_older"] = 0


def _unlikeliness(clues: Clues, square: Square) -> float:
    """A sort key for how unlikely a rival is to be on this square. Lower is likelier."""
    if square in clues["ground"]:
        return -1
    if not clues["sighting"]:
        return 1.5  # between a rival seen one step away and a rival seen two steps away
    steps = distance(clues["sighting"], square)
    return steps if steps <= clues["age"] else float("inf")
