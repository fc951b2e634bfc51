"""What the expert remembers of a match: the champion's deductions, and signs of rivals' habits."""

from typing import TypedDict

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.robotwars.champion.knowledge import Knowledge, deduce
from robotwars_agents.games.robotwars.observation import Observation
from robotwars_agents.games.robotwars.tactics import last_target


class Claims(TypedDict):
    """When one rival has claimed ground."""

    count: int
    first: int
    latest: int
    gap: int  # turns between the latest two


class History(TypedDict):
    """What a robot remembers of a match. A turn of 0 means that the thing has not happened."""

    known: Knowledge
    rivals_at_first: int
    claims: dict[str, Claims]
    last_death: int
    times_shot: int  # not counting return fire
    last_shot: int
    last_damage: int
    hits: int
    return_fire: int  # the damage that it took when it last hit a rival
    misses_in_a_row: int
    fresh_claims_hit: int
    fresh_claims_missed: int
    idle_defences: int  # defences in which nobody fired at it


NO_CLAIMS = Claims(count=0, first=0, latest=0, gap=0)


def remember(seen: Observation, before: History | None, chance: Chance) -> History:
    """The history after this observation."""
    # Among rivals that look alike, the first is the target. Shuffling favours no seat.
    if len(seen["alive"]) > 2:
        seen = seen.copy()
        seen["alive"] = chance.shuffled(seen["alive"], "rivals")
    last = seen["last"]
    if not (before and last):
        return _blank(seen)
    history = before.copy()
    history["known"] = deduce(seen, before["known"])
    turn = last["turn"]
    damage = last.get("damage", 0)
    if len(history["known"]["rivals"]) < len(before["known"]["rivals"]):
        history["last_death"] = turn
    for square in seen["claimed"]:
        history["claims"] = _with_claim(history["claims"], seen["owned"][square], turn)
    if last.get("shot") == "hit":
        history["hits"] += 1
        history["return_fire"] = damage
        history["misses_in_a_row"] = 0
    elif damage:
        history["times_shot"] += 1
        history["last_shot"] = turn
        history["last_damage"] = damage
    elif (last["action"] or "").startswith("DEFEND"):
        history["idle_defences"] += 1
    if last.get("shot") == "miss":
        history["misses_in_a_row"] += 1
    if _shot_at_fresh_claim(seen, before["known"]):
        if last.get("shot") == "hit":
            history["fresh_claims_hit"] += 1
        else:
            history["fresh_claims_missed"] += 1
    return history


def _blank(seen: Observation) -> History:
    return History(
        known=deduce(seen, None),
        rivals_at_first=len(seen["alive"]) - 1,
        claims={},
        last_death=0,
        times_shot=0,
        last_shot=0,
        last_damage=0,
        hits=0,
        return_fire=0,
        misses_in_a_row=0,
        fresh_claims_hit=0,
        fresh_claims_missed=0,
        idle_defences=0,
    )


def _with_claim(claims: dict[str, Claims], owner: str, turn: int) -> dict[str, Claims]:
    earlier = claims.get(owner, NO_CLAIMS)
    updated = Claims(
        count=earlier["count"] + 1,
        first=earlier["first"] or turn,
        latest=turn,
        gap=turn - earlier["latest"],
    )
    return claims | {owner: updated}


def _shot_at_fresh_claim(seen: Observation, known_then: Knowledge) -> bool:
    target = last_target(seen)
    if target is None:
        return False
    return any(
        clues["age"] == 0 and clues["sighting"] == target and target in clues["ground"]
        for clues in known_then["rivals"].values()
    )
