"""The strongest baseline: it baits shooters, tracks settlers, and fires when it can afford to."""

from typing import TypedDict

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.robotwars import tracking
from robotwars_agents.games.robotwars.actions import Action, Attack, Defend, Stay
from robotwars_agents.games.robotwars.board import Square
from robotwars_agents.games.robotwars.observation import Observation
from robotwars_agents.games.robotwars.state import STREAK_TO_OWN
from robotwars_agents.games.robotwars.tactics import any_other_square, last_target, step

_WORTH_A_SHOT = 0.1  # Below these odds, the point of life from resting is worth more.
_WELL_RESTED = 1.25  # times the starting life


class _Rival(TypedDict):
    guesses: list[tracking.Guess]
    sting: int  # the most that it could fire back, if it has been defending all along


class _Notes(TypedDict):
    full_life: int
    rivals: dict[str, _Rival]


def hunter(seen: Observation, notes: _Notes | None, chance: Chance) -> tuple[str, _Notes]:
    """Updates what the hunter has inferred of each rival, and then chooses."""
    notes = _update_notes(seen, notes or _Notes(full_life=seen["life"], rivals={}))
    return str(_choose(seen, notes, chance)), notes


def _update_notes(seen: Observation, notes: _Notes) -> _Notes:
    last = seen["last"]
    target = last_target(seen)
    has_hit = bool(last and last.get("shot") == "hit")
    # At worst, a rival rests until it owns a square, and defends from then on.
    unknown = _Rival(guesses=[], sting=notes["full_life"] + 2 * STREAK_TO_OWN + 1)
    before = {
        name: notes["rivals"].get(name, unknown) for name in seen["alive"] if name != seen["name"]
    }
    ahead = {name: tracking.advance(rival["guesses"], seen, name) for name, rival in before.items()}
    victim = None
    # If a rival has just died, it may be the one that was hit.
    nobody_died = len(before) == len(notes["rivals"])
    if target and has_hit and ahead and nobody_died:
        victim = max(ahead, key=lambda name: tracking.odds(ahead[name]).get(target, 0))
    claims = {seen["owned"][square]: square for square in seen["claimed"]}

    rivals = {}
    for name, rival in before.items():
        if name in claims:
            guesses = tracking.sighted(ahead[name], claims[name], claiming=True)
        elif name == victim and target:
            guesses = tracking.sighted(ahead[name], target, claiming=False)
        else:
            guesses = tracking.unsighted(ahead[name], seen, None if has_hit else target)
        # Defending costs a point a turn, and a hit shows exactly what the rival fires back.
        sting = last.get("damage", 0) if last and name == victim else rival["sting"] - 1
        rivals[name] = _Rival(guesses=guesses, sting=sting)
    return _Notes(full_life=notes["full_life"], rivals=rivals)


def _choose(seen: Observation, notes: _Notes, chance: Chance) -> Action:
    life = seen["life"]
    last = seen["last"]
    can_bait = _can_bait(seen, notes)
    just_claimed = seen["at"] in seen["claimed"]
    if just_claimed and can_bait:
        return Defend(life)
    is_exposed = just_claimed or bool(last and "damage" in last)
    about_to_claim = seen["streak"] >= STREAK_TO_OWN - 1 and seen["at"] not in seen["owned"]
    must_move = is_exposed or (about_to_claim and not can_bait)
    if must_move and life > 1:
        away = step(seen, chance)
        if away:
            return away
    target, odds = _best_shot(seen, notes)
    if target and odds >= _WORTH_A_SHOT:
        return Attack(target, life)
    if life >= _WELL_RESTED * notes["full_life"] + 2 * STREAK_TO_OWN:
        return Attack(target or any_other_square(seen, chance), life)
    return Stay()


def _can_bait(seen: Observation, notes: _Notes) -> bool:
    """Whether the hunter can afford to show itself, and to defend against the shot that follows.

    One rival that has spent its turns shooting cannot kill a rested robot in one shot, and dies of
    the counter-fire. Two can, so in a crowd the hunter stays hidden.
    """
    life_when_seen = seen["life"]
    if seen["streak"] < STREAK_TO_OWN:
        life_when_seen += 1  # It rests at least once more before it claims the square.
    return len(notes["rivals"]) == 1 and life_when_seen > notes["full_life"]


def _best_shot(seen: Observation, notes: _Notes) -> tuple[Square | None, float]:
    """The square most likely to be worth a shot: a hit that cannot draw fatal counter-fire."""
    worth: dict[Square, float] = {}
    # Nothing has been claimed yet in the turn that is being looked ahead to.
    coming: Observation = {**seen, "claimed": []}
    for name, rival in notes["rivals"].items():
        # In a crowd, surviving the counter-fire is not enough: the others are still there.
        spare = seen["life"] if len(notes["rivals"]) == 1 else seen["life"] // 2
        sign = 1 if rival["sting"] < spare else -1
        guesses = tracking.advance(rival["guesses"], coming, name)
        for square, odds in tracking.odds(guesses).items():
            worth[square] = worth.get(square, 0) + sign * odds
    worth.pop(seen["at"], None)
    best = max(worth, key=worth.__getitem__, default=None)
    if best and worth[best] > 0:
        return best, worth[best]
    return None, 0
