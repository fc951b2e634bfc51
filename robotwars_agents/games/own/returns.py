"""What each method of a user's game must return. Each check raises Breach, or gives the value."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from math import isfinite
from numbers import Real
from typing import Any, TypeVar

from robotwars_agents.errors import GameError, described, traceback_of
from robotwars_agents.games.protocol import Json

MOST_ACTIONS = 100_000
_LONGEST_ACTION = 500
_LONGEST_SIDE = 200  # of a board, in cells
_DEEPEST = 100  # how far JSON may be nested
T = TypeVar("T")


class Breach(Exception):
    """A method broke the contract. The text is a clause that follows the method's name."""


def copied(value: Json) -> Json:
    """A copy of plain JSON that shares nothing with it."""
    return json.loads(json.dumps(value))


def unchecked(value: T) -> T:
    """The check that accepts anything, for a `call` that only has errors to catch."""
    return value


def plain_json(value: Any) -> Json:
    """A value that would come back the same from a file."""
    if problem := _json_problem(value, ""):
        raise Breach(f"should return plain JSON, but {problem}")
    return copied(value)


def players_to_act(value: Any, players: Sequence[str]) -> list[str]:
    """One or more of the match's players."""
    if not (_are_strings(value) and value and _are_different_players(value, players)):
        raise Breach(
            "should return a list of one or more different player ids while ranks is None, "
            f"not {value!r:.80}"
        )
    return list(value)


def actions(value: Any) -> list[str]:
    """One or more lines of text."""
    if not (_are_strings(value) and value):
        raise Breach(
            f"should return a list of one or more strings for a player to act, not {value!r:.80}"
        )
    if len(value) > MOST_ACTIONS:
        raise Breach(f"returned {len(value):,} actions, and the limit is {MOST_ACTIONS:,}")
    for action in value:
        is_one_trimmed_line = action.isprintable() and action == action.strip()
        if not (is_one_trimmed_line and 0 < len(action) <= _LONGEST_ACTION):
            raise Breach(
                f"returned {action!r:.80}, but an action is one line of 1 to {_LONGEST_ACTION} "
                "characters, with no space at either end"
            )
    return list(dict.fromkeys(value))


def ranks(value: Any, players: Sequence[str]) -> dict[str, int] | None:
    """Ranks in which equals share the better place, so 1, 1, 2 becomes 1, 1, 3."""
    if value is None:
        return None
    has_each_player = isinstance(value, Mapping) and set(value) == set(players)
    if not (has_each_player and all(type(rank) is int and rank >= 1 for rank in value.values())):
        raise Breach(
            f"should return None, or a whole number from 1 up for each of {', '.join(players)}, "
            f"not {value!r:.80}"
        )
    return {each: 1 + sum(rank < value[each] for rank in value.values()) for each in players}


def payoffs(value: Any, players: Sequence[str]) -> dict[str, float]:
    """A number from 0 to 1 for each of the match's players."""
    has_each_player = isinstance(value, Mapping) and set(value) == set(players)
    if not (has_each_player and all(map(_is_from_0_to_1, value.values()))):
        raise Breach(
            f"should return a payoff from 0 to 1 for each of {', '.join(players)}, "
            f"not {value!r:.80}"
        )
    return {player: float(value[player]) for player in players}


def audience(value: Any, players: Sequence[str]) -> list[str]:
    """Any of the match's players, in the order of their seats."""
    is_a_group = isinstance(value, list | tuple | Set)
    if not (is_a_group and all(each in players for each in value)):
        raise Breach(f"should return a list of player ids, not {value!r:.80}")
    return [player for player in players if player in value]


def chances(value: Any) -> float:
    """A number from 0 to 1."""
    if not _is_from_0_to_1(value):
        raise Breach(f"should give chances from 0 to 1, not {value!r:.80}")
    return float(value)


def move_values(value: Any, legal: Sequence[str]) -> dict[str, float]:
    """Chances for each legal action, and for no other."""
    if not isinstance(value, Mapping):
        raise Breach(f"should return a dict of chances by action, not {value!r:.80}")
    if missing := [action for action in legal if action not in value]:
        raise Breach(f"should give chances for every legal action, and left out {missing[0]!r:.80}")
    if len(value) > len(legal):
        extra = next(action for action in value if action not in legal)
        raise Breach(f"gave chances for {extra!r:.80}, which is not a legal action")
    return {action: chances(value[action]) for action in legal}


def board(value: Any) -> list[list[str | None]] | None:
    """Rows of one length, or None for a game that draws no board."""
    if value is None:
        return None
    is_list_of_rows = isinstance(value, list) and all(isinstance(row, list | str) for row in value)
    rows = [list(row) for row in value] if is_list_of_rows else []
    is_grid = len(set(map(len, rows))) == 1 and len(rows[0]) > 0
    if not (is_grid and all(isinstance(cell, str | None) for row in rows for cell in row)):
        raise Breach(f"should return equal rows of cells that are text or None, not {value!r:.80}")
    if max(len(rows), len(rows[0])) > _LONGEST_SIDE:
        raise Breach(f"returned more than {_LONGEST_SIDE} rows or columns")
    return rows


def action_or_none(value: Any) -> str | None:
    """Text, which need not be a legal action, or None."""
    if not isinstance(value, str | None):
        raise Breach(f"should return an action or None, not {value!r:.80}")
    return value


def text(value: Any) -> str:
    """Text that is not blank."""
    if not (isinstance(value, str) and value.strip()):
        raise Breach(f"should give text, not {value!r:.80}")
    return value


def yes_or_no(value: Any) -> bool | None:
    """An answer of yes or no. None stands for a question that does not apply."""
    if value not in (True, False, None):
        raise Breach(f"should return True, False or None, not {value!r:.80}")
    return None if value is None else bool(value)


def figure(value: Any) -> bool | float | None:
    """An answer of yes or no, or a number. None stands for a question that does not apply."""
    if isinstance(value, Real) and not isinstance(value, bool) and isfinite(value):
        return float(value)
    if value not in (True, False, None):
        raise Breach(f"should return True, False, a number or None, not {value!r:.80}")
    return yes_or_no(value)


def _is_from_0_to_1(value: Any) -> bool:
    return isinstance(value, Real) and 0 <= float(value) <= 1


def _are_strings(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(each, str) for each in value)


def _are_different_players(names: Sequence[str], players: Sequence[str]) -> bool:
    return len(set(names)) == len(names) and set(names) <= set(players)


def _json_problem(value: Any, place: str, depth: int = 0) -> str | None:
    """A clause on the first part that is not plain JSON. `place` is the path to this value."""
    where = f"its {place}" if place else "it"
    if depth > _DEEPEST:
        return f"it holds itself, or is nested more than {_DEEPEST} deep"
    if isinstance(value, dict):
        for key in value:
            if not isinstance(key, str):
                return f"{where} has the key {key!r:.40}, which is not a string"
        return _json_problem_among(value.items(), place, depth)
    if isinstance(value, list):
        return _json_problem_among(enumerate(value), place, depth)
    if isinstance(value, float):
        return None if isfinite(value) else f"{where} is {value}"
    if isinstance(value, str | int | None):
        return None
    hint = "; use a list" if isinstance(value, tuple | set) else ""
    return f"{where} is a {type(value).__name__}{hint}"


def _json_problem_among(items: Iterable[tuple[object, Any]], place: str, depth: int) -> str | None:
    for key, item in items:
        if item is None or type(item) in (str, int, bool):
            continue  # Most items are scalars, so this saves most of the calls.
        if problem := _json_problem(item, f"{place}[{key!r}]", depth + 1):
            return problem
    return None


def call(
    game: str, what: str, function: Callable[..., Any], check: Callable[[Any], T], *arguments: Json
) -> T:
    """Calls a function on copies of the arguments, and gives what `check` makes of its result.

    Raises GameError, which names the game and `what` was called, if either of the two fails.
    """
    try:
        return check(function(*copied(arguments)))
    except GameError:
        raise
    except Breach as breach:
        raise GameError(f"the game {game}: {what} {breach}") from None
    except (Exception, SystemExit) as error:
        problem = f"the game {game}: {what} raised {described(error)}"
        raise GameError(problem + traceback_of(error)) from error
