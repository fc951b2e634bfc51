"""Choices as text."""

import re

from robotwars_agents.games.grammar.notation import SQUARE, Syntax

_CELL = "[0-9]{1,9},[0-9]{1,9}"
_PIECE = "[0-9]{1,9}"
_STRIKE = f"{_PIECE} {_CELL} {_CELL}"
_FUEL = f"{_PIECE} {_CELL}"
_CHOICE = re.compile(
    f"pass|stand|(place|lead|spawn|evolve) {_CELL}|move {_STRIKE}"
    f"|attack {_STRIKE}( and {_STRIKE})?|retreat {_FUEL}( {_FUEL})?"
    f"|cast (fire {_FUEL} {_CELL}( {_CELL})?|air {_FUEL} {_CELL} {_CELL}"
    f"|(water|earth) {_FUEL} {_FUEL})"
)
_FROM_TO = re.compile(f"(?:from )?({_CELL}) to ({_CELL})")
_SPACED_CELL = re.compile("^((?:place|lead|spawn|evolve) [0-9]+) (?=[0-9]+$)")

_VERBS = re.compile(
    "(?<![A-Za-z])(?:PASS|STAND|PLACE|LEAD|SPAWN|EVOLVE|MOVE|ATTACK|RETREAT|CAST)(?![A-Za-z])"
)


def _respell(line: str) -> str:
    """Reads "from 0,0 to 0,1", as the rules write a move, and a lone cell with no comma."""
    line = _SPACED_CELL.sub(r"\1,", line)
    return _FROM_TO.sub(r"\1 \2", line.replace(" ,", ",").replace(", ", ","))


def _parse(line: str) -> str | None:
    """The choice that a lower-case line spells, if it is one."""
    line = line.replace(" ,", ",").replace(", ", ",")
    if not _CHOICE.fullmatch(line):
        return None
    verb, _, rest = line.partition(" ")
    return f"{verb.upper()} {rest.replace(' and ', ' AND ')}".strip()


SYNTAX = Syntax(_parse, _respell, _VERBS, (SQUARE,))


def swapped_strikes(choice: str) -> str:
    """A coordinated attack with its strikes in the other order."""
    first, _, second = choice.removeprefix("ATTACK ").partition(" AND ")
    return f"ATTACK {second} AND {first}"
