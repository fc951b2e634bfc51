"""Sorts any action into a kind, and any position into a situation, with words for both."""

from robotwars_agents.games.robotwars.actions import Attack, Defend, Move, Stay, action_of
from robotwars_agents.games.robotwars.board import on_board
from robotwars_agents.games.robotwars.champion.knowledge import most_life, points_to_kill
from robotwars_agents.games.robotwars.champion.situation import Situation, Tactic
from robotwars_agents.games.robotwars.state import STREAK_TO_OWN

# Each kind has two phrases: one that describes a player, and one that advises it.
# The first ten kinds are the tactics, in their order.
PHRASES = {
    "rest": ("rests", "Resting"),
    "defend": ("defends", "Defending with all its life"),
    "step home": ("steps onto its own ground", "Stepping onto its own ground"),
    "step away": ("steps away", "Stepping away"),
    "step around": ("steps but stays near where it was seen", "Stepping but staying near"),
    "shoot sighting": (
        "shoots where a rival was last seen",
        "Shooting where a rival was last seen",
    ),
    "shoot near": (
        "shoots next to where a rival was last seen",
        "Shooting next to where a rival was last seen",
    ),
    "shoot far": (
        "shoots two steps from where a rival was last seen",
        "Shooting two steps from where a rival was last seen",
    ),
    "shoot ground": ("shoots at a rival's older ground", "Shooting at a rival's older ground"),
    "shoot anywhere": ("shoots where no clue points", "Shooting at a random square"),
    # The expert never plays these.
    "shoot again": ("shoots again at a square that it has just missed, with no clue to it", ""),
    "shoot own ground": ("shoots at its own ground, where no rival can be", ""),
    "weak aimed shot": ("shoots at a sighting with too few points to be sure of a kill", ""),
    "weak shot": ("shoots with too few points to be sure of a kill", ""),
    "weak defence": ("defends with too few points to be sure of a kill", ""),
    "blocked": ("walks into a wall or onto a rival's ground", ""),
    "self harm": ("shoots itself or off the board", ""),
    "fatal": ("spends the last of its life", ""),
    "invalid": ("gives an invalid reply", ""),
}
KINDS = tuple(PHRASES)
TACTIC_KINDS = KINDS[: len(Tactic)]
WHEN_IT_SHOOTS = "When it shoots"
WHEN_IT_MOVES = "When it moves"

_STEPS = Tactic.STEP_HOME, Tactic.STEP_AWAY, Tactic.STEP_AROUND
# A square that fits two of these counts as the first.
_AIMS = Tactic.SHOOT_SIGHTING, Tactic.SHOOT_GROUND, Tactic.SHOOT_NEAR, Tactic.SHOOT_FAR
_RECENT_TURNS = 3  # A sighting older than this says little.


def kind_of(situation: Situation, action: str | None) -> str:
    """The kind of a legal action, or of an invalid reply."""
    life = situation.seen["life"]
    match action_of(action or ""):
        case Stay():
            return "rest"
        case Move() | Defend() if life == 1:
            return "fatal"
        case Move(direction):
            steps = (tactic for tactic in _STEPS if direction in situation.choices[tactic])
            return next((KINDS[tactic] for tactic in steps), "blocked")
        case Defend(points):
            is_weak = points < points_to_kill(situation.seen, situation.known, is_shot=False)
            return "weak defence" if is_weak else "defend"
        case Attack() as shot:
            return _kind_of_shot(situation, shot)
    return "invalid"


def _kind_of_shot(situation: Situation, shot: Attack) -> str:
    seen = situation.seen
    target = shot.target
    if target == seen["at"] or not on_board(target, seen["width"], seen["height"]):
        return "self harm"
    if seen["owned"].get(target) == seen["name"]:
        return "shoot own ground"
    aim = next((tactic for tactic in _AIMS if target in situation.choices[tactic]), None)
    # In a crowd the tactics follow one rival, and a fresh sighting of another is as good.
    rivals = situation.known["rivals"].values()
    age = situation.rival["age"]
    if any(each["sighting"] == target and each["age"] <= age for each in rivals):
        aim = Tactic.SHOOT_SIGHTING
    if shot.points < points_to_kill(seen, situation.known, is_shot=True):
        return "weak aimed shot" if aim == Tactic.SHOOT_SIGHTING else "weak shot"
    if aim is None and target in situation.known["misses"]:
        return "shoot again"
    return KINDS[Tactic.SHOOT_ANYWHERE if aim is None else aim]


def situation_phrase(situation: Situation) -> str:
    """The situation in words that a player can follow."""
    seen = situation.seen
    rival = situation.rival
    if seen["turn"] <= STREAK_TO_OWN:
        return "In the first three turns"
    is_exposed = seen["at"] == situation.known["given"]["sighting"] or seen["at"] in seen["owned"]
    is_fresh = rival["age"] == 0 and rival["sighting"] in rival["ground"]
    if is_fresh and is_exposed:
        return "On its own ground after a rival's fresh claim"
    if is_fresh:
        return "Off its own ground after a rival's fresh claim"
    if is_exposed:
        return "On its own ground with no fresh claim to aim at"
    if rival["sighting"] and rival["age"] <= _RECENT_TURNS:
        return "Off its own ground soon after seeing a rival"
    return "Off its own ground with no recent sign of a rival"


def lead_of(situation: Situation) -> int:
    """1 if the robot is ahead in life, 0 if it is at least level, and -1 if it may be behind."""
    lead = situation.seen["life"] - most_life(situation.rival)
    return max(-1, min(1, lead))
