"""The referee format: a position and a choice in, the legal choices and the next position out."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from robotwars_agents.games.protocol import Json
from robotwars_agents.games.rockwar import engine
from robotwars_agents.games.rockwar.position import Position
from robotwars_agents.games.rockwar.settings import Settings
from robotwars_agents.games.rockwar.state import ELEMENTS, PAIRS, SIDES, VALUES, State

Stock = Annotated[list[Annotated[int, Field(ge=0)]], Field(min_length=5, max_length=5)]


def _is_a_stack(stack: list[Any]) -> bool:
    """Whether a list is a side, followed by one piece or by a pair."""
    if not stack or stack[0] not in SIDES:
        return False
    pieces = tuple(stack[1:])
    if not all(type(piece) is int and piece in VALUES for piece in pieces):
        return False
    return len(pieces) == 1 or pieces in PAIRS


class _Group(BaseModel):
    zone: list[str]
    budget: int = Field(ge=0)
    actions: int = Field(ge=0)


class _Before(BaseModel):
    phase: Literal["place", "lead", "act", "react"]
    turn: int = Field(ge=0)
    board: dict[str, list[Any]]
    sideboards: dict[str, Stock]
    player: Literal["A", "B"] | None = None
    contingents: list[_Group] = []
    current: int = Field(default=0, ge=0)
    pools: dict[str, int] = dict.fromkeys(ELEMENTS, 0)
    cast: list[Literal["fire", "earth", "air", "water"]] = []

    @model_validator(mode="after")
    def _is_a_position(self) -> Self:
        if set(self.sideboards) != set(SIDES) or set(self.pools) != set(ELEMENTS):
            raise ValueError("needs a sideboard for each of A and B, and a pool for each element")
        for cell, stack in self.board.items():
            if not _is_a_stack(stack):
                raise ValueError(f"cell {cell:.20} should hold A or B, then a piece or a pair")
            stack[1:] = sorted(stack[1:], reverse=True)
        position = self.position()
        zone_cells = [cell for group in self.contingents for cell in group.zone]
        for cell in (*self.board, *zone_cells):
            if cell not in position.map.cells:
                raise ValueError(f"cell {cell:.20} is not on the board")
        if self.phase in ("act", "react") and self.current >= len(self.contingents):
            raise ValueError("has no contingent at `current`")
        if (self.phase == "place") != (self.turn == 0) or (self.phase == "lead" and self.turn != 1):
            raise ValueError(f"cannot be in phase {self.phase} on turn {self.turn}")
        if self.phase == "place" and len(self.board) >= 2 * position.rules.setup_scouts:
            raise ValueError("has no scout left to place")
        if self.player not in (None, position.chooser):
            raise ValueError(f"is one in which {position.chooser} chooses, not {self.player}")
        return self

    def position(self) -> Position:
        state: Any = engine.blank(Settings(), {side: side for side in SIDES})
        return Position(Settings(), state | self.model_dump(exclude={"player"}))


class _Answer(BaseModel):
    at: str
    choice: str


class Case(BaseModel):
    """A position and a choice. Other keys, such as an expected result, are ignored."""

    id: str | int | None = None
    before: _Before
    choice: str
    retreats: list[_Answer] = []

    def settle(self) -> Json:
        position = self.before.position()
        state = position.state
        legal = engine.legal(position)
        if state["phase"] == "lead":
            state["pools"] = position.levels(position.mover)
        _choose(position, self.choice, legal)
        answers = {answer.at: answer.choice for answer in self.retreats}
        while state["phase"] == "retreat":
            at = state["unanswered"][0]
            if at not in answers:
                raise ValueError(f"retreats has no choice for {at}")
            _choose(position, answers[at], state["legal"])
        return {"id": self.id, "legal": legal, "after": _after(position)}


def _choose(position: Position, choice: str, legal: list[str]) -> None:
    if choice not in legal:
        raise ValueError(f"the choice {choice!r:.60} is not legal there")
    engine.choose(position, choice)


def _after(position: Position) -> Json:
    state: State = position.state
    board = {cell: state["board"][cell] for cell in position.map.cells if cell in state["board"]}
    after: dict[str, Any] = {
        "phase": state["phase"],
        "turn": state["turn"],
        "board": board,
        "sideboards": state["sideboards"],
    }
    if state["phase"] == "over":
        return after | {"winner": state["winner"] or "draw", "ending": state["ending"]}
    after["player"] = position.chooser
    if state["phase"] in ("act", "react"):
        after |= {key: state[key] for key in ("contingents", "current", "pools", "cast")}
    return after
