"""What a person can click, and the question that each click answers."""

import re

from robotwars_agents.games.drawing import Cell, Choice
from robotwars_agents.games.rockwar.observation import Observation

_WHICH = "Which piece?"
_FUEL = "Which element?", "Where is the piece that you give up?", _WHICH
_STRIKE = "From which cell?", _WHICH, "At which cell?"
_ASKS = {
    "MOVE": ("From which cell?", _WHICH, "To which cell?"),
    "ATTACK": (*_STRIKE, "Add a second strike, or attack with this one alone.", *_STRIKE),
    "RETREAT": (
        _WHICH,
        "To which cell?",
        "Move the other piece too, or leave it.",
        "To which cell?",
    ),
    "CAST fire": (*_FUEL, "Which cell burns?", "Split the fire over a second cell, or not."),
    "CAST water": (*_FUEL, "Where is the enemy piece to send back?", _WHICH),
    "CAST air": (*_FUEL, "Which piece of yours is swapped?", "With which of theirs?"),
    "CAST earth": (*_FUEL, "Where is the piece to grow?", _WHICH),
}


def choice(seen: Observation, action: str) -> Choice:
    """A legal choice as a series of clicks."""
    # A person points at a cell before saying which of its pieces they mean.
    order = action if seen["phase"] == "retreat" else re.sub(r" (\d) (\d,\d)", r" \2 \1", action)
    asks = next((asks for start, asks in _ASKS.items() if action.startswith(start)), ("Where?",))
    return Choice(action, tuple(map(_pick, order.split())), asks=(_situation(seen), *asks))


def _situation(seen: Observation) -> str:
    if seen["phase"] == "retreat":
        at = seen["unanswered"][0]
        force = sum(strike["piece"] for strike in seen["strikes"] if strike["target"] == at)
        return f"Your {at} is attacked with a force of {force}."
    return {
        "place": "Place a scout.",
        "lead": "Pick the group that acts on this first turn.",
        "act": "Act with the group marked with dots.",
        "react": "You may react to that with a cast.",
    }[seen["phase"]]


def _pick(word: str) -> str | Cell:
    x, comma, y = word.partition(",")
    if comma:
        return int(x), int(y)
    return f"The {word}" if word.isdigit() else "Add a strike" if word == "AND" else word.title()
