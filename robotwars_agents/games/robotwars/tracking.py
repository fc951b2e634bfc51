"""Where a rival may be, and how it gets about, inferred from its claims and from our shots."""

from collections import defaultdict
from typing import TypedDict

from robotwars_agents.games.robotwars.board import Square, neighbours
from robotwars_agents.games.robotwars.observation import Observation
from robotwars_agents.games.robotwars.state import STREAK_TO_OWN

# Each habit's chance of moving: from ground that it owns, and from ground that it does not.
_HABITS = {"sitter": (0.01, 0.01), "settler": (0.97, 0.01), "roamer": (0.3, 0.3)}
# The chance of each habit, before anything is known of a rival.
_PRIOR = {"sitter": 0.5, "settler": 0.25, "roamer": 0.25}
_DOUBT = 0.001  # Every habit keeps some weight, since a rival may change its ways.
_MOST_GUESSES = 48


class Guess(TypedDict):
    """One way that a rival may be playing and one square it may be on, with the odds."""

    habit: str
    at: Square
    streak: int
    weight: float


def advance(guesses: list[Guess], seen: Observation, rival: str) -> list[Guess]:
    """The guesses one turn on, before anything is learnt from that turn."""
    owned = seen["owned"]
    weights: dict[tuple[str, Square, int], float] = defaultdict(float)
    ways_from: dict[Square, list[Square]] = {}
    for guess in guesses:
        habit = guess["habit"]
        at = guess["at"]
        weight = guess["weight"]
        if at not in ways_from:
            around = neighbours(at, seen["width"], seen["height"]).values()
            ways_from[at] = [square for square in around if owned.get(square, rival) == rival]
        ways = ways_from[at]
        was_its_own = owned.get(at) == rival and at not in seen["claimed"]
        moving = each_way = 0.0
        if ways:
            from_own_ground, from_elsewhere = _HABITS[habit]
            moving = from_own_ground if was_its_own else from_elsewhere
            each_way = weight * moving / len(ways)
        weights[habit, at, min(guess["streak"] + 1, STREAK_TO_OWN)] += weight * (1 - moving)
        for square in ways:
            weights[habit, square, 1] += each_way
    return [
        {"habit": habit, "at": at, "streak": streak, "weight": weight}
        for (habit, at, streak), weight in weights.items()
    ]


def sighted(guesses: list[Guess], square: Square, *, claiming: bool) -> list[Guess]:
    """The guesses once the rival is seen on this square. Habits that foresaw it gain weight."""
    doubt = [
        Guess(habit=habit, at=square, streak=STREAK_TO_OWN if claiming else 1, weight=_DOUBT * odds)
        for habit, odds in _PRIOR.items()
    ]
    here = [guess for guess in guesses if guess["at"] == square]
    if claiming:
        here = [guess for guess in here if guess["streak"] == STREAK_TO_OWN]
    return _likeliest(here + doubt)


def unsighted(guesses: list[Guess], seen: Observation, missed: Square | None) -> list[Guess]:
    """The guesses after a turn in which the rival was not seen.

    It is not where we missed or stand, nor anywhere that it would have claimed by now.
    """
    elsewhere = [guess for guess in guesses if guess["at"] not in (missed, seen["at"])]
    possible = [
        guess
        for guess in elsewhere
        if guess["streak"] < STREAK_TO_OWN or guess["at"] in seen["owned"]
    ]
    return _likeliest(possible)


def odds(guesses: list[Guess]) -> dict[Square, float]:
    """The chance that the rival is on each square."""
    by_square: dict[Square, float] = defaultdict(float)
    for guess in guesses:
        by_square[guess["at"]] += guess["weight"]
    return by_square


def _likeliest(guesses: list[Guess]) -> list[Guess]:
    """The heaviest guesses, with their weights scaled to add up to 1."""
    possible = [guess for guess in guesses if guess["weight"]]
    possible.sort(key=lambda guess: -guess["weight"])
    kept = possible[:_MOST_GUESSES]
    total = sum(guess["weight"] for guess in kept)
    return [{**guess, "weight": guess["weight"] / total} for guess in kept]
