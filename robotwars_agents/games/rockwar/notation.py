"""Choices as text."""

import re

_CELL, _PIECE = "[0-9]{1,9},[0-9]{1,9}", "[0-9]{1,9}"
_STRIKE = f"{_PIECE} {_CELL} {_CELL}"
_FUEL = f"{_PIECE} {_CELL}"
_CHOICE = re.compile(
    f"pass|stand|(place|lead|spawn|evolve) {_CELL}|move {_STRIKE}"
    f"|attack {_STRIKE}( and {_STRIKE})?|retreat {_FUEL}( {_FUEL})?"
    f"|cast (fire {_FUEL} {_CELL}( {_CELL})?|air {_FUEL} {_CELL} {_CELL}"
    f"|(water|earth) {_FUEL} {_FUEL})"
)
_FROM_TO = re.compile(f"(?:from )?({_CELL}) to ({_CELL})")

VERBS = re.compile(
    "(?<![A-Za-z])(?:PASS|STAND|PLACE|LEAD|SPAWN|EVOLVE|MOVE|ATTACK|RETREAT|CAST)(?![A-Za-z])"
)


def respell(line: str) -> str:
    """Drops the words of "from 0,0 to 0,1", which the rules use for a move's two cells."""
    return _FROM_TO.sub(r"\1 \2", line.replace(" ,", ",").replace(", ", ","))


def parse(line: str) -> str | None:
    """The choice that a lower-case line spells, if it is one."""
    line = line.replace(" ,", ",").replace(", ", ",")
    if not _CHOICE.fullmatch(line):
        return None
    verb, _, rest = line.partition(" ")
    return f"{verb.upper()} {rest.replace(' and ', ' AND ')}".strip()


def why_illegal(legal: list[str], choice: str) -> str | None:
    """Why a choice is not among the legal ones, or None if it is."""
    if choice in legal:
        return None
    first, joint, second = choice.removeprefix("ATTACK ").partition(" AND ")
    if joint and (swapped := f"ATTACK {second} AND {first}") in legal:
        return f"the strikes go in the other order, {swapped}"
    return "it is not among your legal choices"
