"""The four actions and their notation."""

import re
from dataclasses import dataclass
from functools import lru_cache

from robotwars_agents.games.grammar.notation import AMOUNT, SQUARE, Syntax, ValueKind
from robotwars_agents.games.robotwars.board import Square, square_at


@dataclass(frozen=True, slots=True)
class Stay:
    """Rest, and gain 1 life."""

    def __str__(self) -> str:
        return "STAY"


@dataclass(frozen=True, slots=True)
class Move:
    """Step to a neighbouring square."""

    direction: str

    def __str__(self) -> str:
        return f"MOVE {self.direction}"


@dataclass(frozen=True, slots=True)
class Attack:
    """Shoot at a square."""

    target: Square
    points: int

    def __str__(self) -> str:
        return f"ATTACK {self.target} {self.points}"


@dataclass(frozen=True, slots=True)
class Defend:
    """Fire back at whoever hits."""

    points: int

    def __str__(self) -> str:
        return f"DEFEND {self.points}"


Action = Stay | Move | Attack | Defend

_NUMBER = "(-?[0-9]+)"
_MOVE = re.compile("move ?((?:north|south)(?:(?: ?- ?| )?(?:east|west))?|east|west)")
_ATTACK = re.compile(f"attack ?{_NUMBER} ?, ?{_NUMBER} {_NUMBER}")
_DEFEND = re.compile(f"defend ?{_NUMBER}")
_MAX_DIGITS = 15

_VERBS = re.compile("(?<![A-Za-z])(?:STAY|MOVE|ATTACK|DEFEND)(?![A-Za-z])")
_DIRECTION = ValueKind(
    re.compile(
        r"(?<![a-z])(?:(north|south)(?:[-\u2010-\u2013 ]?(east|west))?|(east|west))"
        r"(?:wards?)?(?![a-z])"
    ),
    implies_an_action=True,
)

_COMPASS = {"n": "north", "s": "south", "e": "east", "w": "west"}
_COMPASS_LETTERS = re.compile("(?<=^move )(?:[ns] ?[-.]? ?)?[ew]$|(?<=^move )[ns]$")
_COLON = re.compile("^(move|attack|defend) ?: ?")
_COMMA = "(?: ?, ?| )"
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"(?:(?:with|for) )?(-?[0-9]{1,20}) ?points?$", r"\1"),
        (rf"^attack column {_NUMBER}{_COMMA}row {_NUMBER}", r"attack \1,\2"),
        (rf"^attack row {_NUMBER}{_COMMA}column {_NUMBER}", r"attack \2,\1"),
        # `ATTACK 20 3,4` stays unread, since it may have its points first.
        (rf"^attack {_NUMBER} {_NUMBER} {_NUMBER}$", r"attack \1,\2 \3"),
        (r"^attack ([0-9]) ([0-9]), ([0-9]{2,20})$", r"attack \1,\2 \3"),
        (rf"^attack {_NUMBER} ?, ?{_NUMBER} ?, ?{_NUMBER}$", r"attack \1,\2 \3"),
    ]
]


def _spell_out_direction(letters: re.Match[str]) -> str:
    return "".join(_COMPASS.get(letter, "") for letter in letters[0])


def _respell(line: str) -> str:
    """Rewrites compass letters, the turn prompt's "column 3, row 4" and the like."""
    line = _COLON.sub(r"\1 ", line)
    line = _COMPASS_LETTERS.sub(_spell_out_direction, line)
    for pattern, replacement in _RESPELLINGS:
        line = pattern.sub(replacement, line)
    return line


def parse_action(line: str) -> Action | None:
    """The action that a line spells, if it is one."""
    line = line.lower()
    if line == "stay":
        return Stay()
    if found := _MOVE.fullmatch(line):
        return Move(found[1].replace("-", "").replace(" ", ""))
    if found := _ATTACK.fullmatch(line):
        x, y, points = map(_integer, found.groups())
        return Attack(square_at(x, y), points)
    if found := _DEFEND.fullmatch(line):
        return Defend(_integer(found[1]))
    return None


# Give this only actions that are already in their notation. They are short enough to cache.
action_of = lru_cache(maxsize=32_768)(parse_action)


def _integer(text: str) -> int:
    # A longer number is off every board and above every life, so capping it changes no result.
    digits = text.lstrip("-0") or "0"
    size = int(digits if len(digits) <= _MAX_DIGITS else "9" * _MAX_DIGITS)
    return -size if text.startswith("-") else size


def _parse(line: str) -> str | None:
    action = parse_action(line)
    return str(action) if action else None


SYNTAX = Syntax(_parse, _respell, _VERBS, (_DIRECTION, SQUARE, AMOUNT))
