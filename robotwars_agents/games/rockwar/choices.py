"""A choice on the board: what a person clicks for it, and how it is drawn."""

import re
from collections.abc import Iterator

from robotwars_agents.games.drawing import Cell, Choice, Effect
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
    order = action
    if seen["phase"] != "retreat":
        # A person points at a cell before saying which of its pieces they mean.
        order = re.sub(r" (\d) (\d,\d)", r" \2 \1", action)
    clicks = tuple(map(_click, order.split()))
    return Choice(action, clicks, asks=(_situation(seen), *_questions(action)))


def intent(seen: Observation, action: str) -> Iterator[Effect]:
    """The cells that a choice acts from and on."""
    verb, *words = action.split()
    me = seen["players"][seen["side"]]
    cells = [_cell(word) for word in words if "," in word]
    if verb == "RETREAT":
        yield from (Effect("step", me, _cell(seen["unanswered"][0]), to) for to in cells)
    elif verb == "CAST":
        yield from (Effect("shot", me, cells[0], to) for to in cells[1:])
    elif verb in ("MOVE", "ATTACK"):
        for origin, to in zip(cells[::2], cells[1::2], strict=True):
            yield Effect("step" if verb == "MOVE" else "shot", me, origin, to)
    else:
        yield from (Effect("gain", me, at) for at in cells)


def _cell(word: str) -> Cell:
    x, y = word.split(",")
    return int(x), int(y)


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


def _questions(action: str) -> tuple[str, ...]:
    for start, questions in _ASKS.items():
        if action.startswith(start):
            return questions
    return ("Where?",)


def _click(word: str) -> str | Cell:
    """The cell or the button that stands for one word of a choice."""
    if "," in word:
        return _cell(word)
    if word.isdigit():
        return f"The {word}"
    return "Add a strike" if word == "AND" else word.title()
