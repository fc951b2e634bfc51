"""What a player is told, which is everything."""

from typing import Any, TypedDict

from robotwars_agents.games.rockwar.engine import blank
from robotwars_agents.games.rockwar.position import Position
from robotwars_agents.games.rockwar.settings import Settings
from robotwars_agents.games.rockwar.state import (
    Cell,
    Contingent,
    Phase,
    Side,
    Stack,
    State,
    Strike,
)


class Observation(TypedDict):
    """The position as a player is told it. docs/rockwar.md describes the keys."""

    settings: dict[str, Any]
    players: dict[Side, str]
    side: Side
    phase: Phase
    turn: int
    board: dict[Cell, Stack]
    sideboards: dict[Side, list[int]]
    levels: dict[Side, dict[str, int]]
    contingents: list[Contingent]
    current: int
    pools: dict[str, int]
    cast: list[str]
    strikes: list[Strike]
    unanswered: list[Cell]
    legal: list[str]
    recent: list[str]
    problem: str | None  # what was wrong with its own last reply


_KEYS_SHARED_WITH_STATE = [
    key for key in Observation.__annotations__ if key in State.__annotations__
]


def observe(rules: Settings, state: State, settings: dict[str, Any], side: Side) -> Observation:
    """The observation for one side. Its keys are spelled out, since a loop over them is slower."""
    return {
        "players": state["players"],
        "phase": state["phase"],
        "turn": state["turn"],
        "board": state["board"],
        "sideboards": state["sideboards"],
        "contingents": state["contingents"],
        "current": state["current"],
        "pools": state["pools"],
        "cast": state["cast"],
        "strikes": state["strikes"],
        "unanswered": state["unanswered"],
        "legal": state["legal"],
        "recent": state["recent"],
        "settings": settings,
        "side": side,
        "problem": state["problems"].get(side),
        "levels": state.get("levels") or Position(rules, state).all_levels(),
    }


def position_in(seen: Observation, rules: Settings) -> Position:
    """The position that an observation describes."""
    known: Any = seen
    shared: Any = {key: known[key] for key in _KEYS_SHARED_WITH_STATE}
    return Position(rules, blank(rules, seen["players"]) | shared)
