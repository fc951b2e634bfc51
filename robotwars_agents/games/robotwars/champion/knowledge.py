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
    checked: int  # its age at the latest of them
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
    misses: list[Square]  # its latest, since the last sighting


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
    me, last = seen["name"], seen["last"]
    if not (known and last):
        unseen = _unseen(seen["life"])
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
        _hit(given, seen["at"], last["damage"])
    if "fights" in last and len(rivals) == 1:
        for clues in given, *rivals.values():
            _fought(clues, seen["at"], sum(fight["roll"] for fight in last["fights"]))
    misses = known["misses"]
    if (target := last_target(seen)) and last.get("shot") == "miss":
        misses = [*misses, target][-_MISSES_KEPT:]
        for clues in rivals.values():
            _missed(clues, target)
    elif target and last.get("shot") == "hit" and len(rivals) == len(known["rivals"]):
        victim = min(rivals.values(), key=lambda clues: _steps_from(clues, target))
        _hit(victim, target, int(str(last["action"]).split()[-1]))
    if any(clues["sighting"] and not clues["age"] for clues in rivals.values()):
        misses = []
    return Knowledge(full_life=known["full_life"], given=given, rivals=rivals, misses=misses)


def _unseen(life: int) -> Clues:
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
    newest, older, arrived = before["on_newest"], before["on_older"], before["arrived"]
    if claim:
        life = (before["lingering"] or most_life(before)) + 1
        clues["ground"] = [*before["ground"], claim][-_GROUND_KEPT:]
        clues["on_newest"], clues["on_older"], clues["arrived"], clues["lingering"] = life, 0, 0, 0
        _sighted(clues, claim)
        return clues
    clues["age"] += 1
    stepped, owns = most_life(before) - 1, len(before["ground"])
    roaming = max(arrived, before["lingering"], 1)
    clues["on_newest"] = max(newest and newest + 1, older - 1, roaming - 1) if owns else 0
    clues["on_older"] = max(older and older + 1, stepped) if owns > 1 else 0
    if turn == 1:  # Streaks begin at 0, so a first rest leaves a streak of 1.
        clues["arrived"] = arrived + 1
    else:
        clues["arrived"], clues["lingering"] = stepped, arrived and arrived + 1
    return clues


def _sighted(clues: Clues, square: Square) -> None:
    clues["sighting"], clues["life_then"] = square, most_life(clues)
    clues["age"] = clues["checks"] = clues["checked"] = 0


def _hit(clues: Clues, square: Square, damage: int) -> None:
    if square in clues["ground"]:
        clues["arrived"] = clues["lingering"] = 0
    if square not in clues["ground"][-1:]:
        clues["on_newest"] = 0
    if square not in clues["ground"][:-1]:
        clues["on_older"] = 0
    _hurt(clues, damage)
    _sighted(clues, square)


def _fought(clues: Clues, near: Square, damage: int) -> None:
    _hurt(clues, damage)
    if clues["age"]:  # A winner has just been seen claiming the square.
        _sighted(clues, near)
        clues["age"] = 1


def _hurt(clues: Clues, damage: int) -> None:
    for place in "on_newest", "on_older", "arrived", "lingering":
        clues[place] = clues[place] and max(clues[place] - damage, 1)


def _missed(clues: Clues, square: Square) -> None:
    if square == clues["sighting"]:
        clues["checks"], clues["checked"] = clues["checks"] + 1, clues["age"]
    if clues["ground"][-1:] == [square]:
        clues["on_newest"] = 0
    if clues["ground"][:-1] == [square]:
        clues["on_older"] = 0


def _steps_from(clues: Clues, square: Square) -> float:
    """Ranks the rivals by how likely each is to be on this square. Lower is likelier."""
    if square in clues["ground"]:
        return -1
    if not clues["sighting"]:
        return 1.5
    steps = distance(clues["sighting"], square)
    return steps if steps <= clues["age"] else float("inf")
